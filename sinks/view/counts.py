"""Counts over the current view."""

from collections import Counter
from typing import NamedTuple

from msgspec import Struct

from ...streams.storage.database import Database
from .archive import Archive


class ViewCounts(NamedTuple):
    pages: int
    mentions: int
    reviews: int


class SiteCount(NamedTuple):
    site: str
    pages: int
    last_fetched_at: int


class TopEntity(Struct, frozen=True):
    iri: str
    label: str
    pages: int
    mentions: int


def view_counts(archive: Archive) -> ViewCounts:
    sql = "SELECT coalesce(sum(pages), 0), coalesce(sum(mentions), 0), coalesce(sum(reviews), 0) FROM view_sites"
    return ViewCounts(*archive.database.execute(sql).fetchone())


def has_pages(database: Database) -> bool:
    return bool(database.value("SELECT 1 FROM view LIMIT 1"))


def site_counts(archive: Archive) -> list[SiteCount]:
    """The site with the most pages first."""
    sql = """SELECT site, count(*) AS pages, max(fetched_at) FROM view WHERE site != ''
             GROUP BY site ORDER BY pages DESC, site"""
    return [SiteCount(*row) for row in archive.database.execute(sql)]


def top_sites(archive: Archive, limit: int) -> list[tuple[str, int]]:
    """Each with its pages."""
    sql = "SELECT site, pages FROM view_sites WHERE site != '' ORDER BY pages DESC, site LIMIT ?"
    return archive.database.execute(sql, limit).fetchall()


def top_entities(archive: Archive, limit: int) -> list[TopEntity]:
    rows = archive.database.execute(
        """SELECT iri, label, pages - coalesce(copies, 0) AS once, mentions - coalesce(copied, 0) AS said
           FROM view_entities LEFT JOIN (SELECT iri, count(*) AS copies, sum(count) AS copied
                                         FROM folded CROSS JOIN view_mentions USING (url) GROUP BY iri) USING (iri)
           WHERE once ORDER BY once DESC, said DESC, iri LIMIT ?""",
        limit,
    )
    return [TopEntity(*row) for row in rows]


def pages_by_entity(archive: Archive) -> dict[str, int]:
    """Mirrors included."""
    return dict(archive.database.execute("SELECT iri, pages FROM view_entities"))


def annotator_failures(archive: Archive) -> Counter[str]:
    """Pages by annotator and cause."""
    return Counter(archive.database.column("SELECT annotator || ': ' || cause FROM view_failures"))


def pages_with_failures(archive: Archive) -> int:
    return archive.database.value("SELECT count(DISTINCT url) FROM view_failures")
