"""Which inner nodes only group others, where the source does not say.

A common noun over names is a class: "company" over Shell, "Person" over Ada Lovelace. A term over terms ("energy" over
"solar power") and a name over names (France over Paris) are answers in their own right.
"""

from collections.abc import Sequence

from .taxonomy import Concept, Taxonomy
from .words import WORD, ordinariness, usage

_SAMPLE = 200


def find_classes(taxonomy: Taxonomy, bottom_up: Sequence[str]) -> set[str]:
    classes: set[str] = set()
    terms_are_capitalised = capitalises_terms(taxonomy)
    for iri in bottom_up:
        concept = taxonomy.concepts[iri]
        if concept.popularity is not None:
            continue
        children = [taxonomy.concepts[child] for child in sorted(taxonomy.children[iri])[:_SAMPLE]]
        if sum(child.is_class or child.iri in classes for child in children) > len(children) / 2:
            classes.add(iri)
        if not _is_common_noun(concept.label):
            continue
        names = sum(c.is_class or c.iri in classes or not is_term(c, terms_are_capitalised) for c in children)
        # A thesaurus has the odd name under a term, such as a treaty under "climate change".
        tolerated = len(children) / 2 if is_term(concept, terms_are_capitalised) else 0
        if names > tolerated and not (concept.aliases and names < 3):
            classes.add(iri)
    return classes


def is_term(concept: Concept, terms_are_capitalised: bool) -> bool:
    """Whether the concept is a subject, which text writes in lower case, as opposed to a name."""
    label = concept.label.partition(" (")[0]
    if label.islower():
        return True
    if _is_sentence_case(label):
        return terms_are_capitalised or ordinariness(label) > 0.8
    return terms_are_capitalised and not label.isupper() and ordinariness(label) > 0.8


def capitalises_terms(taxonomy: Taxonomy) -> bool:
    """Whether labels read like subject headings ("Inflation", "Interest rates"), so that a capital means nothing."""
    leaves = sorted(iri for iri, concept in taxonomy.concepts.items() if not concept.is_class)
    labels = [taxonomy.label(iri).partition(" (")[0] for iri in leaves[:: len(leaves) // _SAMPLE + 1]]
    labels = [label for label in labels if not label.islower()]
    phrases = [label for label in labels if " " in label]
    words = [label for label in labels if " " not in label]
    if sum(map(_is_sentence_case, phrases)) > len(phrases) / 2:
        return sum(ordinariness(word) > 0.8 for word in words) >= 0.75 * len(words)
    # Title Case, where "Solar Power" looks like "Best Buy". Only a list with next to no names is one of subjects.
    is_enough = len(labels) >= 8 or (bool(words) and all(usage(word).lower_share > 0.9 for word in words))
    return len(phrases) >= 2 and is_enough and sum(ordinariness(label) > 0.8 for label in labels) >= 0.9 * len(labels)


def _is_sentence_case(label: str) -> bool:
    return " " in label and label[0].isupper() and label[1:].islower() and label.split()[-1].isalpha()


def _is_common_noun(label: str) -> bool:
    usages = [usage(word) for word in WORD.findall(label)]
    return label.islower() or _is_sentence_case(label) or all(word.lower_share >= 0.72 for word in usages)
