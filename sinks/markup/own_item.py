"""Joins new reviews to the item that the page already describes, by an identifier that both carry."""

import json
import re
from functools import partial
from itertools import islice
from typing import NamedTuple

from turbohtml import Element

from ...document.json_ld import scripts_of
from ...streams.stages.reviews.own_markup import main_type, short_name, things_in
from .edits import Edit, add_attributes
from .sheet import Sheet

_STRING_OR_BRACE = re.compile(r'"(?:[^"\\]++|\\.)*+"?|\{', re.DOTALL)
_IDENTIFIERS = {"itemtype": ("itemid",), "typeof": ("resource", "about", "href", "src")}


class OwnItem(NamedTuple):
    """The item that a page's own markup describes.

    `edits` give the page's item the identifier `id` if it has none. `scope` is its element, if it has one.
    """

    id: str
    edits: tuple[Edit, ...] = ()
    scope: Element | None = None


def own_item(sheet: Sheet) -> OwnItem:
    new_id = f"{sheet.address}#reviewed-item"
    first = next(sheet.new_reviews(), None)
    item_type = sheet.annotation.reviews[first[0]].item_type if first else None
    scripts = scripts_of(sheet.tree)
    for element in sheet.tree.select("script[type*='ld+json' i], [itemtype], [typeof]") if item_type else ():
        reader = partial(_in_script, scripts.get(element)) if element.tag == "script" else _in_attributes
        if element.source_location and (found := reader(element, item_type, new_id)):
            return found
    return OwnItem(new_id)


def _in_script(data: object, script: Element, item_type: str | None, new_id: str) -> OwnItem | None:
    assert script.source_location is not None
    text = script.text
    for number, (thing, _, key) in enumerate(things_in(data)):
        if main_type(thing, key) != item_type:
            continue
        if isinstance(thing.get("@id"), str):
            return OwnItem(thing["@id"])
        start = text.find("{")
        braces = (token.end() for token in _STRING_OR_BRACE.finditer(text, start) if token[0] == "{")
        offset = script.source_location.start_tag.end_offset + next(islice(braces, number, None))
        return OwnItem(new_id, (Edit(offset, f'"@id": {script_json(new_id)}, '),))
    return None


def _in_attributes(element: Element, item_type: str | None, new_id: str) -> OwnItem | None:
    for typed_by, named_by in _IDENTIFIERS.items():
        if item_type in {short_name(term) for term in (element.attr(typed_by) or "").split()}:
            if identity := next(filter(None, map(element.attr, named_by)), None):
                return OwnItem(identity, (), element)
            return OwnItem(new_id, (add_attributes(element, {named_by[0]: new_id}),), element)
    return None


def script_json(data: object) -> str:
    """JSON in ASCII that cannot end its `<script>` element or open a comment in it."""
    return json.dumps(data, indent=2).replace("<", r"\u003c").replace(">", r"\u003e").replace("&", r"\u0026")
