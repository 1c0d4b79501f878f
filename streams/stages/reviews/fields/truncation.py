"""The whole body of a review that the page cuts short with "… Read more"."""

import re

from turbohtml import Text

from ..vocabulary import lowered, pattern
from .card import Box, Card, Piece, Span, word_set
from .fields import CardFields

_ELLIPSIS = re.compile(r"(\s*)[(\[]?(?:…|\.\s?\.\s?\.)[)\]]?(\s*)$")
_ELLIPSIS_WITHIN = 200
_HIDING_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_REST_HINTS = word_set("more morecontent moretext rest remaining remainder hidden hide collapse full extra details")
_TOGGLE_HINTS = word_set("more less toggle expand collapse morelink readmore")
_SAME_OPENING = 30


def whole_body(reading: CardFields) -> str:
    """The body as it reads when unfolded: without the ellipsis, the switch, or a preview of the same words."""
    card = reading.card
    parts = _parts(reading)
    if not any(_is_toggle(card, piece) or _ELLIPSIS.search(text[-_ELLIPSIS_WITHIN:]) for piece, text in parts):
        return reading.body
    body, last, is_cut, ends_word = "", None, False, False
    for piece, text in parts:
        if _is_toggle(card, piece):
            is_cut = is_cut or bool(_ELLIPSIS.search(body[-_ELLIPSIS_WITHIN:]))
            continue
        if last is not None and _ELLIPSIS.fullmatch(text) and piece.box is not last.box:
            is_cut = True
            continue
        if last is None:
            body = text
        elif is_cut or (_conceals(piece, last) and _ELLIPSIS.search(body[-_ELLIPSIS_WITHIN:])):
            body = _rejoined(body, text, ends_word or _starts_word(card, piece, last))
        else:
            body += _gap(card, last, piece) + text
        last, is_cut, ends_word = piece, False, _ends_word(piece)
    if is_cut and not _ELLIPSIS.search(body[-_ELLIPSIS_WITHIN:]):
        body += "…"  # the rest is on another page
    return body or reading.body


def _parts(reading: CardFields) -> list[tuple[Piece, str]]:
    """The body's text nodes, with the other half of the text if that is in a block of its own."""
    card, lines = reading.card, list(reading.lines)
    before = [piece for piece in card.pieces if piece.end <= lines[0].start and not _is_toggle(card, piece)]
    after = [piece for piece in card.pieces if piece.start >= lines[-1].end and not _is_toggle(card, piece)]
    first, last = card.piece_at(lines[0].start), card.piece_at(lines[-1].end - 1)
    if before and _ELLIPSIS.search(card.text_of(before[-1])[-_ELLIPSIS_WITHIN:]) and _conceals(first, before[-1]):
        preview = card.line_at(before[-1].start)
        if not (reading.summary and reading.summary.overlaps(preview)):
            lines.insert(0, Span(preview.start, min(preview.end, lines[0].start)))
    is_cut = _ELLIPSIS.search(card.text_of(last)[-_ELLIPSIS_WITHIN:])
    if after and is_cut and (rest := _conceals(after[0], last)) and rest.hints.isdisjoint({"reply", "response"}):
        lines.append(Span(after[0].start, rest.end))
    return [
        (piece, card.text[max(piece.start, line.start) : min(piece.end, line.end)])
        for line in lines
        for piece in card.pieces
        if line.overlaps(piece)
    ]


def _is_toggle(card: Card, piece: Piece) -> bool:
    """Whether `piece` is the switch, or a note for screen readers within it."""
    control = (
        next((box for box in piece.box.lineage() if box.tag in ("a", "button")), None) if piece.is_control else None
    )
    return _says_more(card, piece) or (control is not None and _says_more(card, card.piece_at(control.start)))


def _says_more(card: Card, piece: Piece) -> bool:
    found = pattern(r"\W*(?:<read_more>|(?P<word><more>))\W*", exact=True).fullmatch(lowered(card.text_of(piece)))
    if found is None or found["word"] is None:
        return found is not None
    href = piece.box.element.attr("href") or "#"
    return (piece.is_control and href.startswith(("#", "javascript:"))) or bool(piece.box.hints & _TOGGLE_HINTS)


def _conceals(piece: Piece, shown: Piece) -> Box | None:
    """The element that keeps `piece`, but not `shown`, out of sight until the reader asks for it."""
    around = shown.box.lineage()
    return next((box for box in piece.box.lineage() if box not in around and _is_folded(box)), None)


def _is_folded(box: Box) -> bool:
    element = box.element
    is_hidden = "hidden" in element.attrs or _HIDING_STYLE.search(element.attr("style") or "")
    return bool(is_hidden or box.hints & _REST_HINTS or element.has_class("d-none"))


def _ends_word(piece: Piece) -> bool:
    """Whether a space follows the last word of the node, on either side of its ellipsis."""
    data = piece.node.data
    cut = _ELLIPSIS.search(data[-_ELLIPSIS_WITHIN:])
    return bool(cut[1]) if cut else data[-1].isspace()


def _starts_word(card: Card, rest: Piece, last: Piece) -> bool:
    """Whether the unfolded rest starts a new word. A cut may fall within one, whatever spaces the switch has."""
    if (
        rest.node.data[0].isspace()
        or card.text[rest.start].isupper()
        or card.line_at(rest.start) != card.line_at(last.start)
    ):
        return True
    outermost = next((box for box in reversed(rest.box.lineage()) if box.start == rest.start), None)
    previous = outermost.element.previous_sibling if outermost else None
    return isinstance(previous, Text) and previous.data[-1:].isspace()


def _rejoined(preview: str, rest: str, is_new_word: bool) -> str:
    cut = _ELLIPSIS.search(preview, max(len(preview) - _ELLIPSIS_WITHIN, 0))
    preview = preview[: cut.start()] if cut else preview
    if rest[:_SAME_OPENING].startswith(preview[:_SAME_OPENING]):
        return rest
    is_spaced = (is_new_word or preview[-1] in ".,;:!?") and rest[0] not in ".,;:!?"
    return preview + " " * is_spaced + rest


def _gap(card: Card, last: Piece, piece: Piece) -> str:
    between = card.text[last.end : piece.start]
    return "\n" if "\n" in between else " " if " " in between else ""
