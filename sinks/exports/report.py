"""A report: share of voice in each period against the one before, and its CSV."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import BinaryIO, Literal, NamedTuple

from ...schemas.errors import WebglossError
from ...schemas.urls import site_names, site_of
from ..search.reading import Reading
from ..search.searcher import Searcher
from ..spreadsheet import write_spreadsheet
from ..view.archive import Archive
from ..view.counts import Figure, Grouping, count, pages_by_period, sites
from ..view.groups import Groups, most_mentioned
from ..view.lookups import mentioned
from ..view.periods import Period, Unit

By = Literal["entity", "class", "site"]

UNDATED = "undated"
NO_CLASS = "(no class)"
NO_SITE = "(files)"

_FIGURES = ("pages", "mentions", "share")


class Share(NamedTuple):
    """One entity, class or site in one period. `share` is its part of the mentions of all that are compared."""

    pages: int = 0
    mentions: int = 0
    share: float = 0


@dataclass(frozen=True)
class Report:
    """The figures, with the search that chose their pages and the names that chose their rows.

    The keys are IRIs or sites, and `pages` are all those of a period that were looked at.
    """

    by: By
    unit: Unit
    search: Reading | None
    compared: Sequence[str]
    labels: dict[str, str]
    pages: Counter[Period]
    periods: dict[Period, dict[str, Share]]

    @property
    def dated(self) -> list[int]:
        return sorted(period for period in self.pages if period is not None)

    def of(self, period: Period, key: str) -> Share:
        return self.periods.get(period, {}).get(key, Share())

    def ranked(self, period: Period) -> list[str]:
        """The keys with pages in the period or in the one before, the most mentioned first."""
        keys = {*self.periods.get(period, ()), *(() if period is None else self.periods.get(period - 1, ()))}
        return sorted(keys, key=lambda k: (-self.of(period, k).mentions, -self.of(period, k).pages, self.labels[k], k))


def make_report(archive: Archive, by: By, unit: Unit, search: Reading | None, compared: Sequence[str]) -> Report:
    groups = Groups(archive.taxonomy())
    with archive.database.snapshot():
        urls = Searcher(archive).urls(search) if search else None
        grouping = _by_site(archive, search, compared) if by == "site" else _by_concept(archive, groups, by, compared)
        figures, pages = count(archive, grouping, urls, unit), pages_by_period(archive, urls, unit)
    by_period = defaultdict[Period, dict[str, Figure]](dict)
    for (period, key), figure in figures.items():
        by_period[period][key] = figure
    periods = {}
    for period, rows in by_period.items():
        voice = sum(figure.mentions for figure in rows.values()) or 1
        periods[period] = {key: Share(*figure, figure.mentions / voice) for key, figure in rows.items()}
    labels = {key: (key or NO_SITE) if by == "site" else groups.label(key) if key else NO_CLASS for _, key in figures}
    return Report(by, unit, search, compared, labels, pages, periods)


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
    rows = named or {parent for iri in present if iri in concepts for parent in concepts[iri].parents}

    def rows_of(iri: str) -> Iterable[str]:
        return groups.among(rows, iri) or ([] if named else [""])

    return Grouping("entity", rows_of, list(filter(rows_of, present)) if named else None)


def write_report_csv(report: Report, output: BinaryIO) -> None:
    compared = [f"{which}_{figure}" for which in ("previous", "change_in") for figure in _FIGURES]
    header = ("period", report.by, *_FIGURES, *compared, "period_start", "period_pages", "iri")
    write_spreadsheet(header, _rows(report), output)


def _rows(report: Report) -> Iterator[Sequence[object]]:
    unit = report.unit
    for period in (*report.dated, None):
        for key in report.ranked(period):
            now, iri = report.of(period, key), None if report.by == "site" else key
            if period is None:
                name, start, compared = UNDATED, None, [None] * 2 * len(_FIGURES)
            else:
                name, start, before = unit.label(period), unit.first_day(period), report.of(period - 1, key)
                compared = [*before, *(this - that for this, that in zip(now, before, strict=True))]
            figures = (figure and round(figure, 6) for figure in (*now, *compared))
            yield name, report.labels[key], *figures, start, report.pages[period], iri
