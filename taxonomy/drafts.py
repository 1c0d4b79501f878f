"""What the sources say about each concept, gathered in order."""

import re
import unicodedata

from msgspec import Struct

from .labels import Kind
from .taxonomy import Label

Cells = tuple[tuple[str, ...], ...]
"""The phrases of each cell, in order."""

_CONTROLS = re.compile(r"\x1b\[[\d;]*m|[\x00-\x1f\x7f\ufeff]")


class Draft(Struct, array_like=True, omit_defaults=True, gc=False):
    """A concept in the making, or a collection if it has `members`.

    `tagged` repeats the labels that have a language. `is_class` and `kind` are None unless a source gives them.
    """

    label: str = ""
    aliases: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()
    description: str = ""
    popularity: float | None = None
    requires: Cells = ()
    excludes: Cells = ()
    coordinates: tuple[float, float] | None = None
    is_class: bool | None = None
    related: tuple[str, ...] = ()
    members: tuple[str, ...] = ()
    tagged: tuple[Label, ...] = ()
    kind: Kind | None = None
    sites: tuple[str, ...] = ()
    successor: str = ""
    """Of a deprecated concept."""
    off: tuple[str, ...] = ()
    """The labels that are not to be matched."""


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
    draft.tagged += later.tagged
    draft.kind = later.kind or draft.kind
    draft.requires += later.requires
    draft.excludes += later.excludes
    draft.sites += later.sites
    draft.off += later.off
    draft.successor = later.successor or draft.successor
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
