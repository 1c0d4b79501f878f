"""Joining printed lines into paragraphs. In doubt lines are joined, since a break would cut a name in two."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

_ENDS_SENTENCE = re.compile(r"""(?<!\b[A-Z])(?<!\b(?:St|Mr|Dr|Mt))(?<!\bMrs)[.!?:。！？]["'”’)\]]*$""")
_ITEM = re.compile(r"[•◦▪■●‣∙*\uf0a7\uf0b7]|\(?\d{1,2}[.)] [A-Z]|\d+(?:\.\d+)+\.? [A-Z]")
_LEADER = re.compile(r"(?:\. ?){4}\w+$")
_WORD = re.compile(r"\w+(?:-\w+)*")
_UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_HYPHENS = ("-", "\u2010", "\xad")
# As in "pre- and post-war".
_CONJUNCTIONS = frozenset({"and", "und", "oder", "bzw", "och"})

# In multiples of the type's size.
_CLOSEST_LINES = 0.8
_WIDEST_SPACING = 2.6
_ROOM_FOR_A_WORD = 3

_PARAGRAPH_GAP = 1.25
_OTHER_SIZE = 1.14
_LONGEST_HEADING = 200


class Line(NamedTuple):
    """A printed line, measured in points. `baseline` grows upwards, and so does `height`, from 0 to 1 on the page."""

    text: str
    page: int
    left: float
    right: float
    baseline: float
    height: float
    size: float


@dataclass(frozen=True)
class Paragraph:
    """`pages` has, for each page that the paragraph stands on, the offset in `text` at which it gets there."""

    text: str
    pages: dict[int, int]
    size: float
    is_heading: bool

    @property
    def page(self) -> int:
        return next(iter(self.pages))


def paragraphs_of(lines: Sequence[Line]) -> list[Paragraph]:
    if not lines:
        return []
    spacings, groups = _spacings(lines), [[lines[0]]]
    margin = lines[0].right
    for above, line in pairwise(lines):
        if _starts_paragraph(above, line, spacings.get(round(above.size), _WIDEST_SPACING), margin):
            groups.append([])
        is_below = groups[-1] and line.page == above.page and line.baseline < above.baseline
        margin = max(margin, line.right) if is_below else line.right
        groups[-1].append(line)
    words = Counter(_WORD.findall("\n".join(line.text for line in lines).lower()))
    body_size = _commonest_size(lines)
    return [_joined(group, words, body_size) for group in groups]


def _commonest_size(lines: Sequence[Line]) -> int:
    sizes = Counter[int]()
    for line in lines:
        sizes[round(line.size)] += len(line.text)
    return sizes.most_common(1)[0][0]


def _spacings(lines: Sequence[Line]) -> dict[int, float]:
    """For each size of type, how far apart the lines of a paragraph stand: the lower quartile of all the gaps."""
    gaps = defaultdict[int, list[float]](list)
    for above, line in pairwise(lines):
        gap = (above.baseline - line.baseline) / above.size
        if above.page == line.page and round(above.size) == round(line.size) and gap > _CLOSEST_LINES:
            gaps[round(above.size)].append(gap)
    return {size: sorted(found)[len(found) // 4] for size, found in gaps.items()}


def _starts_paragraph(above: Line, line: Line, spacing: float, margin: float) -> bool:
    gap = (above.baseline - line.baseline) / above.size
    if above.page == line.page and abs(gap) < _CLOSEST_LINES and line.left >= above.right:
        return False  # the rest of the line, after a raised or lowered mark
    if max(above.size, line.size) > _OTHER_SIZE * min(above.size, line.size):
        return not (_is_hyphenated(above.text) and line.text[0].islower() and above.page == line.page)
    if _is_hyphenated(above.text):
        return False
    if _ITEM.match(line.text) or _LEADER.search(above.text[-20:]):
        return True
    ends_sentence = bool(_ENDS_SENTENCE.search(above.text[-8:]))
    if above.page != line.page or gap < 0:  # the top of a page or of a column
        return ends_sentence
    if gap > min(_PARAGRAPH_GAP * spacing, _WIDEST_SPACING):
        return True
    is_short = above.right < max(margin, line.right) - _ROOM_FOR_A_WORD * above.size
    return (ends_sentence or above.text[-1].isdigit()) and is_short and not line.text[0].islower()


def _is_hyphenated(text: str) -> bool:
    return text.endswith(_HYPHENS) and text[-2:-1].isalnum()


def _joined(lines: list[Line], words: Counter[str], body_size: int) -> Paragraph:
    parts, pages, length = list[str](), dict[int, int](), 0
    for line, below in zip(lines, [*lines[1:], None], strict=True):
        pages.setdefault(line.page, length)
        parts.append(_running_on(line.text, below.text, words) if below else line.text)
        length += len(parts[-1])
    size = lines[0].size
    return Paragraph("".join(parts), pages, size, size > _OTHER_SIZE * body_size and length <= _LONGEST_HEADING)


def _running_on(text: str, following: str, words: Counter[str]) -> str:
    """A line with the ending that the next one is joined to: a space, its hyphen, or neither."""
    if not (_is_hyphenated(text) and (second := _WORD.match(following))):
        return text if _UNSPACED.match(text[-1]) and _UNSPACED.match(following) else f"{text} "
    head, tail = _WORD.findall(text)[-1], second[0]
    whole, compound = words[f"{head}{tail}".lower()], words[f"{head}-{tail}".lower()]
    if text.endswith("\xad") or whole > compound:
        return text[:-1]
    if tail in _CONJUNCTIONS:
        return f"{text} "
    # Coca-Cola and COVID-19 have hyphens of their own.
    is_name = (tail[0].isupper() and not (head.isupper() and tail.isupper())) or (head.isupper() and tail.islower())
    return text if compound or is_name or tail[0].isdigit() or head[-1].isdigit() else text[:-1]
