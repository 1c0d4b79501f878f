"""The one reader of spreadsheet-like files, as Excel, a query service or a person saves them."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice

from msgspec import Struct

from ...schemas.errors import WebglossError

_DELIMITERS = "\t,;|"  # a tab first, so that a single column keeps its commas
_HEADER_WITHIN_ROWS = 30
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_FORMULA_GUARD = re.compile(r"^'(?=[=+\-@])")
_REMARK = re.compile(r"\s*[(\[].*", re.DOTALL)
_LANGUAGES = "en|de|es|fr|it|nl|pt|sv|pl|ru|ja|zh|fi|da|nb|nn|cs|sk|sl|hu|ro|bg|el|tr|uk|et|lv|lt|hr|ca|ar|he|ko"
_LANGUAGE = re.compile(rf"@([a-z-]+)$|[ _.:-]({_LANGUAGES})$| ?[(\[]({_LANGUAGES})[)\]]$", re.IGNORECASE)
_PREFIX_OR_SUFFIX = re.compile(rf"^(?:skos|rdfs|schema):|[ _]?\d$|{_LANGUAGE.pattern}", re.IGNORECASE)

# A column that we pass over may hold a country's whole outline.
csv.field_size_limit(2**31 - 1)


class Row(Struct, frozen=True):
    """A table's row. `cells` has the non-empty cells of the known columns; a repeated column gives several.

    A column whose header has a language is there twice: as "label", and as "label@de".
    """

    line: int
    cells: dict[str, list[str]]

    def get(self, column: str) -> str:
        cells = self.cells.get(column)
        return cells[0] if cells else ""

    def all(self, column: str) -> Sequence[str]:
        return self.cells.get(column, ())


class Header(Struct, frozen=True):
    """A table's header row, with the column at each of the `places` that has a known one."""

    line: int
    delimiter: str
    cells: list[str]
    places: dict[int, str]


class Table(Struct, frozen=True):
    """A table with a header. `width` counts unknown columns too. `rows` are read lazily, and only once."""

    columns: frozenset[str]
    rows: Iterable[Row]
    width: int
    header: Header | None = None


def header_key(header: str) -> str:
    """A header as it is compared: 'Alt Labels', 'alt_labels' and '?altLabels' are one."""
    return "".join(filter(str.isalnum, header.casefold()))


def header_spellings(**columns: str) -> dict[str, str]:
    """The column for each `header_key`, from each column's keys between spaces."""
    return {key: column for column, keys in columns.items() for key in keys.split()}


def read_table(text: str, name: str, headers: Mapping[str, str], required: Collection[str]) -> Table | None:
    """Find the header and the delimiter; None if no early row has the `required` columns of `headers`."""
    found = []
    for delimiter in _DELIMITERS:
        most_above = 0
        for line, cells in islice(_records(text, name, delimiter, strict=False), _HEADER_WITHIN_ROWS):
            columns = set((places := _places(cells, headers)).values())
            # Under "Brand,kind", the row "Shell,name" is no header.
            if columns.issuperset(required) and len(columns) > most_above:
                found.append((len(columns), len(cells), -line, delimiter, places, cells))
            most_above = max(most_above, len(columns) * (len(cells) > 1))
    if not found:
        return None
    _, width, negated_line, delimiter, places, header = max(found, key=lambda header: header[:3])
    tagged = [
        (place, f"{column}@{tag[tag.lastindex or 0]}")
        for place, column in places.items()
        if (tag := _LANGUAGE.search(header[place].strip()))
    ]
    columns = [*places.items(), *tagged]

    def rows() -> Iterator[Row]:
        for line, cells in _records(text, name, delimiter, strict=True):
            if line <= -negated_line or cells == header:
                continue
            if "".join(cells[width:]).strip():
                raise WebglossError(
                    f"{name}, line {line}: {len(cells)} cells under {width} headers. "
                    f"Put quotes around a cell that contains {delimiter!r}."
                )
            known: dict[str, list[str]] = {}
            for place, column in columns:
                if place < len(cells) and (cell := cells[place].strip()):
                    known.setdefault(column, []).append(_FORMULA_GUARD.sub("", cell) if cell[0] == "'" else cell)
            if known:
                yield Row(line, known)

    return Table(frozenset(places.values()), rows(), width, Header(-negated_line, delimiter, header, places))


def split_rows(text: str, name: str, delimiter: str | None) -> list[tuple[int, list[str]]]:
    """Each row of a table that has no header, with its line. A delimiter must split nearly all of the first rows."""

    def splits(delimiter: str) -> bool:
        rows = [cells for _, cells in islice(_records(text, name, delimiter, strict=False), _HEADER_WITHIN_ROWS)]
        return sum(len(cells) > 1 for cells in rows) > 0.7 * len(rows)

    if delimiter and delimiter not in text:  # a plain list, where quotes are part of the label
        return [(number, [line]) for number, line in enumerate(map(str.strip, _lines(text)), 1) if line]
    records = _records(text, name, delimiter or next(filter(splits, _DELIMITERS), "\t"), strict=True)
    rows = [(line, [cell.strip() for cell in cells]) for line, cells in records]
    used = sorted({place for _, cells in rows for place, cell in enumerate(cells) if cell})
    return [(line, [cells[place] if place < len(cells) else "" for place in used]) for line, cells in rows]


def _places(cells: Sequence[str], headers: Mapping[str, str]) -> dict[int, str]:
    """The column at each place of a header row, in the order of `headers`.

    'skos:altLabel@en' and 'Alias 2' count. 'Name (required)' counts only where no header is plainly a name.
    """

    def key_of(cell: str) -> str:
        return key if (key := header_key(cell)) in headers else header_key(_PREFIX_OR_SUFFIX.sub("", cell.strip()))

    keys = {place: key for place, cell in enumerate(cells) if (key := key_of(cell)) in headers}
    plain = {headers[key] for key in keys.values()}
    for place, cell in enumerate(cells):
        if (key := key_of(_REMARK.sub("", cell))) in headers and headers[key] not in plain:
            keys[place] = key
    order = list(headers)
    return {place: headers[keys[place]] for place in sorted(keys, key=lambda place: order.index(keys[place]))}


def _lines(text: str) -> Iterator[str]:
    """The text's lines, less the NULs that pad some exports. A Markdown code fence counts as an empty line."""
    return ("" if line[1].startswith("```") else line[1].replace("\0", "") for line in _LINE.finditer(text))


def _records(text: str, name: str, delimiter: str, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """Non-empty records with their first line. Only `strict` reading reports a quote that is never closed."""
    quoting = csv.QUOTE_NONE if delimiter == "\t" and text.startswith("?") else csv.QUOTE_MINIMAL  # SPARQL's TSV
    lines = chain((line + "\n" for line in _lines(text)), ["\0"])
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, quoting=quoting)
    line = 1
    try:
        for cells in reader:
            if cells == ["\0"]:
                return
            if cells and cells[-1].endswith("\0"):  # an open quote has swallowed the end mark
                raise csv.Error
            if "".join(cells).strip():
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise WebglossError(f"{name}, line {line}: a quote is never closed. Close or remove it.") from error
