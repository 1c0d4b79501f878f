"""A concept's profile: what the taxonomy says about it in words other than the label at hand."""

import re
from collections.abc import Iterable

import numpy as np

from .....taxonomy.headings import without_notation
from .....taxonomy.languages import language_group
from .....taxonomy.taxonomy import Concept, Taxonomy
from .meanings import DIMENSIONS, Floats, Indexes, meanings

ALIKE = 0.85  # a word this close to the label is the label again, and no evidence of its sense
MOST_SIBLINGS = 100

_MOST_NEIGHBOURS, _LONGEST_DEFINITION = 30, 500
_NO_SUBJECT = re.compile(r"(?i)(?:\w+ )?(?:topic|subject|theme|keyword|term|concept|descriptor|tag|other)s?")


def term_profile(
    taxonomy: Taxonomy, concept: Concept, language: str, word: Floats, is_alias: bool
) -> tuple[Floats, Indexes]:
    """A vector, whose length says how much the taxonomy tells beyond the `word` itself, and the rows of its words.

    Each kind of neighbour counts by the root of its number of words.
    """
    parents = _telling_parents(taxonomy, concept)
    grandparents = [above for parent in parents for above in _telling_parents(taxonomy, taxonomy.concepts[parent])]
    families = (family for parent in parents if len(family := taxonomy.children[parent]) <= MOST_SIBLINGS)
    siblings = [iri for family in families for iri in family[:_MOST_NEIGHBOURS] if iri != concept.iri]
    children = taxonomy.children.get(concept.iri, [])[:_MOST_NEIGHBOURS]
    own = [label for label in taxonomy.labels(concept) if language_group(label.language) in (language, "")]
    # A definition is in the language of the label that is shown.
    is_defined = any(label.text == concept.label for label in own)
    parts = [
        [label.text for label in own if label.is_preferred and is_alias],
        [label.text for label in own if not label.is_preferred],
        [concept.description[:_LONGEST_DEFINITION] * is_defined],
        *(
            _labels(taxonomy, iris, language)
            for iris in (parents, grandparents, siblings, children, concept.related[:_MOST_NEIGHBOURS])
        ),
    ]
    table, total, words = meanings(language), np.zeros(DIMENSIONS, np.float32), set[int]()
    for rows in map(table.telling_rows, filter(any, parts)):
        rows = rows[table.vectors(rows) @ word < ALIKE]
        total += table.weights[rows] @ table.vectors(rows) / np.float32(max(len(rows), 1) ** 0.5)
        words.update(rows.tolist())
    return total, np.array(sorted(words), np.intp)


def _telling_parents(taxonomy: Taxonomy, concept: Concept) -> list[str]:
    """Not "Topics", which says nothing of what is under it."""
    return [iri for iri in concept.parents if not _NO_SUBJECT.fullmatch(taxonomy.label(iri))]


def _labels(taxonomy: Taxonomy, iris: Iterable[str], language: str) -> list[str]:
    """The concepts' preferred labels in the language."""
    return [
        without_notation(label.text)
        for iri in iris
        for label in taxonomy.labels(taxonomy.concepts[iri])
        if label.is_preferred and language_group(label.language) in (language, "")
    ]
