"""A row for each mention."""

from collections.abc import Iterable, Iterator
from typing import BinaryIO

import msgspec

from ...schemas.records import Annotation
from ...schemas.urls import site_of
from ...streams.models.annotators import spans_of
from ...taxonomy.taxonomy import Taxonomy
from ..context import in_context
from ..spreadsheet import write_spreadsheet
from ..view.archive import day_of

_COLUMNS = ("date", "site", "url", "title", "entity", "class", "context", "score", "mention", "iri")


def write_csv(annotations: Iterable[Annotation], taxonomy: Taxonomy, output: BinaryIO) -> None:
    write_spreadsheet(_COLUMNS, (row for page in annotations for row in _rows(page, taxonomy)), output)


def _rows(page: Annotation, taxonomy: Taxonomy) -> Iterator[tuple[object, ...]]:
    """An annotator's results follow the mentions, with its name as their class."""
    about, text = (day_of(page), site_of(page.url), page.url, page.title), page.text
    for mention in page.mentions:
        concept = taxonomy.concepts.get(mention.iri)
        classes = " / ".join(map(taxonomy.label, concept.parents)) if concept else ""
        context = in_context(text, mention.start, mention.end)
        yield *about, mention.label, classes, context, mention.score, text[mention.start : mention.end], mention.iri
    for name, result in page.annotators.items():
        for span in (spans := spans_of(result)):
            context = in_context(text, span["start"], span["end"])
            yield *about, _cell(span.get("value", span["text"])), name, context, None, span["text"], None
        if not spans and result not in (None, [], {}):
            yield *about, _cell(result), name, None, None, None, None


def _cell(value: object) -> object:
    return msgspec.json.encode(value).decode() if isinstance(value, list | dict) else value
