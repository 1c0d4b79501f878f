"""How well the words around a name fit, in meaning, each candidate's description and classes."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache, partial
from statistics import fmean

import numpy as np

from .....schemas.linking import Spot
from .....taxonomy.taxonomy import Taxonomy
from ..form_signals import Sense
from ..scored_spots import Evidence
from ..signals import Signals
from .meanings import LETTERS, Floats, meanings, ramp, unit
from .profiles import ALIKE

# A title's other sense is mostly a work in another medium. Here are the words for each one's works, and words about it.
_MEDIA = {
    "film|movie": "film films movie starring directed cinema screenplay",
    "album|song|music": "album song single band recorded music track",
    "book|novel|play": "novel book play author published poem story",
    "(?:television|tv)(?: series| show| programme)?": "television series episode show tv channel sitcom",
    "game": "game games videogame software console developer",
    "periodical|magazine|newspaper|journal": "magazine newspaper journal editor periodical weekly",
}
_KINDS_OF_WORK = "|".join(f"({words})" for words in _MEDIA)
# As the last word of a class, or of the opening of a description: "a 2000 film by", but not "a film studio".
_MEDIUM = re.compile(rf"(?i)\b(?:{_KINDS_OF_WORK})s?(?=$|[,.;]| (?:by|from|[a-z]+ed|that)\b)")
_OF_MEDIUM = np.float32(0.2)  # a word's least cosine with a medium that it speaks of
_MOST_FOR_A_WORD, _MOST_FOR_A_PHRASE = 0.3, 1.0  # a page about films has many words that are also a film's title
_LONGEST_TITLE = 5  # words; a longer one is hardly given twice

_REACH, _MOST_USES = 160, 4  # characters on each side of so many uses
_NEAR = np.exp(-np.arange(1, _REACH, dtype=np.float32) / 10)
_TITLE_WEIGHT, _USUAL_FIT = 0.3, 0.15
_TEXT_LENGTH = (100, 300)  # a poor fit means nothing in a sentence, and counts in full in a paragraph
_LONGEST_DESCRIPTION, _OPENING = 500, 80


class NameSenses:
    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy, self._language = taxonomy, taxonomy.language
        self._profile = lru_cache(maxsize=1 << 14)(self._profile_of)
        self._medium = lru_cache(maxsize=1 << 14)(self._medium_of)
        self._classes = lru_cache(maxsize=1 << 10)(self._classes_of)

    def signals(
        self, text: str, title: str, spots: Sequence[Spot], senses: Sequence[Sense], language: str
    ) -> list[tuple[Signals, Evidence]]:
        """For each sense of one name, or for none if there is nothing to weigh.

        Meaning chooses among namesakes. It is too vague to speak for a lone candidate, and speaks against one only if
        the name is also an ordinary word or a title.
        """
        surface, concepts = text[spots[0].start : spots[0].end], [sense.concept for sense in senses]
        media = [self._medium(each.iri) if surface.count(" ") < _LONGEST_TITLE else None for each in concepts]
        is_ambiguous = len(senses) > 1 or senses[0].ordinary > 0.3 or media[0] is not None
        if not (is_ambiguous and any(concept.parents or concept.description for concept in concepts)):
            return []
        words, vectors, weights = _context(text, title, spots, language)
        profiles = [self._profile(concept.iri, surface) for concept in concepts]
        fits = (np.array(profiles) @ unit(weights @ vectors)).tolist()
        mean = fmean([fit for fit in fits if fit] or [0])
        doubt = min(mean - _USUAL_FIT, 0) * ramp(len(text), _TEXT_LENGTH)
        result = []
        for sense, profile, fit, medium in zip(senses, profiles, fits, media, strict=True):
            # Rounded, so that processors agree.
            signals = {"name_sense": round(fit - mean + doubt * sense.ordinary, 2)} if fit else {}
            if medium is not None:
                most = _MOST_FOR_A_PHRASE if " " in surface else _MOST_FOR_A_WORD
                signals["medium"] = round(min(_medium_odds(vectors, weights, medium), most), 1)
            result.append((signals, Evidence(partial(_deciding_words, words, vectors, weights, profile, medium))))
        return result

    def _profile_of(self, iri: str, surface: str) -> Floats:
        concept, table = self._taxonomy.concepts[iri], meanings(self._language)
        rows = table.telling_rows([concept.description[:_LONGEST_DESCRIPTION], concept.label])
        vectors = table.vectors(rows)
        described = unit((table.weights[rows] * (vectors @ table.meaning(surface) < ALIKE)) @ vectors)
        return unit(self._classes(concept.parents) + described)

    def _classes_of(self, parents: tuple[str, ...]) -> Floats:
        return meanings(self._language).meaning(*self._taxonomy.class_labels(parents))

    def _medium_of(self, iri: str) -> int | None:
        """That of a work. A description counts only where no class says what the concept is."""
        concept = self._taxonomy.concepts[iri]
        texts = list(map(self._taxonomy.label, concept.parents)) or [concept.description[:_OPENING]]
        found = next(filter(None, map(_MEDIUM.search, texts)), None)
        return (found.lastindex or 1) - 1 if found and not concept.is_term else None


def _context(text: str, title: str, spots: Sequence[Spot], language: str) -> tuple[list[str], Floats, Floats]:
    """The words of the title and around the first spots, with their vectors and weights. The name's own have none."""
    words = LETTERS.findall(title[:_LONGEST_DESCRIPTION])
    nearness = [np.full(len(words), _TITLE_WEIGHT, np.float32)]
    for spot in spots[:_MOST_USES]:
        before = LETTERS.findall(text, max(spot.start - _REACH, 0), spot.start)[::-1]
        for side in (before, LETTERS.findall(text, spot.end, spot.end + _REACH)):
            words += side
            nearness.append(_NEAR[: len(side)])
    table, own = meanings(language), LETTERS.findall(text, spots[0].start, spots[0].end)
    rows = table.rows(words + own)
    rows, own_rows = rows[: len(words)], rows[len(words) :]
    weights = table.weights[rows] * np.concatenate(nearness) * (rows[:, None] != own_rows).all(axis=1)
    return words, table.vectors(rows), weights


def _medium_odds(vectors: Floats, weights: Floats, medium: int) -> float:
    """The log-odds of the work's own medium against the likeliest other one: 0 if the words speak of none."""
    strengths = np.log(weights @ np.maximum(vectors @ _media().T - _OF_MEDIUM, 0) ** 2 + 0.04).tolist()
    return strengths.pop(medium) - max(strengths)


def _deciding_words(
    words: list[str], vectors: Floats, weights: Floats, profile: Floats, medium: int | None, speak_for: bool
) -> list[str]:
    fit = vectors @ profile
    if not speak_for:
        fit = (_USUAL_FIT if medium is None else (vectors @ _media().T).max(axis=1)) - fit
    scores = weights * fit
    return list(dict.fromkeys(words[at].lower() for at in np.argsort(-scores, kind="stable") if scores[at] > 0))[:3]


@cache
def _media() -> Floats:
    return np.array([meanings("en").meaning(words) for words in _MEDIA.values()])
