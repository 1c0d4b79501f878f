"""Tables for a spreadsheet: a row for each mention, or for each subject."""

from collections import Counter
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

_PAGE_COLUMNS = ("date", "site", "url", "title")
_COLUMNS = (*_PAGE_COLUMNS, "entity", "class", "context", "score", "mention", "iri", "subject_rank", "subject_score")
_SUBJECT_COLUMNS = (*_PAGE_COLUMNS, "rank", "subject", "class", "score", "mentions", "iri")


def write_csv(annotations: Iterable[Annotation], taxonomy: Taxonomy, output: BinaryIO) -> None:
    write_spreadsheet(_COLUMNS, (row for page in annotations for row in _rows(page, taxonomy)), output)


def write_subjects_csv(annotations: Iterable[Annotation], taxonomy: Taxonomy, output: BinaryIO) -> None:
    write_spreadsheet(_SUBJECT_COLUMNS, (row for page in annotations for row in _subject_rows(page, taxonomy)), output)


def _subject_rows(page: Annotation, taxonomy: Taxonomy) -> Iterator[tuple[object, ...]]:
    counts = Counter(mention.iri for mention in page.mentions)
    for rank, each in enumerate(page.subjects, 1):
        yield *_page_cells(page), rank, each.label, _classes(taxonomy, each.iri), each.score, counts[each.iri], each.iri


def _rows(page: Annotation, taxonomy: Taxonomy) -> Iterator[tuple[object, ...]]:
    """An annotator's results follow the mentions, with its name as their class."""
    about, text = _page_cells(page), page.text
    subjects = {subject.iri: (rank, subject.score) for rank, subject in enumerate(page.subjects, 1)}
    for mention in page.mentions:
        entity, context = (mention.label, _classes(taxonomy, mention.iri)), in_context(text, mention.start, mention.end)
        as_subject = subjects.get(mention.iri, (None, None))
        yield *about, *entity, context, mention.score, text[mention.start : mention.end], mention.iri, *as_subject
    for name, result in page.annotators.items():
        for span in (spans := spans_of(result)):
            context = in_context(text, span["start"], span["end"])
            yield *about, _cell(span.get("value", span["text"])), name, context, None, span["text"], None, None, None
        if not spans and result not in (None, [], {}):
            yield *about, _cell(result), name, None, None, None, None, None, None


def _page_cells(page: Annotation) -> tuple[str | None, ...]:
    return day_of(page), site_of(page.url), page.url, page.title


def _classes(taxonomy: Taxonomy, iri: str) -> str:
    concept = taxonomy.concepts.get(iri)
    return " / ".join(map(taxonomy.label, concept.parents)) if concept else ""


def _cell(value: object) -> object:
    return msgspec.json.encode(value).decode() if isinstance(value, list | dict) else value
