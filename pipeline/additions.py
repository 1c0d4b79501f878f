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
from ..taxonomy.drafts import tidy
from ..taxonomy.formats.cells import items
from ..taxonomy.formats.table_layout import taxonomy_table
from ..taxonomy.formats.tables import Row, Table
from ..taxonomy.identifiers import concept_iri
from ..taxonomy.loading import DEFAULT_SOURCE
from ..taxonomy.options import TaxonomyOptions
from .watch.list_edits import additions_among, as_cell, line_start, one_concept, one_name, start_additions, with_row
from .watch.project import read_project
from .watch.project_edits import add_taxonomy
from .watch.rewriting import rewrite
from .workspace import Workspace


class Additions:
    """The file that the taxonomy has already, or else a new one beside its first file."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._model = workspace, workspace.registry().newest
        self._sources = stored_sources(workspace.storage, self._model) if self._model else Sources()
        self._project = read_project().taxonomy if Path(PROJECT_FILE).exists() else []
        files = [file for file in self._project or self._sources.taxonomy if file != DEFAULT_SOURCE]
        folders = (Path(file).parent for file in files)
        folder = next((each for each in folders if os.access(each, os.W_OK)), workspace.path.parent)
        fresh = f"{Path(files[0]).name.partition('.')[0]}-{ADDITIONS}" if files else ADDITIONS
        self.file = Path(additions_among(files) or folder / fresh)
        text = decode(self.file.read_bytes(), self.file.name, lambda notice: None) if self.file.exists() else ""
        rows = list(self._table(text).rows) if text else []
        self._own = {
            row.get("label").casefold(): concept_iri(row.get("id") or row.get("label"))
            for row in rows
            if row.get("label")
        }
        self._decided = [(row.get("language"), name) for row in rows for name in _names(row)]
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
        name, other, taxonomy = one_name(name), tidy(other), self._workspace.archive.taxonomy()
        if is_alias and not other:
            raise WebglossError("choose the concept that this is another label for")
        unreplayed = None if taxonomy.named(other) else self._own.get(other.casefold())
        iri = other and (unreplayed or one_concept(taxonomy, other))
        shown = taxonomy.label(iri) if iri in taxonomy.concepts else other
        label = "" if is_alias else name if suggestion.iri or suggestion.label == suggestion.name else suggestion.label
        # An edit that adds or drops words says that the suggestion was no whole term. Any other only renames it.
        ours, theirs = (set(key_of(each, suggestion.language or "en")) for each in (name, suggestion.name))
        is_renamed = not (ours <= theirs or theirs <= ours)
        names = [name, *[suggestion.name] * is_renamed]
        cells = {
            "label": label,
            "aliases": "|".join(as_cell(each) for each in names if each != label),
            "refused": as_cell(suggestion.name) if suggestion.name not in names else "",
            "language": suggestion.language or "",
        }
        if is_alias:
            return self._add(cells | {"id": iri, "remark": shown})
        is_taken = concept_iri(label) in taxonomy.concepts or label.casefold() in self._own
        place = {
            "id": f"{label} ({shown or suggestion.language})" if is_taken else "",
            "parent": iri,
            "kind": "term" if suggestion.language and not re.search("[A-Z]", suggestion.name[1:]) else "",
            "remark": shown and f"under {shown}",
        }
        return self._add(cells | place)

    def undo(self, name: str) -> None:
        """Take back the decision on a suggestion, if it is the file's last row."""

        def edit(text: str, encode: Callable[[str], bytes]) -> bytes | None:
            rows = list(self._table(text).rows)
            return encode(text[: line_start(text, rows[-1].line)]) if rows and name in _names(rows[-1]) else None

        if not (self.file.exists() and rewrite(self.file, edit)):
            raise WebglossError(f"{self.file.name} no longer ends with {name!r}: edit the file instead")

    def _table(self, text: str) -> Table:
        return taxonomy_table(text, self.file.name, TaxonomyOptions(), [])

    def _add(self, cells: dict[str, str]) -> None:
        if not (self._model and self._sources.taxonomy):
            raise WebglossError("this workspace knows no taxonomy's files: name them with `webgloss replay --taxonomy`")
        start_additions(self.file)
        rewrite(self.file, lambda text, encode: encode(with_row(text, self._table(text).header, cells)))
        if self._project and self.file not in map(Path, self._project):
            add_taxonomy(str(self.file))
        # So that a plain `replay` takes the file in.
        if (file := str(self.file.resolve())) not in self._sources.taxonomy:
            sources = structs.replace(self._sources, taxonomy=(*self._sources.taxonomy, file))
            remember_sources(self._workspace.storage, self._model, sources)


def _names(row: Row) -> list[str]:
    """The names that a row decides on."""
    return [*row.all("label"), *items(row.all("aliases")), *items(row.all("refused"))]
