"""The user's own table beside a vocabulary, which has the suggestions that they accepted and refused."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from msgspec import structs

from ..miners.aliases import Suggestion
from ..miners.terms import key_of
from ..schemas.errors import WebglossError
from ..schemas.limits import ADDITIONS, PROJECT_FILE
from ..streams.models.recipes import Sources, remember_sources, stored_sources
from ..taxonomy.decoding import decode
from ..taxonomy.formats.cells import items
from ..taxonomy.formats.table_layout import taxonomy_table
from ..taxonomy.identifiers import concept_iri
from ..taxonomy.loading import DEFAULT_SOURCE
from ..taxonomy.options import TaxonomyOptions
from .watch.list_edits import as_cell, one_name, with_row
from .watch.project import read_project
from .watch.project_edits import add_taxonomy
from .watch.rewriting import rewrite
from .workspace import Workspace

_HEADER = "id,label,aliases,parent,language,kind,off,spot,refused,remark\n"


class Additions:
    """The file that the taxonomy has already, or else a new one beside its first file."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._model = workspace, workspace.registry().newest
        self._sources = stored_sources(workspace.storage, self._model) if self._model else Sources()
        self._project = read_project().taxonomy if Path(PROJECT_FILE).exists() else []
        files = [Path(file) for file in self._project or self._sources.taxonomy if file != DEFAULT_SOURCE]
        folder = next((each.parent for each in files if os.access(each.parent, os.W_OK)), workspace.path.parent)
        fresh = folder / (f"{files[0].name.partition('.')[0]}-{ADDITIONS}" if files else ADDITIONS)
        self.file = next((file for file in reversed(files) if file.name.endswith(ADDITIONS)), fresh)
        text = decode(self.file.read_bytes(), self.file.name, lambda notice: None) if self.file.exists() else _HEADER
        rows = list(taxonomy_table(text, self.file.name, TaxonomyOptions(), []).rows)
        self._own = {
            row.get("label"): concept_iri(row.get("id") or row.get("label")) for row in rows if row.get("label")
        }
        self._decided = [
            (row.get("language"), name)
            for row in rows
            for name in (*row.all("label"), *items([*row.all("aliases"), *row.all("refused")]))
        ]
        self._keys: dict[str, set[tuple[str, ...]]] = {}

    def is_open(self, suggestion: Suggestion) -> bool:
        """Whether the file has it in none of its inflections."""
        if (language := suggestion.language or "en") not in self._keys:
            names = (name for tag, name in self._decided if tag in ("", language) or not suggestion.language)
            self._keys[language] = {key_of(name, language) for name in names}
        return key_of(suggestion.name, language) not in self._keys[language]

    def refuse(self, suggestion: Suggestion) -> None:
        self._add({"refused": as_cell(suggestion.name), "language": suggestion.language or ""})

    def accept(self, suggestion: Suggestion, name: str, other: str, *, is_alias: bool) -> None:
        """Add `name` as a label of the concept `other`, or else as a new concept under that one, if there is any."""
        name, taxonomy = one_name(name), self._workspace.archive.taxonomy()
        iris = [other] if other in taxonomy.concepts else taxonomy.named(other) if other.strip() else []
        iris = [iri for iri in iris if taxonomy.label(iri).casefold() == other.strip().casefold()] or iris
        own = [iri for label, iri in self._own.items() if label.casefold() == other.strip().casefold()]
        if len(iris := iris or own[:1]) != 1 and (other.strip() or is_alias):
            raise WebglossError(f"{len(iris) or 'no'} concepts are called {other!r}: give one's label or IRI")
        if is_alias:
            cells = {"id": iris[0], "aliases": as_cell(name), "remark": taxonomy.label(iris[0])}
        else:
            label = name if suggestion.iri or suggestion.label == suggestion.name else suggestion.label
            is_taken = concept_iri(label) in taxonomy.concepts or label in self._own
            cells = {
                "id": f"{label} ({taxonomy.label(iris[0]) if iris else suggestion.language})" if is_taken else "",
                "label": label,
                "aliases": as_cell(name) if name != label else "",
                "parent": iris[0] if iris else "",
                "kind": "term" if suggestion.language and not re.search("[A-Z]", suggestion.name[1:]) else "",
                "remark": f"under {taxonomy.label(iris[0])}" if iris else "",
            }
        edited = {"refused": as_cell(suggestion.name)} if name != suggestion.name else {}
        self._add(cells | edited | {"language": suggestion.language or ""})

    def undo(self, name: str) -> None:
        """Take back the decision on a suggestion, if it is the file's last row."""

        def edit(text: str, encode: Callable[[str], bytes]) -> bytes | None:
            rest, _, last = text.rstrip("\r\n").rpartition("\n")
            return encode(f"{rest}\n") if rest and name in last else None

        if not (self.file.exists() and rewrite(self.file, edit)):
            raise WebglossError(f"{self.file.name} no longer ends with {name!r}: edit the file instead")

    def _add(self, cells: dict[str, str]) -> None:
        if not (self._model and self._sources.taxonomy):
            raise WebglossError("this workspace knows no taxonomy's files: name them with `webgloss replay --taxonomy`")
        if not self.file.exists():
            self.file.write_text(_HEADER, "utf-8-sig")

        def edit(text: str) -> str:
            return with_row(text, taxonomy_table(text, self.file.name, TaxonomyOptions(), []).header, cells)

        rewrite(self.file, lambda text, encode: encode(edit(text)))
        if self._project and self.file not in map(Path, self._project):
            add_taxonomy(str(self.file))
        # So that a plain `replay` takes the file in.
        if (file := str(self.file.resolve())) not in self._sources.taxonomy:
            sources = structs.replace(self._sources, taxonomy=(*self._sources.taxonomy, file))
            remember_sources(self._workspace.storage, self._model, sources)
