"""What a linker makes of a spot."""

from collections.abc import Callable

import numpy as np
from msgspec import Struct

from ....schemas.linking import Spot
from .signals import Signals


class Evidence(Struct, frozen=True, gc=False):
    """What lies behind an option's signals of sense. `words` gives those that speak for it, or else against it.

    A term also has its `features`, and the `share` of their effect that counts, for fitting their weights.
    """

    words: Callable[[bool], list[str]]
    features: np.ndarray | None = None
    share: float = 1


class Option(Struct, gc=False):
    """A candidate with its score. `note` says in words what settled it, if that was not its signals."""

    iri: str
    score: float
    signals: Signals
    note: str = ""
    evidence: Evidence | None = None


class ScoredSpot(Struct, gc=False):
    spot: Spot
    options: list[Option]

    @property
    def best(self) -> Option:
        return self.options[0] if len(self.options) == 1 else max(self.options, key=lambda option: option.score)
