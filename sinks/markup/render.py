"""Annotated pages: the original, with markup spliced into its source."""

import re
from collections.abc import Callable

from ...document.parsing import Document, parse
from ...document.source_map import source_ranges
from ...document.tree import build_tree
from ...schemas.errors import WebglossError
from ...schemas.records import Annotation, Page, Text
from .edits import Edit, apply, apply_to_bytes
from .inline import microdata_edits, rdfa_edits
from .json_ld import json_ld_edits
from .layout import layout_edits
from .portable import as_page, declares_other_encoding, portable_edits, utf8_edits
from .sheet import Sheet

_WRITERS: dict[str, Callable[[Sheet], list[Edit]]] = {
    "rdfa": rdfa_edits,
    "microdata": microdata_edits,
    "jsonld": json_ld_edits,
    "layout": layout_edits,
}
STYLES = tuple(_WRITERS)
_SCRIPT = re.compile(r"<script[^<>]{0,200}ld\+json[^<>]{0,200}>(?:[^<]++|<(?!/script))*+(?:</script>)?", re.IGNORECASE)
_IDENTIFIED = re.compile(r'\s(?:itemid|resource)="[^"]*#reviewed-item"')


def render(
    page: Page, text: Text, annotation: Annotation, style: str, *, reviews_only: bool = False, in_place: bool = False
) -> bytes:
    """The page with its reviews, and unless `reviews_only` its mentions and subjects, in one of the `STYLES`.

    The result is a UTF-8 copy that opens anywhere or, `in_place`, the original bytes with only the markup added.
    """
    write, document = _writer(style), parse(page)
    if (document.tree is None or document.is_converted) and in_place:
        return page.content
    sheet = _sheet(document, text, annotation, reviews_only)
    edits = write(sheet)
    if not in_place:
        return apply(sheet.source, portable_edits(sheet) + edits).encode()
    return apply_to_bytes(page.content, document.encoding, sheet.source, edits) if edits else page.content


def render_source(document: Document, text: Text, annotation: Annotation, style: str) -> str:
    """The marked-up source for a text editor, which will save it as UTF-8: it declares no other encoding."""
    write, sheet = _writer(style), _sheet(document, text, annotation, reviews_only=False)
    must_declare = declares_other_encoding(sheet) or document.tree is None or not document.encoding.startswith("utf-8")
    return apply(sheet.source, (utf8_edits(sheet) if must_declare else []) + write(sheet))


def changed_scripts(source: str, markup: str) -> list[str]:
    """The JSON-LD scripts to paste: ours, and the page's own if we changed it. None if we changed a tag."""
    if len(_IDENTIFIED.findall(markup)) > len(_IDENTIFIED.findall(source)):
        return []
    own = set(_SCRIPT.findall(source))
    return [script for script in _SCRIPT.findall(markup) if script not in own]


def _writer(style: str) -> Callable[[Sheet], list[Edit]]:
    if style not in _WRITERS:
        raise WebglossError(f"there is no style {style!r}: choose one of {', '.join(STYLES)}")
    return _WRITERS[style]


def _sheet(document: Document, text: Text, annotation: Annotation, reviews_only: bool) -> Sheet:
    source, tree = document.source, document.tree
    mentions, subjects = ((), ()) if reviews_only else (annotation.mentions, annotation.subjects)
    ranges = source_ranges(source, text.text, text.blocks, [(mention.start, mention.end) for mention in mentions])
    if tree is None:
        source, ranges = as_page(annotation.title or document.url, source, ranges)
        tree = build_tree(source, source_locations=True)
    return Sheet(source, tree, annotation, text.findings.places, list(zip(mentions, ranges, strict=True)), subjects)
