"""Adding a name or an alias to the user's list. An edit is saved only if the list then reads as it should."""

import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ...schemas.errors import WebglossError
from ...schemas.limits import ADDITIONS, PROJECT_FILE
from ...sinks.search.names import close_concepts
from ...sinks.spreadsheet import as_text
from ...sinks.view.groups import concepts_named
from ...taxonomy.drafts import tidy
from ...taxonomy.formats.cells import items
from ...taxonomy.formats.table_layout import taxonomy_table
from ...taxonomy.formats.tables import Header, Table
from ...taxonomy.loading import compile_taxonomy
from ...taxonomy.options import TaxonomyOptions
from ...taxonomy.taxonomy import Taxonomy
from .project import Project
from .project_edits import add_taxonomy
from .rewriting import ended, newline_of, rewrite

_TEXT_TABLES = (".csv", ".tsv", ".tab", ".txt")
_HEADINGS = {"aliases": "aliases", "parent": "class"}


class NameList:
    """The project's taxonomy as its files have it now."""

    def __init__(self, project: Project, options: TaxonomyOptions) -> None:
        if not project.taxonomy:
            raise WebglossError(f'{PROJECT_FILE} names no list: add a first line such as taxonomy = ["companies.csv"]')
        self.files, self._options = project.taxonomy, options
        compiled = compile_taxonomy(self.files, options)
        self.taxonomy, self.notices = Taxonomy.from_bytes(compiled.content), compiled.notices

    def add_name(self, name: str, parent: str) -> str:
        """Returns the file that has it now, as `add_alias` does."""
        name, parent, before = one_name(name), tidy(parent), self.taxonomy
        if known := before.named(name):
            raise WebglossError(f"the list has {name} already, as {before.label(known[0])}")

        def is_right(after: Taxonomy) -> bool:
            added = [after.concepts[iri] for iri in after.named(name)]
            is_placed = any(bool(each.parents) == bool(parent) and not each.is_class for each in added)
            return is_placed and after.concepts.keys() >= before.concepts.keys()

        cells = {"label": name, "parent": parent}
        return self._save(lambda text, table: [with_row(text, table.header, cells)], cells, is_right)

    def add_alias(self, name: str, alias: str) -> str:
        alias, before = one_name(alias), self.taxonomy
        concept = before.concepts[one_concept(before, name)]
        if alias in concept.labels:
            raise WebglossError(f"{concept.label} has the name {alias} already")

        def edits(text: str, table: Table) -> Iterator[str]:
            for row in table.rows:
                if table.header and tidy(row.get("label")) == concept.label:
                    wider, place = _with_column(text, table.header, "aliases")
                    yield _with_cell(wider, row.line, place, table.header.delimiter, lambda cell: _joined(cell, alias))

        def is_right(after: Taxonomy) -> bool:
            same = after.concepts.keys() == before.concepts.keys()
            return same and set(after.concepts[concept.iri].labels) == {*concept.labels, alias}

        return self._save(edits, {"id": concept.iri, "label": concept.label, "aliases": as_cell(alias)}, is_right)

    def _save(
        self, edits: Callable[[str, Table], Iterable[str]], cells: dict[str, str], is_right: Callable[[Taxonomy], bool]
    ) -> str:
        """Make the first of the `edits` that gives the right taxonomy, or else put `cells` among the additions."""
        for file in self.files:
            if Path(file).suffix.lower() in _TEXT_TABLES and self._try(file, edits, is_right):
                return file
        file = additions_among(self.files) or ADDITIONS
        start_additions(Path(file))
        if not self._try(file, lambda text, table: [with_row(text, table.header, cells)], is_right):
            raise WebglossError("the list would not read that as you mean it: edit its file instead")
        if file not in self.files:
            add_taxonomy(file)
        return file

    def _try(
        self, file: str, edits: Callable[[str, Table], Iterable[str]], is_right: Callable[[Taxonomy], bool]
    ) -> bool:
        def edit(text: str, encode: Callable[[str], bytes]) -> bytes | None:
            for edited in edits(text, taxonomy_table(text, file, self._options, [])):
                with tempfile.TemporaryDirectory() as folder, suppress(WebglossError, UnicodeError):
                    (draft := Path(folder, Path(file).name)).write_bytes(content := encode(edited))
                    files = [str(draft) if each == file else each for each in dict.fromkeys([*self.files, file])]
                    if is_right(Taxonomy.from_bytes(compile_taxonomy(files, self._options).content)):
                        return content
            return None

        return rewrite(Path(file), edit)


def additions_among(files: Sequence[str]) -> str | None:
    return next((file for file in reversed(files) if file.endswith(ADDITIONS)), None)


def start_additions(file: Path) -> None:
    if not file.exists():
        file.write_text("id,label,aliases,parent,language,kind,off,spot,refused,remark\n", "utf-8-sig")


def one_concept(taxonomy: Taxonomy, name: str) -> str:
    """The IRI of the concept that the user means by an IRI or a label. Its own label counts before others' aliases."""
    named, name = concepts_named(taxonomy, name.strip()), tidy(name)
    for is_meant in (name.__eq__, lambda label: label.casefold() == name.casefold()):
        named = [iri for iri in named if is_meant(taxonomy.label(iri))] or named
    if len(named) > 1:
        raise WebglossError(f"{len(named)} concepts are called {name!r}: give one's IRI ({', '.join(named[:5])})")
    if not named:
        close = " or ".join(repr(taxonomy.label(iri)) for iri in close_concepts(taxonomy, name, 3))
        raise WebglossError(f"no concept is called {name!r}: give a label or an IRI{close and f', such as {close}'}")
    return named[0]


def one_name(name: str) -> str:
    if not (name := tidy(name)) or re.search("[|;]", name):
        raise WebglossError("give one name, without | or ;")
    return name


def as_cell(name: str) -> str:
    """One name in a column of lists, where a comma would part it."""
    return _joined("", name)


def _joined(cell: str, alias: str) -> str:
    """A cell's items and one more, with the cell's own separator."""
    separator = re.search(r"[|;\n] ?", cell)
    joined = f"{cell}{separator[0]}{alias}" if separator else "|".join([*items([cell] if cell else []), alias])
    return joined if len(items([joined])) > 1 and cell else joined + "|" * ("," in alias)


def with_row(text: str, header: Header | None, cells: dict[str, str]) -> str:
    """The table with one more row, and with the columns that this needs."""
    row = [""] * len(header.cells) if header else [cells["label"]]
    for column, cell in cells.items():
        if header and cell:
            text, place = _with_column(text, header, column)
            if place == len(header.cells):
                header = Header(header.line, header.delimiter, [*header.cells, column], header.places | {place: column})
            row[place : place + 1] = [_quoted(cell, header.delimiter)]
    return ended(text) + (header.delimiter if header else "").join(row) + newline_of(text)


def _with_column(text: str, header: Header, column: str) -> tuple[str, int]:
    """The text with that column, which is added if need be, and its place."""
    if (place := next((place for place, each in header.places.items() if each == column), None)) is not None:
        return text, place
    place = len(header.cells)
    return _with_cell(text, header.line, place, header.delimiter, lambda _: _HEADINGS.get(column, column)), place


def _with_cell(text: str, line: int, place: int, delimiter: str, change: Callable[[str], str]) -> str:
    """The text with one cell of the row at that line changed, and every other character as it was."""
    start = line_start(text, line)
    cell = re.compile(rf'(?: *"((?:[^"]|"")*)")?[^{delimiter}\r\n]*')
    while (found := cell.match(text, start)) and place and text.startswith(delimiter, found.end()):
        start, place = found.end() + 1, place - 1
    assert found
    if place:  # the row is short
        return text[: found.end()] + delimiter * place + _quoted(change(""), delimiter) + text[found.end() :]
    value = found[0].strip() if found[1] is None else found[1].replace('""', '"')
    return text[:start] + _quoted(change(value), delimiter) + text[found.end() :]


def line_start(text: str, line: int) -> int:
    return [0, *(found.end() for found in re.finditer(r"\r\n?|\n", text))][line - 1]


def _quoted(cell: str, delimiter: str) -> str:
    cell = as_text(cell)
    return '"' + cell.replace('"', '""') + '"' if re.search(f'["\r\n{delimiter}]', cell) else cell
