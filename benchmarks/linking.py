"""Scores the linkers on gold documents, beside other systems' predictions.

    python benchmarks/linking.py LINKING PAGES/gold.jsonl.gz

LINKING has taxonomy.ttl.gz, gold/ and peers/. The pages and the gold texts are the sample for `learn`. Judgments and
refitted weights for a benchmark come from the other benchmarks only.
"""

import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec
import numpy as np
from linking_pages import page_texts
from scipy.optimize import minimize

from webgloss.schemas.linking import Judgment, LinkOptions, Spot
from webgloss.streams.stages.tagging.context import sides
from webgloss.streams.stages.tagging.learning.evaluation import GoldDocument, Link, Linked, read_gold, score
from webgloss.streams.stages.tagging.learning.learning import learn
from webgloss.streams.stages.tagging.learning.tbd import VARIANTS
from webgloss.streams.stages.tagging.signals import SIGNALS, WEIGHTS
from webgloss.streams.stages.tagging.tagger import Tagger
from webgloss.taxonomy.loading import compile_taxonomy
from webgloss.taxonomy.taxonomy import Taxonomy

SAMPLE_PAGES = 300
FITTING_ROUNDS = 3
PRIOR_VARIANCE = 4
WANTED_PRECISION = 0.8


class Bench:
    def __init__(self, folder: Path) -> None:
        self.taxonomy = Taxonomy.from_bytes(compile_taxonomy([str(folder / "taxonomy.ttl.gz")]).content)
        self.gold = read_gold(folder / "gold")
        self.documents = [document for documents in self.gold.values() for document in documents]
        self.default = self.tagger()
        self.spots = {document.url: self.default.spot(document.text) for document in self.documents}

    def tagger(
        self, linker: str = "default", learned: bytes | None = None, weights: dict[str, float] = WEIGHTS
    ) -> Tagger:
        return Tagger(self.taxonomy, LinkOptions(linker), learned, WEIGHTS | weights)

    def link(self, tagger_for: Callable[[str], Tagger]) -> list[Linked]:
        return [pair for name, documents in self.gold.items() for pair in self.link_with(tagger_for(name), documents)]

    def link_with(self, tagger: Tagger, documents: list[GoldDocument]) -> list[Linked]:
        linked: list[Linked] = []
        for document in documents:
            spots = self.spots.get(document.url) or self.default.spot(document.text)
            linked.append((document, [Link(m.start, m.end, m.iri, m.score) for m in tagger.link(document.text, spots)]))
        return linked

    def others(self, benchmark: str) -> list[GoldDocument]:
        return [document for name, documents in self.gold.items() if name != benchmark for document in documents]

    def judgments(self, documents: list[GoldDocument]) -> Iterator[Judgment]:
        """The gold's answer about the best candidate of each spot that it covers."""
        for document in documents:
            for reading in self.default.read(document.text, self.spots[document.url]):
                if (right := answers(document, reading.spot)) is not None:
                    yield Judgment(reading.best.iri, *sides(document.text, reading.spot), reading.best.iri in right)

    def fit(self, documents: list[GoldDocument], basis: np.ndarray) -> dict[str, float]:
        """Weights `basis @ x` for the most probable `x`, from zero. Page signals depend on weights, hence rounds."""
        weights = dict.fromkeys(WEIGHTS, 0.0)
        for _ in range(FITTING_ROUNDS):
            signals, groups, target = self._examples(self.tagger(weights=weights), documents)
            weights = dict(zip(WEIGHTS, (basis @ most_probable(signals @ basis, groups, target)).tolist(), strict=True))
        return weights

    def balanced(self, documents: list[GoldDocument], weights: dict[str, float]) -> dict[str, float]:
        """The most probable weights are too shy for F1: adds the base weight that is best at the precision wanted."""

        def merit(shifted: dict[str, float]) -> tuple[bool, float]:
            scores = score(self.link_with(self.tagger(weights=shifted), documents))
            return scores.precision >= WANTED_PRECISION, scores.f1

        return max((weights | {"label": weights["label"] + shift / 5} for shift in range(6)), key=merit)

    def cross_validated(self, basis: np.ndarray) -> list[Linked]:
        def tagger_for(benchmark: str) -> Tagger:
            others = self.others(benchmark)
            return self.tagger(weights=self.balanced(others, self.fit(others, basis)))

        return self.link(tagger_for)

    def _examples(self, tagger: Tagger, documents: list[GoldDocument]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each candidate: its signals, the number of its spot, and whether it is right."""
        rows, groups, targets = [], [], []
        for document in documents:
            for reading in tagger.read(document.text, self.spots[document.url]):
                if (right := answers(document, reading.spot)) is not None:
                    rows += [[option.signals.get(name, 0) for name in WEIGHTS] for option in reading.options]
                    targets += [option.iri in right for option in reading.options]
                    groups += [groups[-1] + 1 if groups else 0] * len(reading.options)
        return np.array(rows, float), np.array(groups), np.array(targets, float)


def most_probable(signals: np.ndarray, groups: np.ndarray, target: np.ndarray) -> np.ndarray:
    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(signals @ weights)
        totals = 1 + np.bincount(groups, odds)
        value = np.log(totals).sum() - target @ signals @ weights + weights @ weights / PRIOR_VARIANCE / 2
        return value, signals.T @ (odds / totals[groups] - target) + weights / PRIOR_VARIANCE

    return minimize(loss, np.zeros(signals.shape[1]), jac=True, method="L-BFGS-B").x


def shared_basis() -> np.ndarray:
    """A column for each weight that signals share, with their signs."""
    weights = np.array(list(WEIGHTS.values()))
    sizes = np.unique([abs(signal.weight) for signal in SIGNALS.values() if signal.group != "term senses"])
    return np.array([np.sign(weights) * (abs(weights) == size) for size in sizes]).T


def answers(document: GoldDocument, spot: Spot) -> set[str] | None:
    """The right concepts for a spot, or None where the gold does not say."""
    right = {mention.iri for mention in document.mentions if mention.start < spot.end and spot.start < mention.end}
    return None if not right and any(low <= spot.start and spot.end <= high for low, high in document.ignore) else right


def report(name: str, linked: list[Linked]) -> None:
    scores = score(linked)
    print(f"| {name} | {scores.precision:.3f} | {scores.recall:.3f} | {scores.f1:.3f} |", flush=True)


def main(folder: Path, pages: str) -> None:
    bench = Bench(folder)
    print("| System | Precision | Recall | F1 |\n|---|---|---|---|")
    for path in sorted((folder / "peers").glob("*.jsonl")):
        records = map(json.loads, path.read_text(encoding="utf-8").splitlines())
        links = {record["url"]: msgspec.convert(record["mentions"], list[Link]) for record in records}
        report(path.stem, [(document, links.get(document.url, [])) for document in bench.documents])
    linked = bench.link(lambda _: bench.default)
    report("default", linked)
    report("default, shared weights cross-validated", bench.cross_validated(shared_basis()))
    report("default, every weight cross-validated", bench.cross_validated(np.eye(len(WEIGHTS))))

    texts = [(text, None) for text in page_texts(pages)[:SAMPLE_PAGES] + [d.text for d in bench.documents]]
    unjudged = learn(bench.taxonomy, texts, [])
    judged = {name: learn(bench.taxonomy, texts, list(bench.judgments(bench.others(name)))) for name in bench.gold}
    for linker in ("default", *VARIANTS):
        report(f"{linker}, learned", bench.link(lambda _, linker=linker: bench.tagger(linker, unjudged)))
        report(f"{linker}, judged", bench.link(lambda name, linker=linker: bench.tagger(linker, judged[name])))

    for group in dict.fromkeys(signal.group for signal in SIGNALS.values()):
        if group not in ("base", "rules", "learned", "terms", "term senses"):
            ablated = bench.tagger(weights={name: 0.0 for name, signal in SIGNALS.items() if signal.group == group})
            report(f"default without {group}", bench.link(lambda _, ablated=ablated: ablated))

    fitted = bench.balanced(bench.documents, bench.fit(bench.documents, shared_basis()))
    shared = {abs(WEIGHTS[name]): abs(fitted[name]) for name in reversed(WEIGHTS) if fitted[name]}
    print(
        "\nShared weights, shipped and fitted:", *(f"{size}: {shared[size]:.1f}" for size in sorted(shared)), sep="\n"
    )

    print("\n| Score | Links | Right |\n|---|---|---|")
    for low, high in ((0.5, 0.7), (0.7, 0.9), (0.9, 1.01)):
        band = score([(document, [link for link in links if low <= link.score < high]) for document, links in linked])
        print(f"| {low} to {min(high, 1)} | {band.predicted} | {band.precision:.2f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
