"""Which column of a taxonomy's table holds what, with a header row or without."""

import re
from collections.abc import Iterable, Iterator
from itertools import dropwhile

from ...schemas.errors import WebglossError
from ..options import TaxonomyOptions
from .containers import suffix
from .tables import Row, Table, header_key, header_spellings, read_table, split_rows

# Where a table has several headers for one column, the one that is earlier here leads.
_HEADERS = header_spellings(
    id="iri uri concepturi conceptiri id identifier qid item conceptid termid",
    label="label labels preflabel preferredlabel preferredterm preferredname itemlabel name term",
    aliases="aliases alias altlabel altlabels alternativelabel alternativelabels synonyms synonym itemaltlabel"
    " alternativenames alternatenames othernames alsoknownas aka",
    hidden="hidden hiddenlabel hiddenlabels",
    parent="parent parents parentid parentiri parenturi broader broaderterm class type instanceof category",
    parent_label="parentlabel parentname broaderlabel classlabel typelabel instanceoflabel categorylabel",
    description="description definition itemdescription scopenote",
    popularity="popularity sitelinks population linkcount",
    requires="requires require",
    excludes="excludes exclude",
    sites="sites site ownsites website websites officialwebsite homepage",
    spot="spot",
    off="off",
    refused="refused",
    remark="remark",
    kind="kind labelkind nameorterm",
    language="language lang",
    latitude="latitude lat",
    longitude="longitude lon lng long",
    point="coord coords coordinates coordinatelocation",
)
_LEVELS = tuple(f"level {depth}" for depth in range(10))
_LEVEL_WORDS = ("level", "lvl", "l", "tier", "category", "categorylevel", "cat", "ebene", "niveau", "nivel", "livello")
_LEVEL_HEADERS = {f"{word}{depth}": level for word in _LEVEL_WORDS for depth, level in enumerate(_LEVELS)} | {
    "sub" * depth + word: _LEVELS[depth + 1] for word in ("category", "topic", "class", "theme") for depth in range(4)
}
_NO_LEVEL = ("-", "–", "n/a", "null")
_SPARQL_TERM = re.compile(r'<(\S*)>|"(.*)"(?:@[\w-]+|\^\^<\S*>)?')
_IDENTIFIER = re.compile(r"<?(?:\w+://|urn:)\S+|[A-Za-z]*[:_-]?\d[\d.]*")
_OPENING = 1 << 14
_NO_ROW = re.compile(r"#(?:\s|#|$)|```|sep=.?$")  # a comment, but not "#MeToo"
_NUMBERED_LINE = re.compile(r"(\d+) - (.*)")
# What people call a column of names.
_LIKELY_HEADING = re.compile(
    r"(?:(?:brand|compan(?:y|ie)|firm|product|topic|subject|keyword|tag|concept|descriptor|heading|entit(?:y|ie)|title"
    r"|organi[sz]ation|competitor|vendor|supplier|categor(?:y|ie))s?(?:name)?s?|names|terms|marke|firma|begriff"
    r"|bezeichnung|schlagwort|nom|terme|libellé|marque|nombre|término|nome|naam|namn|nimi|nazwa)"
)


def has_header(text: str, name: str, options: TaxonomyOptions) -> bool:
    return _headed(text, name, options) is not None


def taxonomy_table(text: str, name: str, options: TaxonomyOptions, notices: list[str]) -> Table:
    table = _headed(text, name, options) or _unheaded(text, name, options, notices)
    wanted = options.label_column
    if wanted and not wanted.isdecimal() and header_key(wanted) not in header_key(text[:_OPENING]):
        notices.append(f"{name} has no column {wanted!r}, so its own column of labels is read.")
    if text[:_OPENING].lstrip().startswith("?"):  # SPARQL's TSV
        return Table(table.columns, map(_with_plain_terms, table.rows), table.width)
    header = table.header
    if header and (unused := [c.strip() for n, c in enumerate(header.cells) if c.strip() and n not in header.places]):
        notices.append(
            f"{name}: {'the column' if len(unused) == 1 else 'the columns'} {', '.join(repr(c[:40]) for c in unused)} "
            f"{'is' if len(unused) == 1 else 'are'} not used. To make one count, head it `aliases` (its cells are "
            "found as names of the row), `class` (they group the rows) or `description` (they tell namesakes apart)."
        )
    return table


def _headed(text: str, name: str, options: TaxonomyOptions) -> Table | None:
    first_line = text[:_OPENING].lstrip().partition("\n")[0]
    headers = _HEADERS | _wikidata_headers(first_line)
    if options.popularity:
        headers = {header: column for header, column in headers.items() if column != "popularity"}
        headers[header_key(options.popularity)] = "popularity"
    if options.label_column:
        chosen = {header: column for header, column in headers.items() if column != "label"}
        if table := read_table(text, name, chosen | {header_key(options.label_column): "label"}, ["label"]):
            return table
    table = read_table(text, name, headers, ["label"])
    if not table and (levels := read_table(text, name, headers | _LEVEL_HEADERS, _LEVELS[1:3])):
        return Table(levels.columns | {"path"}, _with_paths(levels.rows, name), levels.width)
    for required in (["id", "aliases"], ["id", "spot"], ["off"]):
        table = table or read_table(text, name, headers, required)
    # Further down a plain list, "Name" is a label and no header.
    is_list = (
        table is not None and table.width == 1 and suffix(name) == ".txt" and header_key(first_line) not in headers
    )
    return None if is_list else table


def _with_paths(rows: Iterable[Row], name: str) -> Iterator[Row]:
    """From a column for each level. Empty cells at the start of a row repeat the row above, as in an outline."""
    above: dict[str, str] = {}
    for row in rows:
        own = {level: cell for level in _LEVELS if (cell := row.get(level)) and cell.casefold() not in _NO_LEVEL}
        if not own:
            raise WebglossError(f"{name}, line {row.line}: the row has no label. Add one or remove the row.")
        above = {level: cell for level, cell in above.items() if level < min(own)} | own
        yield Row(row.line, row.cells | {"path": list(above.values()), "label": [" > ".join(above.values())]})


def _unheaded(text: str, name: str, options: TaxonomyOptions, notices: list[str]) -> Table:
    rows = split_rows(text, name, "\t" if suffix(name) == ".txt" else None)
    rows = [(line, cells) for line, cells in rows if not _NO_ROW.match(cells[0])]
    if not rows:
        raise WebglossError(f"{name} is empty: give it a row for each concept.")
    column, width = options.label_column, len(rows[0][1])
    if width > 1:  # less the titles above the table
        rows = list(dropwhile(lambda row: sum(map(bool, row[1])) < 2, rows)) or rows
    first = rows[0][1]
    id_place = _id_place([cells for _, cells in rows]) if width > 1 else None
    if column and column.isdecimal() and 1 <= int(column) <= width:
        place = int(column) - 1
    elif column or (width > 1 and id_place is None):
        raise _no_label_column(name, rows[0][0], first, column)
    else:
        place = int(id_place == 0)
    if width == 1 and _LIKELY_HEADING.fullmatch(header_key(first[0])) and len(rows) > 1 and not column:
        notices.append(f"{name}: {first[0]!r} is read as a heading. If it is a label, give --label-column 1.")
        rows = rows[1:]
    elif width == 1 and not column and suffix(name) != ".txt":
        notices.append(f"{name} has no header, so {first[0]!r} is a label. If not, give --label-column {first[0]!r}.")
    if id_place == 0 and width > 2 and not column and _is_outline([cells[1:] for _, cells in rows]):
        columns = ("id", *_LEVELS)
        levels = (Row(line, {key: [cell] for key, cell in zip(columns, cells, strict=False)}) for line, cells in rows)
        return Table(frozenset(("id", "path")), _with_paths(levels, name), width)
    places = {"label": place} | ({} if id_place is None or id_place == place else {"id": id_place})
    known = [Row(line, {key: [cells[at]] for key, at in places.items() if cells[at]}) for line, cells in rows]
    if width == 1 and all(numbered := [_NUMBERED_LINE.fullmatch(row.get("label")) for row in known]):
        pairs = zip(known, filter(None, numbered), strict=True)
        known = [Row(row.line, {"id": [line[1]], "label": [line[2]]}) for row, line in pairs]
    return Table(frozenset(("id", "label")), known, width)


def _is_outline(rows: list[list[str]]) -> bool:
    """Whether the columns are levels, as in Google's product categories: each row's ancestors have rows too."""
    paths = {tuple(filter(None, cells)) for cells in rows}
    deep = [path for path in paths if len(path) > 1]
    return bool(deep) and all(path[:-1] in paths for path in deep)


def _id_place(rows: list[list[str]]) -> int | None:
    """A first column of ids, or a second one of IRIs."""
    if all(_IDENTIFIER.fullmatch(cells[0]) for cells in rows):
        return 0
    return 1 if all("://" in cells[1] and cells[1][0] == "<" for cells in rows) else None


def _no_label_column(name: str, line: int, first: list[str], wanted: str | None) -> WebglossError:
    headings = [cell for cell in first if cell]
    unknown = [cell for cell in headings if header_key(cell) not in _HEADERS] or headings
    likeliest = next((cell for cell in unknown if _LIKELY_HEADING.fullmatch(header_key(cell))), unknown[0])
    listed = ", ".join(repr(heading[:40]) for heading in headings[:8])
    return WebglossError(
        f"{name}, line {line}: no column is headed {wanted or 'label'!r}, only {listed}. "
        f"Choose the column of names, as in --label-column {likeliest[:40]!r}, or by its number if there is no header."
    )


def _wikidata_headers(first_line: str) -> dict[str, str]:
    """For a query whose variable is not called ?item: the first that has a label is the entity."""
    variables = re.findall(r"\b([a-z]\w*?)Label\b", first_line)
    entity = next((each for each in variables if header_key(each + "label") not in _HEADERS), None)
    if entity is None or any(_HEADERS.get(header_key(word)) == "label" for word in re.findall(r"\w+", first_line)):
        return {}
    suffixes = {"": "id", "label": "label", "altlabel": "aliases", "description": "description"}
    return {header_key(entity) + suffix: column for suffix, column in suffixes.items()}


def _with_plain_terms(row: Row) -> Row:
    return Row(row.line, {column: list(map(_plain_term, cells)) for column, cells in row.cells.items()})


def _plain_term(cell: str) -> str:
    term = _SPARQL_TERM.fullmatch(cell)
    return (term[1] or term[2] or "").replace('\\"', '"') if term else cell
