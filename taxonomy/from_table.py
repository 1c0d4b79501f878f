"""Concepts from CSV or TSV: a spreadsheet, a plain list of labels, or a Wikidata query's result."""

import math
import re
from urllib.parse import quote

from ..schemas.errors import WebglossError
from .drafts import Draft, Drafts, merge, tidy
from .tables import Row, Table, header_key, read_table, yes_or_no

MINTED = "urn:webgloss:concept:"

_COLUMNS = {
    "id": "id iri uri identifier qid item conceptid",
    "label": "label labels name preflabel preferredlabel term itemlabel",
    "aliases": "aliases alias altlabel altlabels alternativelabels synonyms synonym itemaltlabel",
    "hidden": "hidden hiddenlabel hiddenlabels",
    "parent": "parent parents parentid broader class type category",
    "parent_label": "parentlabel classlabel typelabel broaderlabel",
    "description": "description definition itemdescription",
    "popularity": "popularity sitelinks population linkcount",
    "requires": "requires require",
    "excludes": "excludes exclude",
    "spot": "spot",
    "latitude": "latitude lat",
    "longitude": "longitude lon lng long",
}
_IRI = re.compile(r"(https?://|urn:|tag:|[a-z][a-z0-9+.-]*://)\S+", re.IGNORECASE)
_SPARQL_TERM = re.compile(r'<(\S*)>|"(.*)"(?:@[\w-]+|\^\^<\S*>)?')
_GROUPED_NUMBER = re.compile(r"[1-9]\d{0,2}([,. '’])\d{3}(\1\d{3})*")
_SEPARATOR = re.compile(r"[|;\n]")
_SEPARATING_COMMA = re.compile(r",(?! ?(?:Inc|Ltd|LLC|Jr)\b|\d{3})")
_NO_VALUE = {"", "-", "–", "—", "n/a", "#n/a", "na", "null", "none", "nan"}


def add_table(drafts: Drafts, text: str, name: str, popularity: str | None) -> bool:
    """Whether the table has the popularity column that the user named."""
    table = _table(text, name, popularity)
    iris = _identify(table, name)
    labelled = {iri for row, iri in zip(table.rows, iris, strict=True) if row.get("label")}
    for row, iri in zip(table.rows, iris, strict=True):
        if iri not in labelled and iri not in drafts:
            raise WebglossError(f"{name}, line {row.line}: the row has no label. Add one or remove the row.")
        merge(drafts, iri, _draft(row, f"{name}, line {row.line}"))
    _add_parents(drafts, table, iris, name)
    return "popularity" in table.columns


def _table(text: str, name: str, popularity: str | None) -> Table:
    headers = {header: column for column, spellings in _COLUMNS.items() for header in spellings.split()}
    first_line = text.lstrip().partition("\n")[0]
    if not re.search(r"\bitemLabel\b", first_line) and (entity := re.match(r"\W*(\w+)\W+\1Label\b", first_line)):
        # A Wikidata query whose variable is not called ?item.
        suffixes = {"": "id", "label": "label", "altlabel": "aliases", "description": "description"}
        headers |= {header_key(entity[1]) + suffix: column for suffix, column in suffixes.items()}
    if popularity:
        headers = {header: column for header, column in headers.items() if column != "popularity"}
        headers[header_key(popularity)] = "popularity"
    table = read_table(text, name, headers, ["label"]) or read_table(text, name, headers, ["id", "aliases"])
    if table is None and name.lower().removesuffix(".gz").endswith(".txt"):
        lines = enumerate(text.splitlines(), 1)
        return Table(frozenset(["label"]), [Row(n, {"label": [line]}) for n, line in lines if line.strip()], ",")
    if table is None:
        raise WebglossError(f"{name}, line 1: no column is headed 'label'. Add a header row that has one.")
    if first_line.startswith("?"):
        for row in table.rows:
            for cells in row.cells.values():
                cells[:] = map(_plain_term, cells)
    return table


def _plain_term(cell: str) -> str:
    term = _SPARQL_TERM.fullmatch(cell)
    return (term[1] or term[2] or "").replace('\\"', '"') if term else cell


def concept_iri(identifier: str) -> str:
    identifier = tidy(identifier)
    if _IRI.fullmatch(identifier):
        return re.sub(r'[<>"{}|\\^`]|%(?![0-9A-Fa-f]{2})', lambda unsafe: quote(unsafe[0]), identifier)
    if re.fullmatch(r"wd:Q\d+", identifier):
        return "http://www.wikidata.org/entity/" + identifier[3:]
    return MINTED + quote(identifier.replace(" ", "_"), safe="")


def _identify(table: Table, name: str) -> list[str]:
    """Without an id, the label makes the IRI. Namesakes add their parent or, failing that, their description."""
    senses: dict[str, set[tuple[str, str]]] = {}
    for row in table.rows:
        if not row.get("id"):
            senses.setdefault(tidy(row.get("label")), set()).add((row.get("parent"), row.get("description")))
    iris = []
    for row in table.rows:
        label = tidy(row.get("label"))
        if not row.get("id") and not label:
            raise WebglossError(f"{name}, line {row.line}: the row has no label. Add one or remove the row.")
        if not row.get("id") and len(senses[label]) > 1:
            parents_differ = len({parent for parent, _ in senses[label]}) == len(senses[label])
            label += f" ({row.get('parent') if parents_differ else row.get('description')})"
        iris.append(concept_iri(row.get("id") or label))
    return iris


def _items(row: Row, column: str) -> tuple[str, ...]:
    """Commas separate only where nothing else does, so that 'Washington, D.C.|DC' has two items."""
    joined = "|".join(row.cells.get(column, ()))
    items = _SEPARATOR.split(joined) if _SEPARATOR.search(joined) else _SEPARATING_COMMA.split(joined)
    return tuple(filter(None, map(str.strip, items)))


def _draft(row: Row, where: str) -> Draft:
    label, *other_labels = row.cells.get("label", [""])
    latitude, longitude = (_number(row.get(column), where, grouped=False) for column in ("latitude", "longitude"))
    popularity = _number(row.get("popularity"), where, grouped=True)
    spot = row.get("spot")
    return Draft(
        label=label,
        aliases=(*other_labels, *_items(row, "aliases")),
        hidden=_items(row, "hidden"),
        description=row.get("description"),
        popularity=popularity,
        requires=_items(row, "requires"),
        excludes=_items(row, "excludes"),
        coordinates=None if latitude is None or longitude is None else (latitude, longitude),
        is_class=not yes_or_no(spot, where) if spot else None,
    )


def _number(cell: str, where: str, *, grouped: bool) -> float | None:
    """With `grouped`, a separator before exactly three digits marks thousands: popularity is a count."""
    cell = tidy(cell)
    if cell.casefold() in _NO_VALUE:
        return None
    if grouped and (groups := _GROUPED_NUMBER.match(cell)) and re.fullmatch(r"([.,]\d+)?", cell[groups.end() :]):
        cell = cell.replace(groups[1], "")
    try:
        number = float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise WebglossError(f"{where}: {cell!r} is not a number. Write it in digits or leave the cell empty.")
    return number


def _add_parents(drafts: Drafts, table: Table, iris: list[str], name: str) -> None:
    """A parent is given by id or by label. One that has no row of its own becomes a class."""
    if not table.columns & {"parent", "parent_label"}:
        return
    by_label: dict[str, list[str]] = {}
    for iri, draft in drafts.items():
        by_label.setdefault(tidy(draft.label).casefold(), []).append(iri)
    spellings: dict[str, list[str]] = {}
    for row, iri in zip(table.rows, iris, strict=True):
        whole = row.get("parent") or row.get("parent_label")
        one_parent = tidy(whole).casefold() in by_label and len(row.cells.get("parent", ())) < 2
        for reference in (whole,) if one_parent or not row.get("parent") else _items(row, "parent"):
            if not reference:
                continue
            parent, key = concept_iri(reference), tidy(reference).casefold()
            if parent == iri or parent not in drafts:
                named = [other for other in by_label.get(key, ()) if other != iri]
                if len(named) > 1:
                    raise WebglossError(
                        f"{name}, line {row.line}: {len(named)} concepts are labelled {reference!r}. "
                        "Give the parent an id, and use that here."
                    )
                if named:
                    parent = named[0]
                elif parent != iri:
                    parent = concept_iri(key) if parent.startswith(MINTED) else parent
                    label = row.get("parent_label") or (reference if parent.startswith(MINTED) else "")
                    spellings.setdefault(parent, []).append(label)
            drafts[iri].parents += (parent,)
    for parent, labels in spellings.items():
        drafts.setdefault(parent, Draft(label=min(labels), is_class=True))
