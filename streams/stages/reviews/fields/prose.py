"""The body and summary attributes: the natural text in a card, and the title over it."""

import re
from functools import lru_cache

from msgspec import Struct

from ..limits import CACHED_LINES, CLOSE_LEVELS, FEWEST_SENTENCE_WORDS
from ..vocabulary import lowered, pattern, says
from .authors import looks_like_name, opens_response
from .card import HEADINGS, SEAM, Box, Card, Line, Piece, Span, clean, word_set

_LABEL_LENGTH = 110
_LONGEST_SUMMARY = 200
_LONGEST_TITLE = 140
_LONGEST_LINK = 25
_MOST_AROUND_FURNITURE = 40
_MOST_AROUND_PROSE = 40  # characters, in an element whose name describes the prose
_MOST_LINK_WORDS = 4
_LONGEST_SECTION_NAME = 80
_LONGEST_FRAGMENT = 25
_LONGEST_SIGNATURE = 50
_LATER_MARGIN = 1.3
_BODY_HINTS = word_set("body text content description comment message quote copy tekst")
_TITLE_HINTS = word_set("title summary headline heading subject titel titre titulo")
_REPLY_HINTS = word_set("reply replies response answer children")
_OTHER_HINTS = word_set("pros cons helpful vote votes badge disclaimer location tooltip date meta author")
_ASIDE_HINTS = frozenset({"secondary", "popup", "popin", "modal", "sr", "screen"})
_RANKS = {"h1": 100, "h2": 90, "h3": 80, "h4": 70, "h5": 60, "h6": 50, "dt": 20, "summary": 20, "strong": 10, "b": 10}
_TITLE_HINT_RANK = 45
_LEADING_SPAN_RANK = 5
# A run of prose weighs its length, up to that of a full review, times each factor that applies.
_FULL_LENGTH = 400
_LENGTH_A_BONUS_POINT = 100  # so that the longer of two full reviews wins
_PROSE_WEIGHT = 20
_FACTORS = {
    "sentences": 1.5,
    "named_body": 2,
    "introduction": 0.25,
    "label_or_aside": 0.15,
    "title": 0.02,
    "reply": 0.02,
}
_OPENING = " \x1f.,:;|·•–—―)]-"
_CLOSING = " \x1f,:;|·•–—―([~-"
_SENTENCE_END = re.compile(r"[.!?…。！][\"”»’)]?(?:\s|$)")
_ADDRESS = re.compile(r"https?://\S+")
_LETTERS = re.compile(r"[^\W\d_]{2}")


class Passage(Struct, gc=False):
    """What is left of a line once its ratings, dates and byline are taken."""

    span: Span
    line: Line
    is_trimmed: bool


def body_of(card: Card, taken: list[Span], template: frozenset[str]) -> list[Span]:
    """The lines of the card's main run of prose."""
    runs: list[list[Passage]] = []
    previous = None
    for line in card.lines:
        if runs and opens_response(line.text):
            break
        passage = None if template and clean(line.text) in template else _passage(card, line, taken)
        if passage and previous and _continues(previous.line.block, line.block):
            runs[-1].append(passage)
        elif passage:
            runs.append([passage])
        previous = passage
    best, best_weight = [], 0.0
    runs = [kept for run in runs if (kept := _without_labels(card, run))]
    for run in runs:
        weight = _weight(card, run, follows_prose=best_weight > _PROSE_WEIGHT)
        if not card.boxes[0].tag and taken and run[-1].span.end <= taken[0].start and run is not runs[-1]:
            weight *= _FACTORS["introduction"]  # a run of siblings may open with the page's own introduction
        if weight > best_weight * _LATER_MARGIN:
            best, best_weight = run, weight
    return [passage.span for passage in best]


def summary_of(card: Card, taken: list[Span], body: Span) -> Span | None:
    """The highest-ranking title before the body, the first on a tie."""
    best, best_rank = None, 0
    for box in card.boxes[1:]:
        if not 0 < box.end - box.start <= _LONGEST_SUMMARY or box.end > body.start:
            continue
        rank = _RANKS.get(box.tag, 0) + _TITLE_HINT_RANK * bool(box.hints & _TITLE_HINTS)
        if not rank and box.tag == "span" and body.start - 1 == box.end > box.start > card.line_at(body.start).start:
            rank = _LEADING_SPAN_RANK
        if rank <= best_rank:
            continue
        line = card.line_at(box.start)
        span = _free(card, Span(box.start, min(box.end, line.end)), taken)
        text = card.text_of(span)
        is_label = rank < _TITLE_HINT_RANK and (text.endswith(":") or card.text[span.end : span.end + 1] == ":")
        if _is_wording(text) and not is_label and not any(span.overlaps(other) for other in taken):
            best, best_rank = span, rank
    return best


@lru_cache(maxsize=CACHED_LINES)
def names_a_section(text: str) -> bool:
    """Whether `text` is a heading such as "Customer reviews (12)" or "What our guests say"."""
    text = " ".join(lowered(text).split())
    if len(text) > _LONGEST_SECTION_NAME or not pattern("(?<![a-z])(?:<review>|<section>)", exact=True).search(text):
        return False
    if says("invitation", text) or pattern(r"<review>\s<by>\b").search(text):
        return False
    called = pattern(r"(?<![a-z])<review>(?![a-z])").search(text)
    if called and pattern("<one_review>").fullmatch(called[0]):
        return pattern(r"(?:\w+\s){0,2}<review>:?").fullmatch(text) is not None
    return called is not None or says("section", text)


def has_words(text: str) -> bool:
    return _LETTERS.search(text) is not None


def is_sentence(text: str) -> bool:
    return len(text) >= _LABEL_LENGTH or (len(text) > _LONGEST_FRAGMENT and _SENTENCE_END.search(text) is not None)


def is_title(card: Card, span: Span) -> bool:
    boxes = [box for box in card.piece_at(span.start).box.lineage(CLOSE_LEVELS) if box.end - box.start < _LONGEST_TITLE]
    return any(box.tag in HEADINGS or (box.hints & _TITLE_HINTS - {"summary"} and box.parent) for box in boxes)


@lru_cache(maxsize=CACHED_LINES)
def _is_wording(text: str) -> bool:
    if len(text) > _LABEL_LENGTH or not has_words(text):
        return has_words(text)
    text = lowered(text)
    label = r"[\W\d]*+(?:<labels>|<rating>|<reply>|<written>|<by>|<says>|<stars>|<votes>|<review>)[\W\d]*"
    if pattern(label, exact=True).fullmatch(text):
        return False
    if len(text) > 2 * _MOST_AROUND_FURNITURE:
        text = pattern("<read_more>", exact=True).sub("", text)  # a shortened review has its switch within it
    furniture = pattern(r"(?<!\w)(?:<furniture>|<invitation>)(?![^\W\d])", exact=True).search(text)
    is_in_prose = furniture is not None and len(text) - len(furniture[0]) > _MOST_AROUND_FURNITURE
    return furniture is None or (is_in_prose and SEAM not in text)


def _is_link(text: str) -> bool:
    """Whether `text` merely joins two labels, like " by " or ", posted on "."""
    return len(text) <= _LONGEST_LINK and len(text.split()) <= _MOST_LINK_WORDS and not re.search(r"\w{2}[.!?]", text)


def _within(taken: list[Span], part: Span | Line) -> list[Span]:
    """What is taken of the text in `part`."""
    return [other for other in taken if part.start < other.end and other.start < other.end and other.start < part.end]


def _free(card: Card, span: Span, taken: list[Span]) -> Span:
    """The longest stretch of `span` outside what is taken, less the punctuation that joined them."""
    inside = _within(taken, span) if taken else None
    if not inside:
        return span
    gaps, start = [], span.start
    for other in inside:
        gaps.append(Span(start, max(start, other.start)))
        start = min(max(start, other.end), span.end)
    gaps.append(Span(start, span.end))
    worded = [gap for gap in gaps if not _is_link(card.text_of(gap))] or [
        max(gaps, key=lambda gap: gap.end - gap.start)
    ]
    start, end = worded[0].start, worded[-1].end
    if start > span.start:
        start = end - len(card.text[start:end].lstrip(_OPENING))
    if end < span.end:
        end = start + len(card.text[start:end].rstrip(_CLOSING))
    return Span(start, end)


def _passage(card: Card, line: Line, taken: list[Span]) -> Passage | None:
    pieces, taken = line.pieces, _within(taken, line)
    if len(pieces) == 1 and not taken:  # most lines: there is nothing to trim
        is_label = pieces[0].is_control and len(line.text) < _LABEL_LENGTH
        return None if is_label or not _is_wording(line.text) else Passage(Span(line.start, line.end), line, False)
    last = len(pieces)
    while last and pieces[last - 1].is_control and not _is_wording(card.text_of(pieces[last - 1])):
        last -= 1
    if not last:
        return None
    span = _free(card, Span(line.start, pieces[last - 1].end), taken)
    within = list(filter(span.overlaps, pieces))
    if not within:
        return None
    span = _without_title(card, span, line, within)
    text = card.text_of(span)
    if (len(text) < _LABEL_LENGTH and all(piece.is_control for piece in within)) or not _is_wording(text):
        return None
    if taken and looks_like_name(text):
        return None
    return Passage(span, line, is_trimmed=bool(taken))


def _without_title(card: Card, span: Span, line: Line, pieces: list[Piece]) -> Span:
    """`span`, less a title or label that stands before the longest of its `pieces`."""
    main = max(pieces, key=lambda piece: piece.end - piece.start)
    opens_sentence = not card.text[main.start].islower() and card.text[main.start] not in ".,!?)"
    if not 0 < main.start - span.start < _LABEL_LENGTH or main.is_control or not opens_sentence:
        return span
    lead = card.text[span.start : main.start]
    if pieces[0].box.tag in ("b", "strong") or span.start > line.start or not _is_wording(lead):
        return Span(span.end - len(card.text[main.start : span.end].lstrip(_OPENING)), span.end)
    return span


def _continues(previous: Box, block: Box) -> bool:
    """Whether two blocks are paragraphs of one text."""
    if previous is block:
        return True
    if previous.tag in HEADINGS or block.tag in HEADINGS or "td" in (previous.tag, block.tag):
        return False
    if previous.parent is block.parent and previous.tag == block.tag:
        ours, theirs = previous.hints, block.hints
        return ours == theirs or "paragraph" in ours & theirs
    if previous.parent is block or block.parent is previous:
        inner = previous if previous.parent is block else block
        return inner.tag == "p" and not inner.hints
    return False


def _is_label(card: Card, passage: Passage, alone: bool) -> bool:
    text = card.text_of(passage.span)
    if len(text) > _LABEL_LENGTH:
        return False
    boxes = card.piece_at(passage.span.start).box.lineage()
    around = [box for box in boxes[:CLOSE_LEVELS] if box.end - box.start <= len(text) + 2]
    if not alone and any(box.tag in ("b", "strong") for box in around):
        return True
    if passage.is_trimmed and (not alone or len(text.split()) < FEWEST_SENTENCE_WORDS or text[0].islower()):
        return not _SENTENCE_END.search(text) or len(text.split()) < 2
    holders = [box for box in boxes[:2] if box.parent]
    if (
        alone
        and any(box.tag == "p" or box.hints & _BODY_HINTS for box in holders)
        and not any(box.hints & (_OTHER_HINTS | {"name"}) for box in holders)
    ):
        return len(text.split()) > 1 and looks_like_name(text)
    return len(text) < _LONGEST_SIGNATURE and text[0].isupper() and looks_like_name(text.partition(",")[0])


def _without_labels(card: Card, run: list[Passage]) -> list[Passage]:
    """Drop the names and titles at either end."""
    first, last = 0, len(run)
    while last - first > 1 and _is_label(card, run[last - 1], alone=False):
        last -= 1
    while first < last and _is_label(card, run[first], alone=last - first == 1):
        first += 1
    return run[first:last]


def _weight(card: Card, run: list[Passage], follows_prose: bool) -> float:
    span = Span(run[0].span.start, run[-1].span.end)
    text = card.text_of(span)
    boxes = [box for box in card.piece_at(span.start).box.lineage() if box.parent]
    close = [box for box in boxes if box.end - box.start <= len(text) + _MOST_AROUND_PROSE]
    length = len(_ADDRESS.sub("", text))
    weight = min(length, _FULL_LENGTH) + length / _LENGTH_A_BONUS_POINT
    weight *= _FACTORS["sentences"] if _SENTENCE_END.search(text) else 1
    if is_title(card, span):
        weight *= _FACTORS["title"]
    elif (
        any(box.hints & _OTHER_HINTS for box in close)
        or pattern(r"<labels>\s?:").match(text)
        or any(box.hints & _ASIDE_HINTS for box in boxes)
    ):
        weight *= _FACTORS["label_or_aside"]
    elif any(box.hints & _BODY_HINTS or box.tag in ("blockquote", "q") for box in boxes[:2]):
        weight *= _FACTORS["named_body"]
    if follows_prose and any(box.hints & _REPLY_HINTS for box in boxes if box.start > card.lines[0].end):
        weight *= _FACTORS["reply"]
    return weight


def joined(card: Card, lines: list[Span]) -> str:
    return "\n".join(clean(card.text_of(line)) for line in lines)
