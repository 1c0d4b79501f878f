"""Concepts from CSV or TSV: a spreadsheet, a plain list of labels, or a Wikidata query's result."""

import re

from ..schemas.errors import WebglossError
from .cells import NO_VALUE, decimal_marks, items, number, yes_or_no
from .drafts import Draft, Drafts, merge, tidy
from .identifiers import concept_iri
from .table_parents import add_parents
from .tables import Row, Table, header_key, header_spellings, read_table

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
    spot="spot",
    latitude="latitude lat",
    longitude="longitude lon lng long",
    point="coord coords coordinates coordinatelocation",
)
_SPARQL_TERM = re.compile(r'<(\S*)>|"(.*)"(?:@[\w-]+|\^\^<\S*>)?')
_POINT = re.compile(r"Point\((\S+) (\S+)\)", re.IGNORECASE)


def add_table(drafts: Drafts, text: str, name: str, popularity: str | None) -> bool:
    """Whether the table has the popularity column that the user named."""
    table = _table(text, name, popularity)
    _drop_placeholders(table)
    iris = _identify(table, name)
    labelled = {iri for row, iri in zip(table.rows, iris, strict=True) if row.get("label")}
    decimal = decimal_marks(row.get("popularity") for row in table.rows)
    for row, iri in zip(table.rows, iris, strict=True):
        if iri not in labelled and iri not in drafts:
            raise _no_label(name, row)
        merge(drafts, iri, _draft(row, f"{name}, line {row.line}", decimal))
    if table.columns & {"parent", "parent_label"}:
        add_parents(drafts, list(zip(table.rows, iris, strict=True)), name)
    return "popularity" in table.columns


def _table(text: str, name: str, popularity: str | None) -> Table:
    first_line = text.lstrip().partition("\n")[0]
    headers = _HEADERS | _wikidata_headers(first_line)
    if popularity:
        headers = {header: column for header, column in headers.items() if column != "popularity"}
        headers[header_key(popularity)] = "popularity"
    table = read_table(text, name, headers, ["label"]) or read_table(text, name, headers, ["id", "aliases"])
    # Further down a plain list, "Name" is a label and no header.
    has_header = table is not None and (table.width > 1 or header_key(first_line) in headers)
    if not has_header and name.lower().removesuffix(".gz").endswith(".txt"):
        lines = enumerate(map(str.strip, text.splitlines()), 1)
        table = Table(frozenset(["label"]), [Row(n, {"label": [line]}) for n, line in lines if line], 1)
    if table is None:
        raise WebglossError(
            f"{name}, line 1: no column is headed 'label'. Give that header to the column of names, "
            "in a new first row if there is no header row."
        )
    if first_line.startswith("?"):
        for row in table.rows:
            for cells in row.cells.values():
                cells[:] = map(_plain_term, cells)
    return table


def _wikidata_headers(first_line: str) -> dict[str, str]:
    """For a query whose variable is not called ?item: the first that has a label is the entity."""
    variables = re.findall(r"\b([a-z]\w*?)Label\b", first_line)
    entity = next((each for each in variables if header_key(each + "label") not in _HEADERS), None)
    if entity is None or any(_HEADERS.get(header_key(word)) == "label" for word in re.findall(r"\w+", first_line)):
        return {}
    suffixes = {"": "id", "label": "label", "altlabel": "aliases", "description": "description"}
    return {header_key(entity) + suffix: column for suffix, column in suffixes.items()}


def _plain_term(cell: str) -> str:
    term = _SPARQL_TERM.fullmatch(cell)
    return (term[1] or term[2] or "").replace('\\"', '"') if term else cell


def _drop_placeholders(table: Table) -> None:
    """A label is always what it says, and a parent is looked up first. "NA" may be a name or a code."""
    for column in table.columns & {"id", "aliases", "hidden", "description", "requires", "excludes", "spot"}:
        placeholders = NO_VALUE - {"na"} if column in ("id", "aliases", "hidden") else NO_VALUE
        for row in table.rows:
            if (cells := row.cells.get(column)) and not placeholders.isdisjoint(map(str.casefold, cells)):
                cells[:] = [cell for cell in cells if cell.casefold() not in placeholders]
    if table.width == 1:  # a list that was typed with a comma after each name
        for row in table.rows:
            row.cells["label"] = [row.get("label").rstrip(",; ")]


def _identify(table: Table, name: str) -> list[str]:
    """Without an id, the label makes the IRI. Namesakes add their parent or, failing that, their description."""
    senses: dict[str, set[tuple[str, str]]] = {}
    for row in table.rows:
        if not row.get("id"):
            senses.setdefault(tidy(row.get("label")), set()).add((row.get("parent"), row.get("description")))
    iris = []
    for row in table.rows:
        if not (identifier := row.get("id")):
            if not (identifier := tidy(row.get("label"))):
                raise _no_label(name, row)
            if len(namesakes := senses[identifier]) > 1:
                parents_differ = len({parent for parent, _ in namesakes}) == len(namesakes)
                identifier += f" ({row.get('parent') if parents_differ else row.get('description')})"
        iris.append(concept_iri(identifier))
    return iris


def _no_label(name: str, row: Row) -> WebglossError:
    return WebglossError(f"{name}, line {row.line}: the row has no label. Add one or remove the row.")


def _draft(row: Row, where: str, decimal: set[str]) -> Draft:
    label, *other_labels = row.cells.get("label", [""])
    spot = row.get("spot")
    return Draft(
        label=label,
        aliases=(*other_labels, *items(row.all("aliases"))),
        hidden=items(row.all("hidden")),
        description=row.get("description"),
        popularity=number(row.get("popularity"), where, decimal),
        requires=items(row.all("requires")),
        excludes=items(row.all("excludes")),
        coordinates=_coordinates(row, where),
        is_class=not yes_or_no(spot, where) if spot else None,
    )


def _coordinates(row: Row, where: str) -> tuple[float, float] | None:
    point = _POINT.fullmatch(row.get("point")) if "point" in row.cells else None
    north, east = (point[2], point[1]) if point else (row.get("latitude"), row.get("longitude"))
    latitude, longitude = number(north, where), number(east, where)
    if latitude is None or longitude is None:
        return None
    if abs(latitude) > 90 or abs(longitude) > 360:
        raise WebglossError(f"{where}: there is no latitude {north} at longitude {east}. Write decimal degrees.")
    return latitude, longitude
