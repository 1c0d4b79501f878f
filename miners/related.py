"""Entities that stand together more often than chance would have it."""

from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from ..schemas.linking import Mention
from ..sinks.view.archive import Archive
from ..sinks.view.lookups import mentioned
from ..sinks.view.mined import store
from .corpus import sources

MIN_PAGES = 3

# Together means near. A list of a thousand names does not relate them all, and its pairs would be quadratic.
_NEAR_MENTIONS = 8
_NEAR_CHARACTERS = 1000
_SIGNIFICANCE = 0.05


class Relation(Struct, frozen=True):
    """The two stand together on `pages` pages of `sites` sites, `lift` times as many as by chance."""

    iri: str
    label: str
    other_iri: str
    other_label: str
    pages: int
    sites: int
    lift: float
    score: float


def mine_related(archive: Archive, min_pages: int = MIN_PAGES) -> list[Relation]:
    with archive.database.snapshot():
        model, rows = archive.model or "", _relate(archive, min_pages)
    store(archive.database, "related", model, rows)
    return rows


def _relate(archive: Archive, min_pages: int) -> list[Relation]:
    labels = mentioned(archive)
    iris = list(labels)
    numbers = {iri: number for number, iri in enumerate(iris)}
    total, pages_of = 0, np.zeros(len(iris))
    # One entry for each pair and site.
    site_pairs, site_pages = array("q"), array("i")
    for _, of_site in groupby(sources(archive), lambda source: source.site):
        counts: Counter[int] = Counter()
        for source in of_site:
            mentions = [mention for line in source.lines for mention in line.mentions]
            total += 1
            pages_of[list({numbers[mention.iri] for mention in mentions})] += 1
            counts.update({numbers[one] * len(iris) + numbers[other] for one, other in _near_pairs(mentions)})
        site_pairs.extend(counts)
        site_pages.extend(counts.values())
    if not site_pairs:
        return []

    pairs, pair_of_entry, sites = np.unique(site_pairs, return_inverse=True, return_counts=True)
    ones, others = np.divmod(pairs, len(iris))
    pages = np.bincount(pair_of_entry, site_pages).astype(int)
    # Nine pages of one site weigh as much as three of three.
    breadth = np.bincount(pair_of_entry, np.sqrt(site_pages))
    rarer, commoner = np.sort((pages_of[ones], pages_of[others]), axis=0)
    lift = pages * total / (rarer * commoner)
    # At a lift of 1 or less, chance gives as many pages at least half of the time.
    kept = np.flatnonzero((pages >= min_pages) & (lift > 1))
    kept = kept[binomial_tail(pages[kept], rarer[kept].astype(int), commoner[kept] / total) < _SIGNIFICANCE]
    # Normalised pointwise mutual information alone would put first the pairs that are seen least.
    scores = np.log(lift[kept]) / np.log(total / pages[kept]) * np.log2(1 + breadth[kept])
    rows = []
    for n, score in zip(kept.tolist(), scores.tolist(), strict=True):
        one, other = iris[ones[n]], iris[others[n]]
        figures = int(pages[n]), int(sites[n]), round(float(lift[n]), 1), round(score, 3)
        rows.append(Relation(one, labels[one], other, labels[other], *figures))
    return sorted(rows, key=lambda row: (-row.score, row.iri, row.other_iri))


def binomial_tail(hits: NDArray[np.int_], trials: NDArray[np.int_], rate: NDArray[np.float64]) -> NDArray[np.float64]:
    """The chance of `hits` or more, for hits above the expected number. From there on each term is smaller."""
    log_factorial = np.append(0, np.cumsum(np.log(np.arange(1, trials.max(initial=0) + 1))))
    ways = log_factorial[trials] - log_factorial[hits] - log_factorial[trials - hits]
    term = np.exp(ways + hits * np.log(rate) + (trials - hits) * np.log1p(-rate))
    tail = np.zeros(len(hits))
    while (term > 1e-12).any():
        tail += term
        term, hits = term * (trials - hits) / (hits + 1) * rate / (1 - rate), hits + 1
    return tail


def _near_pairs(mentions: Sequence[Mention]) -> Iterator[tuple[str, str]]:
    for number, one in enumerate(mentions, 1):
        for other in mentions[number : number + _NEAR_MENTIONS]:
            if other.iri != one.iri and other.start - one.end <= _NEAR_CHARACTERS:
                yield min(one.iri, other.iri), max(one.iri, other.iri)
