"""A report: share of voice in each period against the one before, and its CSV."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import BinaryIO, Literal, NamedTuple

from ...schemas.errors import WebglossError
from ...schemas.urls import site_names, site_of
from ..search.reading import Reading
from ..search.searcher import Hit, Searcher
from ..spreadsheet import write_spreadsheet
from ..view.archive import Archive
from ..view.counts import Figure, Grouping, count, pages_by_period, sites
from ..view.groups import Groups, most_mentioned
from ..view.lookups import mentioned
from ..view.namesakes import DistinctLabels
from ..view.periods import Period, Unit

By = Literal["entity", "class", "site"]

UNDATED = "undated"
NO_SITE = "(files)"

_ALL = "*"  # which is no IRI and no site
_STORIES = 3
_FIGURES = ("pages", "mentions", "share")


class Share(NamedTuple):
    """One entity, class or site in one period. `share` is its part of the mentions of all that are compared."""

    pages: int = 0
    mentions: int = 0
    share: float = 0


@dataclass(frozen=True)
class Table:
    """The rows of one period or of all, by IRI or site. They can overlap, but `total` counts nothing twice."""

    rows: dict[str, Share] = field(default_factory=dict)
    total: Figure = field(default_factory=Figure)

    def of(self, key: str) -> Share:
        return self.rows.get(key, Share())


@dataclass(frozen=True)
class Report:
    """The figures, with the search that chose their pages and the names that chose their rows.

    `pages` are all those of a period that were looked at, and `whole_pages` those of all periods together.
    """

    by: By
    unit: Unit
    search: Reading | None
    compared: Sequence[str]
    labels: dict[str, str]
    pages: Counter[Period]
    periods: dict[Period, Table]
    whole_pages: int
    whole: Table
    searcher: Searcher

    @property
    def dated(self) -> list[int]:
        return sorted(period for period in self.pages if period is not None)

    @property
    def has_overlaps(self) -> bool:
        return sum(row.mentions for row in self.whole.rows.values()) > self.whole.total.mentions

    def table(self, period: Period) -> Table:
        return self.periods.get(period, Table())

    def of(self, period: Period, key: str) -> Share:
        return self.table(period).of(key)

    def ranked(self, table: Table, before: Table | None = None) -> list[str]:
        """The keys with pages in the table or in the one before, the most mentioned first."""
        keys = {*table.rows, *(before.rows if before else ())}
        return sorted(keys, key=lambda key: (-table.of(key).mentions, -table.of(key).pages, self.labels[key], key))

    def stories(self, key: str) -> list[Hit]:
        """The best few hits behind a row, so pages about it before passing mentions. No two share a title."""
        term = f"site:{key}" if self.by == "site" else f"{self.by}:<{key}>"
        query = f"{self.search.query.text} {term}" if self.search else term
        best: dict[str, Hit] = {}
        for hit in self.searcher.search(query, limit=2 * _STORIES).hits if key else ():
            best.setdefault(hit.title or hit.url, hit)
        return list(best.values())[:_STORIES]


def make_report(archive: Archive, by: By, unit: Unit, search: Reading | None, compared: Sequence[str]) -> Report:
    groups, searcher = Groups(archive.taxonomy()), Searcher(archive)
    with archive.database.snapshot():
        urls = searcher.urls(search) if search else None
        grouping = _by_site(archive, search, compared) if by == "site" else _by_concept(archive, groups, by, compared)
        periods, whole = (
            _tables(archive, grouping, urls, unit),
            _tables(archive, grouping, urls, None).get(None, Table()),
        )
        pages = pages_by_period(archive, urls, unit)
        whole_pages = sum(figure.pages for figure in count(archive, Grouping("page"), urls).values())
    labels = DistinctLabels(archive.taxonomy())
    names = {key: (key or NO_SITE) if by == "site" else labels(key, groups.label(key)) for key in whole.rows}
    return Report(by, unit, search, compared, names, pages, periods, whole_pages, whole, searcher)


def _tables(archive: Archive, grouping: Grouping, urls: list[str] | None, unit: Unit | None) -> dict[Period, Table]:
    def rows_of(member: str) -> list[str]:
        return list(grouping.groups_of(member)) if grouping.groups_of else [member]

    # Each site or entity that is in some row has its mentions counted once, and all their pages together.
    members = grouping._replace(groups_of=lambda member: [member, _ALL] if rows_of(member) else [])
    totals, voices = count(archive, members, urls, unit), Counter[Period]()
    for (period, key), figure in totals.items():
        voices[period] += figure.mentions if key != _ALL else 0
    tables = {period: Table({}, Figure(totals[period, _ALL].pages, voice)) for period, voice in voices.items()}
    for (period, key), figure in count(archive, grouping, urls, unit).items():
        tables[period].rows[key] = Share(*figure, figure.mentions / (voices[period] or 1))
    return tables


def _by_site(archive: Archive, search: Reading | None, compared: Sequence[str]) -> Grouping:
    """The grouping by site, with subdomains. If the search asks for entities, only their mentions count."""
    hosts = set(sites(archive))
    named = [site_of(name if "://" in name else f"http://{name}") for name in compared]
    if missing := next((name for name in named if not any(name in site_names(host) for host in hosts)), None):
        raise WebglossError(f"no current page is on {missing}: check the name")
    rows = set(named) or hosts
    return Grouping("site", lambda site: rows & site_names(site), search.sought if search and search.seeks else None)


def _by_concept(archive: Archive, groups: Groups, by: By, compared: Sequence[str]) -> Grouping:
    """The grouping by entity or class. Of several entities with one name, the most mentioned is meant."""
    concepts, present, named = archive.taxonomy().concepts, mentioned(archive), set[str]()
    for found in map(groups.called, compared):
        named.update([most_mentioned(archive, found)] if by == "entity" else found)
    if by == "entity":
        # A class or collection that is never spotted stands for the entities under it.
        classes = {iri for iri in named if iri not in concepts or concepts[iri].is_class}
        chosen = [iri for iri in present if iri in named or groups.among(classes, iri)]
        return Grouping("entity", entities=chosen if named else None)
    rows = named or {row for iri in present for row in (iri in concepts and concepts[iri].parents) or [iri]}
    rows_of = partial(groups.among, rows)
    return Grouping("entity", rows_of, list(filter(rows_of, present)) if named else None)


def write_report_csv(report: Report, output: BinaryIO) -> None:
    compared = [f"{which}_{figure}" for which in ("previous", "change_in") for figure in _FIGURES]
    totals = [f"total_{figure}" for figure in _FIGURES]
    header = ("period", report.by, *_FIGURES, *compared, "period_start", "period_pages", "iri", *totals)
    write_spreadsheet(header, _rows(report), output)


def _rows(report: Report) -> Iterator[Sequence[object]]:
    unit = report.unit
    for period in (*report.dated, None):
        for key in report.ranked(report.table(period), None if period is None else report.table(period - 1)):
            now, iri = report.of(period, key), None if report.by == "site" else key
            if period is None:
                name, start, compared = UNDATED, None, [None] * 2 * len(_FIGURES)
            else:
                name, start, before = unit.label(period), unit.first_day(period), report.of(period - 1, key)
                compared = [*before, *(this - that for this, that in zip(now, before, strict=True))]
            figures = (figure and round(figure, 6) for figure in (*now, *compared))
            totals = (round(figure, 6) for figure in report.whole.of(key))
            yield name, report.labels[key], *figures, start, report.pages[period], iri, *totals
