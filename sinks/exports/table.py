"""Tables for a spreadsheet: a row for each mention, or for each subject."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import BinaryIO

import msgspec

from ...document.quoting import in_context, sentence
from ...schemas.records import Annotation
from ...schemas.timestamps import iso
from ...schemas.urls import site_of
from ...streams.models.annotators import spans_of
from ...streams.stages.tagging.spotting.headlines import body_of
from ...taxonomy.taxonomy import Taxonomy
from ..spreadsheet import write_spreadsheet
from ..view.archive import day_of

_PAGE_COLUMNS = ("date", "site", "url", "title")
_MENTION_COLUMNS = ("entity", "class", "context", "score", "mention", "iri", "subject_rank", "subject_score")
_COLUMNS = (*_PAGE_COLUMNS, *_MENTION_COLUMNS, "fetched_at", "sentence", "published", "page")
_SUBJECT_COLUMNS = (*_PAGE_COLUMNS, "rank", "subject", "class", "score", "mentions", "iri")


def write_csv(annotations: Iterable[Annotation], taxonomy: Taxonomy, output: BinaryIO, *, every_page: bool) -> None:
    """Write a row for each mention and, with `every_page`, for each page that has none."""

    def rows(page: Annotation) -> Iterator[tuple[object, ...]]:
        nothing = [((None,) * len(_MENTION_COLUMNS), None)] if every_page and not page.gone else []
        about, fetched_at, body_end = _page_cells(page), iso(page.fetched_at), len(body_of(page))
        for cells, place in list(_findings(page, taxonomy)) or nothing:
            number = place and place[0] < body_end and bisect_right(page.page_starts, place[0])
            yield *about, *cells, fetched_at, place and sentence(page.text, *place), page.published, number or None

    write_spreadsheet(_COLUMNS, (row for page in annotations for row in rows(page)), output)


def write_subjects_csv(annotations: Iterable[Annotation], taxonomy: Taxonomy, output: BinaryIO) -> None:
    write_spreadsheet(_SUBJECT_COLUMNS, (row for page in annotations for row in _subject_rows(page, taxonomy)), output)


def _subject_rows(page: Annotation, taxonomy: Taxonomy) -> Iterator[tuple[object, ...]]:
    counts = Counter(mention.iri for mention in page.mentions)
    for rank, each in enumerate(page.subjects, 1):
        yield *_page_cells(page), rank, each.label, _classes(taxonomy, each.iri), each.score, counts[each.iri], each.iri


def _findings(page: Annotation, taxonomy: Taxonomy) -> Iterator[tuple[tuple[object, ...], tuple[int, int] | None]]:
    """The cells and place of each mention, and then of each annotator's result, with its name as the class."""
    text, subjects = page.text, {subject.iri: (rank, subject.score) for rank, subject in enumerate(page.subjects, 1)}
    for mention in page.mentions:
        start, end = place = mention.start, mention.end
        entity, as_subject = (mention.label, _classes(taxonomy, mention.iri)), subjects.get(mention.iri, (None, None))
        yield (*entity, in_context(text, *place), mention.score, text[start:end], mention.iri, *as_subject), place
    for name, result in page.annotators.items():
        for span in (spans := spans_of(result)):
            place, value = (span["start"], span["end"]), _cell(span.get("value", span["text"]))
            yield (value, name, in_context(text, *place), None, span["text"], None, None, None), place
        if not spans and result not in (None, [], {}):
            yield (_cell(result), name, None, None, None, None, None, None), None


def _page_cells(page: Annotation) -> tuple[str | None, ...]:
    return day_of(page), site_of(page.url), page.url, page.title


def _classes(taxonomy: Taxonomy, iri: str) -> str:
    concept = taxonomy.concepts.get(iri)
    return " / ".join(dict.fromkeys(map(taxonomy.label, concept.parents))) if concept else ""


def _cell(value: object) -> object:
    return msgspec.json.encode(value).decode() if isinstance(value, list | dict) else value
