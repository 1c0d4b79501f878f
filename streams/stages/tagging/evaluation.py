"""Scores a tagger on gold documents."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from ....schemas.errors import WebglossError
from ....taxonomy.tables import decode
from .tagger import Tagger

THRESHOLDS = tuple(step / 20 for step in range(1, 20))


class Link(Struct, frozen=True):
    start: int
    end: int
    iri: str
    score: float = 1.0


class GoldDocument(Struct, frozen=True):
    """A wrong link that lies within an `ignore` span does not count."""

    text: str
    mentions: tuple[Link, ...]
    ignore: tuple[tuple[int, int], ...] = ()
    url: str = ""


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


def evaluate(tagger: Tagger, gold: Path) -> Evaluation:
    """`gold` is a JSON lines file or a folder of them. Each file is a benchmark."""
    linked = {name: [(d, _links(tagger, d.text)) for d in documents] for name, documents in read_gold(gold).items()}
    everything = [pair for pairs in linked.values() for pair in pairs]
    return Evaluation(
        tagger.min_score,
        score(everything, tagger.min_score),
        {name: score(pairs, tagger.min_score) for name, pairs in linked.items()},
        [(threshold, score(everything, threshold)) for threshold in THRESHOLDS],
    )


def read_gold(gold: Path) -> dict[str, list[GoldDocument]]:
    paths = sorted(gold.glob("*.jsonl")) if gold.is_dir() else [gold]
    benchmarks = {path.stem: _read_documents(path) for path in paths}
    if not any(benchmarks.values()):
        raise WebglossError(f"{gold} has no gold documents: name a .jsonl file or a folder of them.")
    return benchmarks


def score(linked: Iterable[Linked], min_score: float = 0) -> Scores:
    """A hit overlaps a gold mention of the same concept, and each gold mention is hit once."""
    hits = predicted = gold = 0
    for document, links in linked:
        gold += len(document.mentions)
        waiting = sorted(document.mentions, key=lambda mention: mention.end)
        for link in sorted((link for link in links if link.score >= min_score), key=lambda link: link.end):
            hit = next((m for m in waiting if m.iri == link.iri and m.start < link.end and link.start < m.end), None)
            if hit:
                waiting.remove(hit)
                hits += 1
            if hit or not any(low <= link.start and link.end <= high for low, high in document.ignore):
                predicted += 1
    precision, recall, f1 = hits / max(predicted, 1), hits / max(gold, 1), 2 * hits / max(predicted + gold, 1)
    return Scores(round(precision, 4), round(recall, 4), round(f1, 4), hits, predicted, gold)


def _links(tagger: Tagger, text: str) -> list[Link]:
    links = [
        Link(r.spot.start, r.spot.end, r.best.iri, round(r.best.score, 3)) for r in tagger.read(text, tagger.spot(text))
    ]
    return [link for link in links if link.score > 0]


def _read_documents(path: Path) -> list[GoldDocument]:
    try:
        lines = decode(path.read_bytes(), str(path)).split("\n")
    except OSError as error:
        raise WebglossError(f"Cannot read the gold {path}: {error.strerror}. Check the path.") from error
    documents = []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            document = msgspec.json.decode(line, type=GoldDocument)
        except msgspec.DecodeError as error:
            raise WebglossError(f"{path}, line {number}: {error}. Each line needs text and mentions.") from error
        if not all(0 <= mention.start < mention.end <= len(document.text) for mention in document.mentions):
            raise WebglossError(f"{path}, line {number}: a mention lies outside the text. Count in code points.")
        documents.append(document)
    return documents
