"""Finds the comments that readers have left on a page."""

import re
from collections.abc import Iterator

from ....document.outline import Outline, Passage
from ....document.visibility import is_frame
from .sections import name_of

_COMMENTS_NAME = re.compile(
    r"comment(?!ary|ator)|kommentar|komentar|comentari|reactie|disqus|responses|replies|discussion", re.IGNORECASE
)
_COMMENTS_HEADING = re.compile(
    r"(?:\d+ |one |readers?['’]? |leser-?)?(?:comments?|responses?|replies|thoughts on .*|kommentare?|commentaires?"
    r"|comentarios?|comentários?|commenti|reacties?|komentarze|комментари[ийя]|コメント|评论)(?: to .*)?[\s\d():]*",
    re.IGNORECASE,
)
_REPLY_FORM_NAME = re.compile(r"comment-?form|\brespond\b", re.IGNORECASE)
_CONTROL_TAGS = frozenset({"form", "button", "select", "textarea"})
_HEADING_TAGS = frozenset({"h2", "h3", "h4", "h5", "h6"})


def comments(outline: Outline) -> list[Passage]:
    """What readers wrote, with their names and dates, but not the form to reply in."""
    elements = outline.elements
    of_page = outline.lineage(passage.owner for passage in outline.passages if passage.tag == "h1")
    sections, controls = set(), set()
    for number, element in enumerate(elements):
        if number in of_page or element.tag in ("html", "body", "main"):
            continue
        name = f"{name_of(element)} {element.attr('itemprop') or ''} {element.attr('itemtype') or ''}"
        if element.tag in _CONTROL_TAGS or _REPLY_FORM_NAME.search(name) or "recent" in name:
            controls.add(number)
        elif _COMMENTS_NAME.search(name) and element.closest("pre, code") is None:
            sections.add(number)
    sections.update(_under_comment_headings(outline))
    inside, is_control = outline.within(sections.__contains__), outline.within(controls.__contains__)
    return [
        passage
        for passage in outline.passages
        if inside(passage.holder) and not is_control(passage.holder) and passage.linked < len(passage.text)
    ]


def _under_comment_headings(outline: Outline) -> Iterator[int]:
    """The elements that follow a heading such as "12 comments" in its container, up to a heading of its rank."""
    elements, parents = outline.elements, outline.parents
    numbers = {
        passage.owner
        for passage in outline.passages
        if passage.tag in _HEADING_TAGS and _COMMENTS_HEADING.fullmatch(passage.text)
    }
    end = 0
    for heading in sorted(numbers):
        for number in range(max(heading + 1, end), len(elements)):
            end = number
            if parents[number] < parents[heading]:
                break
            if parents[number] == parents[heading]:
                if elements[number].tag == elements[heading].tag:
                    break
                if not is_frame(elements[number]):
                    yield number
