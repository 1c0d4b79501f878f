"""Scores the ranking of subjects against indexers' subjects, and fits its weights.

    python benchmarks/subjects.py SET...

A SET has taxonomy.ttl.gz and gold.jsonl.gz. `learn` sees a set's texts and never its subjects. The fitted rows show how
much the shipped weights, which were set with these sets in view, flatter the first row.
"""

import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from time import process_time
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from webgloss.schemas.linking import LinkOptions
from webgloss.streams.stages.learning import learn
from webgloss.streams.stages.subjects.evaluation import linked, score
from webgloss.streams.stages.subjects.ranking import WEIGHTS, SubjectRanker
from webgloss.streams.stages.tagging.learning.evaluation import read_gold
from webgloss.streams.stages.tagging.tagger import Tagger
from webgloss.taxonomy.loading import compile_taxonomy
from webgloss.taxonomy.taxonomy import Taxonomy

FOLDS = 5
PRIOR_VARIANCE = 0.25


class Example(NamedTuple):
    """A document's right subjects, and its candidates with a row of signals each."""

    right: set[str]
    iris: list[str]
    signals: np.ndarray

    def ranked(self, weights: np.ndarray) -> list[str]:
        return [self.iris[n] for n in np.argsort(-self.signals @ weights, kind="stable")]


def fit(sets: Iterable[Sequence[Example]]) -> np.ndarray:
    """The most probable weights, if an indexer drew each subject by a softmax. Each set counts the same."""
    examples, shares = [], []
    for each in sets:
        examples += each
        shares += [1000 / sum(len(example.right.intersection(example.iris)) for example in each)] * len(each)
    signals = np.vstack([example.signals for example in examples])
    groups = np.repeat(range(len(examples)), [len(example.iris) for example in examples])
    target = np.array([iri in example.right for example in examples for iri in example.iris]) * np.array(shares)[groups]
    drawn = np.bincount(groups, target)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(signals @ weights)
        totals = np.bincount(groups, odds) + 1e-12
        value = drawn @ np.log(totals) - target @ signals @ weights + weights @ weights / PRIOR_VARIANCE / 2
        return value, signals.T @ (drawn[groups] * odds / totals[groups] - target) + weights / PRIOR_VARIANCE

    return minimize(loss, np.zeros(len(WEIGHTS)), jac=True, method="L-BFGS-B").x


def main(folders: list[Path]) -> None:
    rows: dict[str, list[str]] = {}
    sets: list[list[Example]] = []

    def report(name: str, examples: Sequence[Example], rankings: Iterable[Sequence[str]]) -> None:
        scores = score([(example.right, ranked) for example, ranked in zip(examples, rankings, strict=True)])
        rows.setdefault(name, []).append(f"{scores.f1_at_5:.3f} ({scores.ndcg_at_10:.3f})")

    for folder in folders:
        taxonomy = Taxonomy.from_bytes(compile_taxonomy([str(folder / "taxonomy.ttl.gz")]).content)
        [documents] = read_gold(folder / "gold.jsonl.gz").values()
        before = Tagger(taxonomy, LinkOptions(), None)
        first = [linked(before, document) for document in documents]
        after = Tagger(taxonomy, LinkOptions(), learn(taxonomy, LinkOptions(), first.__iter__, [])[0])
        pages, ranker, examples = [linked(after, document) for document in documents], SubjectRanker(after), []
        for document, found in zip(documents, map(ranker.signals, pages), strict=True):
            matrix = np.array([[signals[name] for name in WEIGHTS] for signals in found.values()], float)
            examples.append(Example(set(document.subjects), list(found), matrix.reshape(-1, len(WEIGHTS))))
        sets.append(examples)
        began = process_time()
        report("After `learn`", examples, ([s.iri for s in ranker.rank(page)] for page in pages))
        print(f"{folder.name}: {1000 * (process_time() - began) / len(pages):.1f} ms to rank a document")
        unlearned = SubjectRanker(before)
        report("Before `learn`", examples, ([s.iri for s in unlearned.rank(page)] for page in first))
        counts = (Counter(mention.iri for mention in page.mentions) for page in pages)
        report("By count of mentions", examples, ([iri for iri, _ in each.most_common()] for each in counts))

    folds = [fit([e for n, e in enumerate(each) if n % FOLDS != fold] for each in sets) for fold in range(FOLDS)]
    for each in sets:
        report("Weights cross-validated", each, (e.ranked(folds[n % FOLDS]) for n, e in enumerate(each)))
        if others := [other for other in sets if other is not each]:
            weights = fit(others)
            report("Weights fitted on the other sets", each, (example.ranked(weights) for example in each))
    print("\n| F1@5 (nDCG@10) |", " | ".join(folder.name for folder in folders), "|\n|---" + "|---" * len(sets) + "|")
    for name, cells in rows.items():
        print(f"| {name} |", " | ".join(cells), "|")
    print("\nWeights, shipped and fitted:")
    for (name, shipped), fitted in zip(WEIGHTS.items(), fit(sets), strict=True):
        print(f"{name:12} {shipped:5.2f} {fitted:5.2f}")


if __name__ == "__main__":
    main([Path(folder) for folder in sys.argv[1:]])
