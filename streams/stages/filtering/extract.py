"""The filter stage: a document's title, date, language and main text."""

from collections.abc import Sequence
from dataclasses import dataclass

from ....document.language import declared_language, detected_language
from ....document.outline import Outline, Passage
from ....document.parsing import Document
from ....document.scripted import embedded_article
from ....document.visibility import is_frame
from ....schemas.errors import WebglossError
from ....schemas.source_map import NO_NODE, Block
from .metadata import published_of, title_of

FILTERS = ("trafilatura", "fast", "none")

# In characters. Both filters go by the weight of prose, and guess on a page that has next to none.
_SMALL_PAGE = 2000
_TOO_LITTLE_TO_CHOOSE = 400


@dataclass(frozen=True)
class Extraction:
    """What the filter keeps of a page."""

    title: str | None
    published: str | None
    lang: str | None
    text: str
    blocks: tuple[Block, ...]


def check_filter(filter_name: str) -> None:
    if filter_name not in FILTERS:
        raise WebglossError(f"There is no filter {filter_name!r}: choose one of {', '.join(FILTERS)}.")


def extract(document: Document, filter_name: str) -> Extraction:
    """Keep the visible blocks that the named filter chooses. Plain text passes through, and has no blocks."""
    check_filter(filter_name)
    tree = document.tree
    if tree is None:
        return Extraction(None, None, document.lang, document.plain_text or "", ())
    title = title_of(tree)
    if article := embedded_article(document):
        text = "\n".join(article)
        lang = declared_language(tree) or detected_language(text)
        return Extraction(title, published_of(tree), lang, text, (Block(0, len(text), NO_NODE),))
    kept = _choose("none" if document.is_converted else filter_name, document.outline, document.source, title or "")
    text = "\n".join(passage.text for passage in kept)
    return Extraction(title, published_of(tree), document.lang, text, _blocks(kept))


def _choose(filter_name: str, outline: Outline, source: str, title: str) -> list[Passage]:
    """Where a filter keeps nothing, a simpler rule decides: a page with visible text never comes out empty."""
    if filter_name == "none":
        return outline.passages
    if _length(outline.passages) < _SMALL_PAGE and 0 < _length(unframed := _unframed(outline)) < _TOO_LITTLE_TO_CHOOSE:
        return unframed
    if filter_name == "trafilatura":
        from . import by_trafilatura  # slow to import

        if kept := by_trafilatura.choose(source, outline):
            return kept
    from . import by_network  # needs numpy

    return by_network.choose(outline, title) or _unframed(outline) or outline.passages


def _length(passages: Sequence[Passage]) -> int:
    return sum(len(passage.text) for passage in passages)


def _unframed(outline: Outline) -> list[Passage]:
    """The main heading, and what stands outside navigation, header, footer and asides."""
    framed = [False]
    for element, parent in zip(outline.elements[1:], outline.parents[1:], strict=True):
        framed.append(framed[parent] or is_frame(element))
    return [
        passage
        for passage in outline.passages
        if not framed[passage.owner] or (outline.elements[passage.owner].tag == "h1" and not passage.linked)
    ]


def _blocks(passages: Sequence[Passage]) -> tuple[Block, ...]:
    blocks = []
    start = 0
    for passage in passages:
        blocks.append(Block(start, start + len(passage.text), passage.node, passage.hidden))
        start += len(passage.text) + 1
    return tuple(blocks)
