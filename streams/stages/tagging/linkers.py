"""What a linker is, and the ones that `--linker` can name."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Protocol

from ....document.language import TextLanguages
from ....schemas.errors import WebglossError
from ....schemas.linking import Spot
from .learning.learned import Learned
from .learning.tbd import BEST_VARIANT, VARIANTS, Tbd
from .linker import DefaultLinker
from .scored_spots import ScoredSpot
from .spotting.forms import Vocabulary

Weights = Mapping[str, float]


class Linker(Protocol):
    """Chooses among the candidates of a page's spots. The user's rules are applied between its two steps."""

    def read(
        self, text: str, spots: Sequence[Spot], title: str, languages: TextLanguages, *, hopeless: bool
    ) -> list[ScoredSpot]:
        """The spots in order, with their options. Unless `hopeless`, those with no chance may be left out."""
        ...

    def score(self, text: str, reading: ScoredSpot) -> None:
        """Give each option its final score. One that has a `note` is settled, and keeps its own."""


def _default(vocabulary: Vocabulary, learned: Learned | None, weights: Weights) -> Linker:
    return DefaultLinker(vocabulary, learned or Learned(), weights)


def _tbd(variant: str, vocabulary: Vocabulary, learned: Learned | None, weights: Weights) -> Linker:
    if learned is None:
        raise WebglossError(f"The linker {variant} needs word vectors: run `webgloss learn` first.")
    return Tbd(vocabulary.taxonomy, learned, variant)


LINKERS: dict[str, Callable[[Vocabulary, Learned | None, Weights], Linker]] = {
    "default": _default,
    "tbd": partial(_tbd, BEST_VARIANT),
    **{variant: partial(_tbd, variant) for variant in VARIANTS},
}


def make_linker(name: str, vocabulary: Vocabulary, learned: Learned | None, weights: Weights) -> Linker:
    if name not in LINKERS:
        raise WebglossError(f"There is no linker {name!r}: choose from {', '.join(LINKERS)}.")
    return LINKERS[name](vocabulary, learned, weights)
