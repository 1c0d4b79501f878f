"""A query's results as bytes, up to a number of rows."""

import csv
import io
import re
from itertools import islice
from typing import Any, NamedTuple

from pyoxigraph import (
    Literal,
    NamedNode,
    QueryBoolean,
    QueryResultsFormat,
    QuerySolutions,
    QueryTriples,
    RdfFormat,
    parse_query_results,
    serialize,
)

from ...schemas.errors import WebglossError
from ...schemas.vocabulary import PREFIXES
from ..spreadsheet import as_text

CSV = "text/csv"
TURTLE = "text/turtle"
TABLE_FORMATS = {
    "application/sparql-results+json": QueryResultsFormat.JSON,
    "application/sparql-results+xml": QueryResultsFormat.XML,
    CSV: QueryResultsFormat.CSV,
    "text/tab-separated-values": QueryResultsFormat.TSV,
    "application/json": QueryResultsFormat.JSON,
    "application/xml": QueryResultsFormat.XML,
}
GRAPH_FORMATS = {
    TURTLE: RdfFormat.TURTLE,
    "application/n-triples": RdfFormat.N_TRIPLES,
    "application/ld+json": RdfFormat.JSON_LD,
    "application/rdf+xml": RdfFormat.RDF_XML,
}

_NUMBERS = {PREFIXES["xsd"] + name for name in ("integer", "decimal", "double", "float")}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Answer(NamedTuple):
    """A query's results, written out."""

    media_type: str
    content: bytes


class _Rows(io.BytesIO):
    """A buffer for TSV, which has a line a row, that stops its writer at the limit."""

    def __init__(self, most: int) -> None:
        super().__init__()
        self._most = most
        self._rows = -1

    def write(self, chunk: Any) -> int:
        self._rows += bytes(chunk).count(b"\n")
        _check_count(self._rows, self._most)
        return super().write(chunk)


def written(
    results: QuerySolutions | QueryBoolean | QueryTriples, table_type: str, graph_type: str, max_rows: int
) -> Answer:
    if isinstance(results, QueryTriples):
        triples = list(islice(results, max_rows + 1))
        _check_count(len(triples), max_rows)
        return _answer(graph_type, serialize(triples, None, GRAPH_FORMATS[graph_type], prefixes=PREFIXES) or b"")
    if isinstance(results, QuerySolutions):
        # Solutions cannot be cut short and then serialised, so they pass through a format that loses nothing.
        results.serialize(rows := _Rows(max_rows), QueryResultsFormat.TSV)
        results = parse_query_results(rows.getvalue(), QueryResultsFormat.TSV)
    if table_type == CSV:
        return Answer(CSV, _csv(results))
    return _answer(table_type, results.serialize(None, TABLE_FORMATS[table_type]) or b"")


def fit_for_xml(text: str) -> str:
    """The text with spaces for control characters, which XML has no way to write."""
    return _NOT_XML.sub(" ", text)


def _answer(media_type: str, content: bytes) -> Answer:
    return Answer(media_type, fit_for_xml(content.decode()).encode() if media_type.endswith("xml") else content)


def _check_count(rows: int, most: int) -> None:
    if rows > most:
        raise WebglossError(f"the query has more than {most:,} results: add LIMIT, or raise --max-rows")


def _csv(results: QuerySolutions | QueryBoolean) -> bytes:
    if isinstance(results, QueryBoolean):
        return b"true\r\n" if results else b"false\r\n"
    writer = csv.writer(text := io.StringIO())
    writer.writerow(variable.value for variable in results.variables)
    writer.writerows(map(_cell, solution) for solution in results)
    return text.getvalue().encode()


def _cell(term: object) -> str:
    if isinstance(term, Literal):
        is_number = term.datatype.value in _NUMBERS and not term.value.strip("+-.0123456789eE")
        return term.value if is_number else as_text(term.value)
    if isinstance(term, NamedNode):
        return term.value
    return "" if term is None else str(term)
