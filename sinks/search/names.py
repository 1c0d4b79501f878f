"""Finding the name that a user means: completing one, and offering those close to one that the taxonomy lacks."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from functools import lru_cache
from heapq import nsmallest

from ...taxonomy.taxonomy import Taxonomy
from .words import fold

_LIKENESS = 0.78


class Names:
    """A taxonomy's labels, folded, each between spaces, with the concepts and collections that have them."""

    def __init__(self, taxonomy: Taxonomy, *, classes: bool) -> None:
        concepts = taxonomy.concepts
        chosen = map(concepts.__getitem__, taxonomy.children) if classes else concepts.values()
        labelled = [(concept.iri, concept.labels) for concept in chosen if classes or not concept.is_class]
        labelled += [(each.iri, (each.label,)) for each in taxonomy.collections.values() if classes]
        self._iris: dict[str, list[str]] = {}
        for iri, labels in labelled:
            for label in labels:
                self._iris.setdefault(f"{_key(label)} ", []).append(iri)

    def completing(self, start: str, weights: Mapping[str, int], limit: int) -> list[str]:
        """The IRIs with a label in which some word starts so. The heavier come first."""
        wanted = _key(start)
        return self._best((label for label in self._iris if wanted in label), wanted, weights, limit)

    def close_to(self, name: str, weights: Mapping[str, int], limit: int) -> list[str]:
        """Those with a label that holds the name, is the start of it, or is spelled nearly the same."""
        wanted = _key(name)
        alike = [label for label in self._iris if label[:2] == wanted[:2] and abs(len(label) - len(wanted)) <= 4]
        labels = get_close_matches(f"{wanted} ", alike, limit, _LIKENESS)
        labels += [label for label in self._iris if wanted in label or wanted.startswith(label)]
        return self._best(labels, wanted, weights, limit)

    def _best(self, labels: Iterable[str], wanted: str, weights: Mapping[str, int], limit: int) -> list[str]:
        order: dict[str, tuple[bool, bool, int, int]] = {}
        for label in labels:
            for iri in self._iris[label]:
                weight = weights.get(iri, 0)
                rank = not weight, not label.startswith(wanted), -weight, len(label)
                order[iri] = min(rank, order.get(iri, rank))
        return nsmallest(limit, order, key=lambda iri: (order[iri], iri))


@lru_cache(2)
def names_in(taxonomy: Taxonomy, classes: bool) -> Names:
    return Names(taxonomy, classes=classes)


def close_concepts(taxonomy: Taxonomy, name: str, limit: int = 5) -> list[str]:
    """The entities, and then the classes, that a name which the taxonomy lacks may stand for."""
    close = (iri for classes in (False, True) for iri in names_in(taxonomy, classes).close_to(name, {}, limit))
    return [iri for iri in dict.fromkeys(close) if iri in taxonomy.concepts][:limit]


def _key(label: str) -> str:
    return " " + " ".join(fold(label).split())
