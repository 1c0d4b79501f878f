"""A table's parents, which are given by id or by label. One that has no row of its own becomes a class."""

import re
from collections.abc import Sequence
from functools import cache, partial

from msgspec import Struct

from ...schemas.errors import WebglossError
from ..drafts import Draft, Drafts, tidy
from ..identifiers import MINTED, concept_iri
from .cells import NO_VALUE, items

_NO_PARENT = NO_VALUE | {"0", "0.0", "-1"}
# As "Oil, gas and coal" is.
_ONE_NAME_WITH_COMMAS = re.compile(r"[^|;\n]*,[^|;\n,]* (?:and|&) [^|;\n,]*")


class Entry(Struct, gc=False):
    """A row's draft, with the cells that can be read only once all rows are known."""

    line: int
    draft: Draft
    iri: str
    other_iris: tuple[str, ...]
    parents: tuple[str, ...]
    parent_labels: tuple[str, ...]
    popularity: str


def add_parents(drafts: Drafts, entries: Sequence[Entry], name: str) -> None:
    known = _Known(drafts, entries)
    references = cache(partial(_references, known=known))
    spellings: dict[str, set[str]] = {}
    for entry in entries:
        for reference, label in references(entry.parents, entry.parent_labels):
            named = known.called(reference, entry.iri)
            if len(named) > 1:
                raise WebglossError(
                    f"{name}, line {entry.line}: {len(named)} concepts are labelled {reference!r}. "
                    "Give the parent an id, and use that here."
                )
            if named:
                drafts[entry.iri].parents += known.alone(named[0])
            elif (key := tidy(reference).casefold()) not in _NO_PARENT:
                if (parent := known.iri(reference)).startswith(MINTED) and not reference.startswith(MINTED):
                    parent, label = known.iri(key), label or reference
                spellings.setdefault(parent, set()).add(label)
                drafts[entry.iri].parents += known.alone(parent)
    for parent, labels in spellings.items():
        drafts.setdefault(parent, Draft(label=min(filter(None, labels), default=""), is_class=True))


class _Known:
    """The concepts that a table's parent cells can mean. Children of one parent share the tuple from `alone`."""

    def __init__(self, drafts: Drafts, entries: Sequence[Entry]) -> None:
        self._drafts = drafts
        self.iri, self.alone = cache(concept_iri), cache(lambda iri: (iri,))
        self._by_id = {other: entry.iri for entry in entries for other in entry.other_iris}
        cells = {cell for entry in entries for cell in entry.parents + entry.parent_labels}
        self._by_label: dict[str, list[str]] = {
            tidy(part).casefold(): [] for cell in cells for part in (cell, *items([cell]))
        }
        for iri, draft in drafts.items():
            if (key := tidy(draft.label).casefold()) in self._by_label:
                self._by_label[key].append(iri)

    def called(self, reference: str, child: str = "") -> list[str]:
        """The child itself comes last, so that a concept may stand under a namesake."""
        iri = self._by_id.get(written := self.iri(reference), written)
        if iri != child and iri in self._drafts:
            return [iri]
        named = [other for other in self._by_label.get(tidy(reference).casefold(), ()) if other != child]
        return named or ([child] if iri == child else [])


def _references(cells: tuple[str, ...], labels: tuple[str, ...], known: _Known) -> list[tuple[str, str]]:
    """Each parent as a row writes it, with the label that the row gives it, if any."""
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
