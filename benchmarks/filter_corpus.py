"""Reads a folder of labelled pages: `pages.warc.gz`, `gold.jsonl.gz` and its `score.py`."""

import gzip
import json
import runpy
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from statistics import fmean

from warcio.archiveiterator import ArchiveIterator

from webgloss.schemas.records import Page


class Corpus:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        with gzip.open(folder / "gold.jsonl.gz", "rt", encoding="utf-8") as lines:
            self.gold = {page["url"]: page for page in map(json.loads, lines)}

    def pages(self) -> Iterator[Page]:
        with (self.folder / "pages.warc.gz").open("rb") as archive:
            for record in ArchiveIterator(archive):
                if record.rec_type == "response":
                    url, content_type = record.rec_headers["WARC-Target-URI"], record.http_headers["Content-Type"]
                    yield Page.of(url, datetime.now(UTC), record.content_stream().read(), content_type)

    def f1(self, texts: dict[str, str]) -> dict[str, float]:
        """Mean word F1 by the data set's own measure, overall and by kind of page. A missing page scores 0."""
        word_f1 = runpy.run_path(str(self.folder / "score.py"))["word_f1"]
        scores = defaultdict(list)
        for url, page in self.gold.items():
            score = word_f1(texts.get(url, ""), page["text"])
            scores["all"].append(score)
            scores[page["kind"]].append(score)
        return {kind: round(fmean(values), 3) for kind, values in sorted(scores.items())}
