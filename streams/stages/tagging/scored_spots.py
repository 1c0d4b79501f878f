"""What a linker makes of a spot."""

from msgspec import Struct

from ....schemas.linking import Spot
from .signals import Signals


class Option(Struct, gc=False):
    """A candidate with its score. `note` says in words what settled it, if that was not its signals."""

    iri: str
    score: float
    signals: Signals
    note: str = ""


class ScoredSpot(Struct, gc=False):
    spot: Spot
    options: list[Option]

    @property
    def best(self) -> Option:
        return self.options[0] if len(self.options) == 1 else max(self.options, key=lambda option: option.score)
