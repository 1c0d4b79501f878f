"""What English words are about, as static vectors, so that "motorway" suggests a car maker and not a cat.

benchmarks/linking_meanings.py builds the table, and data/CREDITS.txt names its source.
"""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ....taxonomy.packing import unpack

MEANINGS_FORMAT = 1
MEANINGS_PATH = Path(__file__).parent / "data" / "meanings-en.bin"

Meaning = NDArray[np.float32]


def meaning_of(words: Iterable[str]) -> Meaning | None:
    """A unit vector, or None if the table has none of these lower-case words. Their order makes no difference."""
    rows, vectors = _table()
    known = list(filter(None, map(rows.get, words)))
    if not known:
        return None
    total = np.add.reduce(vectors.take(known, 0), dtype=np.float32)  # whole numbers, so the sum is exact
    return total / (float(total.dot(total)) ** 0.5 or 1)


def likeness(first: Meaning | None, second: Meaning | None) -> float | None:
    """Rounded, so that processors agree."""
    return None if first is None or second is None else round(float(first.dot(second)), 2)


@cache
def _table() -> tuple[dict[str, int], NDArray[np.int8]]:
    """Row 0 is blank. The more a word tells, the longer its vector."""
    joined, numbers = unpack(MEANINGS_PATH.read_bytes(), "word meanings", MEANINGS_FORMAT, tuple[str, bytes])
    words = joined.split(" ")
    return dict(zip(words, range(len(words)), strict=True)), np.frombuffer(numbers, np.int8).reshape(len(words), -1)
