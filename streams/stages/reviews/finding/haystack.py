"""Searches many short strings as one, which costs far less than a search in each."""

import re
from collections.abc import Iterable
from itertools import accumulate, repeat

from ahocorasick_rs import AhoCorasick

from ..limits import RATING_LABEL_REACH
from ..ratings.ratings import EMPTY_STARS, FULL_STARS
from ..vocabulary import lowered, pattern

# Both start with plain characters, to which a search skips quickly.
_NUMBER = (
    r"[0-9](?:[\s\0]{0,40}+(?:(?:/|<out_of>)[\s\0]{0,40}+(?:[456]|10|20)(?![1-9/])|-?<stars>\b)"
    r"|(?P<is_last>(?<![0-9]{3})[.%]?\s{0,40}+\0))"
)
_STARS_IN_WORDS = r" <stars>\b"
_LONGEST_NUMBER_WORD = 7


class Haystack:
    """Many strings, searched as one. Each search gives the numbers of the strings that match, in order."""

    def __init__(self, strings: Iterable[str]) -> None:
        self._text = lowered("\0".join(strings)) + "\0"  # the parser lets no NUL into a text or an attribute

    def holding(self, words: AhoCorasick) -> list[int]:
        return self._holders(start for _, start, _ in words.find_matches_as_indexes(self._text))

    def signs_of_ratings(self) -> list[int]:
        """A star, a number with a scale or after a label, or "four stars"."""
        text = self._text
        label = pattern(r"<rating>(?: <overall>)?[\s\0:=]{0,40}[0-9.,]{0,3}$", exact=True)
        offsets = [
            sign.start()
            for sign in pattern(_NUMBER, exact=True).finditer(text)
            if sign["is_last"] is None or label.search(text, sign.start() - RATING_LABEL_REACH, sign.start())
        ]
        for star in filter(text.__contains__, FULL_STARS + EMPTY_STARS):
            offsets += map(re.Match.start, re.finditer(star, text))
        if any(word in text for word in (" star", " ster", " étoile", " estrella")):
            number = pattern(r"\b<numbers>$", exact=True)
            words = (found.start() for found in pattern(_STARS_IN_WORDS, exact=True).finditer(text))
            offsets += [at for at in words if number.search(text, at - _LONGEST_NUMBER_WORD, at)]
        return self._holders(offsets)

    def _holders(self, offsets: Iterable[int]) -> list[int]:
        ordered = sorted(offsets)
        passed = map(self._text.count, repeat("\0"), [0, *ordered], ordered)
        return list(dict.fromkeys(accumulate(passed)))
