"""Finds terms, and names that a language inflects, word by word. A language's index is built on first use."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from typing import Literal

from msgspec import Struct

from .....schemas.loading import loading
from .....taxonomy.headings import is_acronym, plain_heading, uninverted, without_notation
from .....taxonomy.languages import language_group
from .....taxonomy.packing import collector_paused
from .....taxonomy.taxonomy import Label, Taxonomy
from ..spotting.folding import Folded, is_unspaced
from .compounds import COMPOUNDING, compound_parts
from .inflection import FAMILY, PART, SAME, distance, has_only_plurals, keys

Origin = Literal["label", "alias", "shortened"]

# Names keep their form in these, so a list of names needs no dictionary.
_UNINFLECTED_NAMES = frozenset(("", "en", "fr", "es", "pt", "it", "ca", "gl", "nl", "id", "ja", "zh", "ko", "th", "vi"))
_APOSTROPHES = frozenset("'’")
_POSSESSIVE = re.compile(r"(?<=\w)['’]s\b|(?<=s)['’](?= )")
_PREFIXED = re.compile(r"\b(non|anti|pre|post|co|multi|micro|sub|inter|semi|bio|e)-(?=\w{4})", re.IGNORECASE)
_GENERIC_SHARE, _GENERIC_COUNT = 0.04, 50


class Form(Struct, frozen=True, gc=False):
    """One way to write a label. `is_rather_name` is for a term that is a name first."""

    text: str
    iri: str
    origin: Origin
    is_term: bool
    is_rather_name: bool = False


class Match(Struct, frozen=True, gc=False):
    """`distance` is the greatest among the words."""

    form: Form
    distance: int

    @property
    def rank(self) -> tuple[bool, bool, bool, int]:
        """The closest match has the lowest."""
        return self.distance >= FAMILY, self.form.origin == "shortened", self.form.origin == "alias", self.distance


def best_matches(matches: Iterable[Match]) -> dict[str, Match]:
    """By IRI."""
    return {
        match.form.iri: match for match in sorted(matches, key=lambda m: (m.rank, not m.form.is_term), reverse=True)
    }


class Terms:
    """`languages` are those that have terms or inflected names, the commonest first; "" stands for any."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy = taxonomy
        counts = Counter(
            language_group(label.language)
            for concept in taxonomy.concepts.values()
            if not concept.is_class and (concept.matched or taxonomy.language not in _UNINFLECTED_NAMES)
            for label in taxonomy.labels(concept)
            if _is_inflected(label)
        )
        self.languages = sorted(counts, key=lambda language: (-counts[language], language))
        self._index = cache(self._build_index)

    def find(self, tokens: Sequence[str], language: str) -> Iterator[tuple[int, int, list[Match]]]:
        """The first and last token of every match, with what matches there. Matches may overlap."""
        if tokens and (language in self.languages or "" in self.languages):
            yield from self._index(language or "en").find(tokens)

    def matches(self, phrase: str, language: str) -> list[Match]:
        """Those of the whole phrase."""
        tokens = tokens_of(phrase)
        whole = (0, len(tokens) - 1)
        return next((found for *span, found in self.find(tokens, language) if tuple(span) == whole), [])

    def is_generic(self, form: Form) -> bool:
        """Whether the form ends many labels of concepts that are not below its own, as "Disease" does in MeSH."""
        return form.iri in self._generic.get(form.text.lower().removesuffix("s"), ())

    @property
    def generic_iris(self) -> set[str]:
        return {iri for iris in self._generic.values() for iri in iris} if self.languages else set()

    @cached_property
    def _generic(self) -> dict[str, set[str]]:
        taxonomy, ending_in = self._taxonomy, dict[str, list[str]]()
        for concept in taxonomy.concepts.values():
            if concept.parents:
                ending_in.setdefault(concept.label.rpartition(" ")[2].lower().removesuffix("s"), []).append(concept.iri)
        least = max(_GENERIC_SHARE * len(taxonomy.concepts), _GENERIC_COUNT)
        generic = {}
        for word, iris in ending_in.items():
            if len(iris) >= least:
                above = Counter(ancestor for iri in iris for ancestor in taxonomy.ancestors(iri))
                generic[word] = {iri for iri in iris if above[iri] < len(iris) / 4}
        return generic

    def _build_index(self, language: str) -> "_Index":
        with loading(), collector_paused():
            return _Index(list(self._forms(language)), language)

    def _forms(self, language: str) -> Iterator[Form]:
        for concept in self._taxonomy.concepts.values():
            names = set()
            for label in () if concept.is_class else self._taxonomy.labels(concept):
                if _is_inflected(label) and language_group(label.language) in (language, ""):
                    is_rather_name = label.is_term and label.text in names and language != "de"
                    for text, origin in term_forms(label, language):
                        yield Form(text, concept.iri, origin, label.is_term, is_rather_name)
                if not label.is_term:
                    names.add(label.text)


def term_forms(label: Label, language: str) -> Iterator[tuple[str, Origin]]:
    """The label, and the other ways in which running text has it."""
    origin: Origin = "label" if label.is_preferred else "alias"
    if (text := without_notation(label.text)) != label.text:
        origin = "shortened"  # a node of a classification, which gives way to a descriptor
    yield text, origin
    if (bare := plain_heading(text)) != text and bare:
        is_qualified = bare != text.replace("_", " ")
        yield (text := bare), "alias" if is_qualified and origin == "label" else origin
    if ", " in text and (natural := uninverted(text)):
        yield (text := natural), origin
    if language == "en":
        lesser: Origin = "alias" if origin == "label" else origin
        others = [_PREFIXED.sub(r"\1", text), text.replace(" & ", " and "), text.replace(" and ", " & ")]
        others += [re.sub(r"\b([Nn]on)(?=[a-z]{4})", r"\1-", text)]
        for other in others:
            if other != text:
                yield other, lesser


def can_be_spotted(term: str) -> bool:
    return sum(map(str.isalpha, term)) > 1 or is_unspaced(term)


def tokens_of(phrase: str) -> list[str]:
    is_plain = phrase.replace(" ", "").isalnum() and (phrase.isascii() or not is_unspaced(phrase))
    return phrase.split() if is_plain else Folded(phrase).tokens(phrase)


def _is_inflected(label: Label) -> bool:
    return label.is_term or label.language not in _UNINFLECTED_NAMES


class _Node(Struct, gc=False):
    following: dict[str, "_Node"] = {}
    forms: list[Form] = []


class _Index:
    """A trie over the words of one language's forms. A word of the text may be a form of several of those."""

    def __init__(self, forms: Sequence[Form], language: str) -> None:
        self._language = language
        self._root = _Node()
        text = "\n".join(_POSSESSIVE.sub("", form.text) if language == "en" else form.text for form in forms) + "\n"
        tokens, words = iter(Folded(text).tokens(text)), set()
        for form in forms:
            node = self._root
            for token in iter(tokens.__next__, "\n"):
                words.add(token)
                node = node.following.get(token) or node.following.setdefault(token, _Node())
            if can_be_spotted(form.text):
                node.forms.append(form)
        self._by_key: dict[str, list[str]] = {}
        for word in sorted(words):
            for key in keys(word, language):
                self._by_key.setdefault(key, []).append(word)
        first_words = sorted(self._root.following.items()) if language in COMPOUNDING else ()
        self._alone = {
            word.lower(): node
            for word, node in first_words
            if any(form.is_term and not is_acronym(word) for form in node.forms)
        }
        self._readings = lru_cache(maxsize=1 << 17)(self._label_words)

    def find(self, tokens: Sequence[str]) -> Iterator[tuple[int, int, list[Match]]]:
        readings = [*map(self._readings, tokens), ((), ())]
        possessives = {place for place, token in enumerate(tokens) if token in _APOSTROPHES and self._language == "en"}
        for first, (_, paths) in enumerate(readings):
            last = first
            while paths:
                found = []
                for node, far in paths:  # plain loops, as this is where spotting spends its time
                    for form in node.forms:
                        if self._fits(form, far, tokens[first], first == last):
                            found.append(Match(form, far))
                if found:
                    yield first, last, found
                last = _past_possessive(tokens, last) if last + 1 in possessives else last + 1
                paths, before = [], paths
                for word, step in readings[last][0]:
                    for node, far in before:
                        if following := node.following.get(word):
                            paths.append((following, step if step > far else far))

    def _label_words(self, token: str) -> tuple[list[tuple[str, int]], list[tuple[_Node, int]]]:
        """The labels' words that the token is a form of, each with its distance, and the forms that it can open."""
        near = sorted({word for key in keys(token, self._language) for word in self._by_key.get(key, ())})
        words = [(word, far) for word in near if (far := distance(token, word, self._language)) is not None]
        openings = [(node, far) for word, far in words if (node := self._root.following.get(word))]
        if self._alone and not any(node.forms for node, _ in openings):
            parts = compound_parts(token, self._language, self._alone)
            openings += [(_Node(forms=self._alone[part].forms), PART) for part in parts]
        return words, openings

    def _fits(self, form: Form, far: int, word: str, is_alone: bool) -> bool:
        """`word` is the first of the match."""
        if not form.is_term:
            return not word.islower() and far != SAME and not (far >= FAMILY and is_alone)
        if is_alone and far == FAMILY:
            is_derived = self._language == "en" or not has_only_plurals(self._language)
            return is_derived and len(word) > 3
        return True


def _past_possessive(tokens: Sequence[str], last: int) -> int:
    """The next word's place: "Huntington's disease" is "Huntington disease"."""
    return last + 3 if list(tokens[last + 2 : last + 3]) == ["s"] else last + 2 if tokens[last][-1] == "s" else last + 1
