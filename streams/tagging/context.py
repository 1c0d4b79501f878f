"""The words of a page or of a spot's window."""

import re
import string
from functools import lru_cache

from ...schemas.linking import Judgment, Spot
from .folding import Folded, is_unspaced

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


def window_words(text: str, spot: Spot) -> list[str]:
    return words_of(f"{text[spot.context_start : spot.start]} {text[spot.end : spot.context_end]}".lower())


def judged_words(judgment: Judgment) -> list[str]:
    return words_of(f"{judgment.before} {judgment.after}".lower())


def context_key(before: str, label: str, after: str) -> str:
    """Equal for a spot and its judgment, also after a spreadsheet has trimmed the cells or dropped the newlines."""
    left, middle, right = (words_of(part.lower()) for part in (before, label, after))
    return "|".join(" ".join(words) for words in (left[-8:], middle, right[:8]))


def first_present(phrases: tuple[str, ...], window: str) -> str | None:
    """The first phrase that the window has, as whole words in any case, or with a plural s."""
    folded = Folded(window.replace("\n", " ")).text
    return next((p for p in phrases if _folded(p) in folded or f"{_folded(p)[:-1]}s " in folded), None)


@lru_cache(maxsize=1 << 12)
def _folded(phrase: str) -> str:
    return Folded(phrase).text
