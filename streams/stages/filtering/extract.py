"""The filter stage: a document's title, date, language and main text."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec import structs

from ....document.language import declared_language, detected_language
from ....document.offers import Offer, offer_of
from ....document.outline import Passage
from ....document.parsing import Document
from ....document.scripted import embedded_article
from ....document.selection import selected
from ....schemas.errors import WebglossError
from ....schemas.loading import loading
from ....schemas.records import Rest
from ....schemas.source_map import NO_NODE, Block
from .comments import comments
from .dialogs import without_dialogs
from .metadata import published_of, title_of
from .promotions import promotions
from .rest import notes_of, rest_of
from .sections import unframed, without_pagers, without_twins

FILTERS = ("auto", "trafilatura", "fast", "none")

# In characters. The filters go by the weight of prose, and guess on a page that has next to none.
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
    rest: Rest = field(default_factory=Rest)


def check_filter(filter_name: str) -> None:
    if filter_name not in FILTERS:
        raise WebglossError(f"There is no filter {filter_name!r}: choose one of {', '.join(FILTERS)}.")


def extract(
    document: Document, filter_name: str, *, with_comments: bool = False, select: str | None = None
) -> Extraction:
    """Keep the visible blocks that `select` or else the filter chooses. Plain text passes through, with no blocks."""
    check_filter(filter_name)
    tree = document.tree
    if tree is None:
        return Extraction(None, None, document.lang, document.plain_text or "", ())
    title = title_of(tree)
    if kept := selected(tree, select):
        rest = structs.replace(rest_of(document.outline, {passage.node for passage in kept}, [], []), select=select)
        text = "\n".join(passage.text for passage in kept)
        return Extraction(title, published_of(document), document.lang, text, _blocks(kept), rest)
    if article := embedded_article(document):
        text = "\n".join(article)
        lang = declared_language(tree) or detected_language(text)
        return Extraction(title, published_of(document), lang, text, (Block(0, len(text), NO_NODE),))
    kept = _choose(filter_name, document, title or "")
    outline, is_auto = document.outline, filter_name == "auto" and not document.is_converted
    kept = without_twins(outline, without_pagers(tree, outline, kept)) if is_auto else kept
    offer = offer_of(document, title or "") if is_auto else Offer([], [])
    nodes = {passage.node for passage in kept}
    notes = notes_of(outline, title or "", nodes)
    promoted = promotions(outline, [*kept, *notes])
    nodes -= promoted if is_auto else set()
    nodes.update(passage.node for passage in (*offer.shown, *(comments(outline) if with_comments else ())))
    kept = [passage for passage in outline.passages if passage.node in nodes]
    notes = [passage for passage in notes if passage.node not in nodes and passage.node not in promoted]
    text, rest = "\n".join(passage.text for passage in kept), rest_of(outline, nodes, notes, offer.unshown)
    return Extraction(title, published_of(document), document.lang, text, _blocks(kept), rest)


def _choose(filter_name: str, document: Document, title: str) -> list[Passage]:
    """Where a filter keeps nothing, a simpler rule decides: a page with visible text never comes out empty."""
    outline = document.outline
    if filter_name == "none" or document.is_converted or not outline.passages:
        return outline.passages
    if filter_name == "auto" and document.tree is not None:
        outline = without_dialogs(document.tree, outline, title)
    if _length(outline.passages) < _SMALL_PAGE and 0 < _length(short := unframed(outline)) < _TOO_LITTLE_TO_CHOOSE:
        return short
    if filter_name == "trafilatura":
        with loading():
            from . import by_trafilatura

        if kept := by_trafilatura.choose(document.source, outline):
            return kept
    with loading():
        from . import by_both, by_network  # need numpy

    kept = by_both.choose(document, outline, title) if filter_name == "auto" else by_network.choose(outline, title)
    return kept or unframed(outline) or outline.passages


def _length(passages: Sequence[Passage]) -> int:
    return sum(len(passage.text) for passage in passages)


def _blocks(passages: Sequence[Passage]) -> tuple[Block, ...]:
    blocks = []
    start = 0
    for passage in passages:
        blocks.append(Block(start, start + len(passage.text), passage.node, passage.hidden))
        start += len(passage.text) + 1
    return tuple(blocks)
