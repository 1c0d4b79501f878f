"""Prints random mentions from real pages, to be read and counted, and what tagging costs.

    python benchmarks/linking_pages.py PAGES/gold.jsonl.gz TAXONOMY [--half 0|1] [--seed N] [--count N]

The pages are in two halves, so that one can be kept from tuning.
"""

import argparse
import gzip
import json
import random
from time import process_time

from webgloss.schemas.linking import LinkOptions
from webgloss.streams.stages.tagging.tagger import Tagger
from webgloss.taxonomy.loading import compile_taxonomy
from webgloss.taxonomy.taxonomy import Taxonomy


def page_texts(path: str) -> list[str]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line)["text"] for line in lines]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages")
    parser.add_argument("taxonomy")
    parser.add_argument("--half", type=int, choices=(0, 1), default=1)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=100)
    arguments = parser.parse_args()
    texts = page_texts(arguments.pages)[arguments.half :: 2]
    compiled = compile_taxonomy([arguments.taxonomy]).content

    began = process_time()
    taxonomy = Taxonomy.from_bytes(compiled)
    tagger = Tagger(taxonomy, LinkOptions(), None)
    tagger.spot("")
    ready = process_time()
    spots = [tagger.spot(text) for text in texts]
    spotted = process_time()
    mentions = [
        (text, mention) for text, found in zip(texts, spots, strict=True) for mention in tagger.link(text, found)
    ]
    linked = process_time()

    sample = random.Random(arguments.seed).sample(mentions, min(arguments.count, len(mentions)))
    for number, (text, mention) in enumerate(sample, 1):
        start, end = mention.start, mention.end
        context = f"{text[max(start - 35, 0) : start]}[{text[start:end]}]{text[end : end + 30]}".replace("\n", "¶")
        parents = "/".join(map(taxonomy.label, taxonomy.concepts[mention.iri].parents))
        print(f"{number} {context} = {mention.label} ({parents}) {mention.score:.2f}")
    megabytes, windows = sum(len(text.encode()) for text in texts) / 1e6, sum(map(len, spots))
    print(f"{len(texts)} pages, {megabytes:.1f} MB, {windows} spots, {len(mentions)} mentions")
    print(f"ready: {ready - began:.2f} s")
    print(f"spot: {(spotted - ready) / len(texts) * 1000:.2f} ms a page, {megabytes / (spotted - ready):.1f} MB/s")
    print(f"link: {(linked - spotted) / len(texts) * 1000:.2f} ms a page, {windows / (linked - spotted):.0f} windows/s")


if __name__ == "__main__":
    main()
