"""Reads a folder of labelled pages: `pages.warc.gz`, `gold.jsonl.gz` and its `score.py`."""

import gzip
import json
import runpy
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from statistics import fmean

from warcio.archiveiterator import ArchiveIterator

from webgloss.schemas.records import Page
from webgloss.streams.models.recipes import ModelOverrides, make_recipe
from webgloss.streams.stages.engine import Engine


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

    def mentions(self, taxonomy: Path) -> dict[str, Counter[str]]:
        """For each page, the words that are linked in its gold text."""
        tagger = Engine(make_recipe(ModelOverrides(taxonomy=(str(taxonomy),))).bundle).tagger
        texts = {url: page["text"] for url, page in self.gold.items()}
        return {
            url: Counter(text[mention.start : mention.end] for mention in tagger.link(text, tagger.spot(text)))
            for url, text in texts.items()
        }


def surviving(mentions: dict[str, Counter[str]], texts: dict[str, str]) -> dict[str, float]:
    """The share of the gold texts' mentions that `texts` still spell, and of the pairs of a page and a name."""
    counts = [(count, texts[url].count(name)) for url, names in mentions.items() for name, count in names.items()]
    return {
        "mentions": round(sum(map(min, counts)) / sum(count for count, _ in counts), 3),
        "names on a page": round(fmean(kept > 0 for _, kept in counts), 3),
    }
