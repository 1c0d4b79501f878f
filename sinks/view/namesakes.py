"""Labels that tell namesakes apart."""

from collections.abc import Iterator

from ...taxonomy.taxonomy import Taxonomy

_LONGEST_QUALIFIER = 60


class DistinctLabels:
    """A concept's label, with its class, description or IRI if another concept of these taxonomies has the same."""

    def __init__(self, *taxonomies: Taxonomy) -> None:
        self._taxonomies = taxonomies
        self.concepts = taxonomies[0].concepts

    def __call__(self, iri: str, label: str = "") -> str:
        label = label or self._taxonomies[0].label(iri)
        named = ((other, each.label(other)) for each in self._taxonomies for other in each.named(label))
        namesakes = {other for other, own in named if own.casefold() == label.casefold()}
        if not namesakes - {iri}:
            return label
        taken = {qualifier for other in namesakes - {iri} for qualifier in self._qualifiers(other)}
        return f"{label} ({next((each for each in self._qualifiers(iri) if each not in taken), iri)})"

    def _qualifiers(self, iri: str) -> Iterator[str]:
        for taxonomy in self._taxonomies:
            if concept := taxonomy.concepts.get(iri):
                yield from map(taxonomy.label, concept.parents)
                if concept.description:
                    yield concept.description[:_LONGEST_QUALIFIER]
