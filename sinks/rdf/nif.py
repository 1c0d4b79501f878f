"""Mentions in the NLP Interchange Format, which GERBIL speaks."""

from collections.abc import Iterable, Iterator

from pyoxigraph import NamedNode

from ...schemas.linking import Mention
from .triples import Statement, describe, term, typed


def nif_statements(context_iri: str, text: str, mentions: Iterable[Mention]) -> Iterator[Statement]:
    context = NamedNode(context_iri)
    yield from _string(context, "nif:Context", 0, len(text))
    yield from describe(context, None, {"nif:isString": text})
    for mention in mentions:
        phrase = NamedNode(f"{context_iri.partition('#')[0]}#char={mention.start},{mention.end}")
        yield from _string(phrase, "nif:Phrase", mention.start, mention.end)
        yield from describe(
            phrase,
            None,
            {
                "nif:referenceContext": context,
                "nif:anchorOf": text[mention.start : mention.end],
                "itsrdf:taIdentRef": NamedNode(mention.iri),
                "itsrdf:taConfidence": mention.score,
            },
        )


def _string(node: NamedNode, kind: str, start: int, end: int) -> Iterator[Statement]:
    yield node, term("rdf:type"), term("nif:String")
    yield node, term("rdf:type"), term("nif:RFC5147String")
    yield from describe(
        node,
        kind,
        {
            "nif:beginIndex": typed(start, "xsd:nonNegativeInteger"),
            "nif:endIndex": typed(end, "xsd:nonNegativeInteger"),
        },
    )
