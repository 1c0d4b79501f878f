"""What the crawler keeps, on disk and on Kafka. Times here are seconds since 1970."""

import re
from typing import Literal

from msgspec import Struct

from .errors import WebglossError
from .limits import FETCH_SECONDS, HOST_DELAY_SECONDS, MAX_DOCUMENT_BYTES, MAX_PAGE_BYTES, MAX_REPEATS

HOUR = 3600.0
DAY = 24 * HOUR

WATCHED = "watch"
"""The crawl that the sources of `webgloss.toml` belong to."""
NO_MATCH = "no-match"
"""The skip of a source whose selector finds nothing."""


def checked_pattern(text: str) -> str:
    """A regular expression that the user has typed."""
    try:
        return re.compile(text).pattern
    except re.error as error:
        raise WebglossError(
            f"{text!r} is not a regular expression ({error}): write /blog/ or \\.pdf$, with .* for *"
        ) from None


def _check_patterns(*patterns: str) -> None:
    """A record with a broken pattern is refused when it is read, and not when a page first meets it."""
    for pattern in patterns:
        try:
            re.compile(pattern)
        except re.error as error:
            raise ValueError(f"{pattern!r} is not a regular expression ({error})") from None


class RevisitInterval(Struct, frozen=True):
    """The shortest and the longest time between two visits to a URL that matches `pattern`."""

    pattern: str = ""
    shortest: float = HOUR
    longest: float = 30 * DAY

    def __post_init__(self) -> None:
        _check_patterns(self.pattern)


class Scope(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A crawl's options. `crawl` is a digest of its seeds: sites with the same one share links and a page budget."""

    crawl: str
    depth: int | None = None
    max_pages: int | None = None
    max_pages_per_host: int | None = None
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    allow_hosts: tuple[str, ...] = ()
    allow_private: bool = False
    sitemaps: bool = True
    delay: float = HOST_DELAY_SECONDS
    user_agent: str | None = None
    revisit: tuple[RevisitInterval, ...] = ()
    max_page_bytes: int = MAX_PAGE_BYTES
    fetch_timeout: float = FETCH_SECONDS
    max_repeats: int = MAX_REPEATS
    keep_noindex: bool = False
    """For a single page that someone has asked about, which is not stored."""
    max_document_bytes: int = MAX_DOCUMENT_BYTES
    render: Literal["never", "auto", "always"] = "never"
    public_only: bool = False
    """For an address that came through a form: not even a seed, or a name that is trusted, may be private."""

    def __post_init__(self) -> None:
        _check_patterns(*self.include, *self.exclude)


class FeedEntry(Struct, frozen=True, omit_defaults=True):
    """What a feed says of a page: its day, as YYYY-MM-DD, and its text, a line for each paragraph."""

    published: str | None = None
    text: str = ""


class Watch(Struct, frozen=True, omit_defaults=True):
    """The source of a watch that a URL belongs to, with its options. Several sources may share a host and its scope."""

    source: str
    depth: int = 0
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    select: str | None = None
    ignore: tuple[str, ...] = ()
    is_active: bool = True


class Link(Struct, frozen=True, omit_defaults=True):
    """A URL to consider. `via` lists the redirects that led to it; a `listing` is a sitemap or a feed."""

    url: str
    depth: int = 0
    seed: bool = False
    listing: bool = False
    via: tuple[str, ...] = ()
    modified_at: float | None = None
    entry: FeedEntry | None = None
    bounces: bool = False
    """Whether the URL sends a visitor with no cookie round by redirects, to get one."""
    watch: Watch | None = None
    listed_for: str | None = None
    """The crawl that was seeded with a feed which lists it. Such an entry is fetched from any host."""
    came_with: str | None = None
    """In a watch, the URL whose first visit gave this link."""


class CrawlRequest(Struct, frozen=True, tag="lead", tag_field="order"):
    """A user's seed, or a link that one crawler hands to the owner of its site. It travels on `seeds`."""

    link: Link
    scope: Scope


class Revisit(Struct, frozen=True, tag="revisit", tag_field="order"):
    """An order, on every partition of `seeds`, to make seeds and listings due now, or `everything`."""

    everything: bool
    bounds: tuple[RevisitInterval, ...] = ()
    delay: float | None = None


class Steer(Struct, frozen=True, tag="steer", tag_field="order"):
    """An order, on every partition of `seeds`, about the crawl of `hosts`. One without a port means all its ports."""

    action: Literal["pause", "resume", "cancel"]
    hosts: frozenset[str]


class Forget(Struct, frozen=True, tag="forget", tag_field="order"):
    """An order, on every partition of `seeds`, to take URLs and whole hosts out of the frontier."""

    urls: frozenset[str] = frozenset()
    hosts: frozenset[str] = frozenset()


Order = Revisit | Steer | Forget


class ChangeHistory(Struct, frozen=True, array_like=True):
    """Revisits, those that found a change, and the seconds that they span. Old ones fade."""

    visits: float = 0
    changes: float = 0
    seconds: float = 0


class Target(Struct, kw_only=True, omit_defaults=True):
    """A URL in the frontier. One that is `held` lies outside the scope for now."""

    link: Link
    state: Literal["queued", "held", "visited"]
    due: float = 0
    visited_at: float | None = None
    failures: int = 0
    history: ChangeHistory = ChangeHistory()
    etag: str | None = None
    last_modified: str | None = None
    fingerprint: str | None = None
    """Of the newest version; None if there is none, or the URL is retired."""
    skeleton: str | None = None
    counted: bool = False
    publishing: tuple[str, int] | None = None
    """The fingerprint and time of a version that may have been published just before a kill."""
    head: str | None = None
    """A hash of the newest version's title, where that is known."""
    sketch: bytes = b""
    content_hash: str = ""
    """Of a document's bytes, which spares opening the same ones again."""
    canonical: str | None = None
    """Another URL, which the page names as its own."""
    needs_scripts: bool = False
    data_sources: frozenset[int] = frozenset()
    """Hashes of the addresses from which the newest version took its words, if it was rendered."""
    walled: bool = False
    doubted: bool = False
    """Whether the last answer was not believed."""
    had_quiet_visit: bool = False
    """Whether a visit has found the newest version unchanged."""
    idle_sessions: int = 0
    """How many session ids in a row, added to its URL, gave the same page."""


class Host(Struct, kw_only=True, omit_defaults=True):
    """A site in the frontier. `spent` counts its pages against the budgets of the present crawl."""

    site: str
    scope: Scope
    seeded: bool = False
    entries_only: bool = False
    """Whether it is known only for the entries of feeds, so that links to it are not followed."""
    pages: int = 0
    spent: int = 0
    last_success: float | None = None
    blocked: str | None = None
    crawl_delay: float = 0
    not_before: float = 0
    """Set by robots.txt and by the server, and always obeyed."""
    retry_at: float = 0
    """Our own back-off, which the user's next command cuts short."""
    failures: int = 0
    last_request: float = 0
    """The scope's delay counts from here, so that a new delay holds at once."""
    halted: Literal["paused", "cancelled"] | None = None
    queued: int | None = None
    """On Kafka, as the site's owner last counted."""
    shells: int = 0
    """Its pages that gave no text without scripts. They count against the budgets too, or none would end a crawl."""
    walled: int = 0
    """How many of its URLs last answered with a bot wall."""

    @property
    def obstacle(self) -> str | None:
        """What blocks the site or, while other pages get through, some of its URLs."""
        return self.blocked or (f"bot-wall: on {self.walled:,} of its URLs" if self.walled else None)

    @property
    def next_request(self) -> float:
        return max(self.not_before, self.last_request + self.scope.delay)
