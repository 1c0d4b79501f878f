"""What a reader sees of a tree, as far as that can be told without style sheets and scripts."""

import re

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
_LONGEST_NOTICE = 60  # words


def hidden_elements(tree: turbohtml.Document) -> set[turbohtml.Element]:
    """The elements that their attributes hide, and notices for browsers without scripts."""
    return {element for element in tree.select(_MAYBE_HIDDEN) if _is_hidden(element)}


def _is_hidden(element: turbohtml.Element) -> bool:
    if element.tag in ("html", "body"):  # hidden only until a script has run
        return False
    if element.tag == "noscript":  # some forums put the whole thread here
        return len(element.text.split(maxsplit=_LONGEST_NOTICE)) <= _LONGEST_NOTICE
    if "hidden" in element.attrs:
        is_streamed = (element.attr("id") or "").startswith("S:")  # React sends content so, then moves it into view
        return not is_streamed and element.attr("hidden") != "until-found"
    return _HIDING_STYLE.search(element.attr("style") or "") is not None
