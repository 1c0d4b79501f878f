"""Scores the default linker on vocabularies with gold spans, and prints what it costs.

    python benchmarks/vocabularies.py FOLDER...

Each folder has `taxonomy.ttl.gz` and `gold.jsonl`. The linker gets the text alone, and not its language.
"""

import sys
from pathlib import Path
from time import process_time

from webgloss.schemas.linking import LinkOptions
from webgloss.streams.stages.tagging.learning.evaluation import Link, read_gold, score
from webgloss.streams.stages.tagging.tagger import Tagger
from webgloss.taxonomy.loading import compile_taxonomy
from webgloss.taxonomy.taxonomy import Taxonomy


def main(folders: list[Path]) -> None:
    print(f"{'set':14} precision  recall     F1  CPU seconds")
    for folder in folders:
        taxonomy = Taxonomy.from_bytes(compile_taxonomy([str(folder / "taxonomy.ttl.gz")]).content)
        began = process_time()
        tagger = Tagger(taxonomy, LinkOptions(), None)
        linked = [
            (
                document,
                [Link(m.start, m.end, m.iri, m.score) for m in tagger.link(document.text, tagger.spot(document.text))],
            )
            for document in read_gold(folder / "gold.jsonl")["gold"]
        ]
        scores, seconds = score(linked, tagger.min_score), process_time() - began
        print(f"{folder.name:14} {scores.precision:9.3f} {scores.recall:7.3f} {scores.f1:6.3f} {seconds:12.1f}")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
