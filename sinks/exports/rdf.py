"""Annotations as RDF, spans included."""

from collections.abc import Iterable
from typing import BinaryIO

from pyoxigraph import RdfFormat, Triple, serialize

from ...schemas.records import Annotation
from ...schemas.urls import as_iri
from ...schemas.vocabulary import PREFIXES
from ..rdf.nif import nif_statements
from ..rdf.triples import Statement, all_statements, graph_node, in_graph


def write_nquads(annotations: Iterable[Annotation], output: BinaryIO) -> None:
    """Write a named graph for each version and model."""
    for annotation in annotations:
        output.write(
            serialize(in_graph(all_statements(annotation), graph_node(annotation)), None, RdfFormat.N_QUADS) or b""
        )


def write_turtle(annotations: Iterable[Annotation], output: BinaryIO) -> None:
    write_statements((statement for annotation in annotations for statement in all_statements(annotation)), output)


def write_nif(annotation: Annotation, output: BinaryIO) -> None:
    context = f"{as_iri(annotation.url)}#char=0,{len(annotation.text)}"
    write_statements(nif_statements(context, annotation.text, annotation.mentions), output)


def write_statements(statements: Iterable[Statement], output: BinaryIO, syntax: RdfFormat = RdfFormat.TURTLE) -> None:
    serialize((Triple(*statement) for statement in statements), output, syntax, prefixes=PREFIXES)
