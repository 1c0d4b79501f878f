"""A table's parents, which are given by id or by label. One that has no row of its own becomes a class."""

import re
from collections.abc import Sequence

from ..schemas.errors import WebglossError
from .cells import NO_VALUE, items
from .drafts import Draft, Drafts, tidy
from .identifiers import MINTED, concept_iri
from .tables import Row

_NO_PARENT = NO_VALUE | {"0", "0.0", "-1"}
# As "Oil, gas and coal" is.
_ONE_NAME_WITH_COMMAS = re.compile(r"[^|;\n]*,[^|;\n,]* (?:and|&) [^|;\n,]*")


def add_parents(drafts: Drafts, rows: Sequence[tuple[Row, str]], name: str) -> None:
    """`rows` come with their IRIs."""
    known = _Known(drafts, rows)
    spellings: dict[str, list[str]] = {}
    for row, iri in rows:
        for reference, label in _references(row, known):
            named = known.called(reference, iri)
            if len(named) > 1:
                raise WebglossError(
                    f"{name}, line {row.line}: {len(named)} concepts are labelled {reference!r}. "
                    "Give the parent an id, and use that here."
                )
            if named:
                drafts[iri].parents += (named[0],)
            elif (key := tidy(reference).casefold()) not in _NO_PARENT:
                if (parent := concept_iri(reference)).startswith(MINTED) and not reference.startswith(MINTED):
                    parent, label = concept_iri(key), label or reference
                spellings.setdefault(parent, []).append(label)
                drafts[iri].parents += (parent,)
    for parent, labels in spellings.items():
        drafts.setdefault(parent, Draft(label=min(filter(None, labels), default=""), is_class=True))


class _Known:
    def __init__(self, drafts: Drafts, rows: Sequence[tuple[Row, str]]) -> None:
        self._drafts = drafts
        self._by_id = {concept_iri(identifier): iri for row, iri in rows for identifier in row.all("id")}
        self._by_label: dict[str, list[str]] = {}
        for iri, draft in drafts.items():
            self._by_label.setdefault(tidy(draft.label).casefold(), []).append(iri)

    def called(self, reference: str, child: str = "") -> list[str]:
        """The child itself comes last, so that a concept may stand under a namesake."""
        iri = self._by_id.get(written := concept_iri(reference), written)
        if iri != child and iri in self._drafts:
            return [iri]
        named = [other for other in self._by_label.get(tidy(reference).casefold(), ()) if other != child]
        return named or ([child] if iri == child else [])


def _references(row: Row, known: _Known) -> list[tuple[str, str]]:
    """Each parent as the row writes it, with the label that the row gives it, if any."""
    cells, labels = row.all("parent"), row.all("parent_label")
    if not cells:
        return [(label, label) for label in labels]
    references = [reference for cell in cells for reference in _split(cell, known)]
    return list(zip(references, labels if len(labels) == len(references) else [""] * len(references), strict=True))


def _split(cell: str, known: _Known) -> Sequence[str]:
    parts = items([cell])
    if len(parts) < 2:
        return parts
    is_one = known.called(cell) or (_ONE_NAME_WITH_COMMAS.fullmatch(cell) and not any(map(known.called, parts)))
    return [cell] if is_one else parts
