"""Finds labels in text: over folded tokens, longest match first."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from ....schemas.linking import Spot
from ....taxonomy.packing import collector_paused
from ....taxonomy.taxonomy import Concept
from .folding import Folded
from .forms import Vocabulary
from .phrases import Phrases

CONTEXT_WORDS = 10
MAX_CONTEXT_CHARS = 300  # on each side, however long the words are
_PIECE_CHARS = 1 << 18


class Spotter:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._forms: list[str] = []
        self._concepts: list[Concept] = []
        with collector_paused():
            for concept in vocabulary.taxonomy.concepts.values():
                if not concept.is_class:
                    for form, _ in vocabulary.forms(concept):
                        self._forms.append(form)
                        self._concepts.append(concept)
        self._phrases = Phrases(self._forms)
        # Learned as matches are refused, so that "it" and "love" are soon sifted out without a Python loop.
        self._needs_capital = np.zeros(len(self._phrases), np.bool_)
        self._candidates = lru_cache(maxsize=1 << 17)(self._concepts_written)

    def spot(self, text: str) -> tuple[Spot, ...]:
        """Long texts go in overlapping pieces, which bounds memory."""
        spots: list[Spot] = []
        for low in range(0, len(text), _PIECE_CHARS):
            offset = max(low - 4 * MAX_CONTEXT_CHARS, 0)
            piece = text[offset : low + _PIECE_CHARS + 8 * MAX_CONTEXT_CHARS]
            first = max(low, spots[-1].end if spots else 0)
            spots += self._spot_piece(piece, offset, range(first - offset, low + _PIECE_CHARS - offset))
        return tuple(spots)

    def _concepts_written(self, key: int, surface: str) -> tuple[str, ...]:
        entries = [(self._forms[index], self._concepts[index]) for index in self._phrases.with_key(key)]
        iris = {concept.iri for form, concept in entries if self._vocabulary.may_write(surface, form, concept)}
        if not iris and surface.isascii() and surface.isalpha() and surface.islower():
            self._needs_capital[key] = True
        return tuple(sorted(iris))

    def _spot_piece(self, text: str, offset: int, allowed_starts: range) -> list[Spot]:
        folded = Folded(text)
        keys, firsts, lasts = self._phrases.find(folded)
        starts, ends = folded.starts[firsts], folded.ends[lasts]
        others = ((folded.source < ord("a")) | (folded.source > ord("z"))).nonzero()[0]
        wanted = ~self._needs_capital[keys] | (np.searchsorted(others, ends) > np.searchsorted(others, starts))
        candidates: dict[tuple[int, int], tuple[str, ...]] = {}
        for key, start, end in zip(keys[wanted].tolist(), starts[wanted].tolist(), ends[wanted].tolist(), strict=True):
            if iris := self._candidates(key, surface := text[start:end]):
                # The article is no part of the mention, and "the Sun" may also be any other "Sun".
                span = (start + 4 if surface[:4] == "the " and surface[4].isupper() else start, end)
                candidates[span] = tuple(sorted({*iris, *candidates[span]})) if span in candidates else iris
        spans = [span for span in _longest(candidates, len(text)) if span[0] in allowed_starts]
        return [
            Spot(start + offset, end + offset, low + offset, high + offset, candidates[start, end])
            for (start, end), (low, high) in zip(spans, _contexts(folded, spans), strict=True)
        ]


def _longest(spans: Iterable[tuple[int, int]], length: int) -> list[tuple[int, int]]:
    """Of overlapping spans the longest wins, and then the first."""
    taken = bytearray(length)
    chosen = []
    for negated_size, start in sorted([(start - end, start) for start, end in spans]):
        end = start - negated_size
        if taken.find(1, start, end) < 0:
            taken[start:end] = b"\1" * (end - start)
            chosen.append((start, end))
    return sorted(chosen)


def _contexts(folded: Folded, spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    word_starts, word_ends = folded.starts[folded.is_word], folded.ends[folded.is_word]
    if not spans or not len(word_starts):
        return spans
    starts, ends = np.array(list(zip(*spans, strict=True)), np.int32)
    lows = word_starts[np.maximum(np.searchsorted(word_starts, starts) - CONTEXT_WORDS, 0)]
    highs = word_ends[np.minimum(np.searchsorted(word_starts, ends) + CONTEXT_WORDS, len(word_ends)) - 1]
    lows = np.minimum(np.maximum(lows, starts - MAX_CONTEXT_CHARS), starts)
    highs = np.minimum(np.maximum(highs, ends), ends + MAX_CONTEXT_CHARS)
    return list(zip(lows.tolist(), highs.tolist(), strict=True))
