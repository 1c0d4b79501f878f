"""Questions to the current view about one entity, page or site."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

import msgspec
from msgspec import Struct

from ...document.quoting import context
from ...schemas.errors import WebglossError
from ...schemas.records import Annotation
from ...streams.models.registry import Registry
from ...streams.storage.database import Database
from .archive import Archive, day_of
from .counts import pages_with, sites

_FIRST_CODE_WITH_SUBJECTS = 2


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
    published: str | None = None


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


class SiteCount(NamedTuple):
    site: str
    pages: int
    last_fetched_at: int


def entity_mentions(archive: Archive, iri: str, limit: int, offset: int) -> tuple[EntityMentions, list[Annotation]]:
    """One slice of an entity's mentions, and the records of the pages in it."""
    with archive.database.snapshot():
        pages = pages_with(archive, "entity", iri)
        records = [record for url, _ in pages[offset : offset + limit] if (record := archive.current(url))]
    shown, mentions = [_mentioning(record, iri) for record in records], sum(number for _, number in pages)
    return EntityMentions(iri, archive.taxonomy().label(iri), len(pages), mentions, shown), records


def _mentioning(page: Annotation, iri: str) -> MentioningPage:
    mentions = []
    for mention in page.mentions:
        if mention.iri == iri:
            start, end = mention.start, mention.end
            before, after = context(page.text, start, end)
            mentions.append(MentionInContext(start, end, mention.score, before, page.text[start:end], after))
    return MentioningPage(page.url, page.title, day_of(page), page.fetched_at, mentions, page.published)


def has_pages(database: Database) -> bool:
    return bool(database.value("SELECT 1 FROM view LIMIT 1"))


def has_subjects(archive: Archive) -> bool:
    """Whether the view's model ranks subjects. One with older stage code does not, until it is replayed."""
    model = archive.model
    return not model or Registry.read(archive.log).spec(model).tagging_code >= _FIRST_CODE_WITH_SUBJECTS


def require_subjects(archive: Archive) -> None:
    if not has_subjects(archive):
        raise WebglossError("the model that annotated these pages gave them no subjects: run `webgloss replay`")


def mentioned(archive: Archive) -> dict[str, str]:
    """The label of each entity that the view mentions, in the order of their IRIs."""
    return dict(archive.database.execute("SELECT iri, label FROM view_entities ORDER BY iri"))


def subject_iris(archive: Archive) -> list[str]:
    return archive.database.column("SELECT iri FROM view_about")


def subject_scores(archive: Archive, iris: Iterable[str]) -> dict[str, float]:
    """By URL, the highest score that any of `iris` has as the page's subject."""
    sql = "SELECT url, max(score) FROM json_each(?) CROSS JOIN view_subjects ON iri = value GROUP BY url"
    return dict(archive.database.execute(sql, msgspec.json.encode(sorted(iris)).decode()))


def urls_mentioning(archive: Archive, iri: str) -> list[str]:
    """The pages that mention an entity, mirrors included, and those that do so most first."""
    return archive.database.column("SELECT url FROM view_mentions WHERE iri = ? ORDER BY count DESC", iri)


def site_counts(archive: Archive) -> list[SiteCount]:
    """What is stored of each host by itself, mirrors included. The one with the most pages comes first."""
    sql = """SELECT site, count(*) AS pages, max(fetched_at) FROM view WHERE site != ''
             GROUP BY site ORDER BY pages DESC, site"""
    return [SiteCount(*row) for row in archive.database.execute(sql)]


def annotator_failures(archive: Archive) -> Counter[str]:
    """The number of pages on which an annotator failed, by annotator and cause."""
    return Counter(archive.database.column("SELECT annotator || ': ' || cause FROM view_failures"))


def pages_with_failures(archive: Archive) -> int:
    return archive.database.value("SELECT count(DISTINCT url) FROM view_failures")


def urls_on(archive: Archive, is_wanted: Callable[[str], bool]) -> Iterator[str]:
    """The URLs of the wanted sites."""
    sql = "SELECT url FROM view WHERE url >= ?1 AND url < ?1 || '@' AND site = ?2"  # after a site come / and ?
    for site in filter(is_wanted, sites(archive)):
        for scheme in ("http", "https"):
            yield from archive.database.column(sql, f"{scheme}://{site}", site)


def entities_on(archive: Archive, url: str) -> list[str]:
    return archive.database.column("SELECT iri FROM view_mentions WHERE url = ?", url)


def standings(archive: Archive, urls: list[str]) -> list[Standing]:
    """The standing of each of the `urls` that is in the view."""
    rows = archive.database.execute(
        """SELECT key, view.url, site, position, (SELECT master FROM folded WHERE url = view.url), rank
           FROM json_each(?) CROSS JOIN view ON view.url = value LEFT JOIN ranks ON ranks.url = value""",
        msgspec.json.encode(urls).decode(),
    )
    return [Standing(*row) for row in rows]
