"""What the fast filter's network is told about passages and regions. None of it depends on words or spaces."""

import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ....document.outline import Passage
from .regions import Regions

Floats = NDArray[np.float32]

_OTHER, _LETTER, _WIDE, _DIGIT, _STOP, _COMMA, _COLON, _QUESTION, _QUOTE, _CURRENCY, _COPYRIGHT, _SYMBOL = range(12)
_KINDS = 12
_PUNCTUATION = {
    _STOP: ".!。！।۔։።",
    _COMMA: ",;，、；،",
    _COLON: ":：",
    _QUESTION: "?？؟",
    _QUOTE: '"“”„«»「」',
    _COPYRIGHT: "©",
    _SYMBOL: "|/·•…›»→>[]",
}
_LETTERS_PER_IDEOGRAPH = 2.5
PROSE_LENGTH = 80
_LONGEST_TITLE = 300


def passage_features(passages: Sequence[Passage], title: str) -> tuple[Floats, Floats]:
    """A row for each passage, and each one's length in Latin letters."""
    texts = [passage.text for passage in passages]
    characters = np.array(list(map(len, texts)))
    kinds = _kinds().take(np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32), mode="clip")
    rows = np.repeat(np.arange(len(texts)) * _KINDS, characters)
    counts = np.bincount(rows + kinds, minlength=len(texts) * _KINDS).reshape(-1, _KINDS)
    length = characters + (_LETTERS_PER_IDEOGRAPH - 1) * counts[:, _WIDE]
    last_kind = kinds[characters.cumsum() - 1]
    linked = np.array([passage.linked for passage in passages]) / characters
    nodes = np.array([passage.node for passage in passages])
    node_gaps = np.log1p(np.diff(nodes, prepend=nodes[0], append=nodes[-1])) / 2
    title = title[:_LONGEST_TITLE]
    first_copy = np.array(list(map({}.setdefault, texts, range(len(texts)))))
    prose = length * (1 - linked) * (length > PROSE_LENGTH)
    columns = [
        linked,
        np.log(length) / 2 - 1.5,
        np.minimum(length, 400) / 200,
        np.sqrt(length / length.sum()) * 3,
        prose > 0,
        linked > 0,
        (counts[:, _LETTER] + counts[:, _WIDE]) == 0,
        counts[:, _DIGIT] / length * 2,
        *np.log1p(counts[:, _DIGIT:].T) / 2,
        *(last_kind == kind for kind in (_DIGIT, _STOP, _COLON, _QUESTION, _QUOTE, _SYMBOL)),
        node_gaps[:-1],
        node_gaps[1:],
        np.log(np.bincount(first_copy)[first_copy]),
        first_copy < np.arange(len(texts)),
        [len(text) / len(title) if text in title else 0 for text in texts],
        np.arange(len(texts)) / len(texts),
        (length.cumsum() - length / 2) / length.sum(),
        (prose.cumsum() - prose / 2) / (prose.sum() + 1),
    ]
    return np.array(columns, np.float32).T, length.astype(np.float32)


def region_features(regions: Regions, passage_rows: Floats, length: Floats) -> Floats:
    """A row for each region: how much of the page's text and prose it holds, and where."""
    starts, ends, parents = regions.starts, regions.ends, regions.parents
    linked = length * passage_rows[:, 0]
    prose = (length - linked) * (length > PROSE_LENGTH)
    running = np.zeros((3, len(length) + 1))
    running[:, 1:] = np.cumsum([length, linked, prose], axis=1, dtype=np.float64)
    all_text, all_linked, all_prose = running[:, ends] - running[:, starts]
    page_prose = all_prose[0] + 1
    count = ends - starts
    children = np.bincount(parents[1:], minlength=len(parents))
    # Prose that stands directly in a region's children marks the body of an article.
    direct_prose = np.bincount(parents, all_prose * (count == 1), minlength=len(parents))
    body = direct_prose.argmax()
    columns = [
        np.log(all_text) / 3 - 1.5,
        np.log(count) / 2,
        np.log(all_text / count) / 2 - 1.5,
        np.log1p(children) / 2,
        np.log1p(children[parents]) / 2,
        all_linked / all_text,
        all_prose / all_text,
        np.sqrt(all_text / all_text[0]),
        np.sqrt(all_prose / page_prose),
        all_prose / page_prose,
        all_text / all_text[parents],
        all_prose / (all_prose[parents] + 1),
        direct_prose / page_prose,
        direct_prose / (direct_prose[body] + 1),
        running[2, starts] / page_prose,
        1 - running[2, ends] / page_prose,
        ends <= starts[body],
        starts >= ends[body],
        starts == starts[parents],
        ends == ends[parents],
        count == 1,
        np.log(_lookalikes(regions)) / 2,
    ]
    return np.array(columns, np.float32).T


def _lookalikes(regions: Regions) -> NDArray[np.intp]:
    """For each region, how many of its siblings bear the same names: the cards of a list, the posts of a thread."""
    keys = regions.parents * len(regions.namings) + regions.naming
    _, group, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return counts[group]


@cache
def _kinds() -> NDArray[np.uint8]:
    """The kind of each character of Unicode's first plane."""
    by_category = {"Nd": _DIGIT, "Sc": _CURRENCY, "So": _SYMBOL} | dict.fromkeys(("Ll", "Lu", "Lo"), _LETTER)
    kinds = np.array([by_category.get(unicodedata.category(chr(code)), _OTHER) for code in range(0x3040)], np.uint8)
    kinds = np.pad(kinds, (0, 0x10000 - len(kinds)))
    kinds[0x3040:0xD7A4] = _WIDE  # kana, ideographs and Hangul
    kinds[0xFF10:0xFF1A] = _DIGIT
    for kind, marks in _PUNCTUATION.items():
        kinds[[ord(mark) for mark in marks]] = kind
    return kinds
