"""The `trafilatura` filter.

trafilatura's output has no way back to the source. So it is shown a skeleton of the page, in which each passage
starts with a character of its own, and we keep the passages whose characters come out. The skeleton lacks all that
holds no text, which also makes trafilatura faster.
"""

import re
from html import escape

import trafilatura
from turbohtml import Element

from ....document.outline import Outline, Passage

# Rare ideographs: trafilatura deletes private-use characters.
_FIRST_MARK, _LAST_MARK = 0x20000, 0x2A6D6
_MARK = re.compile(f"[{chr(_FIRST_MARK)}-{chr(_LAST_MARK)}]")
_ATTRIBUTES_READ = ("id", "class", "role", "itemprop", "aria-hidden", "href")
_FORUM = '"DiscussionForumPosting"'
_FORUM_NOTE = f'<script type="application/ld+json">{{"@type": {_FORUM}}}</script>'

# Past these, trafilatura takes seconds, or its parser silently drops text.
_MOST_PASSAGES = 10_000
_MOST_ELEMENTS = 50_000
_DEEPEST = 240


def choose(source: str, outline: Outline) -> list[Passage]:
    """Nothing, if the page is beyond trafilatura."""
    if len(outline.passages) > _MOST_PASSAGES or len(outline.elements) > _MOST_ELEMENTS or _depth(outline) > _DEEPEST:
        return []
    skeleton = _skeleton(outline, _FORUM_NOTE if _FORUM in source else "")
    extracted = trafilatura.extract(skeleton, include_comments=False) or ""
    numbers = {ord(mark) - _FIRST_MARK for mark in _MARK.findall(extracted)}
    return [outline.passages[number] for number in sorted(numbers)]


def _depth(outline: Outline) -> int:
    depths = [0]
    for parent in outline.parents[1:]:
        depths.append(depths[parent] + 1)
    return max(depths)


def _skeleton(outline: Outline, head: str) -> str:
    elements, parents = outline.elements, outline.parents
    parts = [f"<!DOCTYPE html><html><head>{head}</head>"]
    open_elements = [0]
    previous_owner = None
    for number, passage in enumerate(outline.passages):
        # An element's index is above those of its ancestors, so the two paths meet where their indexes do.
        path = []
        element = passage.holder
        while element != open_elements[-1]:
            if element > open_elements[-1]:
                path.append(element)
                element = parents[element]
            else:
                parts.append(f"</{elements[open_elements.pop()].tag}>")
        if passage.owner == previous_owner:
            parts.append("<br>")
        previous_owner = passage.owner
        for element in reversed(path):
            parts.append(_start_tag(elements[element]))
            open_elements.append(element)
        parts.append(_marked(number, passage))
    return "".join(parts)


def _start_tag(element: Element) -> str:
    attributes = (f' {name}="{escape(value)}"' for name in _ATTRIBUTES_READ if (value := element.attr(name)))
    return f"<{element.tag}{''.join(attributes)}>"


def _marked(number: int, passage: Passage) -> str:
    text = chr(_FIRST_MARK + number) + _MARK.sub("一", passage.text)
    if passage.linked and passage.holder == passage.owner:
        return f"{escape(text[: -passage.linked], False)}<a>{escape(text[-passage.linked :], False)}</a>"
    return escape(text, False)
