"""What a copy of a page needs to open elsewhere as it did at home: its address, and UTF-8."""

import html
import re

from ...document.tree import base_of
from .edits import Edit, Range, written
from .sheet import Sheet

_XML_ENCODING = re.compile(r"""\s*+<\?xml[^>]{0,100}?encoding=["']([^"'>]{0,40})""")
_DECLARATIONS = "meta[charset], meta[http-equiv=content-type i]"
_PLAIN_OPENING = '<!doctype html>\n<html><head><title>{}</title></head>\n<body><pre style="white-space:pre-wrap">\n'


def portable_edits(sheet: Sheet) -> list[Edit]:
    edits = utf8_edits(sheet)
    base = sheet.tree.select_one("base[href]")
    if sheet.address and base is not None and base.source_location:
        href = base.source_location.attrs["href"]
        resolved = written({"href": base_of(sheet.tree, sheet.address)}).lstrip()
        edits.append(Edit(href.start_offset, resolved, removed=href.end_offset - href.start_offset))
    elif sheet.address:
        edits.insert(1, Edit(sheet.head_start, f"<base{written({'href': sheet.address})}/>"))
    return edits


def utf8_edits(sheet: Sheet) -> list[Edit]:
    """A declaration of UTF-8, which comes first, in place of the page's own."""
    edits = [Edit(sheet.head_start, '<meta charset="utf-8"/>')]
    if declaration := _XML_ENCODING.match(sheet.source):
        edits.append(Edit(declaration.start(1), "utf-8", removed=len(declaration[1])))
    for meta in sheet.tree.select(_DECLARATIONS):
        if location := meta.source_location:
            tag = location.start_tag
            edits.append(Edit(tag.start_offset, "", removed=tag.end_offset - tag.start_offset))
    return edits


def declares_other_encoding(sheet: Sheet) -> bool:
    declared = [meta.attr("charset") or meta.attr("content") or "" for meta in sheet.tree.select(_DECLARATIONS)]
    declared += [found[1]] if (found := _XML_ENCODING.match(sheet.source)) else []
    return not all(re.search("utf-?8", name, re.IGNORECASE) for name in declared)


def as_page(title: str, text: str, ranges: list[list[Range]]) -> tuple[str, list[list[Range]]]:
    """Plain text as an HTML page, and where its `ranges` have moved to."""
    parts = [_PLAIN_OPENING.format(html.escape(title))]
    moved, cursor, length = {}, 0, len(parts[0])
    for offset in sorted({offset for spans in ranges for span in spans for offset in span}):
        parts.append(html.escape(text[cursor:offset], quote=False))
        cursor, length = offset, length + len(parts[-1])
        moved[offset] = length
    source = "".join(parts) + html.escape(text[cursor:], quote=False) + "</pre></body></html>\n"
    return source, [[(moved[start], moved[end]) for start, end in spans] for spans in ranges]
