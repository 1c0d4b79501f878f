"""Weighs a term's sense in the taxonomy against "some other sense", by how the page's words fit its profile."""

from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from math import log, log1p
from typing import NamedTuple

import numpy as np

from .....document.language import TextLanguages
from .....taxonomy.taxonomy import Taxonomy
from ..scored_spots import Evidence, Option
from .meanings import Floats, Indexes, Meanings, PageWords, meanings, page_words, ramp, unit
from .profiles import ALIKE, term_profile

# Each feature's usual value, and its weight in log-odds. benchmarks/senses.py fits them.
CONTEXT_FEATURES = {
    "uses": (0.19, 2.5),  # the cosine of the profile with the words around all of the label's uses
    "words": (0.11, 2.9),  # how many of those are close to a word of the profile
    "otherwise": (0.13, -3.6),  # and how many to the word's other senses
    "beside": (0.13, 2.0),  # how much of what stands next to this use is close to the profile
    "page": (0.14, 4.6),  # and how much of the page
}
WORD_FEATURES = {
    "ambiguous": (0.0, -1.55),  # always 1
    "usual": (0.4, 1.6),  # the cosine of the profile with the word itself
    "crowding": (0.0, 0.45),
    "zipf": (4.75, -0.4),
    "alias": (0.0, -1.05),
    "neighbours": (1.4, 0.4),  # a concept with many children and related ones takes in many uses of its word
    "depth": (1.5, 0.25),
    "profile": (1.25, -0.75),  # a long profile is close to more words by chance
}
USUAL, WEIGHTS = np.array([*CONTEXT_FEATURES.values(), *WORD_FEATURES.values()], np.float32).T

_REACH = 30  # words on each side
_DISTANCES = np.abs(np.arange(-_REACH, _REACH + 1, dtype=np.float32))
_NEAR, _BESIDE = np.exp(-_DISTANCES / 8), np.exp(-_DISTANCES / 2.5)
_CHANCE = np.float32(0.15)  # the cosine that unrelated words reach
# Evidence counts for nothing at the first of each pair, and in full at the second.
_ZIPF, _PROFILE_LENGTH = (2.5, 3.5), (0.5, 1.5)
_NEIGHBOURS, _CLOSE_WORD = 80, np.float32(0.4)
_SMALL_TABLE = 10_000
_BATCH = 256  # labels at a time, which bounds memory


class Use(NamedTuple):
    """A one-word term at an offset of the text."""

    start: int
    word: str
    language: str
    option: Option


class _Reading(NamedTuple):
    """A word in a concept's sense. `share` is how far its evidence counts."""

    word: Floats
    profile: Floats
    other_senses: Floats
    table: Meanings
    profile_rows: Indexes
    features: tuple[float, ...]
    share: float


class TermSenses:
    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy = taxonomy
        self._reading = lru_cache(maxsize=1 << 13)(self._reading_of)

    def weigh(self, text: str, languages: TextLanguages, uses: Iterable[Use]) -> None:
        """Adds signals to the options of the uses, where there is evidence. A label's forms are weighed together."""
        groups: dict[tuple[str, str, bool], tuple[_Reading, list[Use]]] = {}
        for use in uses:
            iri, is_alias = use.option.iri, "alias" in use.option.signals
            if reading := self._reading(iri, use.word, use.language, is_alias):
                groups.setdefault((iri, use.word[:4], is_alias), (reading, []))[1].append(use)
        if groups and (page := page_words(text, tuple(languages.stretches()))).sufficiency:
            listed = list(groups.values())
            for first in range(0, len(listed), _BATCH):
                _weigh(page, listed[first : first + _BATCH])

    def _reading_of(self, iri: str, word: str, language: str, is_alias: bool) -> _Reading | None:
        """None for a word too rare to have several senses, or a concept of which the taxonomy says nothing."""
        table, concept = meanings(language), self._taxonomy.concepts[iri]
        [row] = rows = table.rows([word])
        if not (share := ramp(zipf := float(table.zipfs[row]), _ZIPF)):
            return None
        vector = unit(table.vectors(rows)[0])
        profile, profile_rows = term_profile(self._taxonomy, concept, language or "en", vector, is_alias)
        length, profile = float(np.linalg.norm(profile)), unit(profile)
        if not (share := share * ramp(length, _PROFILE_LENGTH)):
            return None
        share *= 1 if len(table.zipfs) > _SMALL_TABLE else 0.6  # which misses too much of a page to be as sure
        # The word's other senses are where its neighbours lie that have nothing to do with the profile.
        near, cosines = table.neighbours(vector, _NEIGHBOURS)
        other_senses = unit((np.maximum(_CHANCE - near @ profile, 0) * cosines * (cosines < ALIKE)) @ near)
        features = {
            "ambiguous": 1,
            "usual": float(vector @ profile),
            "crowding": float(table.crowding[row]),
            "zipf": zipf,
            "alias": is_alias,
            "neighbours": log1p(len(self._taxonomy.children.get(iri, ())) + len(concept.related)),
            "depth": log1p(len(self._taxonomy.ancestors(iri))),
            "profile": log(length),
        }
        ordered = tuple(features[name] for name in WORD_FEATURES)
        return _Reading(vector, profile, other_senses, table, profile_rows, ordered, share)


def _weigh(page: PageWords, groups: Sequence[tuple[_Reading, list[Use]]]) -> None:
    """Matrices have a row for each group or each use, and a column for each kind of word or each place in a window."""
    readings, uses = [reading for reading, _ in groups], [use for _, each in groups for use in each]
    group = np.repeat(np.arange(len(groups)), [len(each) for _, each in groups])
    profiles, own = np.array([r.profile for r in readings]), np.array([r.word for r in readings])
    fit = profiles @ page.vectors.T
    telling = page.weights * (own @ page.vectors.T < ALIKE)
    close = np.maximum(fit - _CHANCE, 0)
    otherwise = np.maximum(np.array([r.other_senses for r in readings]) @ page.vectors.T - _CHANCE, 0)

    kinds, weights = page.around(page.places([use.start for use in uses]), _REACH)
    cells = group[:, None] * fit.shape[1] + kinds
    weights = np.minimum(weights, telling.take(cells))
    near = np.bincount(cells.ravel(), (weights * _NEAR).ravel(), fit.size).reshape(fit.shape).astype(np.float32)
    features = np.column_stack(
        [
            (unit(near @ page.vectors) * profiles).sum(axis=1)[group],
            np.array([_close_words(page, *each) for each in zip(readings, near, strict=True)])[group],
            _root_mean(otherwise, near)[group],
            _root_mean(close.take(cells), weights * _BESIDE),
            _root_mean(close, telling * page.counts)[group],
            np.array([reading.features for reading in readings])[group],
        ]
    )
    shares = np.array([reading.share for reading in readings])[group] * page.sufficiency
    effects = (features - USUAL) * WEIGHTS * shares[:, None]
    # Rounded, so that processors agree.
    sums = (part.sum(axis=1).round(1).tolist() for part in np.hsplit(effects, [len(CONTEXT_FEATURES)]))

    def deciding_words(row: int, speak_for: bool) -> list[str]:
        against = np.maximum(otherwise[row] - close[row], 0) + np.maximum(_CHANCE - fit[row], 0) / 4
        return page.strongest(near[row] * (close[row] if speak_for else against))

    for use, row, values, share, context, word in zip(
        uses, group.tolist(), features, shares.tolist(), *sums, strict=True
    ):
        use.option.evidence = Evidence(partial(deciding_words, row), values, share)
        use.option.signals["context_sense"], use.option.signals["word_sense"] = context, word


def _close_words(page: PageWords, reading: _Reading, near: Floats) -> float:
    kinds = near.nonzero()[0]
    closest = (reading.table.vectors(reading.profile_rows) @ page.vectors[kinds].T).max(axis=0)
    weights = near[kinds]
    return (float(weights @ np.maximum(closest - _CLOSE_WORD, 0)) / (float(weights.sum()) + 0.5)) ** 0.5


def _root_mean(values: Floats, weights: Floats) -> Floats:
    return np.sqrt(np.einsum("ij,ij->i", values, weights) / (weights.sum(axis=1) + 0.5))
