"""Copies of a page. Sites also give different pages one canonical URL, so a copy must have the same text too."""

from collections.abc import Iterable, Iterator

from msgspec import structs

from ...schemas.crawling import Host, Link, Target
from ...schemas.errors import Refusal
from ...schemas.records import DroppedPage
from ...schemas.urls import site_of
from ..fetching.replies import ParsedReply
from ..urls import without_session
from .frontier import Frontier
from .scope import is_wanted
from .signatures import Signature, is_copy

DUPLICATE = "duplicate"
_COPY_OF = "a copy of "

# A site may give all its pages the same canonical URL.
_MOST_COMPARED = 50
_SESSIONS_TRIED = 3


def original_to_visit(frontier: Frontier, host: Host, target: Target, reading: ParsedReply) -> Target | None:
    """The page's canonical URL, if that has to be fetched first, so that a copy is never stored in its place."""
    url, depth = reading.canonical, target.link.depth
    if not url or site_of(url) != host.site or not reading.page or reading.fingerprint == target.fingerprint:
        return None
    known = frontier.target(url)
    if known is None and host.scope.depth == 0:  # the user has named all the pages
        return None
    original = known or Target(link=Link(url, depth), state="queued")
    if original.visited_at and original.visited_at > (target.visited_at or 0):
        return None
    original.link = structs.replace(original.link, depth=min(depth, original.link.depth))
    has_room = original.counted or frontier.has_budget(host)
    return original if has_room and not original.failures and is_wanted(host, original) else None


def refusal_of_copy(frontier: Frontier, target: Target, reading: ParsedReply) -> Refusal | None:
    """The refusal of a page that copies a stored one: its canonical page, or else the first copy of that."""
    if not (reading.canonical and reading.page and (signature := reading.signature)):
        return None
    for other in (frontier.target(reading.canonical), *frontier.naming(reading.canonical, _MOST_COMPARED)):
        if other and other.fingerprint and other.link.url != target.link.url and _is_same(signature, other):
            return copy_of(other.link.url)
    return None


def known_copies(skips: Iterable[DroppedPage]) -> Iterator[tuple[str, str]]:
    """The URLs that were refused as copies, each with that of its original."""
    return ((skip.url, skip.detail.removeprefix(_COPY_OF)) for skip in skips if skip.reason == DUPLICATE)


def has_idle_session(frontier: Frontier, url: str) -> bool:
    """Whether the URL has a session id, and enough others have made no difference to its page."""
    bare = frontier.target(plain) if (plain := without_session(url)) != url else None
    return bare is not None and bare.idle_sessions >= _SESSIONS_TRIED


def is_same_page(one: ParsedReply, other: ParsedReply) -> bool:
    """Whether text and title are equal. Of a page that may not be stored, only the skeleton is known."""
    if one.signature and other.signature:
        return one.signature[:2] == other.signature[:2]
    return not (one.signature or other.signature) and one.skeleton == other.skeleton


def copy_of(url: str) -> Refusal:
    return Refusal(DUPLICATE, _COPY_OF + url)


def stored_copies(frontier: Frontier, url: str, signature: Signature) -> list[Target]:
    """The copies that were stored before the page at their canonical `url`, queued so that a visit retires them."""
    return [
        structs.replace(other, state="queued", due=0, etag=None, last_modified=None)
        for other in frontier.naming(url, _MOST_COMPARED)
        if is_copy(other.sketch, signature.sketch)
    ]


def _is_same(signature: Signature, other: Target) -> bool:
    """Whether two pages have one text, by their sketches or, if the stored one has none, their fingerprints."""
    return is_copy(signature.sketch, other.sketch) if other.sketch else signature.fingerprint == other.fingerprint
