"""Running heads, running feet and page numbers: what a document repeats in its margins."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from .paragraphs import Line

_NUMBER = r"(?:\d+|\b(?=[ivxl])l?x{0,3}(?:ix|iv|v?i{0,3})\b)"
_NUMBERS = re.compile(_NUMBER)
_PAGE_NUMBER = re.compile(rf"\W*(?:page |seite |p\. ?)?{_NUMBER}(?: ?(?:/|of|von) ?\d+)?\W*", re.IGNORECASE)
_NUMBERED = re.compile(rf"^{_NUMBER} | {_NUMBER}$")

# Of the page's height. What stands within a head is one too only if no body could start there.
_MARGIN = 0.18
_OUTER_MARGIN = 0.075
_MOST_ROWS = 3
_SET_APART = 1.5  # times the type's size
_WIDER = 1.15  # times the gap between other lines
_SET_APART_ON = 0.7  # of the pages that have a line in that place
_SHARE_OF_PAGES = 0.25
_FEWEST_PAGES = 3


def without_running_heads(pages: list[list[Line]]) -> list[list[Line]]:
    """A head changes with the chapter, so it is known by its place: one where most pages repeat another's words."""
    places = defaultdict[int, list[Line]](list)
    for lines in pages:
        for line in {*_marginal(lines, top=True), *_marginal(lines, top=False)}:
            places[round(line.baseline)].append(line)
    heads = set[Line]()
    # Where the body of other pages stands, a line that happens to repeat is no head.
    used = Counter(place for lines in pages for place in {round(line.baseline) for line in lines})
    for place, lines in places.items():
        wordings = Counter(wording for wording, _ in {(_wording(line), line.page) for line in lines})
        repeated = {line for line in lines if wordings[_wording(line)] > 1}
        count = len({line.page for line in repeated})
        is_head_alone = len({line.page for line in lines}) >= _SET_APART_ON * used[place]
        if is_head_alone and 2 * count >= used[place] and count >= _SHARE_OF_PAGES * len(pages):
            heads |= repeated | {line for line in lines if _NUMBERED.search(line.text)}
        heads |= {line for line in lines if _PAGE_NUMBER.fullmatch(line.text) and len(line.text) < 20}
    heads |= _unspaced_heads(pages)
    bodies = [[line for line in lines if line not in heads] for lines in pages]
    return bodies if any(bodies) else pages


def _unspaced_heads(pages: list[list[Line]]) -> set[Line]:
    """With no gap to set it apart, a head is known as the top line of nearly every page, in the outer margin."""
    tops = [max(lines, key=lambda line: line.baseline) for lines in pages if len(lines) > _MOST_ROWS]
    tops = [line for line in tops if 1 - line.height < _OUTER_MARGIN and not line.text.endswith(".")]
    wordings = Counter(map(_wording, tops))
    return {line for line in tops if wordings[_wording(line)] >= max(len(pages) - 1, _FEWEST_PAGES)}


def _wording(line: Line) -> str:
    return _NUMBERS.sub("", line.text).strip()


def _marginal(lines: list[Line], *, top: bool) -> Iterator[Line]:
    """The outermost rows that stand in the margin, with a gap between them and the rest."""
    inwards, pending, rows = sorted(lines, key=lambda line: line.baseline, reverse=top), [], 0
    margin = _MARGIN
    gaps = [abs(line.baseline - inner.baseline) for line, inner in pairwise(inwards)]
    spacings = [gap for gap, line in zip(gaps, inwards, strict=False) if gap > line.size / 2]
    closest = min(spacings) if len(spacings) > _MOST_ROWS else 0
    for gap, line in zip(gaps, inwards, strict=False):
        if rows == _MOST_ROWS or (1 - line.height if top else line.height) > margin:
            return
        pending.append(line)
        rows += gap > line.size / 2
        if gap > max(_SET_APART * line.size, _WIDER * closest):
            yield from pending
            pending, margin = [], _OUTER_MARGIN
