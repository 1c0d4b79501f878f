"""From spans of a page's text back to the characters of its source.

Text nodes carry no positions, and a parser may move or merge them. So the source is parsed again with a marker, which
holds its own offset, at the start of every run of text: wherever the parser puts the run, its marker goes too.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import turbohtml
from turbohtml import Element, Text

from ..schemas.source_map import Block
from .tree import build_tree

Range = tuple[int, int]

# Where a <span> would be shown as text, dropped, or would hide its content.
_NO_MARKUP_TAGS = frozenset({"textarea", "select", "option", "svg", "math", "xmp", "plaintext"})

# A marker follows leading white space, for the parser treats a run of that alone differently.
_BEFORE_TEXT = re.compile(
    r"(?:\A|>)(?:[\t\n\f \0]|&(?:Tab;|NewLine;|#0*(?:9|10|12|13|32)(?!\d);?|#[xX]0*(?:[9aAcCdD]|20)(?![\da-fA-F]);?))*+"
    r"(?!<[a-zA-Z!?]|</.|\Z)",
    re.DOTALL,
)
# Neither decoding nor a character reference can produce a lone surrogate.
_MARKER = re.compile("\ud800([0-9]+)\ud801")
_ATOM = re.compile(r"[^\s&<>\0]+|&(?:#[xX][0-9a-fA-F]+|#[0-9]+|[a-zA-Z0-9]{1,32});?|[&<>]")
_NOT_SPACE = re.compile(r"\S")
_SPACE_AFTER_TAGS = re.compile(
    r"""(?:<!--[^<>]*?-->|</[\w-]++>|<(?:span|a|b|i|em|strong)\b(?:[^<>"']|"[^<>"]*+")*+>)++(\s++)<""", re.IGNORECASE
)


class _Piece(NamedTuple):
    """A word, or a part of one, in both places. It is a character reference if the two differ in length."""

    start: int
    end: int
    source_start: int
    source_end: int
    markable: bool = True


def source_ranges(source: str, text: str, blocks: Sequence[Block], spans: Sequence[Range]) -> list[list[Range]]:
    """For each span of `text`, the ranges of `source` that hold its characters, each safe to wrap in a `<span>`.

    A span is split wherever a tag or comment intervenes. Its list is empty where markup cannot go. Plain text has no
    blocks, and each of its spans is one range.
    """
    if not spans:
        return []
    if not blocks:
        return _plain_ranges(text, spans)
    page = _MarkedPage(source)
    pieces = [piece for block in _touched(blocks, spans) for piece in page.pieces(text, block)]
    ends = [piece.end for piece in pieces]
    return [_ranges(source, text, list(_within(pieces, bisect_right(ends, span[0]), span))) for span in spans]


def _plain_ranges(text: str, spans: Sequence[Range]) -> list[list[Range]]:
    folded = [pair.start() for pair in re.finditer("\r\n", text)]
    return [[(start - bisect_left(folded, start), end - bisect_left(folded, end))] for start, end in spans]


def _touched(blocks: Sequence[Block], spans: Sequence[Range]) -> list[Block]:
    starts, ends = [block.start for block in blocks], [block.end for block in blocks]
    numbers = {number for start, end in spans for number in range(bisect_right(ends, start), bisect_left(starts, end))}
    return [blocks[number] for number in sorted(numbers)]


class _MarkedPage:
    def __init__(self, source: str) -> None:
        self.source = source
        marked = _BEFORE_TEXT.sub(lambda before: f"{before[0]}\ud800{before.end()}\ud801", source)
        self.nodes = list(build_tree(marked).descendants)
        self.no_markup: set[object] = set()
        for node in self.nodes:
            if isinstance(node, Element) and (node.tag in _NO_MARKUP_TAGS or node.parent in self.no_markup):
                self.no_markup.add(node)

    def pieces(self, text: str, block: Block) -> Iterator[_Piece]:
        """Each piece is checked against the text, so that a map from another page marks nothing wrongly."""
        cursor = block.start
        for characters, source_start, source_end in self._atoms(block):
            found = _NOT_SPACE.search(text, cursor, block.end)
            if found is None:
                return
            start = found.start()
            if not text.startswith(characters, start, block.end):
                yield _Piece(start, block.end, 0, 0, markable=False)
                return
            cursor = start + len(characters)
            yield _Piece(start, cursor, source_start, source_end, markable=source_end > source_start)
            if cursor == block.end:
                return
        yield _Piece(cursor, block.end, 0, 0, markable=False)

    def _atoms(self, block: Block) -> Iterator[tuple[str, int, int]]:
        """The words from the block's first node on, each with its source range, which is empty if unmarkable."""
        hidden = set(block.hidden)
        number = block.node
        while number < len(self.nodes):
            node = self.nodes[number]
            if number in hidden:
                number += len(list(node.descendants))
            elif isinstance(node, Text) and node.parent in self.no_markup:
                yield from ((word, 0, 0) for word in _MARKER.sub("", node.data).split())
            elif isinstance(node, Text):
                _, *runs = _MARKER.split(node.data)
                for offset, run in zip(runs[::2], runs[1::2], strict=True):
                    yield from _atoms_of_run(self.source, int(offset), len("".join(run.split())))
            number += 1


def _atoms_of_run(source: str, offset: int, length: int) -> Iterator[tuple[str, int, int]]:
    """The first `length` characters that `source` spells from `offset` on, white space aside."""
    while length > 0 and (atom := _ATOM.search(source, offset)):
        characters, offset = atom[0], atom.end()
        if characters[0] == "&":
            characters, spelled = _reference(characters)
            offset = atom.start() + spelled
        for word in characters.split():
            length -= len(word)
            yield word, atom.start(), offset


@lru_cache(maxsize=1024)
def _reference(candidate: str) -> tuple[str, int]:
    """What the reference at the start of `candidate` stands for, and its length: `&notit;` holds only `&not`."""
    token = next(turbohtml.tokenize(candidate, resolve_references=False))
    if token.type is not turbohtml.TokenType.CHARACTER_REFERENCE:
        return "&", 1
    meaning, spelling = token.data or "", token.source or ""
    if not spelling.endswith(";") or (len(meaning) > 1 and meaning.endswith(";")):
        return meaning[0], len(spelling) - len(meaning) + 1  # the token runs on into the letters that follow
    return meaning, len(spelling)


def _within(pieces: list[_Piece], first: int, span: Range) -> Iterator[_Piece]:
    for number in range(first, len(pieces)):
        piece = pieces[number]
        start, end = max(piece.start, span[0]), min(piece.end, span[1])
        if start >= end:
            return
        shift = piece.source_start - piece.start
        if piece.source_end - piece.end == shift:
            yield _Piece(start, end, start + shift, end + shift, piece.markable)
        else:
            yield piece._replace(markable=piece.markable and (start, end) == (piece.start, piece.end))


def _ranges(source: str, text: str, pieces: list[_Piece]) -> list[Range]:
    if not pieces or not all(piece.markable for piece in pieces):
        return []
    ranges = [(pieces[0].source_start, pieces[0].source_end)]
    for before, piece in pairwise(pieces):
        start, end = ranges[-1]
        tag_start = source.find("<", end, piece.source_start)
        if tag_start < 0 and end <= piece.source_start:
            ranges[-1] = (start, piece.source_end)
        elif tag_start < 0 or text[before.end : piece.start] != " ":
            ranges.append((piece.source_start, piece.source_end))
        elif tag_start > end:  # the space stands before the tag, after it, or alone between two tags
            ranges[-1:] = [(start, tag_start), (piece.source_start, piece.source_end)]
        else:
            tag_end = source.rfind(">", end, piece.source_start) + 1
            if tag_end == piece.source_start and (space := _SPACE_AFTER_TAGS.match(source, end, tag_end)):
                ranges.append(space.span(1))
            ranges.append((tag_end, piece.source_end))
    return ranges
