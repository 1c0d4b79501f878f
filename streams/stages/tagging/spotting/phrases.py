"""Finds many phrases in a text at once, by hashes of runs of tokens.

For 100,000 labels this is built several times faster than an Aho-Corasick automaton, which every worker would wait for.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .folding import Folded

_NEXT_TOKEN = np.uint64(0xD6E8FEB86659FD93)
_SIEVE_BITS = 22
_BATCH = 20_000  # folding takes some 40 bytes a character
_TO_SIEVE = np.uint64(64 - _SIEVE_BITS)
_WHOLE, _CONTINUES = 1, 2

Indexes = NDArray[np.intp]


class Phrases:
    """Phrases that fold alike share a key, which is a number below `len(self)`. They have no newlines."""

    def __init__(self, phrases: Sequence[str]) -> None:
        # By the top bits of a hash: whether such a run may be a phrase, and whether it may open a longer one.
        self._sieve = np.zeros(1 << _SIEVE_BITS, np.uint8)
        self._longest = 0
        batches = range(0, max(len(phrases), 1), _BATCH)
        hashes = np.concatenate([self._hashed(phrases[first : first + _BATCH]) for first in batches])
        self._sieve[hashes >> _TO_SIEVE] |= _WHOLE
        self._order = np.argsort(hashes)
        self._hashes, firsts = np.unique(hashes[self._order], return_index=True)
        self._bounds = np.append(firsts, len(hashes))

    def _hashed(self, phrases: Sequence[str]) -> NDArray[np.uint64]:
        """Each phrase's hash. The runs that open them go into the sieve."""
        folded = Folded("\n".join(phrases) + "\n")
        stops = np.flatnonzero(folded.source[folded.starts] == ord("\n"))
        following = np.concatenate(([0], stops[:-1] + 1))
        hashes = np.zeros(len(stops), np.uint64)
        self._longest = max(self._longest, int((stops - following).max()))
        unfinished = np.flatnonzero(following < stops)
        while len(unfinished):
            hashes[unfinished] = (hashes[unfinished] + folded.hashes[following[unfinished]]) * _NEXT_TOKEN
            following[unfinished] += 1
            unfinished = unfinished[following[unfinished] < stops[unfinished]]
            self._sieve[hashes[unfinished] >> _TO_SIEVE] = _CONTINUES
        return hashes

    def __len__(self) -> int:
        return len(self._hashes)

    def with_key(self, key: int) -> list[int]:
        """The phrases' positions in the sequence that was given."""
        return self._order[self._bounds[key] : self._bounds[key + 1]].tolist()

    def find(self, folded: Folded) -> tuple[Indexes, Indexes, Indexes]:
        """Every match's key, first token and last token. Matches may overlap."""
        tokens = folded.hashes
        lasts, hashes = np.arange(len(tokens)), tokens * _NEXT_TOKEN
        found = []
        for extra in range(self._longest + 1):
            flags = self._sieve[(hashes >> _TO_SIEVE).view(np.int64)]
            whole = (flags & _WHOLE).nonzero()[0]
            found.append((hashes[whole], lasts[whole] - extra, lasts[whole]))
            continuing = ((flags >= _CONTINUES) & (lasts < len(tokens) - 1)).nonzero()[0]
            if not len(continuing):
                break
            lasts = lasts[continuing] + 1
            hashes = (hashes[continuing] + tokens[lasts]) * _NEXT_TOKEN
        hashes, firsts, lasts = map(np.concatenate, zip(*found, strict=True))
        keys = np.minimum(np.searchsorted(self._hashes, hashes), len(self) - 1)
        is_phrase = self._hashes[keys] == hashes
        return keys[is_phrase], firsts[is_phrase], lasts[is_phrase]
