"""Which inner nodes only group others, where the source does not say."""

from collections.abc import Sequence

from .taxonomy import Taxonomy


def find_classes(taxonomy: Taxonomy, bottom_up: Sequence[str]) -> set[str]:
    classes: set[str] = set()
    for iri in bottom_up:
        children = [taxonomy.concepts[child] for child in taxonomy.children[iri]]
        names = sum(child.is_class or child.iri in classes or not child.label.islower() for child in children)
        if taxonomy.concepts[iri].label.islower() and names > len(children) / 2:
            classes.add(iri)
    return classes
