"""Names that are made from a label of the taxonomy."""

import re
from collections.abc import Callable

from ..streams.stages.tagging.spotting.forms import LEGAL_FORMS
from ..taxonomy.words import GIVEN_NAME, ordinariness, skeleton, usage

_ENDING = re.compile(r"(?i)\.(?:com|io|net|org|ai|co|app)$|[. ]?js$|[ -]?lang$")
_COMPANY_WORDS = LEGAL_FORMS | {"Company", "Group", "Holdings", "Labs", "Platforms", "Systems", "Technologies"}
_SHORTEST_MISSPELT = 7

Meaning = Callable[[str], str | None]
"""The IRI of the concept that a label stands for."""


def variant_of(name: str, meaning: Meaning) -> str | None:
    """The concept that this is another name of: "Golang", "Apple Inc", "Microsoft Teams" or "Salesfroce"."""
    first, _, rest = name.partition(" ")
    head, _, last = name.rpartition(" ")
    if (bare := _ENDING.sub("", name)) != name and (iri := meaning(bare)):
        return iri
    if last in _COMPANY_WORDS:
        return meaning(head)
    if rest:  # a maker's name before an everyday word, but not "Times Square"
        is_maker = ordinariness(first) < 0.3 and not usage(first).flags & GIVEN_NAME
        return meaning(rest) if is_maker and ordinariness(rest) > 0.3 else None
    if len(name) < _SHORTEST_MISSPELT or usage(name).zipf:
        return None
    return next(filter(None, map(meaning, _slips(skeleton(name)))), None)


def extends_a_label(name: str, meaning: Meaning) -> bool:
    """Whether the name starts with a label, as "Google Cloud" does."""
    words = name.split()
    return any(meaning(" ".join(words[:count])) for count in range(1, len(words)))


def _slips(word: str) -> list[str]:
    """What the word would be with two letters swapped, or with one doubled or single."""
    swapped = [word[:n] + word[n + 1] + word[n] + word[n + 2 :] for n in range(1, len(word) - 1)]
    doubled = [word[: n + 1] + word[n:] for n in range(1, len(word))]
    return swapped + doubled + [word[:n] + word[n + 1 :] for n in range(1, len(word)) if word[n] == word[n - 1]]
