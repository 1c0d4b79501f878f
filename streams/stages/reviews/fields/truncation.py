"""The whole body of a review that the page cuts short with "… Read more"."""

import re

from ..vocabulary import pattern
from .card import Card, Piece, clean, word_set
from .fields import CardFields

_ELLIPSIS = re.compile(r"[(\[]?(?:…|\.\.\.)[)\]]?\s*$")
_FOLDED_HINTS = word_set("more morecontent moretext rest remaining hidden hide collapse full extra details")
_SAME_OPENING = 30


def whole_body(reading: CardFields) -> str:
    """The body as it reads when unfolded: without the ellipsis, the switch, or a preview of the same words."""
    card, body, last = reading.card, "", None
    for line in reading.lines:
        for piece in filter(line.overlaps, card.pieces):
            text = card.text[max(piece.start, line.start) : min(piece.end, line.end)]
            if _is_switch(card, piece):
                continue
            if last and (cut := _ELLIPSIS.search(body, len(body) - len("[...] "))) and _is_folded(piece, last):
                preview = body[: cut.start()]
                gap = " " * piece.node.data[0].isspace()
                body = text if text.startswith(preview[:_SAME_OPENING].rstrip()) else preview + gap + text
            else:
                body += ("\n" if piece.start <= line.start else card.text[piece.start - 1]) + text if last else text
            body, last = clean(body) + " " * body.endswith(" "), piece
    return body.strip() or reading.body


def _is_switch(card: Card, piece: Piece) -> bool:
    """Whether `piece` is "Read more", or a note for screen readers in that link."""
    control = next((box for box in piece.box.lineage() if box.tag in ("a", "button")), None)
    switch = r"\W*(?:<read_more>|<more>)\W*" if piece.is_control else r"\W*<read_more>\W*"
    return pattern(switch).fullmatch(card.text_of(card.piece_at(control.start) if control else piece)) is not None


def _is_folded(piece: Piece, shown: Piece) -> bool:
    """Whether an element keeps `piece`, but not `shown`, out of sight until the reader asks for it."""
    around = shown.box.lineage()
    return any(
        "hidden" in box.element.attrs or "none" in (box.element.attr("style") or "") or box.hints & _FOLDED_HINTS
        for box in piece.box.lineage()
        if box not in around
    )
