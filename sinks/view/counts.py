"""How many pages and mentions the current view has: for a selection of its pages, by a grouping, in each period.

A figure is the number of hits of the search that asks for it. As in a search, a mirror is left out of a figure that
has its master, and counts in one that has not.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from datetime import date
from functools import cache
from heapq import nsmallest
from itertools import groupby
from operator import itemgetter
from typing import Literal, NamedTuple

import msgspec

from ...schemas.urls import site_names, site_of
from .archive import Archive
from .periods import Period, Unit

Cell = tuple[Period, str]
"""A period and a group."""


class _Source(NamedTuple):
    """The SQL for a page's keys with their amounts, and for running totals as (key, day, pages, amount)."""

    tables: str
    key: str
    amount: str
    totals: str


_OWN_DAY = "iif(is_dated, day, NULL)"
_SOURCES = {
    "page": _Source("view", "''", "0", f"SELECT '', {_OWN_DAY}, pages, 0 FROM view_days"),
    "site": _Source("view", "site", "mentions", "SELECT site, NULL, pages, mentions FROM view_sites"),
    "entity": _Source(
        "view_mentions CROSS JOIN view USING (url)",
        "iri",
        "count",
        "SELECT iri, NULL, pages, mentions FROM view_entities",
    ),
    "subject": _Source(
        "view_subjects CROSS JOIN view USING (url)",
        "iri",
        "CAST(round(1000 * score) AS INTEGER)",
        "SELECT iri, NULL, pages, thousandths FROM view_about",
    ),
}


class Grouping(NamedTuple):
    """What pages count under: their site, the entities that they mention, or their subjects. `page` is one group, "".

    `groups_of` gives the groups of a site or an IRI, which otherwise is its own. `entities` are the only ones to look
    at; by site, every page still counts, with just their mentions.
    """

    by: Literal["page", "site", "entity", "subject"]
    groups_of: Callable[[str], Iterable[str]] | None = None
    entities: Collection[str] | None = None


class Figure(NamedTuple):
    """A number of pages and their mentions. By subject, `mentions` is the sum of the scores, in thousandths."""

    pages: int = 0
    mentions: int = 0


class Top(NamedTuple):
    key: str
    label: str
    pages: int
    mentions: int


class ViewCounts(NamedTuple):
    pages: int
    mentions: int
    reviews: int


def count(
    archive: Archive, grouping: Grouping, urls: Collection[str] | None = None, unit: Unit | None = None
) -> dict[Cell, Figure]:
    """The figures of `urls`, or of the whole view, by period and group. With no `unit`, every period is None."""
    pages, mentions = defaultdict[Cell, int](int), defaultdict[Cell, int](int)
    with archive.database.snapshot():
        if urls is None and _has_totals(grouping, unit):
            cells_of = _cell_finder(grouping, unit)
            for key, day, number, amount in _totals(archive, grouping):
                for cell in cells_of(key, day):
                    pages[cell] += number
                    mentions[cell] += amount
        else:
            for _, amounts in _pages(archive, grouping, urls, unit):
                for cell, amount in amounts.items():
                    pages[cell] += 1
                    mentions[cell] += amount
        for amounts in _folded(archive, grouping, urls, unit).values():
            for cell, amount in amounts.items():
                pages[cell] -= 1
                mentions[cell] -= amount
    return {cell: Figure(number, mentions[cell]) for cell, number in pages.items()}


def pages_with(archive: Archive, by: Literal["entity", "subject"], iri: str) -> list[tuple[str, int]]:
    """The pages behind one concept's figure, each with its part of the `mentions`, the largest first."""
    grouping = Grouping(by, entities=[iri])
    with archive.database.snapshot():
        folded = _folded(archive, grouping, None, None)
        pages = _pages(archive, grouping, None, None)
        return sorted(((url, amounts[None, iri]) for url, amounts in pages if url not in folded), key=lambda p: -p[1])


def pages_by_period(archive: Archive, urls: Collection[str] | None, unit: Unit) -> Counter[Period]:
    figures = count(archive, Grouping("page"), urls, unit)
    return Counter({period: figure.pages for (period, _), figure in figures.items()})


def sites(archive: Archive) -> list[str]:
    """The hosts of the view's pages, with "" for files."""
    return archive.database.column("SELECT site FROM view_sites")


def top_sites(archive: Archive, limit: int, urls: Collection[str] | None = None) -> list[Top]:
    """The sites with the most pages, each with its subdomains."""
    hosts = set(sites(archive) if urls is None else map(site_of, urls)) - {""}
    figures = count(archive, Grouping("site", lambda site: hosts & site_names(site)), urls)
    return _top(figures, {host: host for host in hosts}, limit)


def top_entities(archive: Archive, limit: int, by: Literal["entity", "subject"] = "entity") -> list[Top]:
    table = "view_entities" if by == "entity" else "view_about"
    # Mirrors only lower a figure, so these are all that can be among the first.
    sql = f"""SELECT iri, label FROM {table} WHERE pages + (SELECT count(*) FROM mirrors)
              >= (SELECT min(pages) FROM (SELECT pages FROM {table} ORDER BY pages DESC LIMIT ?))"""
    with archive.database.snapshot():
        labels = dict(archive.database.execute(sql, limit))
        return _top(count(archive, Grouping(by, entities=labels)), labels, limit)


def top_companions(archive: Archive, iri: str, urls: list[str], limit: int) -> list[Top]:
    """The entities that most of `urls` mention besides `iri`. The first 2,000 pages decide which are counted."""
    sql = """SELECT iri, min(label) FROM json_each(?) CROSS JOIN view_mentions ON url = value WHERE iri != ?
             GROUP BY iri ORDER BY count(*) DESC, sum(count) DESC, iri LIMIT ?"""
    labels = dict(archive.database.execute(sql, _json(urls[:2000]), iri, limit))
    return _top(count(archive, Grouping("entity", entities=labels), urls), labels, limit)


def view_counts(archive: Archive) -> ViewCounts:
    """The totals of the view, mirrors included."""
    sql = "SELECT coalesce(sum(pages), 0), coalesce(sum(mentions), 0), coalesce(sum(reviews), 0) FROM view_sites"
    return ViewCounts(*archive.database.execute(sql).fetchone())


def _top(figures: dict[Cell, Figure], labels: dict[str, str], limit: int) -> list[Top]:
    first = nsmallest(limit, ((-pages, -mentions, key) for (_, key), (pages, mentions) in figures.items()))
    return [Top(key, labels[key], -pages, -mentions) for pages, mentions, key in first]


def _has_totals(grouping: Grouping, unit: Unit | None) -> bool:
    """Whether the stored totals can answer: no page may be in two of a group's, and only `page` has days."""
    if grouping.by == "page":
        return True
    return unit is None and (grouping.entities is None if grouping.by == "site" else grouping.groups_of is None)


def _totals(archive: Archive, grouping: Grouping) -> Iterable[tuple[str, str | None, int, int]]:
    sql = _SOURCES[grouping.by].totals
    if grouping.entities is None:
        return archive.database.execute(sql)
    return archive.database.execute(f"{sql} WHERE iri IN (SELECT value FROM json_each(?))", _json(grouping.entities))


def _pages(
    archive: Archive, grouping: Grouping, urls: Collection[str] | None, unit: Unit | None
) -> Iterator[tuple[str, dict[Cell, int]]]:
    """Each page with its mentions in each cell that it counts in, in the order of the URLs."""
    tables, key, amount, _ = _SOURCES[grouping.by]
    conditions = ["?1 NOT NULL AND ?2 NOT NULL"]
    if urls is not None:
        conditions.append("url IN (SELECT value FROM json_each(?1))")
    if grouping.entities is not None:
        # The plus keeps SQLite from trying every entity on every page.
        wanted = f"{'' if urls is None and key == 'iri' else '+'}iri IN (SELECT value FROM json_each(?2))"
        if key == "iri":
            conditions.append(wanted)
        else:
            amount = f"(SELECT coalesce(sum(count), 0) FROM view_mentions WHERE url = view.url AND {wanted})"
    sql = f"SELECT url, {key}, {_OWN_DAY}, {amount} FROM {tables} WHERE {' AND '.join(conditions)} ORDER BY url"
    rows = archive.database.execute(sql, _json(urls or ()), _json(grouping.entities or ()))
    cells_of = _cell_finder(grouping, unit)
    for url, of_page in groupby(rows, itemgetter(0)):
        amounts: dict[Cell, int] = {}
        for _, member, day, number in of_page:
            for cell in cells_of(member, day):
                amounts[cell] = amounts.get(cell, 0) + number
        yield url, amounts


def _folded(
    archive: Archive, grouping: Grouping, urls: Collection[str] | None, unit: Unit | None
) -> dict[str, dict[Cell, int]]:
    """Each mirror that shares cells with its master, with its mentions in those."""
    masters: dict[str, str] = dict(archive.database.execute("SELECT url, master FROM folded"))
    families = {*masters, *masters.values()}
    pages = dict(_pages(archive, grouping, families if urls is None else families.intersection(urls), unit))
    return {
        copy: shared
        for copy, master in masters.items()
        if (shared := {cell: amount for cell, amount in pages.get(copy, {}).items() if cell in pages.get(master, ())})
    }


def _cell_finder(grouping: Grouping, unit: Unit | None) -> Callable[[str, str | None], Sequence[Cell]]:
    groups_of = cache(lambda key: list(grouping.groups_of(key)) if grouping.groups_of else [key])
    if unit is None:
        cells_of = cache(lambda key: [(None, group) for group in groups_of(key)])
        return lambda key, day: cells_of(key)
    period_of = cache(lambda day: unit.number_of(date.fromisoformat(day)) if day else None)
    return lambda key, day: [(period_of(day), group) for group in groups_of(key)]


def _json(values: Iterable[str]) -> str:
    return msgspec.json.encode(list(values)).decode()
