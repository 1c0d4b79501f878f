"""The `auto` filter: the network scores every passage, and where it is unsure trafilatura has a vote.

trafilatura costs eight times as much, and is made for articles. So it is asked only where it tends to know better.
"""

from collections import defaultdict
from enum import Enum, auto
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....document.outline import Outline, Passage
from ....document.parsing import Document
from ....schemas.loading import loading
from . import by_network
from .features import PROSE_LENGTH, Floats

Mask = NDArray[np.bool_]
Lengths = NDArray[np.int_]

# In the network's log-odds. A score that the vote can turn is an unsure one.
_VOTE = 2
_CONTINUATION_BONUS = 1
_LIST_BONUS = 1

_MOST_UNSURE_SHARE = 1 / 3  # of what the network keeps
_LIST_PROSE_SHARE = 0.3
_POSTS_OF_A_THREAD = 3

_ARTICLE_META = 'meta:is([property="og:type"][content=article i], [property="article:published_time"])'
_ARTICLE_TYPES = ('Article"', 'BlogPosting"')
_THREAD_TYPES = ("DiscussionForumPosting", "QAPage")


class _Kind(Enum):
    UNFAMILIAR = auto()
    """In another language than the pages that the network was trained on, as its class names then tend to be."""
    ARTICLE = auto()
    OTHER = auto()


class _Trust(NamedTuple):
    """What it takes for trafilatura to count."""

    prose_share: float
    """It is asked if this much of the text in question is prose."""
    agreement: float
    """It may vote passages out if it keeps this much of what the network keeps."""


_TRUST = {_Kind.UNFAMILIAR: _Trust(0, 0), _Kind.ARTICLE: _Trust(0.4, 0.1), _Kind.OTHER: _Trust(0.6, 0.6)}


def choose(document: Document, outline: Outline, title: str) -> list[Passage]:
    passages = outline.passages
    margins = by_network.margins(outline, title)
    length = np.array([len(passage.text) for passage in passages])
    prose = (length - np.array([passage.linked for passage in passages])) * (length > PROSE_LENGTH)
    kept, in_question = margins > 0, margins > -_VOTE
    prose_share = prose[in_question].sum() / max(length[in_question].sum(), 1)

    voted = None
    if length[abs(margins) < _VOTE].sum() > _MOST_UNSURE_SHARE * length[kept].sum():
        kind = _kind_of(document)
        is_thread = kind is _Kind.OTHER and len(_body(outline, prose, kept)) >= _POSTS_OF_A_THREAD
        if prose_share >= _TRUST[kind].prose_share and not is_thread:
            voted = margins + _votes(document, outline, length * kept, _TRUST[kind].agreement)
    if voted is None:
        # The network undervalues the short entries of a page that is a list.
        voted = margins + (_LIST_BONUS if prose_share < _LIST_PROSE_SHARE else 0)

    kept = voted > 0
    if_continuing = np.maximum(margins, voted) + _CONTINUATION_BONUS > 0
    if prose[if_continuing & ~kept].any():
        for part in _body(outline, prose, kept)[1:]:
            kept[part] = if_continuing[part]
    return list(compress(passages, kept.tolist()))


def _kind_of(document: Document) -> _Kind:
    assert document.tree is not None
    if any(name in document.source for name in _THREAD_TYPES):
        return _Kind.OTHER
    if document.lang != "en":
        return _Kind.UNFAMILIAR
    if document.tree.select_one(_ARTICLE_META) is not None or any(name in document.source for name in _ARTICLE_TYPES):
        return _Kind.ARTICLE
    return _Kind.OTHER


def _votes(document: Document, outline: Outline, kept_length: Lengths, agreement: float) -> Floats:
    with loading():
        from . import by_trafilatura

    nodes = [passage.node for passage in by_trafilatura.choose(document.source, outline)]
    chosen = np.isin([passage.node for passage in outline.passages], nodes)
    may_drop = nodes and kept_length[chosen].sum() >= agreement * kept_length.sum()
    return np.where(chosen, _VOTE, -_VOTE if may_drop else 0).astype(np.float32)


def _body(outline: Outline, prose: Lengths, kept: Mask) -> list[list[int]]:
    """The prose that is marked up like most of the kept prose, by container, the one with most kept prose first.

    Several containers are the parts of an article between its advertisements, or the posts of a thread.
    """
    elements, parents = outline.elements, outline.parents
    paths = {0: 0}
    numbers: dict[tuple[int, str, str | None], int] = {}

    def path_of(element: int) -> int:
        """One number for all elements that have the same tags and classes from the root down."""
        unknown = []
        while element not in paths:
            unknown.append(element)
            element = parents[element]
        path = paths[element]
        for inner in reversed(unknown):
            step = (path, elements[inner].tag, elements[inner].attr("class"))
            path = paths[inner] = numbers.setdefault(step, len(numbers) + 1)
        return path

    alike: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for number in np.flatnonzero(prose).tolist():
        owner = outline.passages[number].owner
        alike[path_of(owner)][parents[owner]].append(number)
    kept_prose = (prose * kept).tolist()

    def weight(part: list[int]) -> int:
        return sum(kept_prose[number] for number in part)

    if not any(kept_prose):
        return []
    parts = max(alike.values(), key=lambda parts: sum(map(weight, parts.values())))
    return sorted(parts.values(), key=weight, reverse=True)
