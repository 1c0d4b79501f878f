"""Taxonomy-Based Disambiguation, from SemTag (Dill and others, 2003)."""

from collections.abc import Sequence
from functools import lru_cache
from math import log

from .....document.language import TextLanguages
from .....schemas.linking import Spot
from .....taxonomy.taxonomy import Taxonomy
from ..context import window_words
from ..scored_spots import Option, ScoredSpot
from .learned import ROOT, Learned, Vector

# Each variant's weighting and similarity.
VARIANTS = {
    "tbd-tfidf-cosine": ("tfidf", "cosine"),
    "tbd-tfidf-bayes": ("tfidf", "bayes"),
    "tbd-prob-cosine": ("prob", "cosine"),
    "tbd-prob-bayes": ("prob", "bayes"),
}
BEST_VARIANT = "tbd-tfidf-cosine"  # in the paper, so plain "tbd" means it
_UNMEASURED_SCORE = 0.5
_SMOOTHING = 0.5  # the share of a node's word distribution that comes from the root's


class Tbd:
    """The linker that compares a spot's context with the word vectors of a candidate's ancestors."""

    def __init__(self, taxonomy: Taxonomy, learned: Learned, variant: str) -> None:
        weighting, self._similarity = VARIANTS[variant]
        self._taxonomy = taxonomy
        self._vectors = learned.vectors.get(weighting, {})
        self._totals = {node: sum(vector.values()) for node, vector in self._vectors.items()}
        self._measurements = learned.measurements.get(variant, {})
        self._ancestors = lru_cache(maxsize=1 << 15)(taxonomy.ancestors)

    def margin(self, words: Sequence[str], iri: str) -> float | None:
        """By how much the best ancestor fits better than the root. None if there is nothing to compare."""
        lexicon = self._vectors.get(ROOT, {})
        nodes = [node for node in self._ancestors(iri) if node in self._vectors]
        words = [word for word in words if word in lexicon]
        if not nodes or not words:
            return None
        return max(self._fit(words, node) for node in nodes) - self._fit(words, ROOT)

    def sim(self, words: Sequence[str], iri: str) -> bool:
        """The paper's Sim: off topic when the root fits best."""
        margin = self.margin(words, iri)
        return margin is None or margin >= 0

    def decide(self, words: Sequence[str], iri: str) -> Option:
        """The score is the measured accuracy of the rule that accepted the spot, and 0 if it was rejected."""
        node = next((node for node in (*self._ancestors(iri), ROOT) if node in self._measurements), None)
        fits = self.sim(words, iri)
        verdict = "an ancestor fits the context best" if fits else "the root fits the context best"
        if node is None:
            return Option(iri, _UNMEASURED_SCORE * fits, {}, verdict)
        measured = self._measurements[node]
        where = f"under {self._taxonomy.label(node)}" if node else "in the taxonomy"
        if abs(0.5 - measured.on_topic) > abs(0.5 - measured.sim_right):
            note = f"{measured.on_topic:.0%} of judged spots {where} are on topic"
            return Option(iri, measured.on_topic if measured.on_topic > 0.5 else 0, {}, note)
        accepted = fits == (measured.sim_right >= 0.5)
        note = f"{verdict}, a test that is right for {measured.sim_right:.0%} of judged spots {where}"
        return Option(iri, max(measured.sim_right, 1 - measured.sim_right) * accepted, {}, note)

    def read(
        self, text: str, spots: Sequence[Spot], title: str, languages: TextLanguages, *, hopeless: bool
    ) -> list[ScoredSpot]:
        """Among accepted candidates the one that fits best wins, and then the most popular."""
        concepts = self._taxonomy.concepts
        readings = []
        for spot in spots:
            words = window_words(text, spot)
            iris = [iri for iri in spot.candidates if iri in concepts]
            if len(iris) > 1:
                iris.sort(key=lambda iri: (-(self.margin(words, iri) or 0), -(concepts[iri].popularity or 0)))
            options = [self.decide(words, iri) for iri in iris]
            winner = next((option.score for option in options if option.score), 0)
            for option in options:
                option.score = min(option.score, winner)
            if options:
                readings.append(ScoredSpot(spot, options))
        return readings

    def score(self, text: str, reading: ScoredSpot) -> None:
        """Nothing is left to do: `read` has decided each candidate."""

    def _fit(self, words: Sequence[str], node: str) -> float:
        vector: Vector = self._vectors[node]
        if self._similarity == "cosine":  # vectors have length 1, and the window's length is the same for all nodes
            return sum([vector.get(word, 0) for word in words])
        root = self._vectors[ROOT]
        own, shared = (1 - _SMOOTHING) / self._totals[node], _SMOOTHING / self._totals[ROOT]
        return sum([log(own * vector.get(word, 0) + shared * root[word]) for word in words])
