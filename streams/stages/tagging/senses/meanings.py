"""What words are about, as static vectors, so that "motorway" suggests a car maker and not a cat.

All languages share one space. benchmarks/senses_vectors.py builds the tables, and data/CREDITS.txt names their sources.
"""

import re
from collections.abc import Iterable
from functools import cache, cached_property, lru_cache
from itertools import compress, repeat
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .....schemas.loading import loading
from .....taxonomy.packing import unpack

MEANINGS_FORMAT = 2
DIMENSIONS = 128
LENGTH = 32  # of a stored vector, whose numbers are whole
FREQUENT = 20_000  # the first rows

Floats = NDArray[np.floating]
Indexes = NDArray[np.intp]

LETTERS = re.compile(r"([^\W\d_]+)")
_CONTENT_WORDS = (6, 20)
_HALF_WEIGHT_ZIPF, _FUNCTION_WORD_ZIPF = 5.8, 6.0


class Meanings:
    """One language's table. Row -1 is blank, and stands for every word that the table lacks.

    A word's weight falls as it gets commoner. Its crowding is low if it has many senses.
    """

    def __init__(self, words: str, vectors: bytes, zipfs: bytes, crowding: bytes) -> None:
        self._rows = {form: row for row, forms in enumerate(words.splitlines()) for form in forms.split(" ")}
        self._vectors = np.frombuffer(vectors + bytes(DIMENSIONS), np.int8).reshape(-1, DIMENSIONS)
        self.zipfs = np.frombuffer(zipfs + b"\0", np.int8) / np.float32(10)
        self.crowding = np.frombuffer(crowding + b"\0", np.int8) / np.float32(10)
        is_telling = (self.zipfs > 0) & (self.zipfs <= _FUNCTION_WORD_ZIPF)
        self.weights = is_telling / (1 + 10 ** (self.zipfs - _HALF_WEIGHT_ZIPF))

    def rows(self, words: list[str]) -> Indexes:
        folded = "\n".join(words).casefold().split("\n")
        return np.fromiter(map(self._rows.get, folded, repeat(-1)), np.intp, len(words))

    def vectors(self, rows: Indexes) -> Floats:
        return self._vectors.take(rows, 0) * np.float32(1 / LENGTH)

    def telling_rows(self, texts: Iterable[str]) -> Indexes:
        """Those of the texts' distinct words that have any weight."""
        rows = np.array(sorted(set(self.rows(LETTERS.findall(" ".join(texts))).tolist())), np.intp)
        return rows[self.weights[rows] > 0]

    def meaning(self, *texts: str) -> Floats:
        """A unit vector, or a blank one."""
        rows = self.telling_rows(texts)
        return unit(self.weights[rows] @ self.vectors(rows))

    def neighbours(self, vector: Floats, count: int) -> tuple[Floats, Floats]:
        """The vectors of the closest frequent words, and their cosines."""
        cosines = self._frequent @ vector
        closest = np.sort(np.argpartition(cosines, -count)[-count:])
        return self._frequent[closest], cosines[closest]

    @cached_property
    def _frequent(self) -> Floats:
        return self._vectors[:FREQUENT] * np.float32(1 / LENGTH)


class PageWords:
    """A text's words. The one at place `i` starts at `starts[i]`, and has row `kinds[i]` of `vectors` and `weights`."""

    def __init__(self, text: str, stretches: Iterable[tuple[int, int, str]]) -> None:
        """`stretches` are the start, end and language of each part of the text."""
        pieces = LETTERS.split(text)
        self.words: list[str] = pieces[1::2]
        self.starts = np.cumsum(np.fromiter(map(len, pieces), np.intp, len(pieces)))[:-1:2]
        spoken: dict[str, NDArray[np.bool_]] = {}
        for start, end, language in stretches:
            spoken.setdefault(language, np.zeros(len(self.words), np.bool_))[slice(*self.places([start, end]))] = True
        self.kinds = np.zeros(len(self.words), np.intp)
        vectors, weights = [], []
        for language, is_spoken in spoken.items():
            table = meanings(language)
            rows, kinds = np.unique(table.rows(list(compress(self.words, is_spoken.tolist()))), return_inverse=True)
            self.kinds[is_spoken] = kinds + sum(map(len, weights))
            vectors.append(table.vectors(rows))
            weights.append(table.weights[rows])
        self.vectors: Floats = np.concatenate(vectors)
        self.weights: Floats = np.concatenate(weights)
        self.counts = np.bincount(self.kinds, minlength=len(self.weights)).astype(np.float32)

    @property
    def sufficiency(self) -> float:
        """How far the text is long enough for a poor fit to mean anything: 0 for a sentence, and 1 for a paragraph."""
        return ramp(float(self.counts @ self.weights), _CONTENT_WORDS)

    def places(self, offsets: list[int]) -> Indexes:
        return np.searchsorted(self.starts, offsets)

    def around(self, places: Indexes, reach: int) -> tuple[Indexes, Floats]:
        """For each place, the kinds of the words within reach, and their weights. Those beyond the text have none."""
        window = places[:, None] + np.arange(-reach, reach + 1)
        kinds = self.kinds.take(window, mode="clip")
        return kinds, self.weights[kinds] * ((window >= 0) & (window < len(self.kinds)))

    def strongest(self, scores: Floats) -> list[str]:
        """Up to three words, by a score for each kind."""
        best = [kind for kind in np.argsort(-scores, kind="stable")[:3] if scores[kind] > 0]
        return [self.words[int(np.argmax(self.kinds == kind))].lower() for kind in best]


# The linker and then the ranking of subjects read the same page.
page_words = lru_cache(maxsize=1)(PageWords)


def unit(vectors: Floats) -> Floats:
    """A blank vector stays blank."""
    return vectors / (np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True)) + np.float32(1e-9))


def ramp(value: float, bounds: tuple[float, float]) -> float:
    """0 up to the lower bound, and 1 from the upper one."""
    return min(max((value - bounds[0]) / (bounds[1] - bounds[0]), 0), 1)


def meanings_path(language: str) -> Path:
    return Path(__file__).parent / "data" / f"meanings-{language}.bin"


@cache
def meanings(language: str) -> Meanings:
    """A language without a table has an empty one. An unknown language is taken for English."""
    if not language:
        return meanings("en")
    if not (path := meanings_path(language)).exists():
        return Meanings("", b"", b"", b"")
    with loading():
        return Meanings(*unpack(path.read_bytes(), "word meanings", MEANINGS_FORMAT, tuple[str, bytes, bytes, bytes]))
