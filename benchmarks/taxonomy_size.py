"""Prints the time and memory of an ingest under a large made-up taxonomy, and what one more label then costs.

    python benchmarks/taxonomy_size.py [--concepts N] [--format ttl|csv]

Memory is the peak of the largest process, which is the one that compiles the taxonomy.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

SITE = Path(__file__).parent.parent / "examples" / "site"
SYLLABLES = ("ka", "lo", "mi", "zu", "ter", "van", "dor", "bel", "shi", "qua", "rin", "tos", "el", "mun", "pe", "gri")


def taxonomy_lines(count: int, kind: str) -> Iterator[str]:
    """Names of two words under 60 classes. A fifth have an alias, and half a description."""
    choices = random.Random(0)

    def name() -> str:
        return " ".join("".join(choices.choices(SYLLABLES, k=choices.randint(2, 4))).title() for _ in range(2))

    prefixes = "@prefix s: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://www.wikidata.org/entity/> .\n"
    yield "id,label,aliases,parent,description,popularity\n" if kind == "csv" else prefixes
    for number in range(count):
        label, parent, popularity = name(), f"kind{number % 60}", choices.randint(1, 200)
        alias, description = "" if number % 5 else name(), f"thing from {name()}" if number % 2 else ""
        if kind == "csv":
            yield f"wd:Q{number},{label},{alias},{parent},{description},{popularity}\n"
        else:
            texts = (("prefLabel", label), ("altLabel", alias), ("definition", description))
            said = "".join(f'; s:{field} "{text}"@en ' for field, text in texts if text)
            yield f":Q{number} a s:Concept ; s:broader :{parent} ; :popularity {popularity} {said}.\n"


def measure(title: str, folder: Path, *arguments: object) -> None:
    command = [sys.executable, "-m", "webgloss", *map(str, arguments), "--workspace", str(folder / "workspace")]
    process = subprocess.Popen(command, env=os.environ | {"WEBGLOSS_CACHE": str(folder / "cache")})
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{title} failed")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    print(f"{title}: {usage.ru_utime + usage.ru_stime:.1f} CPU-seconds, {megabytes:,.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--concepts", type=int, default=1_000_000)
    parser.add_argument("--format", choices=("ttl", "csv"), default="ttl")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        large, small = folder / f"large.{arguments.format}", folder / "small.csv"
        with large.open("w") as file:
            file.writelines(taxonomy_lines(arguments.concepts, arguments.format))
        small.write_text("label\nPorsche\n")
        measure("ingest", folder, "ingest", SITE, "--taxonomy", large)
        measure("replay with one more label", folder, "replay", "--taxonomy", large, "--taxonomy", small)


if __name__ == "__main__":
    main()
