"""One stored page: its text, its versions and what changed, and the copy of it."""

from bisect import bisect_left
from collections import Counter
from contextlib import suppress
from typing import Any, NamedTuple

from fastapi import APIRouter, HTTPException, Request, Response

from ...document.parsing import parse
from ...document.tree import base_of
from ...schemas.errors import WebglossError
from ...schemas.linking import Mention
from ...schemas.records import Annotation
from ...schemas.topics import PAGES
from ...sinks.search.words import Range
from ...sinks.view import mined
from ...sinks.view.changes import HistoryLine, VersionPair, history
from ...streams.models.annotators import spans_of
from ...streams.storage.log import Version
from ...streams.storage.pages import has_heard_of
from ..backend import TheBackend, timestamp
from ..messages import VARY, preferred
from ..rendering import pieces, render, show
from .answers import Marks

router = APIRouter()

# No script runs, no form is sent, nothing is fetched, and the page has an origin of its own.
_SANDBOX = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"


class _Piece(NamedTuple):
    """A stretch of one block that is plain, a mention, or a span with its annotator's name.

    Its `parts` are cut at a search's matches, and each has its match or None.
    """

    mark: Mention | str | None
    parts: list[tuple[str, Range | None]]


@router.get("/page")
def page(request: Request, backend: TheBackend, url: str = "", at: str | None = None, q: str = "") -> Response:
    """A stored page with its mentions, versions and last change. The matches of the search `q` are highlighted."""
    archive, log, url, until = backend.archive, backend.workspace.log, backend.url(url), timestamp(at)
    versions = history(archive, url)
    earlier = [line for line in versions if until is None or line.fetched_at <= until]
    readable = [line for line in earlier if not (line.gone or line.failure)]
    if not (shown := archive.at(url, readable[-1].fetched_at) if readable else None):
        if failure := next((line.failure for line in reversed(earlier) if line.failure), None):
            raise HTTPException(404, f"{url} was fetched, but could not be read ({failure}): see `webgloss retry`")
        raise HTTPException(404, f"there is no version of {url}{f' from before {at}' if at else ''}: check the address")
    pair, (master, copies) = VersionPair(log, Version.of(url, shown.fetched_at)), mined.mirrors(archive, url)
    retirement = log.record(PAGES, Version.of(url, versions[-1].fetched_at)) if versions[-1].gone else None
    matches, in_title, focus = [], [], None
    with suppress(WebglossError):  # the page is worth showing without them
        if asked := backend.read(q):
            matcher = asked.on(shown)
            matches, in_title = matcher.highlights(asked.whole), matcher.title_highlights(asked.whole)
            place = matcher.focus(asked.query.clauses)
            focus = place and next((each for each in matches if each[1] > place[0]), None)
    return show(
        request,
        "page.html",
        record=shown,
        marks=Marks(backend),
        blocks=_blocks(shown, matches),
        searched=q if matches or in_title else "",
        matches=len(matches) + len(in_title),
        in_title=in_title,
        focus=focus,
        entities=Counter((mention.iri, mention.label) for mention in shown.mentions).most_common(),
        spans={name: spans_of(result) for name, result in shown.annotators.items()},
        versions=versions,
        counts=_counts(backend, url, versions),
        retirement=retirement,
        has_new_home=bool(retirement and retirement.moved_to and has_heard_of(log, retirement.moved_to)),
        is_compared=bool(pair.old),
        change=pair.change() if pair.brief and pair.brief.change == "changed" else None,
        master=master,
        copies=copies,
        links=mined.links_to(archive, url),
    )


@router.get("/stored")
def stored(request: Request, backend: TheBackend, url: str = "", at: str | None = None) -> Response:
    """The page as it was fetched, in UTF-8, under a line that says so. A program gets plain text as it is."""
    record = backend.stored(url, at)
    document = parse(backend.archive.page(record))
    headers, is_plain = {"content-security-policy": _SANDBOX, **VARY}, document.tree is None
    if is_plain and preferred(request, ("text/plain", "text/html")) != "text/html":
        return Response(document.source, media_type="text/plain", headers=headers)
    base, text = base_of(document.tree, record.url), document.source if is_plain else None
    notice = render("stored.html", record=record, text=text, base=base, bureau=request.base_url)
    return Response(notice + ("" if is_plain else document.source), media_type="text/html", headers=headers)


def _counts(backend: TheBackend, url: str, versions: list[HistoryLine]) -> list[Counter[str]]:
    """Each version's mentions by entity, under the model that it was compared in."""
    pairs = (VersionPair(backend.workspace.log, Version.of(url, line.fetched_at)) for line in versions)
    return [Counter(mention.iri for mention in (each.new.mentions if each.new else ())) for each in pairs]


def _blocks(page: Annotation, matches: list[Range]) -> list[list[_Piece]]:
    """Each line of the text, in pieces."""
    marks: list[tuple[int, int, Any]] = [(mention.start, mention.end, mention) for mention in page.mentions]
    for name, result in page.annotators.items():
        marks += [(span["start"], span["end"], name) for span in spans_of(result)]
    blocks: list[list[_Piece]] = [[]]
    start = 0
    for text, mark in pieces(page.text, marks):
        for number, line in enumerate(text.split("\n")):
            if number:
                blocks.append([])
                start += 1
            end = start + len(line)
            near = matches[bisect_left(matches, start + 1, key=lambda match: match[1]) : bisect_left(matches, (end, 0))]
            inside = ((max(first - start, 0), last - start, (first, last)) for first, last in near)
            blocks[-1].append(_Piece(mark, [part for part in pieces(line, inside) if part[0]]))
            start = end
    return blocks
