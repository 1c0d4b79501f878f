"""The filter stage: a document's title, date, language and main text."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...schemas.errors import WebglossError
from ...schemas.source_map import Block
from .document import Document
from .metadata import published_of, title_of
from .outline import Passage, outline_of

FILTERS = ("trafilatura", "fast", "none")


@dataclass(frozen=True)
class Extraction:
    title: str | None
    published: str | None
    lang: str | None
    text: str
    blocks: tuple[Block, ...]


def extract(document: Document, filter_name: str) -> Extraction:
    """Keep the visible blocks that the named filter chooses. Plain text passes through, and has no blocks."""
    if filter_name not in FILTERS:
        raise WebglossError(f"There is no filter {filter_name!r}: choose one of {', '.join(FILTERS)}.")
    tree = document.tree
    if tree is None:
        return Extraction(None, None, document.lang, document.plain_text or "", ())
    outline = outline_of(tree)
    kept = outline.passages
    if filter_name != "none":
        from . import by_trafilatura

        kept = by_trafilatura.choose(document.source, outline) or kept
    text = "\n".join(passage.text for passage in kept)
    return Extraction(title_of(tree), published_of(tree), document.lang, text, _blocks(kept))


def _blocks(passages: Sequence[Passage]) -> tuple[Block, ...]:
    blocks = []
    start = 0
    for passage in passages:
        blocks.append(Block(start, start + len(passage.text), passage.node, passage.hidden))
        start += len(passage.text) + 1
    return tuple(blocks)
