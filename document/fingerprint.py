"""The hash by which the crawler tells a new version of a page from the same one again.

Fingerprints are stored. Any change to their values stores pages once more, though that is no news.
"""

import hashlib
from collections.abc import Iterator

import turbohtml
from turbohtml import Element, Node, Text

from .parsing import Document
from .visibility import BREAKING_TAGS, UNSEEN_TAGS, hidden_elements, is_site_frame

_BREAK = "\0"  # which no text in a tree has


def fingerprint_of(lines: list[str]) -> str:
    return hashlib.sha256(" ".join(lines).encode()).hexdigest()[:32]


def content_lines(document: Document) -> list[str]:
    """The visible words outside the site's navigation, header, footer and asides, a line for each block."""
    if document.tree is None:
        return _tidy(document.source.split("\n"))
    # A page that forgets to close its header has nothing outside it.
    return _lines(document.tree, with_frame=False) or _lines(document.tree, with_frame=True)


def _tidy(lines: list[str]) -> list[str]:
    return [" ".join(words) for line in lines if (words := line.split())]


def _lines(tree: turbohtml.Document, *, with_frame: bool) -> list[str]:
    hidden = hidden_elements(tree)
    main = tree.select_one("main, [role=main]")
    around_main = set() if main is None else set(main.ancestors)  # never frame, whatever their names
    parts: list[str] = []
    stack: list[tuple[Iterator[Node], str]] = [(iter(tree), "")]
    while stack:
        for node in stack[-1][0]:
            if type(node) is Text:
                parts.append(node.data)
            elif type(node) is Element and (tag := node.tag) not in UNSEEN_TAGS and node not in hidden:
                gap = _BREAK if tag in BREAKING_TAGS else ""
                parts.append(gap)
                if with_frame or not is_site_frame(node) or node in around_main:
                    stack.append((iter(node), gap))
                    break
        else:
            parts.append(stack.pop()[1])
    return _tidy("".join(parts).split(_BREAK))
