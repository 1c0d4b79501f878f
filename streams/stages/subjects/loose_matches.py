"""Terms whose words stand close together in a sentence, in any order and form.

"Aid granted by the State" is no mention of "State aid", but it is a sign that the page is about that.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import NamedTuple

from ....document.language import TextLanguages
from ....schemas.loading import loading
from ....taxonomy.headings import is_acronym, plain_heading, without_notation
from ....taxonomy.languages import language_group
from ....taxonomy.lemmas import lemma, stem
from ....taxonomy.packing import collector_paused
from ....taxonomy.words import WORD, usage
from ..tagging.spotting.forms import Vocabulary
from ..tagging.terms.inflection import plain

MOST_WORDS_APART = 8

_SENTENCE = re.compile(r"[^\n.;!?]+")
_FUNCTION_WORD_ZIPF = 6.25
_MOST_CHARACTERS = 100_000


class Term(NamedTuple):
    """A label as the stems of its words."""

    iri: str
    stems: frozenset[str]


class LooseMatch(NamedTuple):
    """`start` is that of the sentence, and `gap` counts the other words among the term's."""

    start: int
    gap: int
    term: Term


@dataclass
class LooseReading:
    """The loose matches of a text by IRI, with the count, first place and words of each stem that a term has."""

    language: str = ""
    matches: dict[str, list[LooseMatch]] = field(default_factory=lambda: defaultdict(list))
    counts: Counter[str] = field(default_factory=Counter)
    firsts: dict[str, int] = field(default_factory=dict)
    words: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))


class LooseMatcher:
    """A vocabulary's terms as sets of stems. Names match only as they are written, so they cost nothing here."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._index = cache(self._build_index)
        self._spotted = lru_cache(maxsize=1 << 15)(
            lambda word, language: {match.form.iri for match in vocabulary.terms.matches(word, language)}
        )

    def was_spotted(self, term: Term, reading: LooseReading) -> bool:
        """Whether a one-word term stands in the text in a form that the linker has weighed."""
        words = reading.words[min(term.stems)] if len(term.stems) == 1 else ()
        return any(term.iri in self._spotted(word, reading.language) for word in words)

    def language_of(self, text: str, declared: str | None) -> str:
        """Empty unless the vocabulary has terms for the text."""
        if not (languages := self._vocabulary.terms.languages):
            return ""
        language = TextLanguages(text.replace("\n", " "), declared, languages).main
        return language if language in languages else (language or "en") if "" in languages else ""

    def read(self, text: str, language: str) -> LooseReading:
        reading = LooseReading(language)
        if not language or not (index := self._index(language)).terms:
            return reading
        for sentence in _SENTENCE.finditer(text, 0, _MOST_CHARACTERS):
            places: dict[str, list[int]] = {}
            for number, each in enumerate(map(index.known_stem, words := WORD.findall(sentence[0]))):
                if each:
                    places.setdefault(each, []).append(number)
                    reading.words[each].add(words[number])
            present = set(places)
            for each, numbers in places.items():
                reading.counts[each] += len(numbers)
                reading.firsts.setdefault(each, sentence.start())
                for term in index.terms.get(each, ()):
                    if term.stems <= present and (gap := _gap(term, places)) <= MOST_WORDS_APART:
                        reading.matches[term.iri].append(LooseMatch(sentence.start(), gap, term))
        return reading

    def _build_index(self, language: str) -> "_Index":
        with loading(), collector_paused():
            return _Index(list(dict.fromkeys(self._terms(language))), language)

    def _terms(self, language: str) -> Iterator[Term]:
        taxonomy = self._vocabulary.taxonomy
        for concept in taxonomy.concepts.values():
            for label in () if concept.is_class else concept.matched:
                if label.is_term and language_group(label.language) in (language, ""):
                    words = WORD.findall(plain_heading(without_notation(label.text)))
                    # Stems have no case, and without it "vitamin A" and "AIDS" are other things.
                    if not any(is_acronym(word) or (len(word) == 1 and word.isupper()) for word in words):
                        stems = frozenset(filter(None, (_stem(word, language) for word in words)))
                        if len(stems) >= min(len(words), 2) > 0:
                            yield Term(concept.iri, stems)


class _Index:
    """One language's terms, each under its rarest stem."""

    def __init__(self, terms: list[Term], language: str) -> None:
        uses = Counter(each for term in terms for each in term.stems)
        self.terms: dict[str, list[Term]] = {}
        for term in terms:
            self.terms.setdefault(min(term.stems, key=lambda each: (uses[each], each)), []).append(term)
        self.known_stem = lru_cache(1 << 17)(lambda word: found if (found := _stem(word, language)) in uses else "")


@lru_cache(maxsize=1 << 16)
def _stem(word: str, language: str) -> str:
    """Empty for a function word. Outside English a stemmer needs the lemma: "käden" and "kädet" come from "käsi"."""
    if (len(word) < 3 and word.isalpha() and word.isascii()) or usage(word, language).zipf >= _FUNCTION_WORD_ZIPF:
        return ""
    word = word if language == "en" else lemma(word.lower(), language) or word
    return stem(plain(word, language), language)


def _gap(term: Term, places: dict[str, list[int]]) -> int:
    if len(term.stems) == 1:
        return 0
    spans = []
    for anchor in places[min(term.stems)][:8]:
        nearest = [min(places[each], key=lambda place: abs(place - anchor)) for each in term.stems]
        spans.append(max(nearest) - min(nearest) + 1)
    return min(spans) - len(term.stems)
