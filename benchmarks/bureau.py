"""How quickly the bureau answers searches and look-ups, over HTTP, on a workspace that is already filled.

python benchmarks/bureau.py WORKSPACE
"""

import argparse
import random
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import requests

from webgloss.pipeline.workspace import Workspace
from webgloss.schemas.records import Annotation
from webgloss.schemas.urls import site_of
from webgloss.sinks.view.archive import Archive

Ask = tuple[str, dict[str, str]]


def questions(archive: Archive, page: Annotation, chance: random.Random) -> dict[str, Ask]:
    """One of each kind, drawn from a page, so that common words and entities come up as often as in the corpus."""
    words = re.findall(r"[^\W\d_]+", page.text.lower())
    start, mention = chance.randrange(len(words) - 1), chance.choice(page.mentions)
    word, entity = chance.choice(words), f"entity:<{mention.iri}>"
    kind = f"class:<{chance.choice(archive.taxonomy().ancestors(mention.iri) or [mention.iri])}>"
    searches = {
        "word": word,
        "two words": f"{word} {chance.choice(words)}",
        "phrase": f'"{words[start]} {words[start + 1]}"',
        "entity": entity,
        "class": kind,
        "word, site, dates": f"{word} site:{site_of(page.url)} date:2000..2100",
        "entity NEAR word": f"{entity} NEAR/10 {word}",
        "class NEAR word": f"{kind} NEAR/10 {word}",
    }
    return {f"search: {name}": ("/api/search", {"q": query}) for name, query in searches.items()} | {
        "look-up: URL": ("/api/annotations", {"url": page.url}),
        "look-up: URL at a time, as Turtle": (
            "/api/annotations",
            {"url": page.url, "at": "2100-01-01", "format": "turtle"},
        ),
        "look-up: entity": ("/api/mentions", {"entity": mention.iri}),
        "web: search": ("/search", {"q": word}),
        "web: page": ("/page", {"url": page.url}),
        "web: entity": ("/entity", {"iri": mention.iri}),
    }


@contextmanager
def serving(workspace: Path) -> Iterator[Callable[[Ask], float]]:
    """Gives a function that asks, and returns the milliseconds until the whole reply was in."""
    command = [sys.executable, "-m", "webgloss", "serve", "--port", "0", "--workspace", str(workspace)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server, requests.Session() as session:
        try:
            said = server.stderr.readline() if server.stderr else ""
            if not (address := re.search(r"(http://\S+)/ ", said)):
                sys.exit(said)
            session.trust_env = False

            def timed(ask: Ask) -> float:
                started = time.perf_counter()
                session.get(address[1] + ask[0], params=ask[1]).raise_for_status()
                return 1000 * (time.perf_counter() - started)

            yield timed
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("--pages", type=int, default=200, help="how many pages to draw questions from")
    arguments = parser.parse_args()
    archive, chance = Workspace(arguments.workspace).archive, random.Random(0)
    pages = [page for page in archive.view() if page.mentions and len(page.text.split()) > 20]
    rounds = [questions(archive, page, chance) for page in chance.sample(pages, min(arguments.pages, len(pages)))]
    times: dict[str, list[float]] = {}
    with serving(arguments.workspace) as timed:
        timed(("/health", {}))
        print(f"The first search, which loads the taxonomy: {timed(rounds[0]['search: class']):.0f} ms")
        for asks in rounds:
            for name, ask in asks.items():
                times.setdefault(name, []).append(timed(ask))
    for group in ("search", "look-up"):
        times[f"every {group}"] = [ms for name, each in times.items() if name.startswith(group) for ms in each]
    print(f"{'ms':36}{'median':>8}{'p95':>8}")
    for name, each in times.items():
        print(f"{name:36}{statistics.median(each):8.1f}{statistics.quantiles(each, n=20)[-1]:8.1f}")


if __name__ == "__main__":
    main()
