"""Annotated pages: the original, with markup spliced into its source."""

from collections.abc import Callable

from ...document.parsing import parse
from ...document.source_map import source_ranges
from ...document.tree import build_tree
from ...schemas.errors import WebglossError
from ...schemas.records import Annotation, Page, Text
from .edits import Edit, apply, apply_to_bytes
from .inline import microdata_edits, rdfa_edits
from .json_ld import json_ld_edits
from .layout import layout_edits
from .portable import as_page, portable_edits
from .sheet import Sheet

_WRITERS: dict[str, Callable[[Sheet], list[Edit]]] = {
    "rdfa": rdfa_edits,
    "microdata": microdata_edits,
    "jsonld": json_ld_edits,
    "layout": layout_edits,
}
STYLES = tuple(_WRITERS)


def render(
    page: Page, text: Text, annotation: Annotation, style: str, *, reviews_only: bool = False, in_place: bool = False
) -> bytes:
    """The page with its reviews, and unless `reviews_only` its mentions and subjects, in one of the `STYLES`.

    The result is a UTF-8 copy that opens anywhere or, `in_place`, the original bytes with only the markup added.
    """
    if style not in _WRITERS:
        raise WebglossError(f"there is no style {style!r}: choose one of {', '.join(STYLES)}")
    document = parse(page)
    source, tree = document.source, document.tree
    if (tree is None or document.is_converted) and in_place:
        return page.content
    mentions, subjects = ((), ()) if reviews_only else (annotation.mentions, annotation.subjects)
    ranges = source_ranges(source, text.text, text.blocks, [(mention.start, mention.end) for mention in mentions])
    if tree is None:
        source, ranges = as_page(annotation.title or page.url, source, ranges)
        tree = build_tree(source, source_locations=True)
    sheet = Sheet(source, tree, annotation, text.findings.places, list(zip(mentions, ranges, strict=True)), subjects)
    edits = _WRITERS[style](sheet)
    if not in_place:
        return apply(source, portable_edits(sheet) + edits).encode()
    return apply_to_bytes(page.content, document.encoding, source, edits) if edits else page.content
