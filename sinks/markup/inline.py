"""The `rdfa` and `microdata` styles: attributes on the page's own elements, and hidden values for the rest."""

from dataclasses import dataclass, field
from itertools import takewhile

from turbohtml import Element, Text

from ...document.json_ld import Thing
from ...schemas.linking import Mention
from ...schemas.reviews import Extent, Place
from .edits import INVISIBLE, Attributes, Edges, Edit, Range, add_attributes, wrap, written
from .own_item import OwnItem, own_item
from .sheet import Sheet
from .things import SCHEMA, aggregate_things, page_things, review_things

_PROPERTIES = {"body": "reviewBody", "summary": "name", "author": "author", "date": "datePublished"}
_TABLE_PARTS = frozenset({"table", "tbody", "thead", "tfoot", "tr"})
_VALUE_IS_NOT_TEXT = frozenset({"a", "time", "data", "meter"})


@dataclass(frozen=True)
class Syntax:
    """The attributes that name a property, a type and an identifier, and those that change the subject."""

    property: str
    type: str
    id: str
    property_prefix: str
    scope: Attributes
    subject_changers: tuple[str, ...]

    def named(self, name: str | None) -> Attributes:
        return {self.property: self.property_prefix + name} if name else {}

    def typed(self, thing: Thing) -> Attributes:
        identity = {self.id: thing["@id"]} if "@id" in thing else {}
        return {**self.scope, self.type: SCHEMA + thing["@type"], **identity}

    def hidden(self, name: str | None, value: object) -> str:
        """A value as elements that show nothing."""
        if isinstance(value, list):
            return "".join(self.hidden(name, member) for member in value)
        if not isinstance(value, dict):
            return f"<meta{written({**self.named(name), 'content': str(value)})}/>"
        if "@type" not in value:
            return f"<link{written({**self.named(name), 'href': value['@id']})}/>"
        return f"<span{written({**self.named(name), **self.typed(value)})}>{self.hidden_properties(value)}</span>"

    def hidden_properties(self, thing: Thing) -> str:
        return "".join(self.hidden(name, value) for name, value in thing.items() if not name.startswith("@"))

    def changes_subject(self, element: Element) -> bool:
        return any(name in element.attrs for name in self.subject_changers)


# Full IRIs, because `vocab` would turn each of the page's own rel="nofollow" into a statement.
RDFA = Syntax("property", "typeof", "resource", SCHEMA, {}, ("typeof", "about", "resource", "href", "src", "property"))
MICRODATA = Syntax("itemprop", "itemtype", "itemid", "", {"itemscope": ""}, ("itemscope", "itemprop"))


def mention_attributes(sheet: Sheet, mention: Mention) -> Attributes:
    return {"about": sheet.address, **RDFA.named("mentions"), "resource": mention.iri, "title": mention.label}


def rdfa_edits(sheet: Sheet) -> list[Edit]:
    writer = _Writer(sheet, RDFA)
    writer.add_reviews()
    edges, unplaced = Edges(writer.wrapped), []
    for mention, all_ranges in sheet.mentions:
        ranges = [span for span in all_ranges if not edges.cut(span)]
        for start, end in ranges:
            writer.edits += wrap(start, end, {**mention_attributes(sheet, mention), "style": INVISIBLE}, inner=True)
        if not ranges:
            unplaced.append(mention.iri)
    return writer.finish(unplaced)


def microdata_edits(sheet: Sheet) -> list[Edit]:
    """A microdata property belongs to the item around it, so the page's mentions cannot stand in its text."""
    writer = _Writer(sheet, MICRODATA)
    writer.add_reviews()
    return writer.finish([mention.iri for mention, _ in sheet.mentions])


@dataclass
class _Writer:
    sheet: Sheet
    syntax: Syntax
    edits: list[Edit] = field(default_factory=list)
    wrapped: list[Range] = field(default_factory=list)
    detached: list[Thing] = field(default_factory=list)

    def add_reviews(self) -> None:
        item = own_item(self.sheet)
        things = review_things(self.sheet, item.id)
        self.edits += item.edits
        for index, place in self.sheet.new_reviews():
            root = self.sheet.element(place.roots[0]) if len(place.roots) == 1 else None
            end = None if root is None else self._end_of(root)
            if root is None or end is None or root == item.scope:
                self.detached.append(things[index])
            else:
                self._add_in_place(things[index], place, root, end, item)
        self.detached += aggregate_things(self.sheet, item.id)

    def finish(self, mentioned: list[str]) -> list[Edit]:
        things = self.detached + page_things(self.sheet, mentioned)
        return self.edits + ([_hidden_at(self.sheet.body_end, self.syntax.hidden(None, things))] if things else [])

    def _end_of(self, root: Element) -> int | None:
        """Where hidden values can go in `root`, or None if it cannot be the review's element."""
        if self.syntax.changes_subject(root) or root.select_one(f"[{self.syntax.property}]") or root.tag == "body":
            return None
        holder = next(root.iter_elements(("td", "th")), None) if root.tag in _TABLE_PARTS else root
        location = None if holder is None else holder.source_location
        if location is None:
            return None
        # Whatever is left open in the element would take in what comes at its end.
        is_closed = all(inner.source_location and inner.source_location.end_tag for inner in root.iter_elements("a"))
        return location.end_tag.start_offset if location.end_tag and is_closed else location.start_tag.end_offset

    def _add_in_place(self, thing: Thing, place: Place, root: Element, end: int, item: OwnItem) -> None:
        rest = dict(thing)
        outer = next((e for e in root.ancestors if isinstance(e, Element) and self.syntax.type in e.attrs), None)
        is_nested = outer is not None and outer == item.scope
        if is_nested:
            del rest["itemReviewed"]
        self.edits.append(
            add_attributes(root, {**self.syntax.named("review" if is_nested else None), **self.syntax.typed(thing)})
        )
        for part, name in _PROPERTIES.items():
            if name in rest and part in place.parts and self._add_property(name, rest[name], place.parts[part], root):
                del rest[name]
        if hidden := self.syntax.hidden_properties(rest):
            self.edits.append(_hidden_at(end, hidden))

    def _add_property(self, name: str, value: str | Thing, extent: Extent, root: Element) -> bool:
        """Mark the value where it stands, if a parser will read just that value there, and as the review's."""
        element = self.sheet.element(extent)
        holder = self.sheet.holder(extent)
        if holder is None or any(map(self.syntax.changes_subject, takewhile(lambda e: e != root, _lineage(holder)))):
            return False
        named = self.syntax.named(name)
        if isinstance(value, dict):
            span = _text_range(element) if element is not None else (extent.start, extent.end)
            if span is None or (element is not None and element.text.split() != value["name"].split()):
                return False
            self._wrap(span, {**named, **self.syntax.typed(value)}, self.syntax.named("name"))
            return True
        shown = element.text if element is not None else self.sheet.source[extent.start : extent.end]
        if shown.split() != value.split() or (element is not None and not _is_read_as_text(element)):
            if self.syntax is not RDFA:
                return False
            named = {**named, "content": value}
        if element is None:
            self._wrap((extent.start, extent.end), named)
        else:
            self.edits.append(add_attributes(element, named))
        return True

    def _wrap(self, span: Range, *layers: Attributes) -> None:
        self.wrapped.append(span)
        self.edits += wrap(*span, *({**layer, "style": INVISIBLE} for layer in layers))


def _hidden_at(offset: int, markup: str) -> Edit:
    return Edit(offset, f'<span style="display:none">{markup}</span>')


def _lineage(element: Element) -> list[Element]:
    return [element, *(outer for outer in element.ancestors if isinstance(outer, Element))]


def _is_read_as_text(element: Element) -> bool:
    """Some parsers put a space at every tag, so no tag may stand within a word."""
    return element.tag not in _VALUE_IS_NOT_TEXT and " ".join(element.strings).split() == element.text.split()


def _text_range(element: Element) -> Range | None:
    """The content of an element that holds text alone."""
    location = element.source_location
    if location is None or location.end_tag is None or len(element) != 1 or not isinstance(element[0], Text):
        return None
    return location.start_tag.end_offset, location.end_tag.start_offset
