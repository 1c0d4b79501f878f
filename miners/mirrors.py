"""Near-duplicate pages. MinHash proposes a few masters for each page, and the texts themselves decide."""

from array import array
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from rensa import RMinHash  # pyright: ignore[reportAttributeAccessIssue]

from ..schemas.timestamps import from_micros
from ..schemas.topics import ANNOTATIONS
from ..sinks.view.archive import Archive, Entry
from ..sinks.view.mined import store
from ..streams.storage.outcomes import first_annotated
from .likeness import Wording, share_only_a_template, similarity

MIN_SIMILARITY = 0.6

# Two pages at the least similarity share one of these bands 999 times in 1,000.
_BANDS, _HASHES_PER_BAND = 48, 4
_MOST_COMPARISONS = 3
# MinHash may underestimate by this much.
_SLACK = 0.15
_FEWEST_WORDS = 8
_BOILERPLATE_PAGES = 3


class Mirror(Struct, frozen=True):
    """A page that is a copy of another, its master."""

    url: str
    master: str
    similarity: float


def mine_mirrors(archive: Archive, min_similarity: float = MIN_SIMILARITY) -> list[Mirror]:
    database = archive.database
    with database.snapshot():
        model, rows = archive.model or "", find_mirrors(archive, min_similarity)
        fetched = {entry.url: entry.fetched_at for entry in archive.entries()}
    versions = ((row.url, fetched[row.url], row.master, fetched[row.master]) for row in rows)
    store(database, "mirrors", model, rows, versions)
    return rows


def find_mirrors(
    archive: Archive, min_similarity: float = MIN_SIMILARITY, among: Iterable[Entry] | None = None
) -> list[Mirror]:
    """Each copy with its master, largest family first. A copy resembles the master itself, not just another copy."""
    pages = _best_master_first(archive, archive.entries() if among is None else among)

    @lru_cache(16)
    def wording(page: int) -> Wording:
        return Wording(archive.log.record_at(ANNOTATIONS, pages[page][1]))

    signatures, boilerplate = _survey(len(pages), wording)
    masters = np.arange(len(pages))
    families: dict[str, list[Mirror]] = {}
    for page, neighbours in _earlier_neighbours(signatures):
        candidates = np.unique(masters[neighbours])
        estimates = (signatures[candidates] == signatures[page]).mean(axis=1)
        likeliest = np.argsort(-estimates, kind="stable")[:_MOST_COMPARISONS]
        for master in candidates[likeliest[estimates[likeliest] >= min_similarity - _SLACK]].tolist():
            pair = wording(page), wording(master)
            if (alike := similarity(*pair)) >= min_similarity and not share_only_a_template(*pair, boilerplate):
                masters[page] = master
                mirror = Mirror(pages[page][0], pages[master][0], round(alike, 3))
                families.setdefault(mirror.master, []).append(mirror)
                break
    ordered = sorted(families.values(), key=lambda family: (-len(family), family[0].master))
    return [mirror for family in ordered for mirror in sorted(family, key=lambda mirror: mirror.url)]


def _best_master_first(archive: Archive, entries: Iterable[Entry]) -> list[tuple[str, int]]:
    """Each page's URL and position: those with no query first, then the oldest, then the shortest."""
    first_seen = first_annotated(archive.log)

    def standing(entry: Entry) -> tuple[bool, str, int, int, str]:
        url, seen = entry.url, first_seen[entry.url]
        return "?" in url, min(entry.day, from_micros(seen).date().isoformat()), seen, len(url), url

    return [(entry.url, entry.position) for entry in sorted(entries, key=standing)]


def _survey(count: int, wording: Callable[[int], Wording]) -> tuple[NDArray[np.uint32], set[int]]:
    """Each page's signature, which is all zeros for a page with next to no text, and the lines that sites repeat."""
    signatures = np.zeros((count, _BANDS * _HASHES_PER_BAND), np.uint32)
    line_keys = array("q")
    for page in range(count):
        text = wording(page)
        if len(text.words) >= _FEWEST_WORDS:
            minhash = RMinHash(num_perm=signatures.shape[1], seed=0)
            minhash.update(list(text.shingles))
            signatures[page] = minhash.digest()
            line_keys.extend(set(text.line_keys))
    keys, pages = np.unique(line_keys, return_counts=True)
    return signatures, set(keys[pages >= _BOILERPLATE_PAGES].tolist())


def _earlier_neighbours(signatures: NDArray[np.uint32]) -> Iterator[tuple[int, NDArray[np.int32]]]:
    """For each page in order, the first and the previous page of each of its buckets.

    To take every page of a bucket would be quadratic where thousands are alike.
    """
    pages = np.flatnonzero(signatures.any(axis=1))
    neighbours = np.full((len(signatures), _BANDS, 2), -1, np.int32)
    for band, hashes in enumerate(np.hsplit(signatures, _BANDS)):
        order = pages[np.lexsort(hashes[pages].T)]
        follows = np.zeros(len(order), np.bool_)
        follows[1:] = (hashes[order[1:]] == hashes[order[:-1]]).all(axis=1)
        firsts = order[~follows][np.cumsum(~follows) - 1]
        neighbours[order[follows], band] = np.column_stack((firsts, np.roll(order, 1)))[follows]
    for page in np.flatnonzero(neighbours.max(axis=(1, 2)) >= 0).tolist():
        yield page, neighbours[page][neighbours[page] >= 0]
