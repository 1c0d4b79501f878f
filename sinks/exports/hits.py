"""A search's hits for a spreadsheet: a row for each page, best first.

If the search asks for entities, `mentions` counts only theirs.
"""

from collections.abc import Callable, Iterator
from typing import BinaryIO

from ...document.quoting import sentence
from ...schemas.records import Annotation
from ...schemas.timestamps import iso
from ...schemas.topics import ANNOTATIONS
from ...schemas.urls import site_of
from ...streams.stages.comparison import entity_counts
from ..search.reading import Reading
from ..search.searcher import Searcher
from ..spreadsheet import write_spreadsheet
from ..view.archive import Archive, day_of

_COLUMNS = ("date", "site", "url", "title", "score", "entities", "mentions", "published", "fetched_at", "sentence")


def write_hits(archive: Archive, search: Reading, is_wanted: Callable[[Annotation], bool], output: BinaryIO) -> None:
    def rows() -> Iterator[tuple[object, ...]]:
        for match in matches:
            if is_wanted(page := archive.log.record_at(ANNOTATIONS, match.position)):
                entities = "; ".join(entity.label for entity in entity_counts(page.mentions))
                place = search.on(page).focus(search.query.clauses) or (0, 0)
                about = day_of(page), site_of(page.url), page.url, page.title, round(match.score, 3)
                mentions = sum(not search.seeks or mention.iri in search.sought for mention in page.mentions)
                found = entities, mentions, page.published, iso(page.fetched_at), sentence(page.text, *place)
                yield *about, *found

    with archive.database.snapshot():
        matches = Searcher(archive).all_matches(search)
        write_spreadsheet(_COLUMNS, rows(), output)
