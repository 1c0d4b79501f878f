"""The hash by which the crawler tells a new version of a page from the same one again.

Fingerprints are stored. Any change to their values makes every page look new once.
"""

import hashlib
from collections.abc import Iterator

import turbohtml
from turbohtml import Element, Node, Text

from .parsing import Document
from .visibility import BREAKING_TAGS, UNSEEN_TAGS, hidden_elements, is_frame


def fingerprint(document: Document) -> str:
    """A hash of the visible words outside navigation, header, footer and asides."""
    if document.tree is None:
        words = document.source.split()
    else:
        # A page that forgets to close its header has nothing outside it.
        words = _words(document.tree, with_frame=False) or _words(document.tree, with_frame=True)
    return hashlib.sha256(" ".join(words).encode()).hexdigest()[:32]


def _words(tree: turbohtml.Document, *, with_frame: bool) -> list[str]:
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
                gap = " " if tag in BREAKING_TAGS else ""
                parts.append(gap)
                if with_frame or not is_frame(node) or node in around_main:
                    stack.append((iter(node), gap))
                    break
        else:
            parts.append(stack.pop()[1])
    return "".join(parts).split()
