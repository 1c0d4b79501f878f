"""Telling an outage of a page's own data from that of a counter or an advertisement."""

import re
import zlib

from ..fetching.fetching import FetchFailure

_WORD = re.compile(r"\w{2,}")
_BYTES_READ = 1_000_000


class Outcomes:
    """How the requests of one rendering went. A source is a request whose answer has words that the page then shows."""

    def __init__(self) -> None:
        self._answers: dict[int, set[str]] = {}
        self._failures: dict[int, FetchFailure] = {}

    def answered(self, url: str, content: bytes) -> None:
        words = _WORD.findall(content[:_BYTES_READ].decode(errors="replace"))
        self._answers.setdefault(_hash(url), set()).update(words)

    def failed(self, url: str, reason: str) -> None:
        """Note a failure that may pass."""
        self._failures[_hash(url)] = FetchFailure(reason, f"the page's data at {url[:200]}")

    def sources(self, added: set[str], before: frozenset[int], *, is_empty: bool) -> frozenset[int]:
        """The sources of the passages that scripts have `added`. It raises if one of those from `before` is out."""
        words = set(_WORD.findall(" ".join(added)))
        sources = frozenset(source for source, answer in self._answers.items() if not words.isdisjoint(answer))
        for source, failure in self._failures.items():
            if is_empty or source in before or (before and not sources):
                raise failure
        return sources


def _hash(url: str) -> int:
    return zlib.crc32(url.partition("?")[0].encode())  # a query often holds the time
