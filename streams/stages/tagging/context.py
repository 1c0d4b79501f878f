"""The words of a page or of a spot's window."""

import re
import string
from collections.abc import Iterable
from functools import lru_cache

from ....schemas.linking import Judgment, Spot
from .spotting.folding import Folded, is_unspaced

_KEY_WORDS = 8
_LEAST_KEY_WORDS = 3
_QUOTED_CHARACTERS = 200
_QUOTED_WORDS = re.compile(r"(?:\s*+\S++){1,14}")
_PUNCTUATION = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))
_WIDE_PUNCTUATION = re.compile("[\u2010-\u2027«»\u3001-\u3003\u3008-\u3011，：；！？（）]")


def words_of(text: str) -> list[str]:
    """Case is kept. Scripts without spaces give pairs of characters."""
    if not text.isascii():
        text = _WIDE_PUNCTUATION.sub(" ", text).replace("\u00ad", "")
    words = text.encode(errors="replace").translate(_PUNCTUATION).decode().split()
    if not is_unspaced(text):
        return words
    return [
        piece
        for word in words
        for piece in ([word[i : i + 2] for i in range(max(len(word) - 1, 1))] if is_unspaced(word) else [word])
    ]


def sides(text: str, spot: Spot) -> tuple[str, str, str]:
    """What comes before the spot, the spot itself, and what comes after."""
    return text[spot.context_start : spot.start], text[spot.start : spot.end], text[spot.end : spot.context_end]


def quoted(text: str, start: int, end: int) -> tuple[str, str, str]:
    """As `sides`, for a judgment: it needs no spot, so any stored mention can be judged."""
    before, after = text[max(start - _QUOTED_CHARACTERS, 0) : start], text[end : end + _QUOTED_CHARACTERS]
    left, right = (_QUOTED_WORDS.match(side) for side in (before[::-1], after))
    return left[0][::-1] if left else "", text[start:end], right[0] if right else ""


def window_words(text: str, spot: Spot) -> list[str]:
    return words_of(f"{text[spot.context_start : spot.start]} {text[spot.end : spot.context_end]}".lower())


def judged_words(judgment: Judgment) -> list[str]:
    return words_of(f"{judgment.before} {judgment.after}".lower())


ContextKey = tuple[tuple[str, ...], str, tuple[str, ...]]


def context_key(before: str, label: str, after: str) -> ContextKey:
    """The words on each side, nearest first. A spreadsheet that trims cells or drops newlines does not change it."""
    left, middle, right = (words_of(part.lower()) for part in (before, label, after))
    return tuple(left[::-1][:_KEY_WORDS]), " ".join(middle), tuple(right[:_KEY_WORDS])


class Verdicts:
    """Finds the judgment of a spot. One typed with a shorter context counts wherever those words are."""

    def __init__(self, judgments: Iterable[Judgment]) -> None:
        self._judgments = {(j.iri, context_key(j.before, j.label, j.after)): j for j in judgments}
        self.iris = {iri for iri, _ in self._judgments}
        reaches = {(len(left), len(right)) for _, (left, _, right) in self._judgments}
        telling = (reach for reach in reaches if sum(reach) >= _LEAST_KEY_WORDS)
        self._reaches = [(_KEY_WORDS, _KEY_WORDS), *sorted(telling, key=lambda reach: (-sum(reach), reach))]

    def at(self, iri: str, text: str, start: int, end: int) -> Judgment | None:
        return self.find(iri, *quoted(text, start, end)) if iri in self.iris else None

    def of(self, iri: str, before: str, label: str, after: str) -> bool | None:
        judgment = self.find(iri, before, label, after)
        return judgment.correct if judgment else None

    def find(self, iri: str, before: str, label: str, after: str) -> Judgment | None:
        left, middle, right = context_key(before, label, after)
        found = (self._judgments.get((iri, (left[:back], middle, right[:ahead]))) for back, ahead in self._reaches)
        return next(filter(None, found), None)


def first_present(phrases: tuple[str, ...], window: str) -> str | None:
    """The first phrase that the window has, as whole words in any case, or with a plural s."""
    folded = Folded(window.replace("\n", " ")).text
    return next((p for p in phrases if _folded(p) in folded or f"{_folded(p)[:-1]}s " in folded), None)


@lru_cache(maxsize=1 << 12)
def _folded(phrase: str) -> str:
    return Folded(phrase).text
