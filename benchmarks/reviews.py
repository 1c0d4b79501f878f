"""Scores the review finder: python benchmarks/reviews.py FOLDER [--pages WARC]

FOLDER holds `gold.jsonl`, `pages/ID.html.gz` and the `score.py` that judges them. With `--pages`, this also times the
finder on the pages of an archive.
"""

import argparse
import gzip
import hashlib
import json
import re
import runpy
import statistics
import time
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from warcio.archiveiterator import ArchiveIterator

from webgloss.document.parsing import Document, parse
from webgloss.schemas.models import FilterOptions
from webgloss.schemas.records import Page
from webgloss.streams.stages.reviews.find import find_reviews

FETCHED_AT = datetime(2026, 6, 1, tzinfo=UTC)
COLUMNS = {
    "macro_f1": "Macro F1",
    "macro_precision": "Precision",
    "macro_recall": "Recall",
    "false_alarm_pages": "False alarms",
    "author_accuracy": "Author",
    "rating_accuracy": "Rating",
    "date_accuracy": "Date",
    "summary_accuracy": "Summary",
    "item_accuracy": "Item",
}
NAMES = re.compile(r"""(?<=\s)(class|id|data-testid|data-hook)=("[^"]*"|'[^']*')""")


def scrambled(source: str) -> str:
    """Replace each class name and id by its hash, as a CSS build tool would."""

    def scramble(found: re.Match[str]) -> str:
        names = (hashlib.sha256(name.encode()).hexdigest()[:6] for name in found[2][1:-1].split())
        return f'{found[1]}="{" ".join(f"c{name}" for name in names)}"'

    return NAMES.sub(scramble, source)


def document_of(url: str, content: bytes) -> Document:
    return parse(Page.of(url, FETCHED_AT, content, "text/html; charset=utf-8"))


def scores(folder: Path, change: Callable[[str], str]) -> dict[str, float]:
    gold = [json.loads(line) for line in (folder / "gold.jsonl").read_bytes().splitlines()]
    predictions = {}
    for page in gold:
        source = gzip.decompress((folder / "pages" / f"{page['id']}.html.gz").read_bytes()).decode()
        findings = find_reviews(document_of(page["url"], change(source).encode()), FilterOptions())
        predictions[page["url"]] = msgspec.to_builtins(findings.reviews)
    return runpy.run_path(str(folder / "score.py"))["score"](gold, predictions)


def print_cost(archive: Path) -> None:
    parsing, finding, with_reviews = [], [], 0
    with archive.open("rb") as stream:
        for record in (record for record in ArchiveIterator(stream) if record.rec_type == "response"):
            content = record.content_stream().read()
            started = time.process_time()
            document = document_of(record.rec_headers["WARC-Target-URI"], content)
            _ = document.outline, document.json_ld  # the filter has made these already
            parsed = time.process_time()
            with_reviews += bool(find_reviews(document, FilterOptions()).reviews)
            parsing.append(parsed - started)
            finding.append(time.process_time() - parsed)
    mean, median = (1000 * average(finding) for average in (statistics.mean, statistics.median))
    print(f"\n{len(finding)} pages, {with_reviews} with reviews: {mean:.1f} ms of CPU a page (median {median:.1f}),")
    print(f"{sum(finding) / sum(parsing):.1f} times the cost of decoding, parsing and outlining them.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pages", type=Path, metavar="WARC")
    arguments = parser.parse_args()
    print(f"| Pages | {' | '.join(COLUMNS.values())} |\n{'|---' * (len(COLUMNS) + 1)}|")
    for name, change in (("As saved", str), ("Class names scrambled", scrambled)):
        result = scores(arguments.folder, change)
        print(f"| {name} | {' | '.join(f'{result[key]:.2f}' for key in COLUMNS)} |")
    if arguments.pages:
        print_cost(arguments.pages)


if __name__ == "__main__":
    main()
