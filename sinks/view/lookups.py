"""Questions to the current view about one entity or one page. Mirrors count once."""

from datetime import datetime
from typing import NamedTuple

import msgspec
from fastapi import HTTPException
from msgspec import Struct

from ...pipeline.status import TopEntity
from ...schemas.records import Annotation
from ...schemas.topics import ANNOTATIONS
from ..context import context
from ..search.entities import concepts_named
from .archive import Archive, day_of

_OF_ENTITY = "FROM view_mentions JOIN view USING (url) WHERE iri = ?1 AND url NOT IN (SELECT url FROM folded)"
_PAGES_FOR_COMPANY = 2000


class MentionInContext(Struct, frozen=True):
    start: int
    end: int
    score: float
    before: str
    text: str
    after: str


class MentioningPage(Struct, frozen=True):
    url: str
    title: str | None
    date: str
    fetched_at: datetime
    mentions: list[MentionInContext]


class EntityMentions(Struct, frozen=True):
    """`pages` is one slice of `total_pages`, those with the most mentions first."""

    iri: str
    label: str
    total_pages: int
    total_mentions: int
    pages: list[MentioningPage]


class Links(NamedTuple):
    inbound: int
    anchors: list[str]
    times_average: float


def entity_iri(archive: Archive, name: str) -> str:
    """`name` is an IRI or a label. Of namesakes, the one that is mentioned most."""
    named = concepts_named(archive.taxonomy(), name)
    if not named:
        raise HTTPException(404, f"the taxonomy has nothing called {name}: give an IRI or a label")
    return max(named, key=lambda iri: archive.database.value("SELECT count(*) FROM view_mentions WHERE iri = ?", iri))


def entity_mentions(archive: Archive, iri: str, limit: int, offset: int) -> tuple[EntityMentions, list[Annotation]]:
    """With the records of its `pages`."""
    database = archive.database
    with database.snapshot():
        pages, mentions = database.execute(f"SELECT count(*), coalesce(sum(count), 0) {_OF_ENTITY}", iri).fetchone()
        sql = f"SELECT position {_OF_ENTITY} ORDER BY count DESC, url LIMIT ?2 OFFSET ?3"
        records = [archive.log.record_at(ANNOTATIONS, each) for each in database.column(sql, iri, limit, offset)]
    shown = [_mentioning(record, iri) for record in records]
    return EntityMentions(iri, archive.taxonomy().label(iri), pages, mentions, shown), records


def _mentioning(page: Annotation, iri: str) -> MentioningPage:
    mentions = []
    for mention in page.mentions:
        if mention.iri == iri:
            start, end = mention.start, mention.end
            before, after = context(page.text, start, end)
            mentions.append(MentionInContext(start, end, mention.score, before, page.text[start:end], after))
    return MentioningPage(page.url, page.title, day_of(page), page.fetched_at, mentions)


def pages_by_day(archive: Archive, iri: str | None = None) -> list[tuple[str, int]]:
    if iri is None:
        return archive.database.execute("SELECT day, count(*) FROM view GROUP BY day ORDER BY day").fetchall()
    return archive.database.execute(f"SELECT day, count(*) {_OF_ENTITY} GROUP BY day ORDER BY day", iri).fetchall()


def seen_with(archive: Archive, iri: str, limit: int) -> list[TopEntity]:
    rows = archive.database.execute(
        f"""SELECT iri, min(label), count(*) AS pages, sum(count) AS mentions
            FROM (SELECT url {_OF_ENTITY} ORDER BY count DESC LIMIT ?2) CROSS JOIN view_mentions USING (url)
            WHERE iri != ?1 GROUP BY iri ORDER BY pages DESC, mentions DESC, iri LIMIT ?3""",
        iri,
        _PAGES_FOR_COMPANY,
        limit,
    )
    return [TopEntity(*row) for row in rows]


def related(archive: Archive, iri: str, limit: int) -> list[tuple[str, str, float]]:
    """The IRI, label and lift of the entities that `mine related` paired with this one, strongest first."""
    return archive.database.execute(
        """SELECT json_extract(value, iif(is_first, '$.other_iri', '$.iri')),
                  json_extract(value, iif(is_first, '$.other_label', '$.label')), json_extract(value, '$.lift')
           FROM (SELECT value, json_extract(value, '$.iri') = ?1 AS is_first FROM mined, json_each(mined.rows)
                 WHERE miner = 'related')
           WHERE is_first OR json_extract(value, '$.other_iri') = ?1 LIMIT ?2""",
        iri,
        limit,
    ).fetchall()


def mirrors(archive: Archive, url: str) -> tuple[str | None, list[str]]:
    """The page's master, if it is a copy, and its own copies."""
    master = archive.database.value("SELECT master FROM folded WHERE url = ?", url)
    return master, archive.database.column("SELECT url FROM folded WHERE master = ? ORDER BY url", url)


def links_to(archive: Archive, url: str) -> Links | None:
    sql = "SELECT inbound, anchors, rank * (SELECT count(*) FROM ranks) FROM ranks WHERE url = ?"
    row = archive.database.execute(sql, url).fetchone()
    return Links(row[0], msgspec.json.decode(row[1]), row[2]) if row else None
