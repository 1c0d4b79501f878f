"""How many missing concepts `mine aliases` suggests again: python benchmarks/growing.py FOLDER...

Each folder has `taxonomy.ttl.gz` and `gold.jsonl`. The 40 concepts that stand on most pages are taken out of the
vocabulary, and their children move up. A concept is found if one of the first 200 suggestions has a text of one of its
gold spans, or one of its labels, as its `name`.
"""

import gzip
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from pyoxigraph import NamedNode, RdfFormat, Triple, parse, serialize

from webgloss.taxonomy.loading import compile_taxonomy
from webgloss.taxonomy.taxonomy import Taxonomy

TAKEN_OUT, SUGGESTIONS = 40, 200
BROADER = NamedNode("http://www.w3.org/2004/02/skos/core#broader")


def measure(folder: Path, scratch: Path) -> tuple[int, int]:
    """The concepts that are found, and those of them whose true parent is among the ones offered."""
    documents = [json.loads(line) for line in (folder / "gold.jsonl").read_bytes().splitlines()]
    pages = Counter(iri for each in documents for iri in sorted({mention["iri"] for mention in each["mentions"]}))
    concepts = Taxonomy.from_bytes(compile_taxonomy([str(folder / "taxonomy.ttl.gz")]).content).concepts
    forms = {iri: set(map(str.lower, concepts[iri].labels)) for iri, _ in pages.most_common(TAKEN_OUT)}
    (scratch / "pages").mkdir()
    for number, document in enumerate(documents):
        (scratch / "pages" / f"{number}.txt").write_text(document["text"], "utf-8")
        for mention in document["mentions"]:
            forms.get(mention["iri"], set()).add(document["text"][mention["start"] : mention["end"]].lower())

    def parents(iri: str) -> set[str]:
        return {each for parent in concepts[iri].parents for each in (parents(parent) if parent in forms else [parent])}

    quads = parse(gzip.decompress((folder / "taxonomy.ttl.gz").read_bytes()), RdfFormat.TURTLE)
    kept = [quad.triple for quad in quads if quad.subject.value not in forms and quad.object.value not in forms]
    kept += [Triple(NamedNode(a), BROADER, NamedNode(b)) for a in concepts.keys() - forms for b in parents(a)]
    serialize(kept, scratch / "less.nt", RdfFormat.N_TRIPLES)

    def run(*arguments: str) -> bytes:
        command = [sys.executable, "-m", "webgloss", *arguments]
        return subprocess.run(command, cwd=scratch, check=True, capture_output=True).stdout

    run("ingest", "pages", "--taxonomy", "less.nt", "--workers", "1")
    rows = [json.loads(line) for line in run("mine", "aliases", "--json", "--limit", str(SUGGESTIONS)).splitlines()]
    found = {iri: next((row for row in rows if row["name"].lower() in forms[iri]), None) for iri in forms}
    placed = [iri for iri, row in found.items() if row and parents(iri) & {each["iri"] for each in row["parents"]}]
    return sum(map(bool, found.values())), len(placed)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as temporary:
            found, placed = measure(Path(name), Path(temporary))
        print(f"{Path(name).name:12} {found} of {TAKEN_OUT} found; {placed} of those with the true parent among three")
