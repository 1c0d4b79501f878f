"""The formats of `export` and `annotate`, each with its writer. A writer loads its libraries when it is called."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import datetime
from gzip import GzipFile
from itertools import chain
from typing import TYPE_CHECKING, BinaryIO, cast

import msgspec

from ...schemas.errors import WebglossError
from ...schemas.extras import require_extra
from ...schemas.limits import PASSAGE_SIZE
from ...schemas.records import Annotation, Page, Text
from ...schemas.topics import ANNOTATIONS

if TYPE_CHECKING:
    from ..search.reading import Reading
    from ..view.archive import Archive

STYLES = ("rdfa", "jsonld", "microdata", "layout")
PAGE_FORMATS = ("json", *STYLES, "turtle", "nif")
FOLDER_FORMAT = "html"


@dataclass(frozen=True)
class Selection:
    """Which records an export holds. `since` and `until` go by a page's day."""

    at: datetime | None = None
    since: datetime | None = None
    until: datetime | None = None
    all_versions: bool = False
    search: "Reading | None" = None
    passage_size: int = PASSAGE_SIZE

    def __post_init__(self) -> None:
        if self.since and self.until and self.since.date() > self.until.date():
            raise WebglossError("--since is later than --until: swap the two")

    def has_day_of(self, page: Annotation) -> bool:
        from ..view.archive import day_of

        first, last = (time.date().isoformat() if time else None for time in (self.since, self.until))
        return (not first or day_of(page) >= first) and (not last or day_of(page) <= last)

    def records(self, archive: "Archive") -> Iterator[Annotation]:
        """The selected records, by URL. The index holds only the present, so past ones are matched one by one."""
        if self.search and not (self.at or self.all_versions):
            return filter(self.has_day_of, _hits(archive, self.search))
        pages = filter(self.has_day_of, archive.versions(until=self.at) if self.all_versions else archive.view(self.at))
        return filter(self.search.matches, pages) if self.search else pages


def _hits(archive: "Archive", search: "Reading") -> Iterator[Annotation]:
    from ..search.searcher import Searcher

    with archive.database.snapshot():
        for match in sorted(Searcher(archive).all_matches(search)):
            yield archive.log.record_at(ANNOTATIONS, match.position)


Writer = Callable[["Archive", Selection, BinaryIO], None]


def _jsonl(archive: "Archive", selection: Selection, output: BinaryIO) -> None:
    output.writelines(msgspec.json.encode(annotation) + b"\n" for annotation in selection.records(archive))


def _passages(archive: "Archive", selection: Selection, output: BinaryIO) -> None:
    from ..passages.cutting import passages_of

    taxonomy, size = archive.taxonomy(), selection.passage_size
    for page in selection.records(archive):
        output.writelines(msgspec.json.encode(passage) + b"\n" for passage in passages_of(page, taxonomy, size))


def _csv(archive: "Archive", selection: Selection, output: BinaryIO) -> None:
    from .table import write_csv

    write_csv(selection.records(archive), archive.taxonomy(), output, every_page=bool(selection.search))


def _hits_csv(archive: "Archive", selection: Selection, output: BinaryIO) -> None:
    from .hits import write_hits

    if not selection.search or selection.at or selection.all_versions:
        raise WebglossError(
            "--format hits lists a search of the current view: give --query, and no --at or --all-versions"
        )
    write_hits(archive, selection.search, selection.has_day_of, output)


def _subjects(archive: "Archive", selection: Selection, output: BinaryIO) -> None:
    from ..view.lookups import require_subjects
    from .table import write_subjects_csv

    require_subjects(archive)
    write_subjects_csv(selection.records(archive), archive.taxonomy(), output)


def _nquads(archive: "Archive", selection: Selection, output: BinaryIO) -> None:
    from .rdf import write_nquads

    write_nquads(selection.records(archive), output)


def _turtle(archive: "Archive", selection: Selection, output: BinaryIO) -> None:
    from .rdf import write_turtle

    write_turtle(selection.records(archive), output)


def _skos(archive: "Archive", selection: Selection, output: BinaryIO) -> None:
    from ...streams.models.recipes import active_recipe
    from ...taxonomy.skos import write_skos

    if selection != Selection():
        raise WebglossError("--format skos writes the whole taxonomy in use: give no option that chooses pages")
    if not ((recipe := active_recipe(archive.storage)) and recipe.sources.taxonomy):
        raise WebglossError(
            "this workspace knows no taxonomy's files: name them with `webgloss replay --taxonomy FILE`"
        )
    write_skos(recipe.sources.taxonomy, recipe.sources.options, recipe.taxonomy_name.partition(".")[0], output)


def _warc(archive: "Archive", selection: Selection, output: BinaryIO, *, compress: bool = False) -> None:
    from .warc import write_warc

    is_whole = selection.all_versions and not (selection.since or selection.until or selection.search)
    failed = archive.failed_pages(selection.at) if is_whole else ()
    write_warc(chain(map(archive.page, selection.records(archive)), failed), output, compress=compress)


def _parquet(archive: "Archive", selection: Selection, output: BinaryIO) -> None:
    require_extra("parquet", "pyarrow", "Parquet")
    from .parquet import write_parquet

    write_parquet(selection.records(archive), output)


WRITERS: dict[str, Writer] = {
    "jsonl": _jsonl,
    "csv": _csv,
    "nquads": _nquads,
    "turtle": _turtle,
    "warc": _warc,
    "subjects": _subjects,
    "parquet": _parquet,
    "hits": _hits_csv,
    "passages": _passages,
    "skos": _skos,
}
FORMATS = (*WRITERS, FOLDER_FORMAT)


def write_export(archive: "Archive", selection: Selection, kind: str, output: BinaryIO, *, gzip: bool) -> None:
    if kind == "warc":  # whose readers need each record gzipped by itself
        return _warc(archive, selection, output, compress=gzip)
    with GzipFile("", "wb", fileobj=output) if gzip else nullcontext(output) as stream:
        return WRITERS[kind](archive, selection, cast(BinaryIO, stream))


def write_page(page: Page, text: Text, annotation: Annotation, kind: str, output: BinaryIO) -> None:
    """Write one page in one of `PAGE_FORMATS`."""
    if kind == "json":
        output.write(msgspec.json.encode(annotation) + b"\n")
    elif kind in STYLES:
        from ..markup.render import render

        output.write(render(page, text, annotation, kind))
    elif kind == "nif":
        from .rdf import write_nif

        write_nif(annotation, output)
    else:
        from .rdf import write_turtle

        write_turtle([annotation], output)
