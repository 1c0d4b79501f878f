"""How well the words around a name fit, in meaning, each candidate's description and classes."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache, partial
from statistics import fmean
from typing import NamedTuple

import numpy as np

from ....taxonomy.taxonomy import Taxonomy
from .meanings import Floats, PageWords, meanings, unit
from .profiles import ALIKE
from .scored_spots import Evidence, Option

# A title's other sense is mostly a work in another medium.
# Each has the words for its works, and words that speak of it.
_MEDIA = {
    "film|movie": "film films movie starring directed cinema screenplay",
    "album|song|music": "album song single band recorded music track",
    "book|novel|play": "novel book play author published poem story",
    "(?:television|tv)(?: series| show| programme)?": "television series episode show tv channel sitcom",
    "game": "game games videogame software console developer",
    "periodical|magazine|newspaper|journal": "magazine newspaper journal editor periodical weekly",
}
# As the last word of a class, or of the opening of a description: "a 2000 film by", but not "a film studio".
_KINDS_OF_WORK = "|".join(f"({words})" for words in _MEDIA)
_MEDIUM = re.compile(rf"(?i)\b(?:{_KINDS_OF_WORK})s?(?=$|[,.;]| (?:by|from|[a-z]+ed|that)\b)")
_OF_MEDIUM = np.float32(0.2)  # a word's least cosine with a medium that it speaks of
_LONGEST_TITLE = 5  # words; a longer one is hardly given twice
_REACH, _MOST_USES, _LONGEST_DESCRIPTION, _OPENING = 25, 4, 500, 80
_NEAR = np.exp(-np.abs(np.arange(-_REACH, _REACH + 1, dtype=np.float32)) / 10)
_USUAL_FIT, _TITLE_SHARE = 0.15, np.float32(0.3)


class Name(NamedTuple):
    """A name with the offsets of its uses, and each use's option for one concept."""

    surface: str
    starts: list[int]
    options: list[Option]


class _Profile(NamedTuple):
    meaning: Floats
    name: Floats
    medium: int | None


class NameSenses:
    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy = taxonomy
        self._profile = lru_cache(maxsize=1 << 14)(self._profile_of)
        self._medium = lru_cache(maxsize=1 << 14)(self._medium_of)
        self._classes = lru_cache(maxsize=1 << 10)(self._classes_of)

    def can_weigh(self, name: Name, is_in_doubt: bool) -> bool:
        """A title is always in doubt. Of any concept, the taxonomy must say something."""
        concept = self._taxonomy.concepts[name.options[0].iri]
        is_described = bool(concept.parents or concept.description)
        return is_described and (is_in_doubt or self._medium(concept.iri) is not None)

    def add_signals(self, page: PageWords, title: Floats, names: Sequence[Name]) -> None:
        if not (names and page.words):
            return
        profiles = [self._profile(name.options[0].iri, name.surface) for name in names]
        sizes = [min(len(name.starts), _MOST_USES) for name in names]
        group, firsts = np.repeat(np.arange(len(names)), sizes), np.cumsum(sizes) - sizes
        kinds, weights = page.around(page.places([at for name in names for at in name.starts[:_MOST_USES]]), _REACH)
        weights *= _NEAR * _is_other_word(names, group)
        contexts = np.add.reduceat(np.einsum("uw,uwd->ud", weights, page.vectors[kinds]), firsts)
        fits = (unit(unit(contexts) + _TITLE_SHARE * title) * np.array([each.meaning for each in profiles])).sum(axis=1)
        namesakes: dict[int, list[float]] = {}
        for name, fit in zip(names, fits.tolist(), strict=True):
            namesakes.setdefault(name.starts[0], []).extend([fit] if fit else ())
        enough = page.sufficiency
        for name, profile, fit, first, size in zip(names, profiles, fits.tolist(), firsts, sizes, strict=True):
            near = kinds[first : first + size].ravel(), weights[first : first + size].ravel()
            signals = {}
            if fit:  # a short text only chooses among namesakes
                usual = enough * _USUAL_FIT + (1 - enough) * fmean(namesakes[name.starts[0]])
                signals["name_sense"] = round(fit - usual, 2)
            if profile.medium is not None:
                signals["medium"] = _medium_odds(page, *near, profile.medium)
            evidence = Evidence(partial(_deciding_words, page, *near, profile))
            for option in name.options:
                option.signals |= signals
                option.evidence = evidence

    def _profile_of(self, iri: str, surface: str) -> _Profile:
        concept, table = self._taxonomy.concepts[iri], meanings(self._taxonomy.language or "")
        classes, medium = self._classes(concept.parents), self._medium(iri)
        name = table.meaning(surface)
        rows = table.telling_rows([concept.description[:_LONGEST_DESCRIPTION], concept.label])
        vectors = table.vectors(rows)
        described = unit((table.weights[rows] * (vectors @ name < ALIKE)) @ vectors)
        return _Profile(unit(classes + described), name, medium if surface.count(" ") < _LONGEST_TITLE else None)

    def _classes_of(self, parents: tuple[str, ...]) -> Floats:
        nearest = [*parents, *(above for parent in parents for above in self._taxonomy.ancestors(parent))][:3]
        return meanings(self._taxonomy.language or "").meaning(*map(self._taxonomy.label, nearest))

    def _medium_of(self, iri: str) -> int | None:
        """That of a work. A description counts only where no class says what the concept is."""
        concept = self._taxonomy.concepts[iri]
        texts = list(map(self._taxonomy.label, concept.parents)) or [concept.description[:_OPENING]]
        found = next(filter(None, map(_MEDIUM.search, texts)), None)
        return found and (found.lastindex or 1) - 1


def _is_other_word(names: Sequence[Name], group: np.ndarray) -> np.ndarray:
    """For each place in the windows, whether it lies outside the name itself."""
    lengths = np.array([name.surface.count(" ") + 1 for name in names])[group]
    offsets = np.arange(-_REACH, _REACH + 1)
    return (offsets < 0) | (offsets >= lengths[:, None])


def _medium_odds(page: PageWords, kinds: np.ndarray, weights: Floats, medium: int) -> float:
    """The log-odds of the work's own medium against the likeliest other one: 0 if the words speak of none."""
    strengths = np.log(weights @ np.maximum(page.vectors[kinds] @ _media().T - _OF_MEDIUM, 0) ** 2 + 0.04)
    return round(float(strengths[medium] - np.delete(strengths, medium).max()), 1)


def _deciding_words(
    page: PageWords, kinds: np.ndarray, weights: Floats, profile: _Profile, speak_for: bool
) -> list[str]:
    fit = page.vectors @ profile.meaning
    if not speak_for:
        fit = (_USUAL_FIT if profile.medium is None else (page.vectors @ _media().T).max(axis=1)) - fit
    return page.strongest(np.bincount(kinds, weights, len(fit)).astype(np.float32) * fit)


@cache
def _media() -> Floats:
    return np.array([meanings("en").meaning(words) for words in _MEDIA.values()])
