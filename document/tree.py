"""From a page's source to its tree, in the one way on which stored source maps depend."""

import re
from urllib.parse import urljoin

import turbohtml

from ..schemas.limits import MAX_NESTING

_XHTML = re.compile(r"<\?xml|xhtml", re.IGNORECASE)
_XHTML_WITHIN = 4096
_SELF_CLOSED = re.compile(
    r"<(script|style|title|textarea|iframe|noscript|template|select|video|audio|canvas|object)(?=\s[^<>]*/>|/>)"
)
_CODE = re.compile(r"(<(script|style|textarea)(?:\s[^<>]*)?>)(.*?)(?=</\2|\Z)", re.IGNORECASE | re.DOTALL)


def build_tree(source: str, *, source_locations: bool = False) -> turbohtml.Document:
    """Parse as a browser does, but for two repairs, neither of which moves an offset."""
    if _XHTML.search(source, 0, _XHTML_WITHIN):
        # HTML ignores the slash of <script/>, and would take the rest of the page for the script.
        source = _SELF_CLOSED.sub(lambda tag: "<" + "link".ljust(len(tag[1])), source)
    tree = _parse(source, source_locations)
    if nests_deeper(tree, MAX_NESTING - 1):
        # Flattening puts an element's content beside it, where a script would pass for prose.
        tree = _parse(_CODE.sub(lambda code: code[1] + " " * len(code[3]), source), source_locations)
    return tree


def base_of(tree: turbohtml.Document | None, address: str) -> str:
    """The address that the page's relative links start from."""
    base = tree.select_one("base[href]") if tree is not None else None
    try:
        return urljoin(address, (base.attr("href") or "").strip()) if base is not None else address
    except ValueError:  # browsers, too, fall back on the page's address
        return address


def nests_deeper(tree: turbohtml.Document, depth: int) -> bool:
    return tree.xpath_one("/*" * (depth + 1)) is not None


def _parse(source: str, source_locations: bool) -> turbohtml.Document:
    return turbohtml.parse(source, source_locations=source_locations, allow_declarative_shadow_roots=False)
