"""Concepts from CSV or TSV: a spreadsheet, a plain list of labels, or a Wikidata query's result."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec.structs import replace

from ...schemas.errors import WebglossError
from ..adjusting import EVERY_CONCEPT
from ..drafts import Draft, Drafts, merge, tidy
from ..identifiers import concept_iri
from ..labels import Kind
from ..languages import primary_language
from ..options import TaxonomyOptions
from ..rules import phrases_by_cell
from ..taxonomy import Label
from .cells import NO_VALUE, decimal_marks, items, number, yes_or_no
from .table_layout import taxonomy_table
from .table_parents import Entry, add_parents
from .tables import Row

_KINDS: dict[str, Kind] = {"name": "name", "term": "term"}
_LANGUAGE_TAG = re.compile(r"[A-Za-z]{2}(?:[-_]\w+)?")
_PATH_STEP = re.compile(r" +[>›»] +")
_SLASH = re.compile("/")
# These also stand inside labels, as in "TCP/IP".
_DOUBTFUL_STEPS = tuple(map(re.compile, (" / ", "/", " ?:: ?", ">", r" ?\\ ?", " -> ")))
_SAMPLE = 100
_UNKNOWN_VALUE = "http://www.wikidata.org/.well-known/genid/"
_PLACEHOLDERS = {
    **dict.fromkeys(("id", "aliases", "hidden"), NO_VALUE - {"na"}),
    **dict.fromkeys(("description", "requires", "excludes", "sites", "spot"), NO_VALUE),
}
_POINT = re.compile(r"Point\((\S+) (\S+)\)", re.IGNORECASE)


def add_table(drafts: Drafts, text: str, name: str, options: TaxonomyOptions, notices: list[str]) -> bool:
    """Whether the table has the popularity column that the user named."""
    table = taxonomy_table(text, name, options, notices)
    shared: dict[Any, Any] = {}
    rows = list(table.rows) if "path" in table.columns else table.rows
    entries = [
        _entry(_without_placeholders(row, table.width), name, shared) for row in _own(rows, drafts, name, notices)
    ]
    _identify(entries, name)
    paths = _take_levels(entries, rows) if "path" in table.columns else _split_paths(entries)
    first_lines = {entry.popularity: entry.line for entry in reversed(entries)}
    decimal = decimal_marks(first_lines)
    numbers = {
        cell: number(cell, f"{name}, line {first_lines[cell]}", decimal)
        for cell in sorted(first_lines, key=first_lines.__getitem__)
    }
    for entry in entries:
        entry.draft.popularity = numbers[entry.popularity]
        merge(drafts, entry.iri, entry.draft)
    if unlabelled := next(
        (entry for entry in entries if not (drafts[entry.iri].label or drafts[entry.iri].successor)), None
    ):
        raise _no_label(name, unlabelled.line)
    _add_path_parents(drafts, paths)
    if table.columns & {"parent", "parent_label"}:
        add_parents(drafts, entries, name)
    return "popularity" in table.columns


def _own(rows: Iterable[Row], drafts: Drafts, name: str, notices: list[str]) -> Iterator[Row]:
    """The rows that are about a concept which has a label, or will get one here."""
    has_earlier_files = bool(drafts)
    for row in rows:
        if "label" in row.cells:
            if has_earlier_files and not row.get("id") and (row.get("off") or _is_not_spotted(row, name)):
                row.cells["id"] = _published(drafts, row.get("label"), f"{name}, line {row.line}")
            yield row
        elif row.cells.keys() <= {"off", "refused", "remark", "language"}:
            merge(drafts, EVERY_CONCEPT, Draft(off=items(row.all("off"))))
        elif has_earlier_files and "://" in (iri := concept_iri(row.get("id"))) and iri not in drafts:
            # A new edition of a thesaurus may have dropped it.
            notices.append(f"{name}, line {row.line}: there is no concept {iri}, so the row is left out.")
        else:
            yield row


def _is_not_spotted(row: Row, name: str) -> bool:
    return bool(spot := row.get("spot")) and not yes_or_no(spot, f"{name}, line {row.line}")


def _published(drafts: Drafts, label: str, where: str) -> list[str]:
    """The IRI of a published vocabulary's concept, which a row that switches something off names by its label."""
    iris = [iri for iri, draft in drafts.items() if draft.label.casefold() == label.casefold() and "://" in iri]
    if len(iris) > 1:
        raise WebglossError(f"{where}: {len(iris)} concepts are labelled {label!r}. Give the row an id.")
    return iris


def _without_placeholders(row: Row, width: int) -> Row:
    """A label is always what it says, and a parent is looked up first. "NA" may be a name or a code."""
    for column, cells in row.cells.items():
        if cells[0].startswith(_UNKNOWN_VALUE):
            cells.clear()
        elif (placeholders := _PLACEHOLDERS.get(column)) and not placeholders.isdisjoint(map(str.casefold, cells)):
            cells[:] = [cell for cell in cells if cell.casefold() not in placeholders]
    if width == 1 and "label" in row.cells:  # a list that was typed with a comma after each name
        row.cells["label"] = [row.get("label").rstrip(",; ")]
    return row


def _entry(row: Row, name: str, shared: dict[Any, Any]) -> Entry:
    """`shared` keeps one copy of the values that a million rows repeat."""
    iri, *other_iris = [concept_iri(identifier) for identifier in row.all("id")] or [""]
    repeated = (tuple(row.all("parent")), tuple(row.all("parent_label")), row.get("popularity"))
    parents, parent_labels, popularity = shared.setdefault(repeated, repeated)
    draft = _draft(row, f"{name}, line {row.line}")
    return Entry(row.line, draft, iri, tuple(other_iris), parents, parent_labels, popularity)


def _take_levels(entries: list[Entry], rows: Iterable[Row]) -> list[tuple[tuple[str, ...], str]]:
    """As `_split_paths`, where each step has a column."""
    paths = [(tuple(row.all("path")), entry.iri) for entry, row in zip(entries, rows, strict=True)]
    for entry, (path, _) in zip(entries, paths, strict=True):
        entry.draft.label = path[-1]
        entry.draft.tagged = tuple(
            replace(label, text=path[-1]) if label.is_preferred else label for label in entry.draft.tagged
        )
    return paths


def _split_paths(entries: list[Entry]) -> list[tuple[tuple[str, ...], str]]:
    """Where labels are paths such as "Garden > Tools", each keeps its last step. Returns the paths with their IRIs."""
    if not (step := _path_step([entry.draft.label for entry in entries])):
        return []

    def steps(text: str) -> tuple[str, ...]:
        return tuple(filter(None, map(str.strip, step.split(text)))) or (text,)

    paths = [(steps(entry.draft.label), entry.iri) for entry in entries]
    for draft in (entry.draft for entry in entries):
        draft.label, *aliases = (steps(text)[-1] for text in (draft.label, *draft.aliases))
        draft.aliases = tuple(aliases)
        draft.tagged = tuple(replace(label, text=steps(label.text)[-1]) for label in draft.tagged)
    return paths


def _path_step(labels: list[str]) -> re.Pattern[str] | None:
    """What stands between the steps, if a quarter of the labels are paths."""
    least, sample = len(labels) / 4, labels[:: len(labels) // _SAMPLE + 1]
    if sum(_PATH_STEP.search(label) is not None for label in labels) >= least:
        return _PATH_STEP
    if sum(label.startswith("/") for label in labels) > len(labels) / 2:
        return _SLASH
    for step in _DOUBTFUL_STEPS:
        if any(map(step.search, sample)):
            paths = {tuple(step.split(label)) for label in labels}
            if sum(path[:-1] in paths for path in paths) >= max(least, 2):
                return step
    return None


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


def _identify(entries: list[Entry], name: str) -> None:
    """Without an id, the label makes the IRI. Namesakes add their parent or, failing that, their description."""
    unnamed = [entry for entry in entries if not entry.iri]
    counts = Counter(tidy(entry.draft.label) for entry in unnamed)
    senses: dict[str, set[tuple[str, str]]] = {}
    for entry in unnamed:
        if counts[label := tidy(entry.draft.label)] > 1:
            senses.setdefault(label, set()).add((next(iter(entry.parents), ""), entry.draft.description))
    for entry in unnamed:
        if not (identifier := tidy(entry.draft.label)):
            raise _no_label(name, entry.line)
        if len(namesakes := senses.get(identifier, ())) > 1:
            parents_differ = len({parent for parent, _ in namesakes}) == len(namesakes)
            identifier += f" ({next(iter(entry.parents), '') if parents_differ else entry.draft.description})"
        entry.iri = concept_iri(identifier)


def _no_label(name: str, line: int) -> WebglossError:
    return WebglossError(f"{name}, line {line}: the row has no label. Add one or remove the row.")


def _draft(row: Row, where: str) -> Draft:
    label, *other_labels = row.all("label") or [""]
    spot = row.get("spot")
    return Draft(
        label=label,
        aliases=(*other_labels, *items(row.all("aliases"))),
        hidden=items(row.all("hidden")),
        description=row.get("description"),
        requires=phrases_by_cell(row.all("requires")),
        excludes=phrases_by_cell(row.all("excludes")),
        sites=items(row.all("sites")),
        off=items(row.all("off")),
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
