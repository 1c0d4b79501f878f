"""How rare a concept or a word is: among the user's pages once `learn` has counted them, and else in general text."""

from collections import Counter
from collections.abc import Iterable
from math import exp, log

from ....taxonomy.words import WORD, usage
from ..tagging.learning.learned import Frequencies

_PAGE_WORDS = 1000
# General frequency weighs as much as this many of the user's pages.
_PRIOR_PAGES = 5
_RAREST_SHARE = 1 / 400


def general_zipf(label: str, language: str) -> float:
    """That of the label's rarest word. A word that the tables lack is rare, but not unheard of."""
    return max(min((usage(word, language).zipf for word in WORD.findall(label)), default=0), 2.5)


def rarity(pages_with: int, pages: int, zipf: float) -> float:
    """The inverse document frequency."""
    expected = 1 - exp(-_PAGE_WORDS * 10 ** (zipf - 9))
    return -log(max((pages_with + _PRIOR_PAGES * expected) / (pages + _PRIOR_PAGES), _RAREST_SHARE))


class FrequencyCounter:
    """Adds up the pages of a sample."""

    def __init__(self) -> None:
        self._pages, self._concepts, self._stems = 0, Counter[str](), Counter[str]()

    def add(self, iris: Iterable[str], stems: Iterable[str]) -> None:
        self._pages += 1
        self._concepts.update(iris)
        self._stems.update(stems)

    def frequencies(self) -> Frequencies:
        return Frequencies(self._pages, dict(self._concepts), dict(self._stems))
