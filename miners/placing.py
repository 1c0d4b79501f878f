"""Where a new term belongs in the taxonomy, by the vectors that tell senses and by the words of its labels."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from math import log1p

import numpy as np

from ..streams.stages.tagging.senses.meanings import DIMENSIONS, Floats, meanings, unit
from ..taxonomy.headings import plain_heading, uninverted, without_notation
from ..taxonomy.languages import language_group
from ..taxonomy.taxonomy import Concept, Taxonomy
from .grammar import grammar
from .terms import LONGEST_TERM, Key, key_of

OFFERED = 3

_NEAREST = 20
# As cosines.
_SYNONYM, _SAME_FIELD = 0.9, 0.3
_SHARPNESS = 8
_VOTE_FOR_ITSELF = 0.5  # of a concept that has children
_LONGEST_DEFINITION = 500


class Places:
    """The terms of a taxonomy, as seen from one language. A concept that lacks it is seen by its first label."""

    def __init__(self, taxonomy: Taxonomy, language: str, candidates: set[Key]) -> None:
        self._taxonomy, self._language, self._table = taxonomy, language, meanings(language)
        self._is_head_first = grammar(language).is_head_first
        self.known: dict[Key, str] = {}
        """The concept of each label."""
        self._iris: list[str] = []
        self._keys: list[Key] = []
        self._having = defaultdict[str, list[int]](list)
        self._kinds, self._defining = Counter[Key](), Counter[Key]()
        vectors, settings = [], []

        @cache
        def meaning_of(iri: str) -> Floats:
            text, tag, _ = next(_terms(taxonomy, taxonomy.concepts[iri], language), ("", language, True))
            return meanings(tag).meaning(text)

        for concept in taxonomy.concepts.values():
            for text, tag, is_preferred in _terms(taxonomy, concept, language):
                key = key_of(text, tag)
                if tag == language and (is_preferred or key not in self.known):
                    self.known[key] = concept.iri
                    self._kinds.update(self._heads(key))
                for word in set(key[1:]) - grammar(tag).little_words:
                    self._having[word].append(len(vectors))
                self._iris.append(concept.iri)
                self._keys.append(key)
                vectors.append(meanings(tag).meaning(text))
                settings.append(vectors[-1] + sum(map(meaning_of, concept.parents)))
            if concept.description and concept.is_term:
                words = key_of(concept.description[:_LONGEST_DEFINITION], language)[1:]
                runs = (words[n : n + size] for n in range(len(words)) for size in range(1, LONGEST_TERM + 1))
                self._defining.update(candidates.intersection((language, *run) for run in runs))
        self._vectors, self._sizes = (
            np.array(vectors, np.float32).reshape(-1, DIMENSIONS),
            np.array([len(key) - 1 for key in self._keys]),
        )
        self._settings = unit(np.array(settings, np.float32).reshape(-1, DIMENSIONS))
        """Each label together with its concept's parents."""

    def want(self, key: Key, rarity: float) -> float:
        """How much the taxonomy itself calls for the term: it has others like it, kinds of it, or defines by it."""
        heads = list(self._heads(key))
        alike = log1p(100 * self._kinds[heads[-1]] / max(len(self.known), 1)) if heads else 0
        return alike + rarity * (0.6 * log1p(self._kinds[key]) + log1p(self._defining[key]))

    def synonym(self, key: Key, name: str, contexts: list[str]) -> str | None:
        """The concept that this is probably another label for.

        It is in the field of the pages, and has a label with the same words but for one, which says nearly the same.
        """
        if key in self.known or not (self._iris and name.islower()):
            return None
        words, setting = set(key[1:]), self._table.meaning(*contexts)
        cosines = (self._vectors @ self._table.meaning(name)) * (self._sizes == len(words))
        for row in np.argsort(-cosines, kind="stable")[:OFFERED].tolist():
            ours, theirs = words.difference(label := self._keys[row][1:]), set(label) - words
            if len(ours) == len(theirs) <= 1 and self._settings[row] @ setting >= _SAME_FIELD:
                other = meanings(self._keys[row][0])
                are_words = all(map(str.isalpha, ours | theirs))
                if not ours or (are_words and self._table.meaning(*ours) @ other.meaning(*theirs) >= _SYNONYM):
                    return self._iris[row]
        return None

    def parents(self, key: Key, name: str, contexts: list[str]) -> list[str]:
        """The likeliest first. The nearest labels vote for their concepts' parents, and less for those concepts."""
        if not self._iris:
            return []
        namesake = self.known.get(key)  # whose sense the pages do not mean
        alike = self._vectors @ self._table.meaning(name) * (not namesake)
        fitting = self._settings @ self._table.meaning(*contexts)
        shared = np.zeros(len(self._iris), np.float32)
        for word in () if namesake else set(key[1:]):
            shared[self._having.get(word, [])] += 1
        nearness = 0.4 * alike + 1.2 * fitting + 1.5 * shared / (self._sizes + len(key) - 1)
        nearest: dict[str, float] = {}
        for row in np.argsort(-nearness, kind="stable")[: 5 * _NEAREST].tolist():
            if len(nearest) < _NEAREST and self._iris[row] != namesake:
                nearest.setdefault(self._iris[row], float(np.exp(_SHARPNESS * (nearness[row] - nearness.max()))))
        votes = defaultdict[str, float](float)
        for iri, weight in nearest.items():
            votes[iri] += _VOTE_FOR_ITSELF * weight * (1 if iri in self._taxonomy.children else 0.3)
            for parent in (parents := self._taxonomy.concepts[iri].parents):
                votes[parent] += weight / len(parents) ** 0.5
        if head := next(filter(None, map(self.known.get, self._heads(key))), None):
            votes[head] += 1
        return sorted(votes, key=lambda iri: (-votes[iri], iri))[:OFFERED]

    def _heads(self, key: Key) -> Iterator[Key]:
        """What a phrase is a kind of by its words, the longest first: "stem cell" is a "cell"."""
        return (key[:-cut] if self._is_head_first else (key[0], *key[1 + cut :]) for cut in range(1, len(key) - 1))


def _terms(taxonomy: Taxonomy, concept: Concept, language: str) -> Iterator[tuple[str, str, bool]]:
    """Each as running text has it, with its language and whether it is preferred."""
    terms = [label for label in taxonomy.labels(concept) if label.is_term]
    for label in [each for each in terms if language_group(each.language) in (language, "")] or terms[:1]:
        text = plain_heading(without_notation(label.text))
        yield uninverted(text) or text, language_group(label.language) or language, label.is_preferred
