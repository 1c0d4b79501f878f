"""Whether the miners take linear time and memory on extreme corpora: python benchmarks/miners_scaling.py

Each corpus is built at two sizes. A ratio near 1, or below it, means that the cost for each page stays the same.
"""

import random
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

from webgloss.miners.aliases import mine_aliases
from webgloss.miners.mirrors import mine_mirrors
from webgloss.miners.rank import mine_rank
from webgloss.miners.related import mine_related
from webgloss.pipeline.workspace import Workspace
from webgloss.sinks.view.archive import Archive

SIZES = (500, 4000)
CHANCE = random.Random(0)


def words(count: int) -> str:
    return " ".join("".join(CHANCE.choices("bdgklmnaeiou", k=7)) for _ in range(count))


STORY = words(200)
NAMES = [words(2).title() for _ in range(max(SIZES))]
CORPORA: dict[str, Callable[[int], list[str]]] = {
    "copies of one page": lambda size: [f"{STORY} {words(1)}" for _ in range(size)],
    "pages in one template": lambda size: [f"{words(15)}<p>{STORY}<a href={n // 2}.html>up</a>" for n in range(size)],
    "entities on each of five pages": lambda size: [" met ".join(CHANCE.sample(NAMES, size)) for _ in range(5)],
}


def ingested(pages: list[str], folder: Path) -> Archive:
    (folder / "site").mkdir()
    for number, page in enumerate(pages):
        (folder / "site" / f"{number}.html").write_text(f"<html lang=en><p>{page}")
    (folder / "names.txt").write_text("\n".join(NAMES))
    command = [sys.executable, "-m", "webgloss", "ingest", "site", "--taxonomy", "names.txt", "--filter", "none"]
    subprocess.run([*command, "--workspace", "data", "--workers", "1"], cwd=folder, check=True, capture_output=True)
    return Workspace(folder / "data").archive


def cost(miner: Callable[[Archive], list], archive: Archive) -> tuple[float, int, int]:
    """CPU seconds, peak bytes and rows."""
    started = time.process_time()
    rows = len(miner(archive))
    seconds = time.process_time() - started
    tracemalloc.start()
    miner(archive)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak, rows


if __name__ == "__main__":
    growth = SIZES[1] / SIZES[0]
    for name, build in CORPORA.items():
        with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
            archives = ingested(build(SIZES[0]), Path(small)), ingested(build(SIZES[1]), Path(large))
            for miner in (mine_mirrors, mine_rank, mine_related, mine_aliases):
                before, after = (cost(miner, archive) for archive in archives)
                print(
                    f"{SIZES[1]:,} {name}, {miner.__name__}: {after[0]:.2f} s, {after[1] / 1e6:.0f} MB,"
                    f" {after[2]:,} rows; ratios {after[0] / before[0] / growth:.2f} in time,"
                    f" {after[1] / before[1] / growth:.2f} in memory"
                )
