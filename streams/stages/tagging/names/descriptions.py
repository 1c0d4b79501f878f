"""How well the words around a name fit each candidate's description and classes, to the letter."""

from collections.abc import Sequence
from functools import lru_cache
from math import fsum

from .....schemas.linking import Spot
from .....taxonomy.taxonomy import Taxonomy
from .....taxonomy.words import usage
from ..context import words_of
from ..form_signals import Sense
from ..signals import Signals
from ..spotting.folding import is_unspaced

_LONGEST = 500
_WINDOWS = 4


class Descriptions:
    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy = taxonomy
        self._class_words = lru_cache(maxsize=1 << 10)(self._words_of_classes)
        self._cues = lru_cache(maxsize=1 << 14)(self._weighed_cues)

    def signals(self, text: str, title: str, spots: Sequence[Spot], senses: Sequence[Sense]) -> list[Signals]:
        """For each sense of one name, whose context is the page's title and the words around its first spots."""
        own = tuple(words_of(text[spots[0].start : spots[0].end].lower()))
        windows = [text[spot.context_start : spot.context_end] for spot in spots[:_WINDOWS]]
        context = set(words_of(" ".join([title[:_LONGEST], *windows]).lower())).difference(own)
        result: list[Signals] = []
        for sense in senses:
            cues = self._cues(sense.concept.iri, own)
            found = fsum(map(cues.__getitem__, context.intersection(cues)))
            result.append({"described": min(found, 2)} if found else {})
        return result

    def _words(self, iri: str, own: tuple[str, ...]) -> list[str]:
        concept = self._taxonomy.concepts[iri]
        described = words_of(f"{concept.description[:_LONGEST]} {concept.label}".lower())
        return [word for word in self._class_words(concept.parents) + described if word not in own]

    def _weighed_cues(self, iri: str, own: tuple[str, ...]) -> dict[str, float]:
        cues: dict[str, float] = {}
        for word in self._words(iri, own):
            cues |= _word_cues(word)
        return cues

    def _words_of_classes(self, parents: tuple[str, ...]) -> list[str]:
        return words_of(" ".join(self._taxonomy.class_labels(parents)).lower())


@lru_cache(maxsize=1 << 15)
def _word_cues(word: str) -> dict[str, float]:
    """The word and its English inflections."""
    weight = usage(word).information
    if not weight or (len(word) <= 2 and not is_unspaced(word)):
        return {}
    stem = word.removesuffix("s") if len(word) > 3 and not word.endswith("ss") else word
    root = stem.removesuffix("e") if len(stem) > 3 else stem + stem[-1]
    return dict.fromkeys((word, stem, stem + "s", root + "ed", root + "ing"), weight)
