"""Scores the linker on labels in their own sense and in others, and fits the weights of terms' senses.

    python benchmarks/senses.py DATA

DATA has the folders senses, pages, subjects and vocabularies. senses_labels.csv adds links on their texts, which are
model-labelled. In the cross-validated rows, a set's weights come from the sets with other taxonomies.
"""

import csv
import gzip
import json
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from webgloss.schemas.linking import LinkOptions
from webgloss.streams.stages.tagging.senses.term_senses import CONTEXT_FEATURES, USUAL, WEIGHTS, WORD_FEATURES
from webgloss.streams.stages.tagging.signals import WEIGHTS as SIGNAL_WEIGHTS
from webgloss.streams.stages.tagging.tagger import Tagger
from webgloss.taxonomy.loading import compile_taxonomy
from webgloss.taxonomy.taxonomy import Taxonomy

BY_PEOPLE = ("society", "science", "french", "titles")
TAXONOMIES = {name: f"senses/{name}/taxonomy.ttl.gz" for name in (*BY_PEOPLE, "web-brands")} | {
    "unesco": "vocabularies/published/unesco.ttl.gz",
    "stw": "vocabularies/published/stw.ttl.gz",
    "eurovoc": "subjects/eurlex/taxonomy.ttl.gz",
    "yso": "subjects/finna-en/taxonomy.ttl.gz",
}
SETS = {name: name for name in (*BY_PEOPLE, "web-brands")} | {"web-unesco": "unesco", "handbook-stw": "stw"}
TEXTS = {
    "pages": "pages/gold.jsonl.gz",
    "handbook": "senses/handbook-stw/gold.jsonl.gz",
    "french": "senses/french/gold.jsonl.gz",
    "languages": "vocabularies/languages/gold.jsonl",
}
LONGEST_PAGE = 6000
FEATURES = [*CONTEXT_FEATURES, *WORD_FEATURES]
RIGHT_TO_WRONG = 1.7  # about as on real pages
FEWEST = 40  # a handful of spans does not count for a whole set
RIDGE = 0.01


class Span(NamedTuple):
    """A gold span. Its log-odds are `rest + features @ weights`, and `rest` is very low where it has no chance."""

    set: str
    taxonomy: str
    right: bool
    linked: bool
    score: float
    rest: float
    features: np.ndarray


def read(path: Path) -> list[dict]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return list(map(json.loads, lines))


@cache
def tagger_of(path: Path) -> Tagger:
    return Tagger(Taxonomy.from_bytes(compile_taxonomy([str(path)]).content), LinkOptions(), None)


def documents(data: Path) -> Iterator[tuple[str, str, str, list[dict]]]:
    """Each one's set, taxonomy, text and spans."""
    for name, taxonomy in SETS.items():
        for document in read(data / "senses" / name / "gold.jsonl.gz"):
            yield name, taxonomy, document["text"], document["spans"]
    texts = {(name, each["url"]): each["text"] for name, path in TEXTS.items() for each in read(data / path)}
    own = defaultdict(list)
    with Path(__file__).with_name("senses_labels.csv").open(encoding="utf-8") as lines:
        for row in csv.DictReader(lines):
            span = {"start": int(row["start"]), "end": int(row["end"]), "iri": row["iri"], "right": row["right"] == "1"}
            own[row["thesaurus"], row["texts"], row["url"]].append(span)
    for (taxonomy, source, url), spans in own.items():
        name = f"own-{taxonomy}" + ("" if source == "pages" else "-fr" if source == "french" else "-de")
        yield name, taxonomy, texts[source, url][: LONGEST_PAGE if source == "pages" else None], spans


def spans_of(data: Path) -> Iterator[Span]:
    for name, taxonomy, text, spans in documents(data):
        tagger = tagger_of(data / TAXONOMIES[taxonomy])
        readings = tagger.read(text, tagger.spot(text))
        for span in spans:
            here = (each.best for each in readings if each.spot.start < span["end"] and span["start"] < each.spot.end)
            score, rest, features = 0.0, -99.0, np.zeros(len(FEATURES))
            if option := next((each for each in here if each.iri == span["iri"]), None):
                score, signals = round(option.score, 3), option.signals
                rest = sum(SIGNAL_WEIGHTS[signal] * value for signal, value in signals.items())
                if option.evidence and option.evidence.features is not None:
                    rest -= signals["context_sense"] + signals["word_sense"]
                    features = (option.evidence.features - USUAL) * option.evidence.share
            yield Span(name, taxonomy, span["right"], score >= tagger.min_score, score, rest, features)


def fit(spans: Sequence[Span]) -> np.ndarray:
    """Logistic regression. Each set counts the same, and has `RIGHT_TO_WRONG` right spans for each wrong one."""
    weighed = [span for span in spans if span.features.any()]
    sizes = Counter((span.set, span.right) for span in weighed)
    shares = np.array([RIGHT_TO_WRONG**span.right / max(sizes[span.set, span.right], FEWEST) for span in weighed])
    features, rest = np.array([span.features for span in weighed]), np.array([span.rest for span in weighed])
    right, scale = np.array([span.right for span in weighed]), features.std(axis=0) + 1e-6

    def loss(weights: np.ndarray) -> float:
        odds = rest + features / scale @ weights
        return np.average(np.logaddexp(0, odds) - right * odds, weights=shares) + RIDGE * weights @ weights / 2

    return minimize(loss, np.zeros(len(FEATURES))).x / scale


def rates(spans: Sequence[Span], linked: Sequence[bool]) -> tuple[float, float]:
    """The share of right spans that are kept, and of wrong ones that are dropped."""
    right, kept = np.array([span.right for span in spans]), np.array(linked)
    return kept[right].mean(), 1 - kept[~right].mean()


def report(spans: list[Span]) -> None:
    sets: dict[str, list[Span]] = defaultdict(list)
    for span in spans:
        sets[span.set].append(span)
    print(
        "| Set | Spans | Kept | Dropped | Balanced | Cross-validated: kept | Dropped | Balanced |\n" + "|---" * 8 + "|"
    )
    table = {}
    for name, each in sets.items():
        weights = fit([span for span in spans if span.taxonomy != each[0].taxonomy])
        crossed = [span.rest + span.features @ weights >= 0 if span.features.any() else span.linked for span in each]
        both = rates(each, [span.linked for span in each]), rates(each, crossed)
        table[name] = [figure for kept, dropped in both for figure in (kept, dropped, (kept + dropped) / 2)]
    for group in (BY_PEOPLE, ("web-unesco", "handbook-stw")):
        table[mean := f"Mean of {', '.join(group)}"] = np.mean([table[name] for name in group], axis=0)
        sets[mean] = [span for name in group for span in sets[name]]
    for name, figures in table.items():
        print(f"| {name} | {len(sets[name])} |", " | ".join(f"{figure:.3f}" for figure in figures), "|")

    print("\n| Score | Links of terms on real pages | Right |\n|---|---|---|")
    for low, high in ((0, 0.3), (0.3, 0.5), (0.5, 0.7), (0.7, 0.9), (0.9, 1.01)):
        band = [s.right for s in spans if s.taxonomy in ("unesco", "stw", "eurovoc") and low <= s.score < high]
        print(f"| {low} to {min(high, 1)} | {len(band)} | {np.mean(band):.2f} |")
    print("\nWeights, shipped and fitted:")
    for name, shipped, fitted in zip(FEATURES, WEIGHTS, fit(spans), strict=True):
        print(f"{name:12} {shipped:5.2f} {fitted:5.2f}")


if __name__ == "__main__":
    report(list(spans_of(Path(sys.argv[1]))))
