"""What a small job costs in a large workspace, as ratios within one run. CPU time includes child processes.

Usage: python benchmarks/small_jobs.py [SMALL LARGE]    The default is 2000 20000 pages.
"""

import os
import random
import re
import statistics
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from throughput import Running, report, webgloss

from webgloss.schemas.records import Page
from webgloss.sinks.exports.warc import write_warc

PLACES = [
    f"{first}{second}" for first in ("Ash", "Bel", "Cor", "Dun", "Elm") for second in ("ford", "wick", "by", "ton")
]
WORDS = "river road market harvest bridge school council winter garden ferry mill train".split()  # noqa: SIM905
ONE_PAGE = "SELECT ?entity { <https://site7.example/7> schema:mentions ?entity }"


def pages(count: int) -> Iterator[Page]:
    """Three of them name a place that the taxonomy lacks."""
    chance = random.Random(0)
    for number in range(count):
        places = [*chance.sample(PLACES, 3), *(["Zennorby"] if number < 3 else [])]
        text = " ".join(
            f"We went to {place} and saw the {' and the '.join(chance.sample(WORDS, 6))}." for place in places
        )
        content = f"<html lang=en><title>Diary {number}</title><p>{text}".encode()
        yield Page.of(
            f"https://site{number % 50}.example/{number}", datetime(2026, 1, 1 + number % 28, tzinfo=UTC), content
        )


def overview_seconds(workspace: Path) -> float:
    """The server's own CPU time for one request, which needs Linux."""
    server = webgloss("serve", "--port", 0, "--workspace", workspace)

    def cpu_after(requests: int) -> float:
        for _ in range(requests):
            urllib.request.urlopen(address).read()
        return server.cpu_so_far()

    try:
        address = _address(server)
        warm = cpu_after(2)
        return (cpu_after(30) - warm) / 30
    finally:
        server.process.kill()


def _address(server: Running) -> str:
    while not (found := re.search(r"http://[\d.:]+", server.output_so_far())):
        time.sleep(0.2)
    return found[0]


def size(folder: Path, pattern: str) -> int:
    return sum(file.stat().st_size for file in folder.glob(pattern))


def measure(scratch: Path, count: int) -> dict[str, float]:
    workspace, archive, taxonomy = scratch / f"{count}", scratch / f"{count}.warc", scratch / f"{count}.csv"
    with archive.open("wb") as file:
        write_warc(pages(count), file, compress=False)
    taxonomy.write_text("\n".join(["label", *PLACES, ""]))

    def cpu(*command: object) -> float:
        return webgloss(*command, "--workspace", workspace).cost().cpu

    costs = {"ingest": cpu("ingest", archive, "--taxonomy", taxonomy, "--filter", "none")}
    before = size(workspace, "log.sqlite*")
    taxonomy.write_text(taxonomy.read_text() + "Zennorby\n")
    costs["replay of one label"] = cpu("replay")
    growth = size(workspace, "log.sqlite*") - before
    print(f"{count:,} pages: the replay added {growth / count:.0f} bytes a page to the log")
    costs["diff"] = statistics.median(cpu("diff") for _ in range(3))
    costs["the overview"] = overview_seconds(workspace)
    costs["one page's SPARQL, yesterday"] = cpu("query", ONE_PAGE, "--at", "2026-01-27")
    costs["rebuild"] = cpu("rebuild")
    costs["erasing one URL"] = cpu("prune", "--url", "https://site7.example/7", "--yes")
    return costs


def main(small: int = 2000, large: int = 20_000) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["WEBGLOSS_CACHE"] = f"{scratch}/cache"
        few, many = measure(Path(scratch), small), measure(Path(scratch), large)
    for job in few:
        report(f"{job}: {large:,} / {small:,} pages", many[job] / few[job], f"{many[job]:.3f} s and {few[job]:.3f} s")
    report("erasing one URL / rebuild", many["erasing one URL"] / many["rebuild"], "")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
