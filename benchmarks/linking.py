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
from webgloss.streams.tagging.context import sides
from webgloss.streams.tagging.evaluation import GoldDocument, Link, Linked, read_gold, score
from webgloss.streams.tagging.learning import learn
from webgloss.streams.tagging.signals import SIGNALS, WEIGHTS
from webgloss.streams.tagging.tagger import Tagger
from webgloss.streams.tagging.tbd import VARIANTS
from webgloss.taxonomy.loading import compile_taxonomy
from webgloss.taxonomy.taxonomy import Taxonomy

SAMPLE_PAGES = 300


class Bench:
    def __init__(self, folder: Path) -> None:
        self.taxonomy = Taxonomy.from_bytes(compile_taxonomy([str(folder / "taxonomy.ttl.gz")]))
        self.gold = read_gold(folder / "gold")
        self.documents = [document for documents in self.gold.values() for document in documents]
        self.default = self.tagger()
        self.spots = {document.url: self.default.spot(document.text) for document in self.documents}

    def tagger(self, linker: str = "default", learned: bytes | None = None, **weights: float) -> Tagger:
        return Tagger(self.taxonomy, LinkOptions(linker), learned, WEIGHTS | weights)

    def link(self, tagger_for: Callable[[str], Tagger]) -> list[Linked]:
        linked: list[Linked] = []
        for name, documents in self.gold.items():
            tagger = tagger_for(name)
            for document in documents:
                mentions = tagger.link(document.text, self.spots[document.url])
                linked.append((document, [Link(m.start, m.end, m.iri, m.score) for m in mentions]))
        return linked

    def others(self, benchmark: str) -> list[GoldDocument]:
        return [document for name, documents in self.gold.items() if name != benchmark for document in documents]

    def judgments(self, documents: list[GoldDocument]) -> Iterator[Judgment]:
        """The gold's answer about the best candidate of each spot that it covers."""
        for document in documents:
            for reading in self.default.read(document.text, self.spots[document.url]):
                if (right := answers(document, reading.spot)) is not None:
                    yield Judgment(reading.best.iri, *sides(document.text, reading.spot), reading.best.iri in right)

    def fit(self, documents: list[GoldDocument], prior: dict[str, float], variance: float) -> dict[str, float]:
        """The most probable weights under a normal prior."""
        rows, groups, targets = [], [], []
        for document in documents:
            for reading in self.default.read(document.text, self.spots[document.url]):
                if (right := answers(document, reading.spot)) is not None:
                    rows += [[option.signals.get(name, 0) for name in prior] for option in reading.options]
                    targets += [option.iri in right for option in reading.options]
                    groups += [groups[-1] + 1 if groups else 0] * len(reading.options)
        signals, target, centre = np.array(rows, float), np.array(targets, float), np.array(list(prior.values()))

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            odds = np.exp(signals @ weights)
            totals = 1 + np.bincount(groups, odds)
            drift = weights - centre
            value = np.log(totals).sum() - target @ signals @ weights + drift @ drift / variance / 2
            return value, signals.T @ (odds / totals[groups] - target) + drift / variance

        return dict(zip(prior, minimize(loss, centre, jac=True, method="L-BFGS-B").x.tolist(), strict=True))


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
    zero = dict.fromkeys(WEIGHTS, 0.0)
    report("default, cross-validated", bench.link(lambda name: bench.tagger(**bench.fit(bench.others(name), zero, 4))))

    texts = page_texts(pages)[:SAMPLE_PAGES] + [document.text for document in bench.documents]
    unjudged = learn(bench.taxonomy, texts, [])
    judged = {name: learn(bench.taxonomy, texts, list(bench.judgments(bench.others(name)))) for name in bench.gold}
    for linker in ("default", *VARIANTS):
        report(f"{linker}, learned", bench.link(lambda _, linker=linker: bench.tagger(linker, unjudged)))
        report(f"{linker}, judged", bench.link(lambda name, linker=linker: bench.tagger(linker, judged[name])))

    for group in dict.fromkeys(signal.group for signal in SIGNALS.values()):
        if group not in ("base", "rules", "learned"):
            ablated = bench.tagger(**{name: 0.0 for name, signal in SIGNALS.items() if signal.group == group})
            report(f"default without {group}", bench.link(lambda _, ablated=ablated: ablated))

    print("\n| Score | Links | Right |\n|---|---|---|")
    for low, high in ((0.5, 0.7), (0.7, 0.9), (0.9, 1.01)):
        band = score([(document, [link for link in links if low <= link.score < high]) for document, links in linked])
        print(f"| {low} to {min(high, 1)} | {band.predicted} | {band.precision:.2f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
