"""From a page's source to its tree, in the one way on which stored source maps depend."""

import re

import turbohtml

_XHTML = re.compile(r"<\?xml|xhtml", re.IGNORECASE)
_XHTML_WITHIN = 4096
# HTML ignores the slash of <script/>, and would take the rest of the page for the script.
_SELF_CLOSED = re.compile(
    r"<(script|style|title|textarea|iframe|noscript|template|select|video|audio|canvas|object)(?=\s[^<>]*/>|/>)"
)


def build_tree(source: str, *, source_locations: bool = False) -> turbohtml.Document:
    return turbohtml.parse(as_html(source), source_locations=source_locations, allow_declarative_shadow_roots=False)


def as_html(source: str) -> str:
    """The source with XHTML's self-closed elements made harmless. Every offset stays as it was."""
    if not _XHTML.search(source, 0, _XHTML_WITHIN):
        return source
    return _SELF_CLOSED.sub(lambda tag: "<" + "link".ljust(len(tag[1])), source)
