"""Folds text into the form in which labels are matched, and keeps the way back.

Folded text is its tokens, each after one space: " st . john ' s ". A token is a word, a punctuation mark, a newline or
one character of a script without spaces. Case, accents, soft hyphens and the kind of space, hyphen or quote are gone.
So a label matches on word boundaries exactly when its folded form is a substring.
"""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_UNSEEN, _SPACE, _WORD, _ALONE, _ATTACHED, _SYLLABLE = range(6)
_LONGEST_FOLD = 4
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u11ff\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0003ffff]"
)
_INVISIBLE = re.compile("[\u00ad\u0300-\u036f\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")
_PLAIN = str.maketrans("‘’ʼʻ`´“”„øłđı\0", "''''''\"\"\"oldi ") | dict.fromkeys(map(ord, "-‐‑–"), " ")

# By code point, filled in as characters are met. Untouched pages of these arrays take no memory.
_kinds = np.zeros(0x110000, np.uint8)
_lengths = np.zeros(0x110000, np.uint8)
_folds = np.zeros((0x110000, _LONGEST_FOLD), np.uint32)


class Folded:
    """Token `i` follows `text[gaps[i]]` and comes from `original[starts[i]:ends[i]]`."""

    def __init__(self, original: str) -> None:
        source = np.frombuffer(original.encode("utf-32-le", "surrogatepass"), np.uint32)
        self.source = source
        codes, origins = _fold_characters(source)
        kinds = _kinds[codes]
        opens = (kinds != _SPACE) & (kinds != _ATTACHED)
        opens[1:] &= (kinds[1:] != _WORD) | (kinds[:-1] != _WORD)
        opens[1:] |= (kinds[1:] == _ATTACHED) & (kinds[:-1] == _SPACE)
        opens[:1] = kinds[:1] != _SPACE
        kept = kinds != _SPACE
        firsts = np.flatnonzero(opens)
        closes = kept.copy()
        closes[:-1] &= opens[1:] | ~kept[1:]
        lasts = np.flatnonzero(closes)
        self.starts: NDArray[np.int32] = origins[firsts]
        # A token ends where the next folded character begins, so it keeps its trailing combining accents.
        self.ends: NDArray[np.int32] = np.maximum(
            np.append(origins, np.int32(len(source)))[lasts + 1], origins[lasts] + 1
        )
        self.is_word: NDArray[np.bool_] = kinds[firsts] != _ALONE
        self.gaps: NDArray[np.int64] = np.concatenate(([0], np.cumsum(lasts - firsts + 2)))
        spaced = np.full(self.gaps[-1] + 1, ord(" "), np.uint32)
        is_letter = np.ones(len(spaced), np.bool_)
        is_letter[self.gaps] = False
        spaced[is_letter] = codes[kept]
        self.text: str = spaced.tobytes().decode("utf-32-le")


def fold_all(labels: Sequence[str]) -> list[str]:
    """Each label's tokens, with a space on both sides. Labels have no newlines."""
    return Folded("\n".join(labels)).text.split("\n") if labels else []


def is_unspaced(text: str) -> bool:
    """Whether the text has characters of a script that puts no spaces between words."""
    return not text.isascii() and _UNSPACED.search(text) is not None


def _fold_characters(source: NDArray[np.uint32]) -> tuple[NDArray[np.uint32], NDArray[np.int32]]:
    """The folded characters, and the position in the source of each."""
    unseen = source[_kinds[source] == _UNSEEN]
    for code in set(unseen.tolist()) if len(unseen) < 100_000 else np.flatnonzero(np.bincount(unseen)).tolist():
        _learn_character(chr(code))
    lengths = _lengths[source]
    origins = np.arange(len(source), dtype=np.int32)
    if (lengths == 1).all():
        return _folds[:, 0][source], origins
    origins = np.repeat(origins, lengths)
    within = np.arange(len(origins), dtype=np.int32) - (np.cumsum(lengths, dtype=np.int32) - lengths)[origins]
    return _folds[source[origins], within], origins


def _learn_character(character: str) -> None:
    folded = character.translate(_PLAIN)
    category = unicodedata.category(folded)
    if category == "Cs":
        folded = "\ufffd"
    elif category[0] in "LM" or category == "Nd" or "\uff00" < folded < "\uff5f":  # not ™ or ², which would join a word
        folded = unicodedata.normalize("NFKD", folded).casefold().translate(_PLAIN)
    folded = _INVISIBLE.sub("", folded)[:_LONGEST_FOLD]
    code = ord(character)
    _lengths[code] = len(folded)
    _folds[code, : len(folded)] = [ord(part) for part in folded]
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
