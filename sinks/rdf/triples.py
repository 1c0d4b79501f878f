"""An annotation as RDF: schema.org for what a page says, PROV for its origin, Web Annotation for its spans."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

import msgspec
from pyoxigraph import DefaultGraph, Literal, NamedNode, Quad

from ...schemas.records import Annotation
from ...schemas.reviews import Review
from ...schemas.timestamps import iso
from ...schemas.urls import as_iri
from ...schemas.vocabulary import PREFIXES, graph_iri, model_iri, version_iri
from ...streams.models.annotators import spans_of
from ...taxonomy.taxonomy import Concept

Statement = tuple[NamedNode, NamedNode, NamedNode | Literal]

_QUOTE_CONTEXT = 32


@cache
def term(name: str) -> NamedNode:
    prefix, _, local = name.partition(":")
    return NamedNode(PREFIXES[prefix] + local)


def typed(value: object, datatype: str) -> Literal:
    return Literal(str(value), datatype=term(datatype))


def describe(subject: NamedNode, kind: str | None, properties: dict[str, Any]) -> Iterator[Statement]:
    """The statements of a node's type and properties, less those whose value is None."""
    if kind:
        yield subject, term("rdf:type"), term(kind)
    for name, value in properties.items():
        if value is not None:
            yield subject, term(name), value if isinstance(value, NamedNode | Literal) else Literal(value)


def page_node(url: str) -> NamedNode:
    return NamedNode(as_iri(url))


def graph_node(annotation: Annotation) -> NamedNode:
    return NamedNode(graph_iri(annotation.url, annotation.fetched_at, annotation.model or ""))


def in_graph(statements: Iterable[Statement], graph: NamedNode | DefaultGraph) -> list[Quad]:
    return [Quad(subject, predicate, value, graph) for subject, predicate, value in statements]


def quad_lines(statements: Iterable[Statement], graph: NamedNode | None) -> list[str]:
    """The statements as N-Quads, which Oxigraph parses in less time than it takes to build a `Quad`."""
    ending = f" {graph or ''} .\n"
    return [f"{subject!s} {predicate!s} {value!s}{ending}" for subject, predicate, value in statements]


def page_statements(annotation: Annotation) -> Iterator[Statement]:
    """What the version says, whatever the model is called. Every subject is the page, or is named after the version."""
    page, version = page_node(annotation.url), version_iri(annotation.url, annotation.fetched_at)
    fetched_at = typed(iso(annotation.fetched_at), "xsd:dateTime")
    yield from describe(
        NamedNode(version), "prov:Entity", {"prov:specializationOf": page, "prov:generatedAtTime": fetched_at}
    )
    if annotation.gone:
        yield page, term("prov:invalidatedAtTime"), fetched_at
        return
    yield from describe(
        page,
        "schema:WebPage",
        {
            "schema:name": annotation.title,
            "schema:inLanguage": annotation.lang,
            "schema:datePublished": _date(annotation.published),
        },
    )
    for iri in dict.fromkeys(mention.iri for mention in annotation.mentions):
        yield page, term("schema:mentions"), NamedNode(iri)
    for subject in annotation.subjects:
        yield page, term("schema:about"), NamedNode(subject.iri)
    yield from _review_statements(annotation, page, version)
    for number, (name, result) in enumerate(annotation.annotators.items(), 1):
        node = NamedNode(f"{version}#annotator-{number}")
        yield page, term("schema:additionalProperty"), node
        yield from describe(node, "schema:PropertyValue", {"schema:name": name, "schema:value": _value(result)})


def provenance_statements(annotation: Annotation) -> Iterator[Statement]:
    return describe(
        graph_node(annotation),
        None,
        {
            "prov:wasDerivedFrom": NamedNode(version_iri(annotation.url, annotation.fetched_at)),
            "prov:wasAttributedTo": NamedNode(model_iri(annotation.model or "")),
        },
    )


def span_statements(annotation: Annotation) -> Iterator[Statement]:
    graph = graph_node(annotation).value
    for iri, label in {each.iri: each.label for each in (*annotation.mentions, *annotation.subjects)}.items():
        yield NamedNode(iri), term("skos:prefLabel"), Literal(label)
    for number, mention in enumerate(annotation.mentions, 1):
        about = {
            "oa:motivatedBy": term("oa:identifying"),
            "oa:hasBody": NamedNode(mention.iri),
            "itsrdf:taConfidence": mention.score,
        }
        yield from _span(f"{graph}#mention-{number}", annotation, mention.start, mention.end, about)
    spans = [(name, span) for name, result in annotation.annotators.items() for span in spans_of(result)]
    for number, (name, span) in enumerate(spans, 1):
        about = {"oa:motivatedBy": term("oa:tagging"), "oa:bodyValue": name, "rdf:value": _value(span.get("value"))}
        yield from _span(f"{graph}#span-{number}", annotation, span["start"], span["end"], about)


def all_statements(annotation: Annotation) -> Iterator[Statement]:
    yield from page_statements(annotation)
    yield from provenance_statements(annotation)
    yield from span_statements(annotation)


def concept_triples(concepts: Iterable[Concept]) -> str:
    """Labels and hierarchy as N-Triples, whose strings are JSON's. Building terms takes ten times as long."""
    preferred, alternative, broader = (str(term(f"skos:{name}")) for name in ("prefLabel", "altLabel", "broader"))
    lines = []
    for concept in concepts:
        lines.append(f"<{concept.iri}> {preferred} {msgspec.json.encode(concept.label).decode()} .\n")
        lines += [f"<{concept.iri}> {alternative} {msgspec.json.encode(a).decode()} .\n" for a in concept.aliases]
        lines += [f"<{concept.iri}> {broader} <{parent}> .\n" for parent in concept.parents]
    return "".join(lines)


def _span(iri: str, annotation: Annotation, start: int, end: int, about: dict[str, Any]) -> Iterator[Statement]:
    target, position, quote = (NamedNode(f"{iri}-{part}") for part in ("target", "position", "quote"))
    text = annotation.text
    yield from describe(NamedNode(iri), "oa:Annotation", about | {"oa:hasTarget": target})
    yield from describe(
        target, "oa:SpecificResource", {"oa:hasSource": page_node(annotation.url), "oa:hasSelector": position}
    )
    yield target, term("oa:hasSelector"), quote
    yield from describe(
        position,
        "oa:TextPositionSelector",
        {"oa:start": typed(start, "xsd:nonNegativeInteger"), "oa:end": typed(end, "xsd:nonNegativeInteger")},
    )
    yield from describe(
        quote,
        "oa:TextQuoteSelector",
        {
            "oa:exact": text[start:end],
            "oa:prefix": text[max(0, start - _QUOTE_CONTEXT) : start],
            "oa:suffix": text[end : end + _QUOTE_CONTEXT],
        },
    )


def _review_statements(annotation: Annotation, page: NamedNode, version: str) -> Iterator[Statement]:
    for number, review in enumerate(annotation.reviews, 1):
        yield page, term("schema:hasPart"), NamedNode(f"{version}#review-{number}")
        yield from _review(f"{version}#review-{number}", review)
    for number, name in enumerate(annotation.names, 1):
        if name.name == annotation.reviews[name.review].author:
            continue  # already there as the author
        node = NamedNode(f"{version}#name-{number}")
        yield NamedNode(f"{version}#review-{name.review + 1}"), term("schema:mentions"), node
        yield from describe(node, f"schema:{name.type}", {"schema:name": name.name})
    if overall := annotation.aggregate_rating:
        node = NamedNode(f"{version}#aggregate-rating")
        yield page, term("schema:aggregateRating"), node
        yield from describe(
            node,
            "schema:AggregateRating",
            {
                "schema:ratingValue": overall.rating,
                "schema:bestRating": overall.best,
                "schema:ratingCount": overall.count,
            },
        )


def _review(iri: str, review: Review) -> Iterator[Statement]:
    author = NamedNode(f"{iri}-author") if review.author else None
    item = NamedNode(f"{iri}-item") if review.item else None
    rating = NamedNode(f"{iri}-rating") if review.rating is not None else None
    yield from describe(
        NamedNode(iri),
        "schema:Review",
        {
            "schema:reviewBody": review.body or None,
            "schema:name": review.summary,
            "schema:datePublished": _date(review.date),
            "schema:author": author,
            "schema:itemReviewed": item,
            "schema:reviewRating": rating,
        },
    )
    if author:
        yield from describe(author, "schema:Person", {"schema:name": review.author})
    if item:
        known = review.item_type and review.item_type.isascii() and review.item_type.isalnum()
        yield from describe(item, f"schema:{review.item_type if known else 'Thing'}", {"schema:name": review.item})
    if rating:
        scale = {"schema:bestRating": review.best, "schema:worstRating": review.worst}
        yield from describe(rating, "schema:Rating", {"schema:ratingValue": review.rating} | scale)


def _date(day: str | None) -> Literal | None:
    """A date as a literal, typed by whether it gives a day, or only a month or a year."""
    return typed(day, ("xsd:gYear", "xsd:gYearMonth", "xsd:date")[min(day.count("-"), 2)]) if day else None


def _value(result: Any) -> Any:
    return typed(msgspec.json.encode(result).decode(), "rdf:JSON") if isinstance(result, list | dict) else result
