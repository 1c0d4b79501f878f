"""Questions to the current view about one entity or one page. Mirrors count once."""

from collections.abc import Callable, Iterator
from datetime import datetime
from typing import NamedTuple

import msgspec
from msgspec import Struct

from ...document.quoting import context
from ...schemas.errors import WebglossError
from ...schemas.records import Annotation
from ...schemas.topics import ANNOTATIONS
from ...taxonomy.taxonomy import Taxonomy
from .archive import Archive, day_of
from .counts import TopEntity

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
    """An entity's mentions. `pages` is one slice of `total_pages`, those with the most mentions first."""

    iri: str
    label: str
    total_pages: int
    total_mentions: int
    pages: list[MentioningPage]


class Standing(NamedTuple):
    """What search ranks and folds a page by. `number` is its place among the URLs asked about."""

    number: int
    url: str
    site: str
    position: int
    master: str | None
    rank: float | None


def concepts_named(taxonomy: Taxonomy, name: str) -> list[str]:
    """By IRI, by label, or by the id in the user's table. The likeliest comes first."""
    from ...taxonomy.identifiers import concept_iri  # loads Oxigraph, which a search for words can do without

    if name in taxonomy.concepts:
        return [name]
    return taxonomy.named(name) or [iri for iri in [concept_iri(name)] if iri in taxonomy.concepts]


def concept_called(archive: Archive, name: str) -> str:
    """The IRI of what an IRI or a label names. Of namesakes, the one that is mentioned most."""
    if not (named := concepts_named(archive.taxonomy(), name)):
        raise WebglossError(f"the taxonomy has nothing called {name}: give an IRI or a label")
    return most_mentioned(archive, named)


def most_mentioned(archive: Archive, iris: list[str]) -> str:
    return max(iris, key=lambda iri: archive.database.value("SELECT count(*) FROM view_mentions WHERE iri = ?", iri))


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


def pages_by_day(archive: Archive, iri: str | None = None) -> list[tuple[str | None, int]]:
    """By their own date, and under None those that have none."""
    if iri is None:
        return archive.database.execute(
            "SELECT iif(is_dated, day, NULL), sum(pages) FROM view_days GROUP BY 1"
        ).fetchall()
    return archive.database.execute(
        f"SELECT iif(is_dated, day, NULL), count(*) {_OF_ENTITY} GROUP BY 1", iri
    ).fetchall()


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


def mentioned(archive: Archive) -> dict[str, str]:
    """The label of each entity that the view mentions, in the order of their IRIs."""
    return dict(archive.database.execute("SELECT iri, label FROM view_entities ORDER BY iri"))


def urls_mentioning(archive: Archive, iri: str) -> list[str]:
    return archive.database.column("SELECT url FROM view_mentions WHERE iri = ?", iri)


def mentioning_url(archive: Archive, iri: str) -> str | None:
    """Of the page that mentions it most."""
    return archive.database.value("SELECT url FROM view_mentions WHERE iri = ? ORDER BY count DESC LIMIT 1", iri)


def urls_on(archive: Archive, is_wanted: Callable[[str], bool]) -> Iterator[str]:
    """The URLs of the wanted sites."""
    sql = "SELECT url FROM view WHERE url >= ?1 AND url < ?1 || '@' AND site = ?2"  # after a site come / and ?
    for site in filter(is_wanted, archive.database.column("SELECT site FROM view_sites")):
        for scheme in ("http", "https"):
            yield from archive.database.column(sql, f"{scheme}://{site}", site)


def entities_on(archive: Archive, url: str) -> list[str]:
    return archive.database.column("SELECT iri FROM view_mentions WHERE url = ?", url)


def standings(archive: Archive, urls: list[str]) -> list[Standing]:
    """Of those `urls` that are in the view."""
    rows = archive.database.execute(
        """SELECT key, view.url, site, position, (SELECT master FROM folded WHERE url = view.url), rank
           FROM json_each(?) CROSS JOIN view ON view.url = value LEFT JOIN ranks ON ranks.url = value""",
        msgspec.json.encode(urls).decode(),
    )
    return [Standing(*row) for row in rows]
