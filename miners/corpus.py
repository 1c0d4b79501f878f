"""The current pages as the miners read them: without mirrors, and without the lines that a site repeats."""

from collections.abc import Iterator
from itertools import groupby

from msgspec import Struct

from ..schemas.linking import Mention
from ..schemas.records import Annotation
from ..schemas.topics import ANNOTATIONS
from ..sinks.view.archive import Archive
from .mirrors import find_mirrors


class Line(Struct, frozen=True):
    """The page's `text[start:end]`."""

    start: int
    end: int
    mentions: list[Mention]


class Source(Struct, frozen=True):
    """A page, with the lines that are new on its site."""

    site: str
    page: Annotation
    lines: list[Line]


def sources(archive: Archive) -> Iterator[Source]:
    """Site by site, each page that is no mirror, with the lines that its site has not had before."""
    copies = {mirror.url for mirror in find_mirrors(archive)}
    entries = sorted(archive.entries(), key=lambda entry: entry.site)
    for site, of_site in groupby(entries, lambda entry: entry.site):
        seen: set[int] = set()
        for entry in of_site:
            if entry.url not in copies:
                page = archive.log.record_at(ANNOTATIONS, entry.position)
                yield Source(site, page, list(_new_lines(page, seen)))


def _new_lines(page: Annotation, seen: set[int]) -> Iterator[Line]:
    start = first = last = 0
    for line in page.text.split("\n"):
        end = start + len(line)
        while last < len(page.mentions) and page.mentions[last].start < end:
            last += 1
        if hash(line) not in seen:
            seen.add(hash(line))
            yield Line(start, end, list(page.mentions[first:last]))
        start, first = end + 1, last
