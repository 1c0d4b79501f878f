"""The author attribute: bylines, elements named for it, and failing those a name that stands alone."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ..limits import CACHED_LINES, CLOSE_LEVELS, FEWEST_SENTENCE_WORDS
from ..vocabulary import lowered, pattern, says
from .card import HEADINGS, SEAM, Box, Card, Line, Span, word_set

_LONGEST_NAME = 60
_MOST_TEXTS = 30
_LONGEST_BYLINE = 160
_SIGNATURE_REACH = 80
_LONGEST_CITATION = 90
_LONGEST_ABBREVIATION = 3  # "Jr."
_LONGEST_UNSTATED_NAME = 40
_MOST_NAME_WORDS = 5
_MOST_STATED_NAME_WORDS = 7
_MOST_ODD_NAME_WORDS = 4  # of one that follows "Posted by", but does not look like a name
_MOST_NAMED_ELEMENTS = 8
_COLON_REACH = 3
_PHRASE_REACH = 12  # after a name, for two words in lower case
_LEAD_REACH = 10  # from a date or rating to the "by" after it
_INNER_NAME_REACH = 30  # from the start of an author's element to that of the name in it
_HINTS = word_set("author reviewer username nickname nick user name byline by fn auteur autor naam customer")
_OTHER_HINTS = word_set(
    """location date time count badge badges product title item job role position company country city stats avatar
    initials initial label prefix verified status rating level type text content body comment review"""
)
_THINGS = frozenset({"product", "company", "artist", "brand", "recipe", "ingredient", "site", "category", "option"})
_STRONG_HINTS = word_set("name nickname username fn")
_PARTICLES = word_set("van de der den von la le du di da del el al y and en und et & the of ter ten")
_BYLINES = (
    r"(?<![^\s(])(?P<lead>(?:<written>\s(?:[^\n]{0,40}?\s)??)?<by>\s?:?\s)",
    r"(?:^|(?<=[.|·•–—-]\s))(?P<lead>(?:<author>|<written>\s<by>)\s?:\s?)",
)
_SIGNATURE = re.compile(r"(?:^|(?<=[.!?\"”»’)★☆])\s?|\s(?=[–—―]))(?P<lead>(?:[–—―~]|--?)\s?)(?=[^\W\d])")
_NAME_END = r"[,|·•(\[:\n★☆⭐]|\s[–—/-]|[–—]|\s(?-i:<after_name>)\s|\s<says>\b|\s<furniture>|$"
# What makes a short text the author's name, where nothing calls it one.
_NAME_POINTS = {
    "has_initial": 2,
    "in_footer": 2,
    "pictured": 2,
    "repeated": 1.5,
    "stands_out": 1,
    "heading": -1.5,
    "avatar_letters": -1.5,
    "lower_case": -3,
    "named_otherwise": -3,
    "opinion_in_heading": -3,
    "main_heading": -9,
}
_UNLIKELY = -2.0
_LATER_MARGIN = 1
_EDGE = " \x1f,|·•:–—―~-()[]@"


class Byline(NamedTuple):
    """The `name`, within all that introduces it. It is `certain` unless only its looks speak for it."""

    name: Span
    whole: Span
    certain: bool


@lru_cache(maxsize=CACHED_LINES)
def _is_label(text: str) -> bool:
    label = "<labels>|<review>|<section>|<rating>|<votes>|<reply>|<by>|<written>|<says>|<after_name>|<stars>|<overall>"
    if pattern(rf"[\W\d]*+(?:{label}|<written>\s<by>)[\W\d]*", exact=True).fullmatch(lowered(text)):
        is_numbered = pattern("<author> [0-9]+", exact=True).fullmatch(lowered(text))
        if not is_numbered:
            return True
    return says("furniture", text) or says("review", text)


@lru_cache(maxsize=CACHED_LINES)
def looks_like_name(text: str) -> bool:
    """Whether this is a few capitalised words or one handle, and not a sentence, a number or a site's label."""
    words = text.split()
    if len(words) == 2 and words[1].isdigit() and words[0].istitle():
        words.pop()  # "Guest 12"
    if not 0 < len(words) <= _MOST_NAME_WORDS or len(text) > _LONGEST_UNSTATED_NAME:
        return False
    is_sentence = text[-1] in "!?%…*。！" or (text.endswith(".") and len(words[-1]) > _LONGEST_ABBREVIATION)
    if is_sentence or not text[0].isalnum():
        return False
    if len(words) > 1 and any((word[0].islower() or word[0].isdigit()) and word not in _PARTICLES for word in words):
        return False
    return _could_be_name(text) and not (" " in text and says("not_in_name", text))


def _could_be_name(text: str) -> bool:
    if not 1 < len(text) <= _LONGEST_NAME or len(text.split()) > _MOST_STATED_NAME_WORDS:
        return False
    return any(map(str.isalpha, text)) and not _is_label(text)


def opens_response(line: str) -> bool:
    """Whether the owner's answer to the review begins with this line."""
    return len(line) < _LONGEST_BYLINE and _names_a_response(line)


@lru_cache(maxsize=CACHED_LINES)
def _names_a_response(line: str) -> bool:
    return pattern(r"\W*+(?:[^\s,.]++\s){0,3}<response>\b", exact=True).match(lowered(line)) is not None


def stated_author(card: Card, taken: list[Span]) -> Byline | None:
    """The first author that the page calls one, in words or by an element's name."""
    found = [next(finder(card, taken), None) for finder in (_in_words, _in_named_element)]
    return min(filter(None, found), key=lambda byline: byline.name.start, default=None)


def likely_author(card: Card, taken: list[Span], body: Span) -> Byline | None:
    """The likeliest name among the short texts around the body. An earlier one wins unless a later is far likelier."""
    pictured = " ".join(box.element.attr("alt") or "" for box in card.boxes if box.tag == "img")
    texts = list(map(card.text_of, card.pieces))
    outside = (piece for piece in card.pieces if piece.start < body.start or piece.end > body.end)
    short = [piece for piece in outside if piece.end - piece.start <= _LONGEST_BYLINE]
    near = sorted(short, key=lambda piece: max(body.start - piece.end, piece.start - body.end))[:_MOST_TEXTS]
    best, points_to_beat = None, _UNLIKELY
    for piece in sorted(near, key=lambda piece: piece.start):
        name = _name_at(card, body.end if piece.start < body.end < piece.end else piece.start, piece.end, taken)
        if name is None or name.overlaps(body):
            continue
        text = card.text_of(name)
        is_pictured = len(text) > _LONGEST_ABBREVIATION and text in pictured
        if not looks_like_name(text.title() if is_pictured else text) or says("not_in_name", text):
            continue
        if _is_in_phrase(card, name, taken, body):
            continue
        points = _likelihood(text, piece.box, is_pictured, texts.count(text) > 1)
        if points > points_to_beat:
            best, points_to_beat = Byline(name, name, certain=False), points + _LATER_MARGIN
    return best


def _is_in_phrase(card: Card, name: Span, taken: list[Span], body: Span) -> bool:
    """Whether the word opens a sentence, or is either side of "Size: Large"."""
    before = card.text[max(card.line_at(name.start).start, name.start - _COLON_REACH) : name.start]
    is_followed = any(span.start == name.end + 1 for span in taken)
    if re.match(" [a-z]+ [a-z]", card.text[name.end : name.end + _PHRASE_REACH]) and not is_followed:
        return True
    return ":" in before or (card.text.startswith(":", name.end) and name.end + _COLON_REACH < body.start)


def _likelihood(text: str, box: Box, is_pictured: bool, is_repeated: bool) -> float:
    tags = {outer.tag for outer in box.lineage(CLOSE_LEVELS) if outer.end - outer.start <= _LONGEST_BYLINE}
    signs = {
        "has_initial": re.fullmatch(r"\w+ \w\.?|\w\. ?\w+", text),
        "in_footer": tags & {"footer", "figcaption", "address"},
        "pictured": is_pictured,
        "repeated": is_repeated,
        "stands_out": tags & {"a", "b", "strong", "button"},
        "heading": tags & HEADINGS,
        "avatar_letters": len(text) == 2 and text.isupper(),
        "lower_case": text.islower() and text.isalpha() and "a" not in tags,
        "named_otherwise": box.hints & {"title", "location", "product"} and "card" not in box.hints,
        "opinion_in_heading": tags & HEADINGS and says("opinion", text),
        "main_heading": "h1" in tags,
    }
    return sum(_NAME_POINTS[name] for name, holds in signs.items() if holds)


def _name_at(card: Card, start: int, end: int, taken: list[Span]) -> Span | None:
    """The name that opens `text[start:end]`: up to a separator, a date, a rating, or the end of its text node."""
    text = card.text
    for span in [*taken, Span(end, end)]:
        while start < end and text[start] in _EDGE:
            start += 1
        if span.start <= start < span.end:
            start = span.end
    if start >= end:
        return None
    end = min(end, card.piece_at(start).end, start + 2 * _LONGEST_NAME, *(s.start for s in taken if s.start > start))
    name = _opening_name(text[start:end])
    return Span(start, start + len(name)) if name else None


@lru_cache(maxsize=CACHED_LINES)
def _opening_name(text: str) -> str:
    stop = pattern(_NAME_END).search(text)
    name = text[: stop.start() if stop else None].rstrip(_EDGE)
    return pattern(r"\s(?-i:<after_name>)$").sub("", name)


def _without_full_stop(card: Card, name: Span) -> Span:
    """The name less a stop that ends a sentence, as in "by Ann Lee.", but with an initial's, as in "Ann L."."""
    text = card.text_of(name)
    sentence = re.search(r"(?<=\w{4})\.(?:\s|$)|(?<=\s\w{3})\.$|(?<=^\w{3})\.$", text)
    return Span(name.start, name.start + sentence.start()) if sentence else name


@lru_cache(maxsize=CACHED_LINES)
def _may_announce_name(line: str) -> bool:
    ends = f"{line[:_LONGEST_BYLINE]} {line[-_SIGNATURE_REACH:]}"
    return pattern(r"[:–—―~-]|(?<!\w)(?:<by>|<says>)(?!\w)", exact=True).search(lowered(ends)) is not None


def _in_words(card: Card, taken: list[Span]) -> Iterator[Byline]:
    for line in card.lines:
        text = line.text
        if opens_response(text):
            return
        if not _may_announce_name(text):
            continue
        for lead, is_plain in _leads(card, line, text, taken):
            name = _name_at(card, lead.end, line.end, taken)
            if name is None:
                continue
            name = _without_full_stop(card, name)
            written = card.text_of(name)
            is_short = len(written.split()) <= _MOST_ODD_NAME_WORDS
            is_phrase = written.islower() and written.isalpha() and name.end < line.end  # "Par contre le lit …"
            if (looks_like_name(written) and not is_phrase) or (is_plain and is_short and _could_be_name(written)):
                yield Byline(name, Span(lead.start, name.end), certain=True)
        said = pattern(r"\s<says>(?:\s?:|$|\s<after_name>\s(?=[0-9]|<months>))").search(text, 0, _LONGEST_BYLINE)
        name = said and _name_at(card, line.start, line.start + said.start(), taken)
        if said and name and _could_be_name(card.text_of(name)) and not says("not_in_name", card.text_of(name)):
            yield Byline(name, Span(name.start, line.start + said.end()), certain=True)


def _leads(card: Card, line: Line, text: str, taken: list[Span]) -> Iterator[tuple[Span, bool]]:
    """Where words or a dash announce a name, and whether they do so beyond doubt."""
    opening = lowered(text[:_LONGEST_BYLINE])
    for notation in _BYLINES if pattern(r"\b<by>\b|:", exact=True).search(opening) else ():
        for found in pattern(notation, exact=True).finditer(opening):
            lead = Span(line.start + found.start(), line.start + found.end())
            if _opens_label(card, line, lead, taken):
                is_own_node = card.piece_at(lead.end).start == lead.end
                if is_own_node or len(text) <= _LONGEST_BYLINE:
                    yield lead, is_own_node or len(found["lead"].split()) > 1 or ":" in found["lead"]
    tail = max(len(text) - _SIGNATURE_REACH, 0)
    for found in _SIGNATURE.finditer(text, tail):
        lead = Span(line.start + found.start("lead"), line.start + found.end())
        rest = card.text[lead.end : line.end]
        is_signed = found.start() == 0 or len(text[: found.start()].split()) > FEWEST_SENTENCE_WORDS
        if is_signed and not re.search(r"[!?]|[a-z]{4}\.$", rest):
            yield lead, False


def _opens_label(card: Card, line: Line, lead: Span, taken: list[Span]) -> bool:
    """Whether `lead` opens a line or a node, or follows a date or rating, and so is not within a sentence."""
    before = card.text[line.start : lead.start].rstrip(" " + SEAM)
    if not before or card.piece_at(lead.start).start == lead.start or before[-1] in "|·•–—-,(.":
        return True
    end = line.start + len(before)
    follows_label = any(end - _LEAD_REACH <= span.end <= lead.start for span in taken)
    return follows_label or pattern(r"<review>$").search(before) is not None


def _is_named(box: Box) -> bool:
    if (box.tag == "cite" and box.end - box.start < _LONGEST_CITATION) or "author" in (box.element.attr("rel") or ""):
        return True
    if box.hints.isdisjoint(_HINTS):
        return False
    others = box.hints & _OTHER_HINTS - {"comment", "review", "item", "content", "text", "title"}
    is_person = bool(box.hints & {"author", "reviewer", "nickname", "username"})
    if "name" in box.hints and not is_person and (box.hints & _THINGS or box.tag in ("h1", "h2")):
        return False
    return not others and (is_person or bool(box.hints & _STRONG_HINTS) or not box.hints & {"text", "content", "title"})


def _in_named_element(card: Card, taken: list[Span]) -> Iterator[Byline]:
    named = [box for box in card.boxes[1:] if 0 < box.end - box.start <= _LONGEST_BYLINE and _is_named(box)]
    for outer in named[:_MOST_NAMED_ELEMENTS]:
        within = [box for box in named[: 2 * _MOST_NAMED_ELEMENTS] if outer.start <= box.start and box.end <= outer.end]
        opening = (box for box in reversed(within) if box.start <= outer.start + _INNER_NAME_REACH)
        box = next((box for box in opening if box.hints & _STRONG_HINTS), outer)
        for piece in [piece for piece in card.pieces if box.start <= piece.start < box.end]:
            name = _name_at(card, piece.start, piece.end, taken)
            text = card.text_of(name) if name else ""
            if name and _could_be_name(text) and not pattern(r"(?:<written>\s)?<by>\b").match(text):
                yield Byline(name, name, certain=True)
