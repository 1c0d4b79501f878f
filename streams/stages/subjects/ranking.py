"""Ranks a page's concepts by how much it is about them: a weighted sum of signals."""

from collections.abc import Mapping
from functools import lru_cache
from math import exp, log, log1p
from typing import NamedTuple

from ....schemas.linking import Subject
from ....schemas.records import Annotation
from ..tagging.senses.meanings import meanings
from ..tagging.tagger import Tagger
from .closeness import closeness
from .evidence import Evidence, gather
from .loose_matches import MOST_WORDS_APART, LooseMatcher, LooseReading
from .rarity import FrequencyCounter, general_zipf, rarity

MAX_SUBJECTS = 10

# benchmarks/subjects.py fits these, except the title's, which its documents lack.
WEIGHTS = {
    "count": 0.4,  # mentions and loose matches
    "rarity": 0.45,  # of the concept, among pages
    "words": 1.0,  # how frequent, rare and early its label's words are, also where they stand alone
    "title": 1.5,
    "opening": 0.3,
    "late": -0.6,  # the share of the text before it first comes
    "spread": 0.9,  # the share between its first and last places
    "linked": 0.5,  # the score of its surest mention
    "word_family": -0.8,  # no mention, and only one word of the same stem
    "apart": -0.5,  # no mention, and other words among its label's
    "specific": 0.5,  # a long label
    "common_word": -0.1,
    "name": -0.3,
    "neighbours": 0.4,  # its broader, narrower and related concepts are on the page
    "siblings": 0.4,
    "connected": 0.6,  # it has many of those in the taxonomy, as the concepts that indexers use do
    "broad": -0.4,  # it has many narrower ones, of which an indexer would take one
    "like_text": 6.0,  # how much of the text is close in meaning to a term's label
    "like_opening": 1.5,
    "like_others": 1.0,  # the page's other terms
}
# The sum that scores 0.5, and by how much it must grow to score 0.73.
_MIDDLE, _SCALE = 6.5, 1.5
_OPENING_CHARACTERS = 300

Signals = dict[str, float]


class _Facts(NamedTuple):
    """What the taxonomy says of a concept."""

    is_term: bool
    label: str
    zipf: float
    neighbours: frozenset[str]
    children: int


class SubjectRanker:
    """The subjects of pages under one model."""

    def __init__(self, tagger: Tagger, weights: Mapping[str, float] = WEIGHTS) -> None:
        self._taxonomy = tagger.vocabulary.taxonomy
        self._matcher = LooseMatcher(tagger.vocabulary)
        self._frequencies = tagger.learned.frequencies
        self._ruled = {judgment.iri for judgment in tagger.learned.judgments if not judgment.correct}
        self._ruled |= {iri for iri, concept in self._taxonomy.concepts.items() if concept.requires or concept.excludes}
        self._weights = weights
        self._meaning = lru_cache(maxsize=1 << 13)(lambda label, language: meanings(language).meaning(label))
        self._facts = lru_cache(maxsize=1 << 15)(self._facts_of)

    def rank(self, page: Annotation) -> tuple[Subject, ...]:
        """From the page's title, text and mentions."""
        odds = {
            iri: (sum(self._weights[name] * value for name, value in signals.items()) - _MIDDLE) / _SCALE
            for iri, signals in self.signals(page).items()
        }
        best = sorted(odds, key=lambda iri: (-round(odds[iri], 6), iri))[:MAX_SUBJECTS]
        return tuple(Subject(iri, self._taxonomy.label(iri), round(1 / (1 + exp(-odds[iri])), 3)) for iri in best)

    def count(self, page: Annotation, counter: FrequencyCounter) -> None:
        found, reading = gather(page, self._matcher, ())
        counter.add(found.keys(), reading.counts.keys())

    def signals(self, page: Annotation) -> dict[str, Signals]:
        """Of each concept that the page more than touches on."""
        found, reading = gather(page, self._matcher, self._ruled)
        language, length = reading.language or page.lang or "en", len(page.text)
        signals = {iri: self._own_signals(iri, each, reading, language, length) for iri, each in found.items()}
        strengths = {iri: each["count"] * each["rarity"] * (1 + 2 * each["opening"]) for iri, each in signals.items()}
        unit = max(strengths.values(), default=0) / 3 or 1
        under: dict[str, float] = {}
        for iri, strength in strengths.items():
            for parent in self._taxonomy.concepts[iri].parents:
                under[parent] = under.get(parent, 0) + strength
        kept = {}
        for iri, own in signals.items():
            facts, parents = self._facts(iri, language), self._taxonomy.concepts[iri].parents
            if not found[iri].is_passing(length, facts.is_term):
                near = sum(strengths[other] for other in sorted(strengths.keys() & facts.neighbours))
                own["neighbours"] = log1p(near / unit)
                own["siblings"] = log1p(sum(max(under[parent] - strengths[iri], 0) for parent in parents) / unit)
                kept[iri] = dict.fromkeys(WEIGHTS, 0.0) | own
        if terms := [iri for iri in kept if self._facts(iri, language).is_term]:
            labels = [self._meaning(self._facts(iri, language).label, language) for iri in terms]
            signals_of_terms = closeness(page.text, language, labels, [strengths[iri] for iri in terms])
            for iri, alike in zip(terms, signals_of_terms, strict=True):
                kept[iri] |= alike
        return kept

    def _own_signals(self, iri: str, evidence: Evidence, reading: LooseReading, language: str, length: int) -> Signals:
        facts, learned, first = self._facts(iri, language), self._frequencies, evidence.first
        words, count = len(facts.label.split()), evidence.count
        rare = rarity(learned.concepts.get(iri, 0), learned.pages, facts.zipf - min(words - 1, 2))
        terms = {match.term for match in evidence.loose}
        by_words = [
            sum(self._stem_weight(each, reading, facts.zipf) for each in sorted(term.stems)) / len(term.stems)
            for term in terms
        ]
        is_linked = bool(evidence.mentions)
        return {
            "count": log1p(count),
            "rarity": rare,
            "title": evidence.is_in_title,
            "opening": exp(-first / _OPENING_CHARACTERS),
            "late": first / length,
            "spread": (evidence.last - first) / length,
            "words": log1p(max(by_words, default=_weight(count, rare, first))),
            "linked": max((mention.score for mention in evidence.mentions), default=0),
            "specific": log(max((len("".join(term.stems)) for term in terms), default=len(facts.label)) / 8),
            "common_word": facts.zipf - 4,
            "word_family": not is_linked and all(len(term.stems) == 1 for term in terms),
            "apart": 0 if is_linked else min(match.gap for match in evidence.loose) / MOST_WORDS_APART,
            "name": not facts.is_term,
            "connected": log1p(len(facts.neighbours)),
            "broad": log1p(facts.children),
        }

    def _stem_weight(self, stem: str, reading: LooseReading, zipf: float) -> float:
        rare = rarity(self._frequencies.stems.get(stem, 0), self._frequencies.pages, zipf)
        return _weight(reading.counts[stem], rare, reading.firsts[stem])

    def _facts_of(self, iri: str, language: str) -> _Facts:
        concept, children = self._taxonomy.concepts[iri], self._taxonomy.children.get(iri, ())
        label = next((each.text for each in concept.matched if each.language == language), concept.label)
        neighbours = frozenset((*concept.parents, *children, *concept.related))
        return _Facts(concept.is_term, label, general_zipf(label, language), neighbours, len(children))


def _weight(count: float, rare: float, first: int) -> float:
    """TF-IDF, and up to three times that for an early start."""
    return (1 + log(max(count, 1))) * rare * (1 + 2 * exp(-first / _OPENING_CHARACTERS))
