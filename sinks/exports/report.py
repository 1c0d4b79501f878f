"""A report: share of voice in each period against the one before, and its CSV."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import BinaryIO

from ..search.reading import Reading
from ..search.searcher import Searcher
from ..spreadsheet import write_spreadsheet
from ..view.archive import Archive
from ..view.periods import Unit
from ..view.shares import By, Shares, count_shares

UNDATED = "undated"

_FIGURES = ("pages", "mentions", "share")


@dataclass(frozen=True)
class Report:
    """The figures, with the search that chose their pages and the names that chose their rows."""

    shares: Shares
    search: Reading | None
    compared: Sequence[str]


def make_report(archive: Archive, by: By, unit: Unit, search: Reading | None, compared: Sequence[str]) -> Report:
    with archive.database.snapshot():
        urls = [match.url for match in Searcher(archive).all_matches(search)] if search else None
        return Report(count_shares(archive, by, unit, urls, compared), search, compared)


def write_report_csv(report: Report, output: BinaryIO) -> None:
    compared = [f"{which}_{figure}" for which in ("previous", "change_in") for figure in _FIGURES]
    header = ("period", report.shares.by, *_FIGURES, *compared, "period_start", "period_pages", "iri")
    write_spreadsheet(header, _rows(report.shares), output)


def _rows(shares: Shares) -> Iterator[Sequence[object]]:
    unit = shares.unit
    for period in (*shares.dated, None):
        for key in shares.ranked(period):
            now, iri = shares.of(period, key), None if shares.by == "site" else key
            if period is None:
                name, start, compared = UNDATED, None, [None] * 2 * len(_FIGURES)
            else:
                name, start, before = unit.label(period), unit.first_day(period), shares.of(period - 1, key)
                compared = [*before, *(this - that for this, that in zip(now, before, strict=True))]
            figures = (figure and round(figure, 6) for figure in (*now, *compared))
            yield name, shares.labels[key], *figures, start, shares.pages[period], iri
