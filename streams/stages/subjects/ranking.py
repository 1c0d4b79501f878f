"""Ranks a page's concepts by how much it is about them."""

from collections.abc import Sequence
from math import exp, log

from ....schemas.linking import Mention, Subject

MAX_SUBJECTS = 10
_OPENING_CHARACTERS = 300
_HALF_WAY = 4.0


def rank_subjects(mentions: Sequence[Mention]) -> tuple[Subject, ...]:
    """By how often and how early each concept is mentioned."""
    by_concept: dict[str, list[Mention]] = {}
    for mention in mentions:
        by_concept.setdefault(mention.iri, []).append(mention)
    subjects = []
    for first, *others in by_concept.values():
        weight = (1 + log(1 + len(others))) * (1 + 3 * exp(-first.start / _OPENING_CHARACTERS))
        if others or first.start < 10 * _OPENING_CHARACTERS:
            subjects.append(Subject(first.iri, first.label, round(weight / (weight + _HALF_WAY), 3)))
    return tuple(sorted(subjects, key=lambda subject: (-subject.score, subject.iri))[:MAX_SUBJECTS])
