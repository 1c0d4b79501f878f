"""Fetching one page under all the crawler's rules, and storing nothing."""

import tempfile
from contextlib import closing
from pathlib import Path

from msgspec import structs

from ...schemas import topics
from ...schemas.crawling import Link, Scope
from ...schemas.errors import WebglossError
from ...schemas.records import Page
from ...streams.runners.killable import KillableProcess, ProcessLost
from ...streams.storage.storage import Storage
from ..rendering.browser import find_browser


def fetch_one(url: str, scope: Scope, *, trust_host: bool) -> Page:
    """Fetch a page, in a process of its own. With `trust_host` the URL's host may be private, as a seed's may."""
    if scope.render != "never":
        find_browser()
    try:
        with closing(KillableProcess()) as process:
            return process.call(_fetch, url, scope, trust_host)
    except ProcessLost:
        raise WebglossError(f"{url} gave no page (the process that fetched it has died)") from None


def _fetch(url: str, scope: Scope, trust_host: bool) -> Page:
    from ...streams.runners.embedded import EmbeddedTopics
    from ..frontier.frontier import TABLES
    from ..frontier.scope import FrontierUpdate
    from ..output import CrawlOutput
    from ..spider import Crawl, run_crawl

    async def nothing(spider: object) -> None:
        return

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        storage = Storage(Path(folder), [TABLES], create=True)
        output, update = CrawlOutput(EmbeddedTopics(storage), storage), FrontierUpdate()
        # At this depth not even the entries of a sitemap are followed, but a seed's redirects still are.
        scope = structs.replace(scope, depth=-1, keep_noindex=True)
        output.route(scope, [Link(url, seed=True)], update)
        for host in output.frontier.hosts.values():
            host.seeded = trust_host
        output.frontier.save(update.entries)
        run_crawl(Crawl(output, nothing))
        log = storage.log
        if position := log.end(topics.PAGES):
            return log.record_at(topics.PAGES, position)
        dropped = log.record_at(topics.SKIPS, log.end(topics.SKIPS)) if log.end(topics.SKIPS) else None
        blocked = next((host.blocked for host in output.frontier.hosts.values() if host.blocked), None)
        cause = (
            ": ".join(filter(None, (dropped.reason, dropped.detail)))
            if dropped
            else blocked or "it is a sitemap or a feed"
        )
        raise WebglossError(f"{url} gave no page ({cause})")
