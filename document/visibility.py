"""What a reader sees of a tree, as far as that can be told without style sheets and scripts."""

import re
from itertools import islice

import turbohtml

# fmt: off
BREAKING_TAGS = frozenset({
    "address", "article", "aside", "blockquote", "body", "br", "button", "caption", "center", "dd", "details",
    "dialog", "dir", "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4",
    "h5", "h6", "header", "hgroup", "hr", "html", "legend", "li", "listing", "main", "marquee", "menu", "nav",
    "noscript", "ol", "optgroup", "option", "p", "plaintext", "pre", "search", "section", "select", "summary", "table",
    "tbody", "td", "text", "textarea", "tfoot", "th", "thead", "tr", "ul", "xmp",
})
UNSEEN_TAGS = frozenset({
    "annotation", "annotation-xml", "audio", "canvas", "datalist", "defs", "desc", "head", "iframe", "metadata",
    "noembed", "noframes", "rp", "rt", "script", "style", "symbol", "template", "title", "video",
})
# fmt: on

_MAYBE_HIDDEN = "noscript, [hidden], [style*=none i], [style*=hidden i]"
_HIDING_STYLE = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
_PANEL = re.compile(r"accordion|collaps|faq|tab-?(?:pane|content)", re.IGNORECASE)
_LONGEST_NOTICE = 400  # characters
_NODES_READ = 2000

_FRAME_TAGS = frozenset({"nav", "header", "footer", "aside"})
_FRAME_ROLES = frozenset({"navigation", "banner", "contentinfo", "complementary"})
# Whole names only: "has-sidebar" and "below-header" are what pages call their content.
_FRAME_NAMES = frozenset(
    prefix + name
    for name in ("nav", "navbar", "navigation", "header", "masthead", "footer", "sidebar", "aside")
    for prefix in ("", "site", "site-", "site_", "global-", "page-", "page_", "main-")
) - {"page-header", "page_header"}  # these hold the page's own heading
_CONTAINER_TAGS = frozenset({"div", "section", "ul", "p", "table", "td", "span"})


def is_frame(element: turbohtml.Element) -> bool:
    """Whether the markup calls this navigation, a header, a footer or an aside."""
    if element.tag not in _CONTAINER_TAGS:
        return element.tag in _FRAME_TAGS
    names = f"{element.attr('id') or ''} {element.attr('class') or ''}".lower().split()
    return not _FRAME_NAMES.isdisjoint(names) or element.attr("role") in _FRAME_ROLES


def is_site_frame(element: turbohtml.Element) -> bool:
    """Like `is_frame`, except that an article's own header and footer belong to it."""
    if not is_frame(element):
        return False
    name = f"{element.tag} {element.attr('id')} {element.attr('class')}"
    is_own = ("header" in name or "footer" in name) and "site" not in name and element.select_one("nav") is None
    return not (is_own and element.closest("article, main, [role=main]") is not None)


def hidden_elements(tree: turbohtml.Document) -> set[turbohtml.Element]:
    """The elements that their attributes hide, and notices for browsers without scripts."""
    hidden = {element for element in tree.select(_MAYBE_HIDDEN) if _is_hidden(element)}
    return hidden - _cloaks(tree, hidden) if hidden else hidden


def _is_hidden(element: turbohtml.Element) -> bool:
    if element.tag in ("html", "body"):  # hidden only until a script has run
        return False
    if element.tag == "noscript":  # some forums put the whole thread here
        return not _has_prose(element)
    if "hidden" in element.attrs:
        is_streamed = (element.attr("id") or "").startswith("S:")  # React sends content so, then moves it into view
        if is_streamed or element.attr("hidden") == "until-found":
            return False
    elif not _HIDING_STYLE.search(element.attr("style") or ""):
        return False
    # A closed tab or accordion is a click away, like <details>.
    return not _PANEL.search(f"{element.attr('role')} {element.attr('id')} {element.attr('class')}")


def _cloaks(tree: turbohtml.Document, hidden: set[turbohtml.Element]) -> set[object]:
    """Wrappers that hide the page itself until a script has run: those around its main heading and its prose."""
    heading = next(tree.iter_elements("h1"), None)
    wrappers = [] if heading is None else [node for node in heading.ancestors if node in hidden]
    return set(wrappers) if wrappers and _has_prose(wrappers[-1]) else set()


def _has_prose(element: turbohtml.Node) -> bool:
    length = 0
    for node in islice(element.descendants, _NODES_READ):
        if isinstance(node, turbohtml.Text) and getattr(node.parent, "tag", None) not in UNSEEN_TAGS:
            length += len(node.data.strip())
            if length > _LONGEST_NOTICE:
                return True
    return False
