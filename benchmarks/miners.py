"""The miners against their references.

python benchmarks/miners.py mirrors WORKSPACE    plants edited copies among a workspace's pages, in a copy of it
python benchmarks/miners.py rank WORKSPACE       compares PageRank with networkx's, on links that lxml finds
"""

import argparse
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from html import escape
from io import BytesIO
from pathlib import Path
from urllib.parse import urldefrag, urljoin

import lxml.html
import networkx
from warcio import StatusAndHeaders, WARCWriter

from webgloss.miners.mirrors import find_mirrors
from webgloss.miners.rank import mine_rank
from webgloss.pipeline.workspace import Workspace
from webgloss.schemas.records import Annotation
from webgloss.schemas.urls import site_of
from webgloss.sinks.view.archive import Archive

COPIES = 360
Edit = Callable[[str, str, random.Random], str]


def reworded(share: float) -> Edit:
    def edit(source: str, text: str, chance: random.Random) -> str:
        words = re.findall(r"\w+", text)

        def reword(word: re.Match[str]) -> str:
            return escape(chance.choice(words)) if word[1] and chance.random() < share else word[0]

        return re.sub(r"(?s)<(?:script|style)\b.*?</(?:script|style)>|<[^>]*>|&#?\w+;|(\w+)", reword, source)

    return edit


def with_notice(source: str, text: str, chance: random.Random) -> str:
    notice = f"<p>This story first appeared elsewhere, and is reprinted by permission as number {chance.random()}.</p>"
    return source.replace("</p>", "</p>" + notice, 1)


def less_a_paragraph(source: str, text: str, chance: random.Random) -> str:
    paragraphs = re.findall(r"<p\b[^>]*>[^<]{40,400}</p>", source)
    return source.replace(chance.choice(paragraphs), "") if paragraphs else source


EDITS: dict[str, Edit] = {
    "1% of words replaced": reworded(0.01),
    "3% of words replaced": reworded(0.03),
    "5% of words replaced": reworded(0.05),
    "a paragraph added": with_notice,
    "a paragraph dropped": less_a_paragraph,
}


def plant(archive: Archive, warc: Path, seed: int) -> dict[str, tuple[str, str]]:
    """Edit pages' HTML. Half of the copies stay on their site. Returns each copy's original and edit."""
    chance, planted = random.Random(seed), {}
    originals: list[Annotation] = chance.sample([page for page in archive.view() if page.text], COPIES)
    with warc.open("wb") as stream:
        writer = WARCWriter(stream, gzip=False)
        for number, page in enumerate(originals):
            name = list(EDITS)[number % len(EDITS)]
            url = f"https://{site_of(page.url) if number % 2 else f'mirror-{number}.example'}/copy/{number}"
            body = EDITS[name](archive.page(page).content.decode(), page.text, chance).encode()
            headers = StatusAndHeaders("200 OK", [("Content-Type", "text/html; charset=utf-8")], "HTTP/1.1")
            writer.write_record(writer.create_warc_record(url, "response", BytesIO(body), http_headers=headers))
            planted[url] = page.url, name
    return planted


def mirrors(workspace: Workspace, seed: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copytree(workspace.path, folder / "workspace")
        planted = plant(workspace.archive, folder / "copies.warc", seed)
        ingest = ["ingest", folder / "copies.warc", "--workspace", folder / "workspace", "--workers", "1"]
        subprocess.run([sys.executable, "-m", "webgloss", *ingest], check=True)
        masters = {row.url: row.master for row in find_mirrors(Workspace(folder / "workspace").archive)}
    found: Counter[str] = Counter()
    for copy, (original, edit) in planted.items():
        if masters.get(copy, copy) == masters.get(original, original):
            found[edit] += 1
        else:
            print(f"missed: {copy}, {original} with {edit}")
    for url, master in masters.items():
        if planted.get(url, [url])[0] != planted.get(master, [master])[0]:
            print(f"not planted, to be read: {planted.get(url, [url])[0]} and {planted.get(master, [master])[0]}")
    for edit in EDITS:
        print(f"{edit}: {found[edit]} of {COPIES // len(EDITS)}")
    print(f"found {found.total() / COPIES:.1%}")


def rank(workspace: Workspace) -> None:
    archive, graph = workspace.archive, networkx.DiGraph()
    graph.add_nodes_from(page.url for page in archive.view())
    for page in archive.view():
        stored = archive.page(page)
        if stored.media_type == "text/html":
            for href in lxml.html.fromstring(stored.content).xpath("//a[not(contains(@rel, 'nofollow'))]/@href"):
                target = urldefrag(urljoin(page.url, href)).url
                if target in graph and target != page.url:
                    graph.add_edge(page.url, target)
    theirs, ours = networkx.pagerank(graph, tol=1e-15, max_iter=1000), mine_rank(archive)
    print(f"{len(graph)} pages; {sum(row.inbound for row in ours)} links, and {graph.number_of_edges()} by lxml")
    print(f"largest difference in PageRank: {max(abs(row.rank - theirs[row.url]) for row in ours):.1e}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("miner", choices=["mirrors", "rank"])
    parser.add_argument("workspace", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if arguments.miner == "rank":
        rank(Workspace(arguments.workspace))
    else:
        mirrors(Workspace(arguments.workspace), arguments.seed)
