"""The one reader of spreadsheet-like files, as Excel, a query service or a person saves them."""

import codecs
import csv
import io
import re
from collections.abc import Collection, Iterator, Mapping
from itertools import islice

from msgspec import Struct

from ..schemas.errors import WebglossError

_DELIMITERS = "\t,;|"  # a tab first, so that a single column keeps its commas
_HEADER_WITHIN_ROWS = 30
_FORMULA_GUARD = re.compile(r"^'(?=[=+\-@])")
# With the words that Excel writes for TRUE and FALSE in some other languages.
_YES = {
    "yes",
    "y",
    "true",
    "t",
    "1",
    "1.0",
    "correct",
    "right",
    "ok",
    "✓",
    "ja",
    "oui",
    "sí",
    "wahr",
    "vrai",
    "verdadero",
}
_NO = {"no", "n", "false", "f", "0", "0.0", "incorrect", "wrong", "✗", "nein", "non", "falsch", "faux", "falso"}


class Row(Struct, frozen=True):
    """`cells` has the non-empty cells of the known columns; a repeated column gives several."""

    line: int
    cells: dict[str, list[str]]

    def get(self, column: str) -> str:
        return self.cells.get(column, [""])[0]


class Table(Struct, frozen=True):
    columns: frozenset[str]
    rows: list[Row]
    delimiter: str


def decode(content: bytes, name: str) -> str:
    """UTF-8, or the UTF-16 that Excel calls Unicode Text. Other encodings cannot be told apart."""
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise WebglossError(f"{name} is a workbook or an archive: save the sheet as CSV UTF-8.")
    try:
        return content.decode("utf-16" if content[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise WebglossError(f"{name}, line {line}: the text is not UTF-8. Save the file as UTF-8.") from error


def header_key(header: str) -> str:
    """'Alt Labels', 'alt_labels' and '?altLabels' are one header."""
    return "".join(filter(str.isalnum, header.casefold()))


def read_table(text: str, name: str, headers: Mapping[str, str], required: Collection[str]) -> Table | None:
    """`headers` maps each `header_key` to its column. None if no row near the top names the `required` columns."""
    found = [
        (len(set(columns) - {None}), len(cells), -line, delimiter, columns, cells)
        for delimiter in _DELIMITERS
        for line, cells in islice(_records(text, name, delimiter, strict=False), _HEADER_WITHIN_ROWS)
        if set(columns := [headers.get(header_key(cell)) for cell in cells]).issuperset(required)
    ]
    if not found:
        return None
    _, width, negated_line, delimiter, columns, header = max(found, key=lambda header: header[:3])
    rows = []
    for line, cells in _records(text, name, delimiter, strict=True):
        if line <= -negated_line or cells == header:
            continue
        if any(cell.strip() for cell in cells[width:]):
            raise WebglossError(
                f"{name}, line {line}: {len(cells)} cells under {width} headers. "
                f"Put quotes around a cell that contains {delimiter!r}."
            )
        known: dict[str, list[str]] = {}
        for column, cell in zip(columns, cells, strict=False):
            if column and cell.strip():
                known.setdefault(column, []).append(_FORMULA_GUARD.sub("", cell.strip()))
        if known:
            rows.append(Row(line, known))
    return Table(frozenset(filter(None, columns)), rows, delimiter)


def _records(text: str, name: str, delimiter: str, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """Non-empty records with their first line. Only `strict` reading reports a quote that is never closed."""
    quoting = csv.QUOTE_NONE if delimiter == "\t" and text.startswith("?") else csv.QUOTE_MINIMAL  # SPARQL's TSV
    lines = io.StringIO(text.rstrip() + "\n\n\0", newline=None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, quoting=quoting)
    line = 1
    try:
        for cells in reader:
            if cells == ["\0"]:
                return
            if cells and cells[-1].endswith("\0"):  # an open quote has swallowed the end mark
                raise csv.Error
            if any(cell.strip() for cell in cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise WebglossError(f"{name}, line {line}: a quote is never closed. Close or remove it.") from error


def yes_or_no(cell: str, where: str) -> bool:
    answer = cell.strip().casefold()
    if answer not in _YES and answer not in _NO:
        raise WebglossError(f"{where}: {cell!r} is neither yes nor no. Write one of those.")
    return answer in _YES
