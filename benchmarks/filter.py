"""Quality and CPU time of each filter beside a bare trafilatura call: python benchmarks/filter.py FOLDER

The network of `auto` and `fast` was trained on WCXB's development split, so their F1 there says nothing:
see filter_train.py.
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path

import trafilatura
from filter_corpus import Corpus

from webgloss.document.parsing import parse
from webgloss.schemas.records import Page
from webgloss.streams.stages.filtering.extract import FILTERS, extract

BARE = "bare call"


def text_of(page: Page, name: str) -> str:
    if name == BARE:
        return trafilatura.extract(page.body, include_comments=False) or ""
    return extract(parse(page), name).text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds pages.warc.gz, gold.jsonl.gz and score.py")
    corpus = Corpus(parser.parse_args().folder)
    seconds: dict[str, float] = defaultdict(float)
    texts: dict[str, dict[str, str]] = defaultdict(dict)
    for page in corpus.pages():
        for name in (BARE, *FILTERS):
            started = time.process_time()
            texts[name][page.url] = text_of(page, name)
            seconds[name] += time.process_time() - started
    for name, spent in seconds.items():
        cost = f"{1000 * spent / len(texts[name]):5.1f} ms a page, {spent / seconds[BARE]:.2f} of the bare call"
        print(f"{name:12}{cost}  F1 {corpus.f1(texts[name])}")


if __name__ == "__main__":
    main()
