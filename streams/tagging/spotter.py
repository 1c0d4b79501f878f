"""Finds labels in text: Aho-Corasick over folded tokens, longest match first."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import chain

import numpy as np
from ahocorasick_rs import AhoCorasick, Implementation

from ...schemas.linking import Spot
from ...taxonomy.packing import collector_paused
from ...taxonomy.taxonomy import Concept
from .folding import Folded, fold_all
from .forms import Vocabulary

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
            # Folded text has no tab, so a form that folds to nothing never matches.
            patterns = [pattern if len(pattern) > 1 else "\t" for pattern in fold_all(self._forms)]
        self._automaton = AhoCorasick(patterns, store_patterns=False, implementation=Implementation.ContiguousNFA)
        # Learned as matches are refused, so that "it" and "love" are soon sifted out without a Python loop.
        self._needs_capital = np.zeros(len(patterns), np.bool_)
        self._accepts = lru_cache(maxsize=1 << 17)(self._is_written_form)

    def spot(self, text: str) -> tuple[Spot, ...]:
        """Long texts go in overlapping pieces, which bounds memory."""
        spots: list[Spot] = []
        for low in range(0, len(text), _PIECE_CHARS):
            offset = max(low - 4 * MAX_CONTEXT_CHARS, 0)
            piece = text[offset : low + _PIECE_CHARS + 8 * MAX_CONTEXT_CHARS]
            first = max(low, spots[-1].end if spots else 0)
            spots += self._spot_piece(piece, offset, range(first - offset, low + _PIECE_CHARS - offset))
        return tuple(spots)

    def _is_written_form(self, index: int, surface: str) -> bool:
        form = self._forms[index]
        accepted = self._vocabulary.may_write(surface, form, self._concepts[index])
        if not accepted and surface == form.lower() and form.isascii() and form.isalpha():
            self._needs_capital[index] = True
        return accepted

    def _spot_piece(self, text: str, offset: int, allowed_starts: range) -> list[Spot]:
        folded = Folded(text)
        matches = self._automaton.find_matches_as_indexes(folded.text, overlapping=True)
        if not matches:
            return []
        indexes, lows, highs = np.fromiter(chain.from_iterable(matches), np.int64).reshape(-1, 3).T
        starts = folded.starts[np.searchsorted(folded.gaps, lows)]
        ends = folded.ends[np.searchsorted(folded.gaps, highs - 1) - 1]
        others = np.concatenate(([0], np.cumsum((folded.source < ord("a")) | (folded.source > ord("z")))))
        wanted = (others[ends] > others[starts]) | ~self._needs_capital[indexes]
        indexes, starts, ends = indexes[wanted], starts[wanted], ends[wanted]
        candidates: dict[tuple[int, int], set[str]] = {}
        accepts = self._accepts
        for index, start, end in zip(indexes.tolist(), starts.tolist(), ends.tolist(), strict=True):
            if accepts(index, text[start:end]):
                # The article is no part of the mention, and "the Sun" may also be any other "Sun".
                skipped = 4 if text.startswith("the ", start, end) and text[start + 4].isupper() else 0
                candidates.setdefault((start + skipped, end), set()).add(self._concepts[index].iri)
        spans = [span for span in _longest(candidates, len(text)) if span[0] in allowed_starts]
        return [
            Spot(start + offset, end + offset, low + offset, high + offset, tuple(sorted(candidates[start, end])))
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
    starts, ends = np.array(spans).T
    lows = word_starts[np.maximum(np.searchsorted(word_starts, starts) - CONTEXT_WORDS, 0)]
    highs = word_ends[np.minimum(np.searchsorted(word_starts, ends) + CONTEXT_WORDS, len(word_ends)) - 1]
    lows, highs = np.clip(lows, starts - MAX_CONTEXT_CHARS, starts), np.clip(highs, ends, ends + MAX_CONTEXT_CHARS)
    return list(zip(lows.tolist(), highs.tolist(), strict=True))
