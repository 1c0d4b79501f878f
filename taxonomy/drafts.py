"""What the sources say about each concept, gathered in order and then checked and made canonical."""

import re
import unicodedata
from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter
from urllib.parse import unquote

from msgspec import Struct

from ..schemas.errors import WebglossError
from .classes import find_classes
from .taxonomy import Collection, Concept, Taxonomy

_CONTROLS = re.compile(r"\x1b\[[\d;]*m|[\x00-\x1f\x7f\ufeff]")


class Draft(Struct, gc=False):
    """`is_class` is None until a source or `find_classes` settles it. A draft with `members` is a collection."""

    label: str = ""
    aliases: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()
    description: str = ""
    popularity: float | None = None
    requires: tuple[str, ...] = ()
    excludes: tuple[str, ...] = ()
    coordinates: tuple[float, float] | None = None
    is_class: bool | None = None
    related: tuple[str, ...] = ()
    members: tuple[str, ...] = ()


Drafts = dict[str, Draft]


def merge(drafts: Drafts, iri: str, later: Draft) -> None:
    """Lists add up and later values win, but a concept keeps its first label: another one becomes an alias."""
    draft = drafts.setdefault(iri, later)
    if draft is later:
        return
    draft.label = draft.label or later.label
    draft.aliases += later.aliases if later.label == draft.label else (later.label, *later.aliases)
    draft.hidden += later.hidden
    draft.parents += later.parents
    draft.related += later.related
    draft.members += later.members
    draft.requires += later.requires
    draft.excludes += later.excludes
    draft.description = later.description or draft.description
    draft.coordinates = later.coordinates or draft.coordinates
    if later.popularity is not None:
        draft.popularity = later.popularity
    if later.is_class is not None:
        draft.is_class = later.is_class


def tidy(text: str) -> str:
    if not text.isprintable():
        text = " ".join(_CONTROLS.sub(" ", text).split())
    elif "  " in text:
        text = " ".join(text.split())
    return unicodedata.normalize("NFC", text.strip())


def local_name(iri: str) -> str:
    return iri.rstrip("/#").rpartition("#")[2].rpartition("/")[2].rpartition(":")[2]


def finish(drafts: Drafts, name: str) -> Taxonomy:
    """`name` is what errors call the taxonomy."""
    inner = {parent for draft in drafts.values() for parent in draft.parents}
    groups = {iri: drafts.pop(iri) for iri in [iri for iri, draft in drafts.items() if draft.members]}
    for iri in inner:
        draft = drafts.setdefault(iri, Draft(label=groups[iri].label, is_class=True) if iri in groups else Draft())
        if not draft.label.strip():
            draft.label, draft.is_class = unquote(local_name(iri)).replace("_", " ") or iri, True
    drafts = {iri: draft for iri, draft in drafts.items() if draft.label.strip()}
    _relate_both_ways(drafts)
    collections = (_collection(iri, groups, drafts) for iri in groups)
    taxonomy = Taxonomy((_concept(*entry) for entry in drafts.items()), (c for c in collections if c.members))
    try:
        top_down = list(
            TopologicalSorter({iri: taxonomy.concepts[iri].parents for iri in sorted(inner)}).static_order()
        )
    except CycleError as error:
        cycle = " > ".join(taxonomy.label(iri) for iri in error.args[1])
        raise WebglossError(f"{name} has a cycle of parents ({cycle}): remove one of these links.") from error
    for iri in find_classes(taxonomy, [iri for iri in reversed(top_down) if drafts[iri].is_class is None]):
        drafts[iri].is_class = True
        taxonomy.concepts[iri] = _concept(iri, drafts[iri])
    return taxonomy


def _relate_both_ways(drafts: Drafts) -> None:
    related: dict[str, set[str]] = {}
    for iri, draft in drafts.items():
        for other in draft.related:
            if other in drafts and other != iri:
                related.setdefault(iri, set()).add(other)
                related.setdefault(other, set()).add(iri)
        draft.related = ()
    for iri, others in related.items():
        drafts[iri].related = tuple(sorted(others))


def _collection(iri: str, groups: Drafts, drafts: Drafts) -> Collection:
    nested = [iri]
    for group in nested:
        nested += [member for member in groups[group].members if member in groups and member not in nested]
    members = {member for group in nested for member in groups[group].members if member in drafts}
    return Collection(iri, tidy(groups[iri].label) or local_name(iri), tuple(sorted(members)))


def _concept(iri: str, draft: Draft) -> Concept:
    label = tidy(draft.label)
    aliases = draft.aliases and _distinct(draft.aliases, label)
    return Concept(
        iri,
        label,
        draft.parents if len(draft.parents) < 2 else tuple(sorted(set(draft.parents))),
        draft.popularity,
        draft.description and tidy(draft.description),
        aliases,
        draft.hidden and _distinct(draft.hidden, label, *aliases),
        bool(draft.is_class),
        draft.coordinates,
        draft.requires and _distinct(draft.requires),
        draft.excludes and _distinct(draft.excludes),
        draft.related,
    )


def _distinct(texts: Iterable[str], *taken: str) -> tuple[str, ...]:
    return tuple(sorted(set(map(tidy, texts)).difference(taken, ("",))))
