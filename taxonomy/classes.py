"""Which inner nodes only group others, where the source does not say.

A common noun over names is a class: "company" over Shell, "Person" over Ada Lovelace. A term over terms ("energy" over
"solar power") and a name over names (France over Paris) are answers in their own right.
"""

from collections.abc import Sequence

from .taxonomy import Taxonomy
from .words import WORD, usage

_SAMPLE = 200
_THESAURUS_TERMS = 50


def find_classes(taxonomy: Taxonomy, bottom_up: Sequence[str]) -> set[str]:
    classes: set[str] = set()
    # Each heading of a thesaurus is there to be used, "Religion" over Buddhism too.
    terms = sum(concept.is_term for concept in taxonomy.concepts.values())
    is_thesaurus = terms >= max(len(taxonomy.concepts) / 2, _THESAURUS_TERMS)
    for iri in () if is_thesaurus else bottom_up:
        concept = taxonomy.concepts[iri]
        if concept.popularity is not None:
            continue
        children = [taxonomy.concepts[child] for child in sorted(taxonomy.children[iri])[:_SAMPLE]]
        if sum(child.is_class or child.iri in classes for child in children) > len(children) / 2:
            classes.add(iri)
        if not _is_common_noun(concept.label):
            continue
        names = sum(c.is_class or c.iri in classes or not c.is_term for c in children)
        # A thesaurus has the odd name under a term, such as a treaty under "climate change".
        tolerated = len(children) / 2 if concept.is_term else 0
        if names > tolerated and not (concept.aliases and names < 3):
            classes.add(iri)
    return classes


def _is_sentence_case(label: str) -> bool:
    return " " in label and label[0].isupper() and label[1:].islower() and label.split()[-1].isalpha()


def _is_common_noun(label: str) -> bool:
    usages = [usage(word) for word in WORD.findall(label)]
    return label.islower() or _is_sentence_case(label) or all(word.lower_share >= 0.72 for word in usages)
