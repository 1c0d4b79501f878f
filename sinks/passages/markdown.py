"""Any stretch of a record's text as Markdown."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from itertools import takewhile, zip_longest
from urllib.parse import urljoin

import turbohtml
from turbohtml import Markdown

from ...schemas.records import Annotation
from ...schemas.structure import HEADINGS, Cell, Markup

_INLINE = ("a", "code", "indent")
_SCHEMES = re.compile(r"https?:|mailto:|tel:|ftp:|file:", re.IGNORECASE)
_OPTIONS = Markdown(links=Markdown.Links(autolink=False))
_LONGEST_HEADING = 300


@dataclass
class _Node:
    markup: Markup
    children: list["_Node"] = field(default_factory=list)

    def within(self, start: int, end: int) -> list["_Node"]:
        first = bisect_right(self.children, start, key=lambda child: child.markup.end)
        return self.children[first : bisect_left(self.children, end, key=lambda child: child.markup.start)]


class StructuredText:
    """A record's text with its structure. A record that has none is a row of paragraphs."""

    def __init__(self, page: Annotation) -> None:
        self.text, self._base = page.text, page.url
        self.headings: list[Markup] = []
        self._inline: list[Markup] = []
        self._root = _Node(Markup("div", 0, len(page.text)))
        around = [self._root]
        for markup in page.structure or ():
            if markup.tag == "base":
                self._base = _resolved(page.url, markup.value) or page.url
            elif markup.tag in _INLINE:
                self._inline.append(markup)
            elif markup.tag in HEADINGS:
                if markup.end - markup.start > _LONGEST_HEADING:  # prose in large type, or a tag left open
                    continue
                self.headings.append(markup)
            if markup.tag not in _INLINE and markup.start < markup.end:
                while len(around) > 1 and around[-1].markup.end <= markup.start:
                    around.pop()
                around[-1].children.append(node := _Node(markup))
                around.append(node)

    def around(self, offset: int) -> list[Markup]:
        """The blocks that hold a character, from the outside in."""
        found, node = [], self._root
        while inner := node.within(offset, offset + 1):
            found.append((node := inner[0]).markup)
        return found

    def words_of(self, heading: Markup) -> str:
        """A heading's words, less the sign that links to it."""
        words = heading.value or self.text[heading.start : heading.end]
        for link in self._inline_within(heading.start, heading.end)[-1:] if not heading.value else ():
            if link.end == heading.end and not any(map(str.isalnum, self.text[link.start : link.end])):
                words = self.text[heading.start : link.start]
        return " ".join(words.split())

    def markdown(self, start: int, end: int, longest_header: int) -> str:
        html = self._content(self._root, start, end, longest_header)
        return turbohtml.parse(html).to_markdown(_OPTIONS)

    def _content(self, node: _Node, start: int, end: int, longest_header: int) -> str:
        """The HTML of what the node holds between two offsets."""
        parts, cursor, end = [], max(start, node.markup.start), min(end, node.markup.end)
        for child in node.within(start, end):
            parts.append(self._paragraphs(cursor, child.markup.start, node))
            parts.append(self._element(child, start, end, longest_header))
            cursor = child.markup.end
        return "".join((*parts, self._paragraphs(cursor, end, node)))

    def _element(self, node: _Node, start: int, end: int, longest_header: int) -> str:
        markup = node.markup
        tag, start, end = markup.tag, max(start, markup.start), min(end, markup.end)
        if tag == "table":
            return self._table(node, start, end, longest_header)
        if tag == "pre":
            return f'<pre><code class="language-{escape(markup.value)}">{self._marked(start, end)}</code></pre>'
        content = self._marked(start, end) if tag in HEADINGS else self._content(node, start, end, longest_header)
        number = f' value="{escape(markup.value)}"' if markup.value else ""
        return f"<{tag}{number}>{content}</{tag}>"

    def _table(self, table: _Node, start: int, end: int, longest_header: int) -> str:
        """The rows between two offsets, under the table's header. One that is too long stands only in its own place."""
        header, rows = table.markup.rows, [child.markup for child in table.within(start, end)]
        length = sum(len(cell) if isinstance(cell, str) else cell[1] - cell[0] for row in header for cell in row)
        reach = (0, len(self.text)) if length <= longest_header else (start, end)
        columns = zip_longest(*([self._cell(cell, *reach) for cell in row] for row in header), fillvalue="")
        grid = [[" ".join(dict.fromkeys(filter(None, column))) for column in columns]]
        grid += ([self._cell(cell, start, end) for cell in cells] for row in rows for cells in row.rows)
        width = max(map(len, grid))
        lines = ("".join(f"<td>{cell}</td>" for cell in [*row, *[""] * (width - len(row))]) for row in grid)
        gaps = zip([start, *(row.end for row in rows)], [*(row.start for row in rows), end], strict=True)
        captions = "".join(self._paragraphs(*gap, table) for gap in gaps)
        return f"{captions}<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"

    def _cell(self, cell: Cell, start: int, end: int) -> str:
        if isinstance(cell, str):
            return escape(cell)
        return "<br>".join(self._lines(max(start, cell[0]), min(end, cell[1])))

    def _paragraphs(self, start: int, end: int, parent: _Node) -> str:
        lines = list(self._lines(start, end))
        # An item of one line is no paragraph, or else its list would get blank lines.
        return lines[0] if len(lines) == 1 and parent.markup.tag == "li" else "".join(f"<p>{x}</p>" for x in lines)

    def _lines(self, start: int, end: int) -> Iterator[str]:
        for line in self.text[start:end].split("\n") if start < end else ():
            if line.strip():
                yield self._marked(start, start + len(line))
            start += len(line) + 1

    def _marked(self, start: int, end: int) -> str:
        """The text with its links and code."""
        parts, cursor = [], start
        for markup in self._inline_within(start, end):
            parts.append(escape(self.text[cursor : (first := max(start, markup.start))]))
            words = escape(self.text[first : (cursor := min(end, markup.end))])
            words = f"<code>{words}</code>" if markup.tag == "code" else words
            if markup.tag == "indent":
                words = escape(markup.value)
            elif markup.value and (address := _resolved(self._base, markup.value)):
                words = f'<a href="{escape(address)}">{words}</a>'
            parts.append(words)
        return "".join((*parts, escape(self.text[cursor:end])))

    def _inline_within(self, start: int, end: int) -> list[Markup]:
        first = bisect_right(self._inline, start, key=lambda markup: max(markup.end, markup.start + 1))
        following = map(self._inline.__getitem__, range(first, len(self._inline)))
        return list(takewhile(lambda markup: markup.start < end, following))


def _resolved(base: str, address: str) -> str | None:
    """The absolute address, unless it is malformed or a script."""
    try:
        address = urljoin(base, address)
    except ValueError:
        return None
    return address if _SCHEMES.match(address) else None
