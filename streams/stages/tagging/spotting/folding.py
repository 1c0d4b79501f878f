"""Folds text into the form in which labels are matched, and keeps the way back.

A token is a word, a punctuation mark, a newline or one character of a script without spaces. Case, accents, soft
hyphens, trademark signs and the kind of space, hyphen or quote are gone. So a label matches on word boundaries when its
tokens do.
"""

import re
import unicodedata
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

_UNSEEN, _SPACE, _WORD, _ALONE, _ATTACHED, _SYLLABLE = range(6)
_LONGEST_FOLD = 4
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u11ff\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0003ffff]"
)
_INVISIBLE = re.compile("[\u00ad\u0300-\u036f\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")
_PLAIN = str.maketrans("‘’ʼʻ`´“”„øłđı\0", "''''''\"\"\"oldi ") | dict.fromkeys(map(ord, "-‐‑–®™℠"), " ")

# By code point, filled in as characters are met. Untouched pages of these arrays take no memory.
_kinds = np.zeros(0x110000, np.uint8)
_lengths = np.zeros(0x110000, np.uint8)
_folds = np.zeros((_LONGEST_FOLD, 0x110000), np.uint32)
_BY_POSITION = np.cumprod(np.full(256, 0x9E3779B97F4A7C15, np.uint64))


class Folded:
    """Token `i` comes from `original[starts[i]:ends[i]]`. Tokens that fold alike have the same 64-bit hash."""

    def __init__(self, original: str) -> None:
        self.source = np.frombuffer(original.encode("utf-32-le", "surrogatepass"), np.uint32)
        codes, origins = _fold_characters(self.source)
        kinds = _kinds.take(codes)
        kept, is_letter = kinds != _SPACE, kinds == _WORD
        opens = kept.copy()
        opens[1:] &= ~((is_letter[1:] & is_letter[:-1]) | ((kinds[1:] == _ATTACHED) & kept[:-1]))
        closes = kept.copy()
        closes[:-1] &= opens[1:] | ~kept[1:]
        firsts, lasts = opens.nonzero()[0], closes.nonzero()[0]
        self.starts: NDArray[np.int32] = origins[firsts]
        # A token ends where the next folded character begins, so it keeps its trailing combining accents.
        self.ends: NDArray[np.int32] = np.maximum(origins[lasts + 1], origins[lasts] + 1)
        self.is_word: NDArray[np.bool_] = kinds[firsts] != _ALONE
        self._letters, self._sizes = codes[kept], lasts - firsts + 1

    @cached_property
    def hashes(self) -> NDArray[np.uint64]:
        firsts = np.cumsum(self._sizes) - self._sizes
        positions = np.arange(len(self._letters), dtype=np.uint8) - np.repeat(firsts.astype(np.uint8), self._sizes)
        return np.add.reduceat(_BY_POSITION.take(positions) * self._letters, firsts)

    def tokens(self, original: str) -> list[str]:
        """As the original has them."""
        return [original[start:end] for start, end in zip(self.starts.tolist(), self.ends.tolist(), strict=True)]

    @property
    def text(self) -> str:
        """The tokens between spaces: " st . john ' s "."""
        spaced = np.insert(self._letters, np.cumsum(self._sizes), ord(" "))
        return " " + spaced.tobytes().decode("utf-32-le")


def folded_text(text: str) -> str:
    """It holds each token of `Folded.text`, and costs a fraction of finding them."""
    if text.isascii():
        return text.lower().translate(_PLAIN)
    codes, _ = _fold_characters(np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32))
    return codes.tobytes().decode("utf-32-le")


def is_unspaced(text: str) -> bool:
    """Whether the text has characters of a script that puts no spaces between words."""
    return not text.isascii() and _UNSPACED.search(text) is not None


def _fold_characters(source: NDArray[np.uint32]) -> tuple[NDArray[np.uint32], NDArray[np.int32]]:
    """The folded characters, and the position in the source of each, followed by the source's length."""
    points = source.astype(np.intp)
    unseen = source[_kinds.take(points) == _UNSEEN]
    for code in set(unseen.tolist()) if len(unseen) < 100_000 else np.flatnonzero(np.bincount(unseen)).tolist():
        _learn_character(chr(code))
    lengths = _lengths.take(points)
    origins = np.arange(len(source) + 1, dtype=np.int32)
    if (lengths == 1).all():
        return _folds[0].take(points), origins
    origins = np.repeat(origins, np.append(lengths, 1))
    codes = _folds[0].take(points[origins[:-1]])
    expanded = (lengths > 1).nonzero()[0].astype(np.int32)
    for part in range(1, _LONGEST_FOLD):
        expanded = expanded[lengths[expanded] > part]
        codes[np.searchsorted(origins, expanded) + part] = _folds[part].take(points[expanded])
    return codes, origins


def _learn_character(character: str) -> None:
    folded = character.translate(_PLAIN)
    category = unicodedata.category(folded)
    if category == "Cs":
        folded = "\ufffd"
    elif category[0] in "LM" or category == "Nd" or "\uff00" < folded < "\uff5f":  # not ², which would join a word
        folded = unicodedata.normalize("NFKD", folded).casefold().translate(_PLAIN)
    folded = _INVISIBLE.sub("", folded)[:_LONGEST_FOLD]
    code = ord(character)
    _lengths[code] = len(folded)
    _folds[: len(folded), code] = [ord(part) for part in folded]
    for part in folded:
        if part != character and _kinds[ord(part)] == _UNSEEN:
            _learn_character(part)
    _kinds[code] = _kind(character)


def _kind(character: str) -> int:
    category = unicodedata.category(character)
    if character.isspace():
        return _ALONE if character == "\n" else _SPACE
    if _UNSPACED.match(character):
        # Hangul vowels and finals, like marks, belong to the character before them.
        return _ATTACHED if category[0] == "M" or "\u1160" <= character <= "\u11ff" else _SYLLABLE
    return _WORD if category[0] in "LM" or category == "Nd" or character == "_" else _ALONE
