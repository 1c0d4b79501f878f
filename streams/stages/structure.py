"""Noting the structure of a page's text, so that passages can be made from its record alone."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise, takewhile
from typing import Any, NamedTuple

from turbohtml import Element, Text

from ...document.parsing import Document
from ...document.visibility import BREAKING_TAGS
from ...schemas.source_map import NO_NODE, Block
from ...schemas.structure import HEADINGS, Cell, Markup

_LISTS = frozenset({"ul", "ol", "li"})
_LEAVES = HEADINGS | {"pre"}
_TAGS = _LISTS | _LEAVES | {"a", "blockquote", "code", "td", "th"}
_LANGUAGE = re.compile(r"\b(?:language|lang|highlight)-([\w+#]{1,20})")
_DEEPEST = 16
_MOST_COLUMNS = 100
_LONGEST_ADDRESS = 2000
_LONGEST_COPY = 200
# Of one page. Spans let a small page make a vast table, and a link may stand around any number of blocks.
_MOST_CELLS, _MOST_COPIED = 500_000, 2_000_000

_Grid = dict[Element, list[Element | None]]


class _Place(NamedTuple):
    """What stands around a node. Within a `leaf`, such as a cell, only links and code count."""

    blocks: tuple[Element, ...] = ()
    leaf: str = ""
    link: Element | None = None
    is_code: bool = False


def structure_of(document: Document, text: str, blocks: Sequence[Block], title: str | None) -> tuple[Markup, ...]:
    if document.tree is None or not blocks or blocks[0].node == NO_NODE:
        return ()
    reader = _Reader(document, text, blocks)
    if (element := document.tree.find("base")) and (base := element.attr("href")):
        reader.found.append(Markup("base", 0, 0, base[:_LONGEST_ADDRESS]))
    headings = _dropped_headings(document, reader.kept, title or "")
    for block in blocks:
        reader.found += (Markup(tag, block.start, block.start, words) for tag, words in headings.get(block.node, ()))
        reader.read(block)
    reader.fill_tables()
    return tuple(reader.found)


def _dropped_headings(document: Document, kept: set[int], title: str) -> dict[int, list[tuple[str, str]]]:
    """By the node of a kept block, the headings that it stands under: one just before it, and the page's own."""
    found, outline, own = defaultdict(list), document.outline, None
    for passage, following in pairwise(outline.passages):
        if passage.node not in kept:
            tag, is_last = passage.tag, following.node in kept
            if tag == "h1" and passage.text in title:
                own = tag, passage.text[:_LONGEST_COPY]
            if is_last and own:
                found[following.node].append(own)
            if is_last and tag in HEADINGS and not (own and tag == "h1"):
                found[following.node].append((tag, passage.text[:_LONGEST_COPY].rstrip("¶")))
            own = None if is_last else own
    return found


class _Reader:
    def __init__(self, document: Document, text: str, blocks: Sequence[Block]) -> None:
        assert document.tree
        self._outline, self._text = document.outline, text
        self._nodes: list[Any] = list(document.tree.descendants)
        self._places: dict[object, _Place] = {document.tree: _Place()}
        self._markup: dict[Element, Markup] = {}
        self._numbers: dict[Element, str] = {}
        self._grids: dict[Element, _Grid] = {}
        self._cells_left, self._copies_left = _MOST_CELLS, _MOST_COPIED
        has_code = document.tree.find("code") is not None
        self._plain = set() if has_code else {each.node for each in self._outline.passages if not each.linked}
        self.kept = {block.node for block in blocks}
        self.found: list[Markup] = []

    def read(self, block: Block) -> None:
        place = self._place(self._nodes[block.node].parent)
        for element in place.blocks:
            if markup := self._markup.get(element):
                markup.end = block.end
            else:
                markup = self._markup[element] = Markup(element.tag, block.start, block.end, self._value(element))
                if markup.tag not in ("td", "th"):
                    self.found.append(markup)
        if place.leaf == "pre":
            if indent := self._indent(block.node):
                self.found.append(Markup("indent", block.start, block.start, indent))
        elif place.is_code or block.node not in self._plain:
            self._read_links(block)

    def _read_links(self, block: Block) -> None:
        """Note each stretch of the block that is a link, code or both."""
        nodes, cursor, number, last = self._nodes, block.start, block.node, None
        while cursor < block.end and number < len(nodes):
            node = nodes[number]
            if type(node) is Text and (words := node.data.strip()):
                if (start := self._text.find(words, cursor, cursor + len(words) + 1)) < 0:
                    words = " ".join(words.split())
                    if (start := self._text.find(words, cursor, block.end)) < 0:
                        return
                cursor, (_, _, link, is_code) = start + len(words), self._place(node.parent)
                if (link or is_code) and last == (link, is_code):
                    self.found[-1].end = cursor
                elif link or is_code:
                    self.found.append(Markup("code" if is_code else "a", start, cursor, self._copy(_address(link), "")))
                last = link, is_code
            elif number in block.hidden:
                number += len(list(node.descendants))
            number += 1

    def _indent(self, number: int) -> str:
        """The white space before a line of code, which its block lacks."""
        data = self._nodes[number].data
        space = data[: len(data) - len(data.lstrip())]
        while "\n" not in space and getattr(node := self._nodes[number := number - 1], "tag", "") not in BREAKING_TAGS:
            if type(node) is Text:
                if node.data.strip():
                    break
                space = node.data + space
        return space.rpartition("\n")[2][:_LONGEST_COPY]

    def _place(self, element: Any) -> _Place:
        unknown = []
        while (place := self._places.get(element)) is None:
            unknown.append(element)
            element = element.parent
        for inner in reversed(unknown):
            self._places[inner] = place = self._within(place, inner) if inner.tag in _TAGS else place
        return place

    def _within(self, outer: _Place, element: Element) -> _Place:
        (blocks, leaf, link, is_code), tag = outer, element.tag
        if tag == "a":
            link = element if _address(element) else link
        elif tag == "code":
            is_code = True
        elif leaf or len(blocks) >= _DEEPEST:
            is_code = is_code or tag == "pre"
        elif tag in _LISTS:
            # A `ul` with headings is a row of cards or posts.
            is_card = tag == "ul" and element.select_one("h1, h2, h3, h4")
            is_stray = tag == "li" and not (blocks and blocks[-1].tag in ("ul", "ol"))
            blocks = blocks if is_card or is_stray else (*blocks, element)
        elif tag not in ("td", "th"):
            blocks, leaf = (*blocks, element), tag if tag in _LEAVES else ""
        elif (row := element.closest("tr")) and (table := row.closest("table")):
            if table not in self._grids:
                self._grids[table] = self._grid_of(table)
            if row in self._grids[table]:
                blocks, leaf = (*blocks, table, row, element), tag
        return _Place(blocks, leaf, link, is_code)

    def _grid_of(self, table: Element) -> _Grid:
        grid = {}
        for row, cells in _grid(table, self._visible) if _holds_data(table) else ():
            self._cells_left -= len(cells)
            if self._cells_left < 0:
                return {}
            grid[row] = cells
        return grid

    def _copy(self, words: str, instead: str) -> str:
        self._copies_left -= len(words)
        return words if self._copies_left >= 0 or not words else instead

    def _value(self, element: Any) -> str:
        if element.tag == "pre":
            around = element.select_one("code"), element, element.parent, element.parent.parent
            named = _LANGUAGE.search(" ".join(each.attr("class") or "" for each in around if type(each) is Element))
            return named[1] if named else ""
        if element.tag != "li" or (parent := element.parent).tag != "ol":
            return ""
        if element not in self._numbers:
            items, step = _children(parent, "li"), -1 if "reversed" in parent.attrs else 1
            number = _number(parent, "start", 1 if step > 0 else len(items)) - step
            for item in items:
                self._numbers[item] = str(number := _number(item, "value", number + step))
        return self._numbers[element]

    def fill_tables(self) -> None:
        for table, rows in self._grids.items():
            if table not in self._markup:
                continue
            header = list(takewhile(_is_header, rows)) if table.select_one("th, thead") else list(rows)[:1]
            header = header if len(header) < min(len(rows), _DEEPEST) else header[:1]
            self._markup[table].rows = tuple(self._cells(row, rows[row], len(header) > 1) for row in header)
            for row, cells in rows.items():
                if (markup := self._markup.get(row)) and row in header:
                    markup.tag = "thead"
                elif markup:
                    markup.rows = (self._cells(row, cells),)

    def _cells(self, row: Element, cells: list[Element | None], heads_columns: bool = False) -> tuple[Cell, ...]:
        """A cell's words stand in each column and row that it spans, unless it is all that the row has."""
        made: list[Cell] = []
        is_banner = len(set(cells)) == 1 and not heads_columns
        for before, cell in pairwise([None, *cells]):
            if cell is None or (cell == before and is_banner):
                made.append("")
            elif (markup := self._markup.get(cell)) and cell != before and cell.parent == row:
                made.append((markup.start, markup.end))
            else:
                words = self._text[markup.start : markup.end] if markup else self._words_of(cell)
                made.append(self._copy(words if len(words) <= _LONGEST_COPY else f"{words[:_LONGEST_COPY]}…", "…"))
        return tuple(made)

    def _words_of(self, cell: Element) -> str:
        """Of a cell that has none in the text. It may be a picture, such as a tick."""
        if words := cell.text.strip() and self._dropped[cell]:
            return words
        picture = cell.select_one("img[alt], [aria-label]")
        return " ".join((picture.attr("alt") or picture.attr("aria-label") or "").split()) if picture else ""

    @cached_property
    def _visible(self) -> set[Element]:
        return set(self._outline.elements)

    @cached_property
    def _dropped(self) -> dict[object, str]:
        """The words of the cells that the filter dropped. To show those as empty would say something else."""
        words = defaultdict(str)
        for passage in self._outline.passages:
            if passage.node not in self.kept and (cell := self._outline.elements[passage.owner].closest("td, th")):
                words[cell] = f"{words[cell][: _LONGEST_COPY + 1]} {passage.text}".lstrip()
        return words


def _holds_data(table: Element) -> bool:
    """Whether it is more than a way to lay out a page, or to number lines of code."""
    rows = _rows(table)
    if table.attr("role") in ("presentation", "none") or not rows:
        return False
    if len(rows) > 1 and _is_header(rows[0]):
        return True
    if len(rows) == 1 and len(table.text) > _LONGEST_COPY:
        return False
    return not table.select_one("table, pre, h1, h2") and any(len(_children(row, "td", "th")) > 1 for row in rows)


def _is_header(row: Any) -> bool:
    cells = [cell for cell in _children(row, "td", "th") if cell.text.strip()]
    return row.parent.tag == "thead" or (bool(cells) and all(cell.tag == "th" for cell in cells))


def _grid(table: Element, visible: set[Element]) -> Iterator[tuple[Element, list[Element | None]]]:
    """Each row, with the cell that covers each of its columns."""
    covered: dict[int, tuple[Element, int]] = {}
    for number, row in enumerate(filter(visible.__contains__, _rows(table))):
        covered = {at: span for at, span in covered.items() if span[1] > number and _are_in_one_group(span[0], row)}
        column = 0
        for cell in filter(visible.__contains__, _children(row, "td", "th")):
            while column in covered:
                column += 1
            width = max(1, min(_number(cell, "colspan", 1), _MOST_COLUMNS - column))
            until = number + (_number(cell, "rowspan", 1) or 10**9)  # 0 means all that follow
            covered |= dict.fromkeys(range(column, column := column + width), (cell, until))
        yield row, [covered[at][0] if at in covered else None for at in range(max(covered, default=-1) + 1)]


def _are_in_one_group(cell: Any, row: Element) -> bool:
    return cell.parent.parent == row.parent


def _rows(table: Element) -> list[Element]:
    groups = (group for tag in ("thead", "tbody", "tfoot") for group in _children(table, tag))
    rows = (row for group in groups for row in _children(group, "tr"))
    return [row for row in rows if _children(row, "td", "th")]


def _children(element: Element, *tags: str) -> list[Element]:
    return [child for child in element if type(child) is Element and child.tag in tags]


def _number(element: Element, attribute: str, default: int) -> int:
    given = (element.attr(attribute) or "").strip()
    return int(given) if given.isdecimal() and len(given) < 9 else default


def _address(link: Element | None) -> str:
    address = (link.attr("href") or "").strip() if link else ""
    return address if len(address) <= _LONGEST_ADDRESS else ""
