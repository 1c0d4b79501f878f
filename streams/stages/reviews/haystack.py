"""Searches many short strings as one, which costs far less than a search in each."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate, count
from operator import add

from .ratings import EMPTY_STARS, FULL_STARS
from .vocabulary import lowered, pattern

# Both start with plain characters, to which a search skips quickly.
_STAR_OR_NUMBER = (
    rf"[0-9{FULL_STARS}{EMPTY_STARS}](?:(?<![0-9])"
    r"|[\s\0]{0,40}+(?:(?:/|<out_of>)[\s\0]{0,40}+(?:[456]|10|20)(?![1-9/])|-?<stars>\b)"
    r"|(?P<is_last>(?<![0-9]{3})[.%]?\s{0,40}+\0))"
)
_STARS_IN_WORDS = r" <stars>\b"
_LONGEST_LABEL = 28
_LONGEST_NUMBER = 7


class Haystack:
    """Many strings, searched as one. Each search gives the numbers of the strings that match, in order."""

    def __init__(self, strings: Sequence[str]) -> None:
        self._strings = strings
        self._text = lowered("\0".join(strings)) + "\0"

    def matching(self, expression: re.Pattern[str]) -> list[int]:
        return self._holders(found.start() for found in expression.finditer(self._text))

    def signs_of_ratings(self) -> list[int]:
        """A star, a number with a scale or after a label, or "four stars"."""
        text = self._text
        label = pattern(r"<rating>(?: <overall>)?[\s\0:=]{0,40}[0-9.,]{0,3}$", exact=True)
        offsets = [
            sign.start()
            for sign in pattern(_STAR_OR_NUMBER, exact=True).finditer(text)
            if sign["is_last"] is None or label.search(text, sign.start() - _LONGEST_LABEL, sign.start())
        ]
        if any(word in text for word in (" star", " ster", " étoile", " estrella")):
            number = pattern(r"\b<numbers>$", exact=True)
            words = (found.start() for found in pattern(_STARS_IN_WORDS, exact=True).finditer(text))
            offsets += [at for at in words if number.search(text, at - _LONGEST_NUMBER, at)]
        return self._holders(offsets)

    def _holders(self, offsets: Iterable[int]) -> list[int]:
        offsets = list(offsets)
        ends = list(map(add, accumulate(map(len, self._strings)), count(1))) if offsets else []
        return sorted({bisect_right(ends, offset) for offset in offsets})
