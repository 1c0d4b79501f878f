"""Concepts from CSV or TSV: a spreadsheet, a plain list of labels, or a Wikidata query's result."""

import re

from ..schemas.errors import WebglossError
from .cells import NO_VALUE, decimal_marks, items, number, yes_or_no
from .drafts import Draft, Drafts, merge, tidy
from .identifiers import concept_iri
from .labels import Kind
from .languages import primary_language
from .options import TaxonomyOptions
from .rules import phrases_by_cell
from .table_layout import taxonomy_table
from .table_parents import add_parents
from .tables import Row, Table
from .taxonomy import Label

_KINDS: dict[str, Kind] = {"name": "name", "term": "term"}
_LANGUAGE_TAG = re.compile(r"[A-Za-z]{2}(?:[-_]\w+)?")
_PATH_STEP = re.compile(r" +[>›»] +")
_UNKNOWN_VALUE = "http://www.wikidata.org/.well-known/genid/"
_POINT = re.compile(r"Point\((\S+) (\S+)\)", re.IGNORECASE)


def add_table(drafts: Drafts, text: str, name: str, options: TaxonomyOptions, notices: list[str]) -> bool:
    """Whether the table has the popularity column that the user named."""
    table = taxonomy_table(text, name, options, notices)
    _drop_placeholders(table)
    iris = _identify(table, name)
    paths = _split_paths(table, iris)
    labelled = {iri for row, iri in zip(table.rows, iris, strict=True) if row.get("label")}
    decimal = decimal_marks(row.get("popularity") for row in table.rows)
    for row, iri in zip(table.rows, iris, strict=True):
        if iri not in labelled and iri not in drafts:
            raise _no_label(name, row)
        merge(drafts, iri, _draft(row, f"{name}, line {row.line}", decimal))
    _add_path_parents(drafts, paths)
    if table.columns & {"parent", "parent_label"}:
        add_parents(drafts, list(zip(table.rows, iris, strict=True)), name)
    return "popularity" in table.columns


def _drop_placeholders(table: Table) -> None:
    """A label is always what it says, and a parent is looked up first. "NA" may be a name or a code."""
    for row in table.rows:
        for column in [column for column, cells in row.cells.items() if cells[0].startswith(_UNKNOWN_VALUE)]:
            del row.cells[column]
    for column in table.columns & {"id", "aliases", "hidden", "description", "requires", "excludes", "sites", "spot"}:
        placeholders = NO_VALUE - {"na"} if column in ("id", "aliases", "hidden") else NO_VALUE
        for row in table.rows:
            if (cells := row.cells.get(column)) and not placeholders.isdisjoint(map(str.casefold, cells)):
                cells[:] = [cell for cell in cells if cell.casefold() not in placeholders]
    if table.width == 1:  # a list that was typed with a comma after each name
        for row in table.rows:
            row.cells["label"] = [row.get("label").rstrip(",; ")]


def _split_paths(table: Table, iris: list[str]) -> list[tuple[tuple[str, ...], str]]:
    """Where labels are paths such as "Garden > Tools", each keeps its last step. Returns the paths with their IRIs."""
    paths = [tuple(_PATH_STEP.split(row.get("label"))) for row in table.rows]
    if sum(len(path) > 1 for path in paths) < len(paths) / 4:
        return []
    for row in table.rows:
        for column, cells in row.cells.items():
            if column.partition("@")[0] == "label":
                cells[:] = [_PATH_STEP.split(cell)[-1] for cell in cells]
    return list(zip(paths, iris, strict=True))


def _add_path_parents(drafts: Drafts, paths: list[tuple[tuple[str, ...], str]]) -> None:
    """A step that has no row of its own becomes a class."""
    iris, pending = dict(paths), list(paths)
    for path, iri in pending:
        if above := path[:-1]:
            if above not in iris:
                iris[above] = concept_iri(" > ".join(above))
                drafts.setdefault(iris[above], Draft(label=above[-1], is_class=True))
                pending.append((above, iris[above]))
            drafts[iri].parents += (iris[above],)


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
        requires=phrases_by_cell(row.all("requires")),
        excludes=phrases_by_cell(row.all("excludes")),
        sites=items(row.all("sites")),
        coordinates=_coordinates(row, where),
        is_class=not yes_or_no(spot, where) if spot else None,
        tagged=_tagged(row),
        kind=_KINDS.get(row.get("kind").lower()),
    )


def _tagged(row: Row) -> tuple[Label, ...]:
    """A column's header may give a language, as `label@de` does, and so may the row's `language` cell."""
    labels = []
    for key, cells in row.cells.items():
        column, _, language = key.partition("@")
        if column in ("label", "aliases", "hidden") and (language or _LANGUAGE_TAG.fullmatch(row.get("language"))):
            language = primary_language(language or row.get("language"))
            texts = cells if column == "label" else items(cells)
            labels += [Label(text, language, column == "label") for text in texts]
    return tuple(labels)


def _coordinates(row: Row, where: str) -> tuple[float, float] | None:
    point = _POINT.fullmatch(row.get("point")) if "point" in row.cells else None
    north, east = (point[2], point[1]) if point else (row.get("latitude"), row.get("longitude"))
    latitude, longitude = number(north, where), number(east, where)
    if latitude is None or longitude is None:
        return None
    if abs(latitude) > 90 or abs(longitude) > 360:
        raise WebglossError(f"{where}: there is no latitude {north} at longitude {east}. Write decimal degrees.")
    return latitude, longitude
