"""Settles each label's language, and whether it is a name or a term.

A term ("inflation") matches in any case and inflection, but only in its language. A name ("Shell") keeps its capital,
and matches in any language. The log-odds of being a term add up from the label's shape, its classes and its neighbours.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from math import log
from typing import Literal, NamedTuple

from msgspec.structs import replace

from .headings import is_acronym, plain_heading, uninverted, without_notation
from .languages import list_language
from .lemmas import has_dictionary, is_listed, lemma
from .taxonomy import Concept, Label, Taxonomy
from .words import GIVEN_NAME, IN_DICTIONARY, PLACE, SURNAME, WORD, usage


class Shape(NamedTuple):
    """A kind of label: its own log-odds of being a term, and its votes on what its neighbours' capitals mean."""

    odds: float
    for_terms: float = 0
    for_names: float = 0


SHAPES = {
    "lower case": Shape(6, for_names=0.5),  # where terms are in lower case, a capital marks a name
    "unknown in lower case": Shape(2.5),  # myoblast, adidas
    "sentence case": Shape(2.9, for_terms=1),  # Climate change
    "abstract noun": Shape(1.8, for_terms=1),  # Inflation, Sclerosis
    "abstract phrase": Shape(1.8, for_terms=1),  # Machine Learning
    "long word": Shape(0.7, for_terms=0.7),  # Tractors
    "dictionary word": Shape(0.7, for_terms=0.7),  # Windrad
    "everyday phrase": Shape(0.6, for_terms=0.25),  # Supply Chain, Best Buy
    "caseless": Shape(0.5),
    "mixed phrase": Shape(-0.3, for_terms=0.1, for_names=0.2),  # Parkinson Disease, Quillan Foods
    "frequent word": Shape(-0.4, for_terms=0.3),  # Music, Teams
    "short word": Shape(-0.8),  # Tea, Shell
    "unknown": Shape(-1, for_names=0.25),
    "often a name": Shape(-1.5, for_names=0.7),  # Apple
    "name phrase": Shape(-2, for_names=0.7),  # Ada Lovelace
    "title": Shape(-2, for_names=3),  # The Chain, What Now
    "name": Shape(-4, for_names=1),  # Microsoft, Buddhism
    "place": Shape(-9),  # any list may have places
    "acronym": Shape(-9, for_names=0.2),
}
_NEIGHBOURS = 3  # the most that they add or take away
_IN_THESAURUS = 2.1  # and the least, where the headings of a thesaurus have capitals
_NAME_CLASS, _TERM_CLASS, _POPULAR, _SAME_CONCEPT = -2.5, 2.5, -1, 2
_AGAINST_STYLE = -4  # "World Bank" among headings such as "Central banks"
_TRANSLATED = 2  # the shop is Target in every language
_EVERYDAY = ("long word", "frequent word", "short word", "everyday phrase")
_LOWER_CASE = ("lower case", "unknown in lower case")
_ALSO_TERM = {"mixed phrase": -3, "sentence case": -3, "everyday phrase": -0.5}  # the odds down to which a name is both
# Nothing else is written with these words, so they may match both ways.
_DISTINCTIVE = ("unknown", "unknown in lower case", "mixed phrase", "name phrase", "name", "caseless")
_NAME_CLASSES = re.compile(
    r"(?:\w+ )?(?:compan(?:y|ies)|people|(?:brand|firm|person|human|organi[sz]ation|maker|manufacturer|vendor|retailer"
    r"|competitor|app|band|team|club|film|album|song|place|name)s?|countr(?:y|ies)|cit(?:y|ies))"
)
_TERM_CLASSES = re.compile(r"(?:\w+ )?(?:topic|subject|theme|keyword|term|skill|disease)s?")
_ABSTRACT = re.compile(r".{3}(?:tion|sion|ment|[^c]ity|ics|ing|ness|ism|[ae]nce|acy|ogy|ure|ship|omy|phy|ism)s?$")
_SPECIALIST = re.compile(
    r".{3}(?:itis|osis|iasis|emia|oma|pathy|trophy|plasia|cyte|ology|ases|mycin|cillin|azole|amine|amide|idine|azine|oxide)s?$"
)
_ORGANISATION = re.compile(
    r" (?:Inc|Corp|Corporation|Ltd|LLC|GmbH|AG|plc|Group|Holdings|Company|University"
    r"|Organi[sz]ation|Association|Agency|Institute|Council|Committee|Foundation)\.?$"
)
# No subject heading has these with a capital.
_TITLE_WORDS = frozenset("the i me my you your we our he she her his it is are what who that this".split())  # noqa: SIM905
_NAME, _RATHER_NAME, _RATHER_TERM, _TERM = (False,), (False, True), (True, False), (True,)
_THESAURUS_TERMS, _LONG_LIST = 20, 2000
_SAMPLE, _SIBLING_SAMPLE = 400, 40
_LONG_WORD = 7  # brands that are everyday words are mostly shorter
_MANY_WORDS = 60  # no list of brands has as many everyday words

Kind = Literal["name", "term"]


def settle_labels(
    taxonomy: Taxonomy, language: str = "", kinds: Mapping[str, Kind] = {}, tagged: Mapping[str, Sequence[Label]] = {}
) -> None:
    """`language` is that of untagged labels, if the user names it. `kinds` and `tagged` are what the sources say."""
    concepts = list(taxonomy.concepts.values())
    language = language or list_language([c.label for c in concepts if c.iri not in tagged and not c.is_class])
    spoken = Counter(label.language or language for labels in tagged.values() for label in labels)
    spoken[language] += len(concepts) - len(tagged)
    main = min(spoken, key=lambda each: (-spoken[each], each), default="")
    judge = _Judge(taxonomy, language, tagged)
    settled = []
    for concept in concepts:
        labels = judge.labels(concept, kinds.get(concept.iri))
        if labels != concept.plain_labels(main):
            settled.append(replace(concept, matched=labels))
    taxonomy.concepts.update((concept.iri, concept) for concept in settled)
    taxonomy.language = main


class _Judge:
    def __init__(self, taxonomy: Taxonomy, language: str, tagged: Mapping[str, Sequence[Label]]) -> None:
        self._taxonomy, self._language, self._tagged = taxonomy, language, tagged
        self._siblings: dict[tuple[str, ...], list[Concept]] = {}
        answers = [concept for iri in sorted(taxonomy.concepts) if not (concept := taxonomy.concepts[iri]).is_class]
        for concept in answers:
            self._siblings.setdefault(concept.parents, []).append(concept)
        sample = [self._leading(concept) for concept in _spread(answers, _SAMPLE)]
        # A dictionary takes seconds to load, which a few labels in a language are not worth.
        spoken = Counter(label.language for label in sample)
        self._looked_up = {each for each, count in spoken.items() if count >= len(sample) / 20} - {"en", ""}
        self._is_shouted = sum(label.text.isupper() and len(label.text) > 6 for label in sample) > len(sample) / 2
        shapes = Counter(map(self._shape, sample))
        titled = sum(shapes[shape] for shape in ("abstract phrase", "everyday phrase", "mixed phrase"))
        self._is_sentence_case = shapes["sentence case"] >= max(3 * titled, 10)
        for_terms, for_names = _votes(shapes.elements())
        if (words := shapes["short word"] + shapes["frequent word"]) >= _MANY_WORDS:
            for_terms += words
        self._share_of_terms = (for_terms + 0.25) / (for_terms + for_names + 1)
        self._is_in_lower_case = sum(shapes[shape] for shape in _LOWER_CASE) > len(sample) / 3
        # Unknown words say nothing here: a list of drugs has as many as a list of firms.
        plain_terms = shapes["lower case"] + for_terms
        plain_names = sum(shapes[shape] for shape in ("name", "often a name", "name phrase", "title", "place"))
        self._is_thesaurus = plain_terms >= max(min(len(sample) / 4, plain_names), _THESAURUS_TERMS)
        self._is_long_list_of_names = (
            len(answers) > _LONG_LIST and self._share_of_terms < 0.4 and not self._is_thesaurus
        )
        self._settings: dict[tuple[str, ...], float] = {}

    def labels(self, concept: Concept, kind: Kind | None) -> tuple[Label, ...]:
        """A label that may be either comes twice, the likelier reading first."""
        given = self._given(concept)
        if kind or concept.coordinates:
            return tuple(replace(label, is_term=kind == "term") for label in given)
        is_popular = concept.popularity is not None
        if is_popular and self._share_of_terms < 0.4 and not concept.label.islower():
            return given  # spares a long list of names all that follows
        leading = self._leading(concept)
        leading_shape = self._shape(leading)
        is_translated = len({label.text.lower() for label in given if label.is_preferred}) > 1
        setting = self._setting(concept.parents) + _POPULAR * is_popular
        setting += _TRANSLATED * (is_translated and leading_shape in _EVERYDAY)
        odds = self._odds(leading, setting)
        labels = []
        for label in given:
            if label.language != leading.language and not label.text.islower():
                shape, own = leading_shape, odds
            else:
                shape, own = self._shape(label), self._odds(label, setting)
                if not label.is_preferred and leading_shape != "acronym":
                    own += _SAME_CONCEPT if odds > 0 else -_SAME_CONCEPT
            if len(label.text) == 1 and label.text.isascii() and odds > 0:
                readings = _TERM  # a symbol, such as "K" for lysine, which is then never spotted
            elif _is_one_acronym(self._cased(label)):
                readings = _RATHER_TERM if self._is_thesaurus or odds > 0 else _NAME
            elif own > 0 and label.language == "de" and not is_translated and not usage(label.text).ordinary:
                readings = _RATHER_TERM  # all German nouns have capitals, so only a translation shows one to be no name
            else:
                readings = self._readings(label, shape, own)
            for is_term in readings:
                labels.append(replace(label, text=self._cased(label) if is_term else label.text, is_term=is_term))
        return tuple(labels)

    def _readings(self, label: Label, shape: str, odds: float) -> tuple[bool, ...]:
        if odds > 0:
            return _RATHER_TERM if shape in _DISTINCTIVE else _TERM
        if self._is_long_list_of_names:
            return _NAME  # one doubtful term would have every page read word by word
        is_close = odds > _ALSO_TERM.get(shape, -1.5 if shape in _DISTINCTIVE else 0)
        is_heading = self._is_thesaurus and shape != "place" and (shape in _DISTINCTIVE or " " in label.text)
        return _RATHER_NAME if is_close or is_heading else _NAME

    def _given(self, concept: Concept) -> tuple[Label, ...]:
        if (tagged := self._tagged.get(concept.iri)) is None:
            return concept.plain_labels(self._language)
        return tuple([each if each.language else replace(each, language=self._language) for each in tagged])

    def _leading(self, concept: Concept) -> Label:
        """The label that speaks for its translations: the English one, which we can judge best."""
        given = self._given(concept) or concept.plain_labels("")
        return (
            given[0] if len(given) == 1 else min(given, key=lambda each: (not each.is_preferred, each.language != "en"))
        )

    def _odds(self, label: Label, setting: float) -> float:
        shape = self._shape(label)
        if shape in _LOWER_CASE and self._is_in_lower_case:
            return SHAPES[shape].odds
        is_against_style = self._is_sentence_case and shape.endswith("phrase") and label.language != "de"
        return SHAPES[shape].odds + setting + _AGAINST_STYLE * is_against_style

    def _setting(self, parents: tuple[str, ...]) -> float:
        """What classes and siblings say. The whole list counts as three siblings."""
        if parents not in self._settings:
            share = self._share_of_terms
            if parents:
                siblings = _spread(self._siblings.get(parents, []), _SIBLING_SAMPLE)
                for_terms, for_names = _votes(self._shape(self._leading(sibling)) for sibling in siblings)
                share = (for_terms + 3 * share) / (for_terms + for_names + 3)
            least = _IN_THESAURUS if self._is_thesaurus and not self._is_in_lower_case else -_NEIGHBOURS
            classes = [self._taxonomy.label(parent).lower() for parent in parents]
            has_kinds = self._is_thesaurus and share > 0.5  # "Organization" over "Party" and "Police"
            self._settings[parents] = (
                max(min(1.5 * log(share / (1 - share)), _NEIGHBOURS), least)
                + _NAME_CLASS * (not has_kinds and any(map(_NAME_CLASSES.fullmatch, classes)))
                + _TERM_CLASS * any(map(_TERM_CLASSES.fullmatch, classes))
            )
        return self._settings[parents]

    def _cased(self, label: Label) -> str:
        """Capitals mean nothing in a list that has no other letters."""
        return label.text.capitalize() if self._is_shouted and not _is_code(label.text) else label.text

    def _shape(self, label: Label) -> str:
        return shape_of(self._cased(label), label.language if label.language in self._looked_up else "en")


@lru_cache(maxsize=1 << 12)
def shape_of(label: str, language: str) -> str:
    """One of `SHAPES`."""
    text = plain_heading(without_notation(label))
    words = [word for word in WORD.findall(uninverted(text) or text) if not word.isdigit() and word != "s"]
    if not words or (len(words) == 1 and (is_acronym(words[0]) or (len(words[0]) == 1 and words[0].isupper()))):
        return "acronym"
    if text.lower() == text.upper():
        return "caseless"
    if text.isupper():
        return "acronym"
    if len(words) == 1:
        return _word_shape(words[0], language)
    if words[-1].islower() or (words[0].islower() and not words[-1].istitle()):
        return (
            "lower case"
            if words[0].islower()
            else "sentence case"
            if " " in text or len(words[0]) == 1
            else "mixed phrase"
        )
    if language == "en" and any(word.istitle() and word.lower() in _TITLE_WORDS for word in words):
        return "title"
    shapes = [_word_shape(word.capitalize(), language) for word in words if len(word) > 1 and not word.islower()]
    if not shapes or _ORGANISATION.search(text):
        return "name phrase"
    if SHAPES[shapes[-1]].odds < SHAPES["short word"].odds:
        return "name phrase" if {"name", "place", "often a name"} & set(shapes) else "unknown"
    if any(SHAPES[shape].odds < SHAPES["short word"].odds for shape in shapes):
        # Only a subject or a person is filed under its last word: "Anemia, Sideroblastic".
        is_filed = uninverted(text) and not usage(words[-1]).flags & SURNAME and "name" not in shapes
        return "abstract phrase" if is_filed or _SPECIALIST.search(words[-1]) else "mixed phrase"
    return "abstract phrase" if shapes[-1] == "abstract noun" else "everyday phrase"


def _word_shape(word: str, language: str) -> str:
    known = usage(word)
    if word.islower():
        is_word = language != "en" or (known.flags & IN_DICTIONARY and not known.is_name)
        return "lower case" if is_word else "unknown in lower case"
    if language != "en":
        return _foreign_shape(word, language)
    if known.flags & PLACE and known.lower_share < 0.6:
        return "place"
    if _SPECIALIST.search(word) and not known.is_name:
        return "abstract noun"
    if known.is_name:
        return "name"
    is_word = known.flags & IN_DICTIONARY or (known.lower_share > 0.6 and known.zipf < 3.5)  # "warfarin"
    if not is_word or not known.zipf or known.is_date:
        return "unknown"
    is_long = len(word) >= _LONG_WORD
    # "Orchestra" has its capital from the names that end in it, as its plural shows.
    if known.lower_share < (0.55 if is_long and usage(word + "s").lower_share > 0.85 else 0.7):
        return "often a name"
    if is_long:
        return "abstract noun" if _ABSTRACT.search(word) else "long word"
    is_frequent = known.lower_share > 0.85 and (known.zipf >= 4.5 or (word[-1] == "s" and word[-2] != "s"))
    return "frequent word" if is_frequent else "short word"


def _foreign_shape(word: str, language: str) -> str:
    if not has_dictionary(language):
        return "name" if usage(word).is_name else "caseless"
    if language == "de":
        is_word = lemma(word, language) is not None and not (
            usage(word).is_name and usage(word).flags & (PLACE | GIVEN_NAME)
        )
    else:
        is_word = is_listed(word.lower(), language) or (lemma(word, language) or "").islower()
    if is_word:
        return "often a name" if usage(word).is_name and usage(word).zipf >= 3 else "dictionary word"
    return "place" if usage(word).flags & PLACE else "name" if usage(word).is_name else "unknown"


def _is_one_acronym(label: str) -> bool:
    return is_acronym(label) and WORD.fullmatch(label) is not None


def _is_code(label: str) -> bool:
    """In a list that is all in capitals."""
    return len(label) <= 4 and usage(label).ordinary < 0.5


def _votes(shapes: Iterable[str]) -> tuple[float, float]:
    votes = [SHAPES[shape] for shape in shapes]
    return sum(vote.for_terms for vote in votes), sum(vote.for_names for vote in votes)


def _spread(concepts: Sequence[Concept], count: int) -> Sequence[Concept]:
    return concepts[:: len(concepts) // count + 1]
