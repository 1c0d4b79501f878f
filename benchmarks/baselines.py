"""What a user would write instead of webgloss. `throughput.py` runs these as processes of their own."""

import sys
from collections.abc import Iterator
from typing import Any


def bare_loop(archive: str, labels_file: str) -> None:
    """Read a WARC, call trafilatura, match names."""
    from pathlib import Path

    import trafilatura
    from ahocorasick_rs import AhoCorasick, MatchKind
    from warcio import ArchiveIterator

    names = AhoCorasick(Path(labels_file).read_text("utf-8").split("\n"), MatchKind.LeftmostLongest)
    with Path(archive).open("rb") as file:
        for record in ArchiveIterator(file):
            if record.rec_type == "response":
                text = trafilatura.extract(
                    record.content_stream().read().decode(errors="replace"), include_comments=False
                )
                names.find_matches_as_indexes(text or "")


def bare_spider(*seeds: str) -> None:
    """Follow links, and store nothing. Prints how many pages it fetched."""
    from scrapy import Request, Spider
    from scrapy.crawler import AsyncCrawlerProcess
    from scrapy.linkextractors import LinkExtractor

    links, fetched = LinkExtractor(), set()

    class Follower(Spider):
        name = "follower"
        start_urls = list(seeds)  # noqa: RUF012

        def parse(self, response: Any) -> Iterator[Request]:
            fetched.add(response.url)
            return (Request(link.url) for link in links.extract_links(response))

    process = AsyncCrawlerProcess(
        {"LOG_ENABLED": False, "TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False}
    )
    process.crawl(Follower)
    process.start()
    print(len(fetched))


def crawl_without_stages(workspace: str, *seeds: str) -> None:
    """Our crawler by itself: fetch, links, frontier and log. Prints how many pages it stored."""
    from collections import Counter
    from pathlib import Path

    from webgloss.crawler.local import crawl
    from webgloss.pipeline.workspace import Workspace
    from webgloss.schemas.crawling import CrawlRequest, Link, Scope

    scope, tally = Scope(crawl="benchmark", delay=0), Counter[str]()
    stored = Workspace(Path(workspace), create=True)
    requests = [CrawlRequest(Link(seed, seed=True), scope) for seed in seeds]
    crawl(stored.storage, stored.topics, requests, tally, lambda: None)
    print(tally["new"])


if __name__ == "__main__":
    {run.__name__: run for run in (bare_loop, bare_spider, crawl_without_stages)}[sys.argv[1]](*sys.argv[2:])
