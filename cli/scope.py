"""The options that say what a crawl covers."""

import re
from pathlib import Path
from typing import Any

import click

from ..schemas import limits
from ..schemas.crawling import CrawlRequest, Link, RevisitInterval, Scope, checked_pattern
from ..schemas.errors import WebglossError
from ..schemas.timestamps import parse_duration
from .options import COUNT, INPUT_FILE, POSITIVE, max_document_bytes_option, max_page_bytes_option, option, option_group


def _bounds(text: str) -> RevisitInterval:
    pattern, _, span = text.rpartition("=")
    shortest, dots, longest = span.partition("..")
    bounds = RevisitInterval(
        checked_pattern(pattern), parse_duration(shortest), parse_duration(longest if dots else shortest)
    )
    if not 0 < bounds.shortest <= bounds.longest:
        raise WebglossError(f"--revisit {text!r} must give the shorter time first, and more than nothing: 10m..1d")
    return bounds


def _user_agent(text: str) -> str:
    if not (text.strip() and text.isascii() and text.isprintable()):
        raise WebglossError("--user-agent must be one line of plain ASCII, such as 'mybot/1.0 (+https://example.org)'")
    return text.strip()


def _scope(allow_hosts: tuple[str, ...], crawl: str = "", **values: Any) -> Scope:
    from ..crawler.frontier.seeds import typed_url
    from ..schemas.urls import site_of

    return Scope(crawl=crawl, allow_hosts=tuple(site_of(typed_url(host)) for host in allow_hosts), **values)


def _requests(urls: tuple[str, ...], seeds: tuple[Path, ...], **values: Any) -> list[CrawlRequest]:
    from ..crawler.frontier.seeds import crawl_id, read_seeds, typed_url

    files = [
        *seeds,
        *(Path(url) for url in urls if re.search(r"\.(txt|csv|tsv|opml)$", url, re.I) and Path(url[:250]).is_file()),
    ]
    addresses = [typed_url(url) for url in urls if Path(url) not in files] + [
        url for file in files for url in read_seeds(file)
    ]
    if not addresses:
        raise click.UsageError("Give a URL to start from, or --seeds FILE.", click.get_current_context())
    scope = _scope(crawl=crawl_id(addresses), **values)
    return [CrawlRequest(Link(url, seed=True), scope) for url in dict.fromkeys(addresses)]


revisit_option = option(
    "--revisit",
    type=_bounds,
    multiple=True,
    metavar="[REGEX=]MIN..MAX",
    help="Bounds on the time between visits; the first match counts.  [default: 1h..30d]",
)
user_agent_option = option(
    "--user-agent", type=_user_agent, metavar="TEXT", help="Say who you are.  [default: webgloss/VERSION]"
)
render_option = option(
    "--render",
    type=click.Choice(["auto", "always", "never"]),
    default="never",
    help="Run scripts in Chromium: on pages that have no text without them, or on all.",
)

_SCOPE_OPTIONS = (
    option("--depth", type=click.IntRange(min=0), metavar="N", help="Follow at most N links from a seed."),
    option("--max-pages", type=COUNT, metavar="N", help="Stop at N pages in all."),
    option("--max-pages-per-host", type=COUNT, metavar="N", help="Stop at N pages on each host."),
    option(
        "--include",
        type=checked_pattern,
        multiple=True,
        metavar="REGEX",
        help="Follow only URLs that match one of these.",
    ),
    option("--exclude", type=checked_pattern, multiple=True, metavar="REGEX", help="Follow no URL that matches."),
    option("--allow-host", "allow_hosts", multiple=True, metavar="HOST", help="Follow links to this host too."),
    option("--allow-private", is_flag=True, help="Let hosts that you did not seed have private addresses."),
    option("--sitemaps/--no-sitemaps", default=True, help="Follow the sitemaps and feeds that a site names."),
    option(
        "--delay",
        type=click.FloatRange(0, 86400),
        metavar="SECONDS",
        default=limits.HOST_DELAY_SECONDS,
        help="Between requests to a host.",
    ),
    user_agent_option,
    revisit_option,
    render_option,
    max_page_bytes_option,
    max_document_bytes_option,
    option(
        "--fetch-timeout",
        type=POSITIVE,
        metavar="SECONDS",
        default=limits.FETCH_SECONDS,
        help="For one whole download.",
    ),
    option(
        "--max-repeats",
        type=COUNT,
        metavar="N",
        default=limits.MAX_REPEATS,
        help="Look-alike pages before a site counts as a trap.",
    ),
)
scope_options = option_group("scope", _scope, *_SCOPE_OPTIONS)
seed_options = option_group(
    "requests",
    _requests,
    click.Argument(["urls"], nargs=-1),
    option("--seeds", type=INPUT_FILE, multiple=True, metavar="FILE", help="A list or table of URLs, or OPML."),
    *_SCOPE_OPTIONS,
)
