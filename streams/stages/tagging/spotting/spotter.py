"""Finds labels in text: over folded tokens, longest match first."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np

from .....document.language import TextLanguages
from .....schemas.linking import Spot
from .....taxonomy.packing import collector_paused
from .....taxonomy.taxonomy import Concept
from ..terms.abbreviations import Abbreviations, spelled_out_matches
from .folding import Folded, is_unspaced
from .forms import Vocabulary
from .phrases import Phrases
from .word_breaks import is_whole_word, script_language

CONTEXT_WORDS = 10
MAX_CONTEXT_CHARS = 300  # on each side, however long the words are
_PIECE_CHARS = 1 << 18

Span = tuple[int, int]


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

    def spot(self, text: str, languages: TextLanguages | None) -> tuple[Spot, ...]:
        """Without `languages`, names alone are spotted. Long texts go in overlapping pieces, which bounds memory."""
        spots: list[Spot] = []
        abbreviations = Abbreviations(text if languages else "")
        for low in range(0, len(text), _PIECE_CHARS):
            offset = max(low - 4 * MAX_CONTEXT_CHARS, 0)
            piece = text[offset : low + _PIECE_CHARS + 8 * MAX_CONTEXT_CHARS]
            first = max(low, spots[-1].end if spots else 0)
            folded = Folded(piece)
            candidates = self._names(piece, folded)
            for span, iris in self._terms(piece, folded, offset, languages, abbreviations) if languages else ():
                candidates[span] = tuple(sorted({*iris, *candidates.get(span, ())}))
            words = _whole_words(piece, candidates) if is_unspaced(piece) else candidates
            spans = [span for span in _longest(words, len(piece)) if first <= span[0] + offset < low + _PIECE_CHARS]
            spots += [
                Spot(start + offset, end + offset, before + offset, after + offset, candidates[start, end])
                for (start, end), (before, after) in zip(spans, _contexts(folded, spans), strict=True)
            ]
        return tuple(spots)

    def _concepts_written(self, key: int, surface: str) -> tuple[str, ...]:
        entries = [(self._forms[index], self._concepts[index]) for index in self._phrases.with_key(key)]
        iris = {concept.iri for form, concept in entries if self._vocabulary.may_write(surface, form)}
        if not iris and surface.isascii() and surface.isalpha() and surface.islower():
            self._needs_capital[key] = True
        return tuple(sorted(iris))

    def _names(self, text: str, folded: Folded) -> dict[Span, tuple[str, ...]]:
        if not self._forms:
            return {}
        keys, firsts, lasts = self._phrases.find(folded)
        starts, ends = folded.starts[firsts], folded.ends[lasts]
        others = ((folded.source < ord("a")) | (folded.source > ord("z"))).nonzero()[0]
        wanted = ~self._needs_capital[keys] | (np.searchsorted(others, ends) > np.searchsorted(others, starts))
        candidates: dict[Span, tuple[str, ...]] = {}
        for key, start, end in zip(keys[wanted].tolist(), starts[wanted].tolist(), ends[wanted].tolist(), strict=True):
            if iris := self._candidates(key, surface := text[start:end]):
                # The article is no part of the mention, and "the Sun" may also be any other "Sun".
                span = (start + 4 if surface[:4] == "the " and surface[4].isupper() else start, end)
                candidates[span] = tuple(sorted({*iris, *candidates[span]})) if span in candidates else iris
        return candidates

    def _terms(
        self, text: str, folded: Folded, offset: int, languages: TextLanguages, abbreviations: Abbreviations
    ) -> Iterator[tuple[Span, list[str]]]:
        terms = self._vocabulary.terms
        starts, ends, tokens = folded.starts.tolist(), folded.ends.tolist(), folded.tokens(text)
        for start, end, language in languages.stretches():
            low, high = bisect_left(starts, start - offset), bisect_left(starts, end - offset)
            for first, last, matches in terms.find(tokens[low:high], language):
                yield (starts[low + first], ends[low + last]), [match.form.iri for match in matches]
        for start, end in abbreviations.uses(text):
            if matches := spelled_out_matches(
                abbreviations.spelled_out(text[start:end]), terms, languages.at(start + offset)
            ):
                yield (start, end), [match.form.iri for match in matches]


def _whole_words(text: str, spans: Iterable[Span]) -> list[Span]:
    language = script_language(text)
    return [span for span in spans if is_whole_word(text, *span, language)]


def _longest(spans: Iterable[Span], length: int) -> list[Span]:
    """Of overlapping spans the longest wins, and then the first."""
    taken = bytearray(length)
    chosen = []
    for negated_size, start in sorted([(start - end, start) for start, end in spans]):
        end = start - negated_size
        if taken.find(1, start, end) < 0:
            taken[start:end] = b"\1" * (end - start)
            chosen.append((start, end))
    return sorted(chosen)


def _contexts(folded: Folded, spans: list[Span]) -> list[Span]:
    word_starts, word_ends = folded.starts[folded.is_word], folded.ends[folded.is_word]
    if not spans or not len(word_starts):
        return spans
    starts, ends = np.array(list(zip(*spans, strict=True)), np.int32)
    lows = word_starts[np.maximum(np.searchsorted(word_starts, starts) - CONTEXT_WORDS, 0)]
    highs = word_ends[np.minimum(np.searchsorted(word_starts, ends) + CONTEXT_WORDS, len(word_ends)) - 1]
    lows = np.minimum(np.maximum(lows, starts - MAX_CONTEXT_CHARS), starts)
    highs = np.minimum(np.maximum(highs, ends), ends + MAX_CONTEXT_CHARS)
    return list(zip(lows.tolist(), highs.tolist(), strict=True))
