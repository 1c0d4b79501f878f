"""Scores ranked subjects against those that an indexer gave."""

from collections.abc import Collection, Iterable, Sequence
from math import log2
from statistics import fmean

from msgspec import Struct

from ....schemas.records import Annotation
from ....schemas.timestamps import now
from ..tagging.learning.evaluation import GoldDocument
from ..tagging.tagger import Tagger
from .ranking import SubjectRanker

_GAINS = [1 / log2(rank + 2) for rank in range(10)]


class SubjectScores(Struct, frozen=True):
    """Means over the documents, as Annif gives them. `unknown` counts their subjects that the taxonomy lacks."""

    precision_at_5: float
    recall_at_5: float
    f1_at_5: float
    ndcg_at_10: float
    documents: int
    unknown: int = 0


def linked(tagger: Tagger, document: GoldDocument) -> Annotation:
    mentions = tagger.link(document.text, tagger.spot(document.text), title=document.title, url=document.url)
    return Annotation(url=document.url, fetched_at=now(), title=document.title, text=document.text, mentions=mentions)


def evaluate_subjects(tagger: Tagger, ranker: SubjectRanker, gold: Iterable[GoldDocument]) -> SubjectScores | None:
    """On the documents that give their subjects, if there are any."""
    pairs = [(set(d.subjects), [s.iri for s in ranker.rank(linked(tagger, d))]) for d in gold if d.subjects]
    unknown = sum(iri not in tagger.taxonomy.concepts for right, _ in pairs for iri in right)
    return score(pairs, unknown) if pairs else None


def score(pairs: Sequence[tuple[Collection[str], Sequence[str]]], unknown: int = 0) -> SubjectScores:
    """Each pair has a document's right subjects and the ranked ones."""
    rows = []
    for right, ranked in pairs:
        hits, given = sum(iri in right for iri in ranked[:5]), len(ranked[:5])
        gain = sum(gain for gain, iri in zip(_GAINS, ranked, strict=False) if iri in right)
        rows.append(
            (hits / max(given, 1), hits / len(right), 2 * hits / (given + len(right)), gain / sum(_GAINS[: len(right)]))
        )
    precision, recall, f1, ndcg = (round(fmean(column), 4) for column in zip(*rows, strict=True))
    return SubjectScores(precision, recall, f1, ndcg, len(pairs), unknown)
