"""Concepts from SKOS, or from RDFS and OWL classes and their instances. The parser never opens a connection."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from sys import intern

from msgspec import Struct
from pyoxigraph import Literal, NamedNode, Quad, Triple

from ...schemas.errors import WebglossError
from ..drafts import Draft, Drafts, local_name, merge
from ..languages import primary_language
from ..options import TaxonomyOptions
from ..rules import phrases_by_cell
from ..taxonomy import Label
from .cells import items

BASE_IRI = "https://webgloss.invalid/taxonomy"
REPLACED_BY = "http://purl.obolibrary.org/obo/IAO_0100001"

_SKOS = "http://www.w3.org/2004/02/skos/core#"
_XL = "http://www.w3.org/2008/05/skos-xl#"
_RDFS = "http://www.w3.org/2000/01/rdf-schema#"
_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_OWL = "http://www.w3.org/2002/07/owl#"
_WDT = "http://www.wikidata.org/prop/direct/"
_OBO = "http://www.geneontology.org/formats/oboInOwl#"
_FIELDS = {
    _SKOS + "prefLabel": "label",
    _XL + "prefLabel": "label",
    _RDFS + "label": "name",
    "http://xmlns.com/foaf/0.1/name": "name",
    "http://schema.org/name": "name",
    _SKOS + "altLabel": "alias",
    _XL + "altLabel": "alias",
    _OBO + "hasExactSynonym": "alias",
    "http://schema.org/alternateName": "alias",
    _SKOS + "hiddenLabel": "hidden",
    _XL + "hiddenLabel": "hidden",
    _XL + "literalForm": "form",
    _RDF + "value": "form",
    _SKOS + "inScheme": "scheme",
    _SKOS + "topConceptOf": "scheme",
    _SKOS + "hasTopConcept": "top",
    _SKOS + "broader": "parent",
    _RDFS + "subClassOf": "parent",
    _WDT + "P279": "parent",
    _SKOS + "narrower": "child",
    _SKOS + "related": "related",
    _SKOS + "member": "member",
    _SKOS + "memberList": "members",
    _RDF + "first": "first",
    _RDF + "rest": "rest",
    _RDF + "type": "type",
    _WDT + "P31": "type",
    _SKOS + "definition": "definition",
    "http://purl.obolibrary.org/obo/IAO_0000115": "definition",
    _SKOS + "scopeNote": "note",
    _RDFS + "comment": "note",
    "http://schema.org/about": "about",
    _WDT + "P856": "sites",
    _OWL + "deprecated": "deprecated",
    "http://purl.org/dc/terms/isReplacedBy": "successor",
    REPLACED_BY: "successor",
}
_FIELDS_BY_LOCAL_NAME = {
    "description": "note",
    "kind": "kind",
    "requires": "requires",
    "excludes": "excludes",
    "sites": "sites",
    "homepage": "sites",
    "lat": "latitude",
    "latitude": "latitude",
    "long": "longitude",
    "longitude": "longitude",
}
_POPULARITY = ("popularity", "sitelinks", "population")
_NOT_CONCEPTS = re.compile(
    r"http://www\.w3\.org/.*#(ConceptScheme|(Ordered)?Collection|Ontology|\w*Property|Label|Restriction|Datatype)"
    r"|http://(rdfs\.org/ns/void|www\.w3\.org/ns/dcat)#Dataset"
    r"|http://wikiba\.se/ontology#(?!Item$).*"
)
# Wikidata writes an unknown value as a node of its own.
_BUILT_IN = (_SKOS, _XL, _RDFS, _RDF, _OWL, "http://wikiba.se/", "http://www.wikidata.org/.well-known/genid/")
_NO_CONCEPT = ("_:", *_BUILT_IN)
_WIKIDATA_ITEM = "http://www.wikidata.org/entity/"

_OBSOLETE = re.compile(r"^obsolete[ _:]+", re.IGNORECASE)
_OWN_TEXTS = ("label", "name", "alias", "hidden", "form", "note", "definition")
_MOST_SHARED = 1 << 16


class _Text(Struct, frozen=True, gc=False):
    """A literal, in a third of the memory that Oxigraph's takes."""

    value: str
    language: str | None


_Values = dict[str, Sequence]  # a field's nodes and texts, by subject
_language = cache(primary_language)


def add_rdf(drafts: Drafts, quads: Iterable[Quad], options: TaxonomyOptions) -> bool:
    """Whether the graph has the popularity property that the user named."""
    fields = _gather(quads, options.popularity)
    has_popularity = bool(fields["popularity"])
    for iri, draft in _drafts(fields, options.shown_language):
        merge(drafts, iri, draft)
    return has_popularity


def _gather(quads: Iterable[Quad], popularity: str | None) -> dict[str, _Values]:
    """A subject's fields share its IRI, and subjects share the values that they repeat, such as a parent."""
    fields: dict[str, _Values] = defaultdict(dict)
    by_predicate: dict[NamedNode, tuple[_Values | None, bool]] = {}
    shared = lru_cache(_MOST_SHARED)(_alone)
    subject, key = None, ""
    for quad in quads:
        predicate = quad.predicate
        try:
            values, is_own = by_predicate[predicate]
        except KeyError:
            field = _field(predicate.value, popularity)
            values, is_own = by_predicate[predicate] = fields[field] if field else None, field in _OWN_TEXTS
        if values is not None and type(term := quad.object) is not Triple:
            if (node := quad.subject) != subject:
                subject, key = node, _key(node)
            one = _alone(term) if is_own else shared(term)
            if (known := values.get(key)) is None:
                values[key] = one
            elif isinstance(known, list):
                known += one
            else:
                values[key] = [*known, *one]
    return fields


def _alone(term: object) -> tuple[object]:
    return (_Text(term.value, (tag := term.language) and intern(tag)) if type(term) is Literal else term,)


def _field(predicate: str, popularity: str | None) -> str | None:
    name = local_name(predicate)
    if popularity and (predicate == popularity or ("/" not in popularity and name == local_name(popularity))):
        return "popularity"
    if not popularity and name.lower() in _POPULARITY:
        return name.lower()
    return _FIELDS.get(predicate.replace("https://", "http://")) or _FIELDS_BY_LOCAL_NAME.get(name)


def _drafts(fields: dict[str, _Values], shown: str) -> Iterator[tuple[str, Draft]]:
    forms = fields["form"]
    drafts: Drafts = defaultdict(Draft)

    def literals(terms: Sequence, first: str = "") -> Sequence[_Text]:
        """In the language `first`, then English, untagged and the rest. A node gives its text."""
        if len(terms) == 1 and type(terms[0]) is _Text:
            return terms
        found = [
            literal
            for term in terms
            for literal in ([term] if type(term) is _Text else forms.get(term.value) or forms.get(str(term), ()))
        ]
        found = [literal for literal in found if type(literal) is _Text and literal.value.strip()]
        return sorted(found, key=lambda literal: _language_order(literal, first))

    def texts(terms: Sequence, first: str = "") -> tuple[str, ...]:
        return tuple(literal.value for literal in literals(terms, first))

    for field in ("label", "name", "alias", "hidden"):
        for iri, terms in _drained(fields[field]):
            draft = drafts[iri]
            is_preferred = field in ("label", "name") and not draft.label.strip()
            for literal in literals(terms):
                text = literal.value
                if field == "hidden":
                    draft.hidden += (text,)
                elif is_preferred and not draft.label.strip():
                    draft.label = text
                else:
                    draft.aliases += (text,)
                if language := _language(literal.language):
                    draft.tagged += (Label(text, language, is_preferred),)
    for iri, terms in fields["kind"].items():
        drafts[iri].kind = "term" if "term" in texts(terms) else "name" if "name" in texts(terms) else None
    for field in ("note", "definition"):
        for iri, terms in _drained(fields[field]):
            drafts[iri].description = next(iter(texts(terms, shown)), "")
    for field in ("requires", "excludes"):
        for iri, terms in fields[field].items():
            setattr(drafts[iri], field, phrases_by_cell(texts(terms)))
    for iri, terms in fields["sites"].items():
        drafts[iri].sites = items([term.value for term in terms])
    largest = lru_cache(_MOST_SHARED)(_largest)
    for field in reversed(_POPULARITY):
        for iri, terms in _drained(fields[field]):
            if (number := largest(tuple(terms))) is not None:
                drafts[iri].popularity = number
    for iri, terms in fields["latitude"].items():
        latitude, longitude = _largest(terms), _largest(fields["longitude"].get(iri, ()))
        if latitude is not None and longitude is not None:
            drafts[iri].coordinates = (latitude, longitude)
    for iri, terms in fields["related"].items():
        drafts[iri].related = tuple(_iris(terms))
    left_out = _add_hierarchy(drafts, fields)
    for iri in fields["member"].keys() | fields["members"].keys():
        if members := _iris([*fields["member"].get(iri, ()), *_listed(fields["members"].get(iri, []), fields)]):
            drafts[iri].members = tuple(members)
            left_out.discard(iri)
    left_out.update(iri for iri, terms in fields["deprecated"].items() if texts(terms)[:1] in (("true",), ("1",)))
    for iri, terms in fields["successor"].items():
        # Where a concept was split, its label leads to none of the parts.
        if iri in left_out and iri in drafts and len(heirs := {_heir(term.value) for term in terms}) == 1:
            drafts[iri] = _deprecated(drafts[iri], heirs.pop())
            left_out.remove(iri)
    if left_out:
        for draft in drafts.values():
            if not left_out.isdisjoint(draft.parents):
                draft.parents = _parents_past(left_out, draft, drafts)
    # A thesaurus may carry a copy of the SKOS vocabulary itself.
    fields.clear()
    return ((iri, draft) for iri, draft in drafts.items() if iri not in left_out and not iri.startswith(_NO_CONCEPT))


def _deprecated(draft: Draft, successor: str) -> Draft:
    texts = (_OBSOLETE.sub("", text) for text in (draft.label, *draft.aliases, *draft.hidden))
    tagged = tuple(Label(_OBSOLETE.sub("", label.text), label.language) for label in draft.tagged)
    return Draft(hidden=tuple(texts), tagged=tagged, successor=successor)


def _heir(value: str) -> str:
    """Ontologies often give it as a text such as CL:0000540."""
    return re.sub(r"^(\w+):(\d+)$", r"http://purl.obolibrary.org/obo/\1_\2", value)


def _drained(values: _Values) -> Iterator[tuple[str, Sequence]]:
    """The items, each freed as it goes."""
    while values:
        yield values.popitem()
    values.clear()


def _listed(heads: Sequence, fields: dict[str, _Values]) -> list:
    """The items of RDF lists."""
    nodes, seen = list(heads), set(heads)
    for node in nodes:
        following = [rest for rest in fields["rest"].get(_key(node), ()) if rest not in seen]
        seen.update(following)
        nodes += following
    return [item for node in nodes for item in fields["first"].get(_key(node), ())]


def _key(node: object) -> str:
    return node.value if type(node) is NamedNode else str(node)


def _parents_past(left_out: set[str], draft: Draft, drafts: Drafts) -> tuple[str, ...]:
    """The children of a deprecated concept move up to its parents."""
    parents = list(draft.parents)
    for parent in parents:
        if parent in left_out and parent in drafts:
            parents += [above for above in drafts[parent].parents if above not in parents]
    return tuple(parent for parent in parents if parent not in left_out)


def _add_hierarchy(drafts: Drafts, fields: dict[str, _Values]) -> set[str]:
    """Returns the subjects that are no concepts, by their type or use: schemes, properties and the like."""
    schemes = {term for terms in fields["scheme"].values() for term in terms}
    # Some thesauri put their terms "in the scheme" of a concept, which then has a place in the hierarchy.
    left_out = {*fields["top"], *_iris(schemes)} - fields["parent"].keys() - fields["scheme"].keys()
    # Wikidata lists each Wikipedia article on an item, under the item's own name.
    left_out |= {
        iri for iri, terms in fields["about"].items() if terms[0].value.startswith(_WIKIDATA_ITEM) and ".wik" in iri
    }
    alone = cache(lambda iri: (iri,))
    for iri, terms in fields["parent"].items():
        draft = drafts[iri]
        for term in terms:
            # JSON-LD gives a string where its context does not say that the value is an IRI.
            is_link = type(term) is NamedNode or (type(term) is _Text and term.value in drafts)
            # Reasoners state that every class is its own subclass.
            if is_link and (parent := term.value) != iri and not parent.startswith(_BUILT_IN):
                draft.parents += alone(parent)
    for iri, terms in fields["child"].items():
        for child in () if iri.startswith("_:") else _iris(terms):
            drafts[child].parents += (iri,)
    plain_concept = (NamedNode(_SKOS + "Concept"),)
    for iri, terms in fields["type"].items():
        for kind in () if terms == plain_concept else _iris(terms):
            if _NOT_CONCEPTS.fullmatch(kind):
                left_out.add(iri)
            elif not kind.startswith(_BUILT_IN) and kind != iri and iri in drafts and iri not in left_out:
                drafts[iri].parents += (kind,)
                drafts[kind].is_class = True
    return left_out


def _iris(terms: Iterable) -> list[str]:
    return [term.value for term in terms if type(term) is NamedNode]


def _language_order(literal: _Text, first: str) -> tuple[bool, int, str, str]:
    language = _language(literal.language)
    return (
        language != (first or "en"),
        0 if language == "en" else 2 if language else 1,
        literal.language or "",
        literal.value,
    )


def _largest(terms: Iterable) -> float | None:
    largest = None
    for term in terms:
        try:
            number = float(term.value)
        except ValueError:
            continue
        if math.isfinite(number) and (largest is None or number > largest):
            largest = number
    return largest


def syntax_error(error: SyntaxError, content: bytes, name: str) -> WebglossError:
    cause = " ".join(re.sub(r"^Parser error [^:]*: ", "", error.msg).split())[:200].rstrip(".")
    if "remote context" in cause.lower() or "LoadDocumentCallback" in cause:
        line = content.count(b"\n", 0, max(content.find(b'"@context"'), 0)) + 1
        return WebglossError(f"{name}, line {line}: a remote @context is never fetched. Copy it into the file.")
    where = f"{name}, line {error.lineno}" if error.lineno else name
    return WebglossError(f"{where}: {cause}. Correct the file.")
