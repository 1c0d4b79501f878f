"""Scores a tagger on gold documents."""

import gzip
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from .....schemas.errors import WebglossError
from .....taxonomy.decoding import decode
from ..tagger import Tagger

THRESHOLDS = tuple(step / 20 for step in range(1, 20))
_NEEDS = "Each line needs a text, with its mentions or its subjects."


class Link(Struct, frozen=True):
    start: int
    end: int
    iri: str
    score: float = 1.0


class GoldDocument(Struct, frozen=True):
    """A text with its right `mentions`, its right `subjects`, or both.

    A wrong link that lies within an `ignore` span does not count.
    """

    text: str
    mentions: tuple[Link, ...] | None = None
    ignore: tuple[tuple[int, int], ...] = ()
    url: str = ""
    title: str | None = None
    subjects: tuple[str, ...] = ()


class Scores(Struct, frozen=True):
    precision: float
    recall: float
    f1: float
    hits: int
    predicted: int
    gold: int


class Evaluation(Struct, frozen=True):
    """`overall` and `benchmarks` are at `min_score`. `sweep` has the overall scores at other thresholds."""

    min_score: float
    overall: Scores
    benchmarks: dict[str, Scores]
    sweep: list[tuple[float, Scores]]


Linked = tuple[GoldDocument, Sequence[Link]]


def evaluate(tagger: Tagger, gold: Mapping[str, Sequence[GoldDocument]]) -> Evaluation:
    """On the documents that give their mentions."""
    linked = {name: [(d, _links(tagger, d)) for d in each if d.mentions is not None] for name, each in gold.items()}
    everything = [pair for pairs in linked.values() for pair in pairs]
    return Evaluation(
        tagger.min_score,
        score(everything, tagger.min_score),
        {name: score(pairs, tagger.min_score) for name, pairs in linked.items() if pairs},
        [(threshold, score(everything, threshold)) for threshold in THRESHOLDS],
    )


def read_gold(gold: Path) -> dict[str, list[GoldDocument]]:
    """From a JSON lines file, which may be gzipped, or a folder of them. Each file is a benchmark."""
    paths = sorted([*gold.glob("*.jsonl"), *gold.glob("*.jsonl.gz")]) if gold.is_dir() else [gold]
    benchmarks = {Path(path.name.removesuffix(".gz")).stem: _read_documents(path) for path in paths}
    if not any(benchmarks.values()):
        raise WebglossError(f"{gold} has no gold documents: name a .jsonl file or a folder of them.")
    return benchmarks


def score(linked: Iterable[Linked], min_score: float = 0) -> Scores:
    """A hit overlaps a gold mention of the same concept, and each gold mention is hit once."""
    hits = predicted = gold = 0
    for document, links in linked:
        gold += len(document.mentions or ())
        waiting = sorted(document.mentions or (), key=lambda mention: mention.end)
        for link in sorted((link for link in links if link.score >= min_score), key=lambda link: link.end):
            hit = next((m for m in waiting if m.iri == link.iri and m.start < link.end and link.start < m.end), None)
            if hit:
                waiting.remove(hit)
                hits += 1
            if hit or not any(low <= link.start and link.end <= high for low, high in document.ignore):
                predicted += 1
    precision, recall, f1 = hits / max(predicted, 1), hits / max(gold, 1), 2 * hits / max(predicted + gold, 1)
    return Scores(round(precision, 4), round(recall, 4), round(f1, 4), hits, predicted, gold)


def _links(tagger: Tagger, document: GoldDocument) -> list[Link]:
    readings = tagger.read(document.text, tagger.spot(document.text), title=document.title, url=document.url)
    links = [Link(r.spot.start, r.spot.end, r.best.iri, round(r.best.score, 3)) for r in readings]
    return [link for link in links if link.score > 0]


def _read_documents(path: Path) -> list[GoldDocument]:
    try:
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    except (OSError, EOFError) as error:
        raise WebglossError(f"Cannot read the gold {path}: {error}. Check the file.") from error
    lines = decode(content, str(path)).split("\n")
    documents = []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            document = msgspec.json.decode(line, type=GoldDocument)
        except msgspec.DecodeError as error:
            raise WebglossError(f"{path}, line {number}: {error}. {_NEEDS}") from error
        if document.mentions is None and not document.subjects:
            raise WebglossError(f"{path}, line {number}: it has no answers. {_NEEDS}")
        if not all(0 <= mention.start < mention.end <= len(document.text) for mention in document.mentions or ()):
            raise WebglossError(f"{path}, line {number}: a mention lies outside the text. Count in code points.")
        documents.append(document)
    return documents
