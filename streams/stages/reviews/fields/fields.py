"""Runs the attribute parsers over one card. Each leaves alone the text that those before it took."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from turbohtml import Element

from ..limits import CACHED_LINES, FEWEST_SENTENCE_WORDS
from ..ratings.overall import overall_score
from ..ratings.ratings import Shown
from ..ratings.scores import Score, own_score, scores_in
from ..vocabulary import pattern
from .authors import Byline, likely_author, stated_author
from .card import Card, Span, clean, ends_of
from .dates import Calendar, Dated, dates_in, may_hold_date
from .prose import body_of, has_words, is_sentence, is_title, joined, names_a_section, summary_of

_MOST_LABELS = 40
_DATE_LINE = 120
_LONGEST_DATE = 60
_DATE_LEAD_REACH = 24  # back to "Posted on"
_OTHER_DATE_REACH = 30  # back to "Member since"
_SAME_DATE_REACH = 60  # between two notations of one date
_DATE_LEAD = r"\b<written>(?:\s<after_name>)?:?\s$"
_TIME_OF_DAY = re.compile(
    r"\W{0,3}(?:\w{1,2} ){0,2}[0-9]{1,2}[:h][0-9]{2}(?::[0-9]{2})?(?: ?(?:[ap]\.?m\b\.?|uhr))?", re.I
)


@dataclass
class CardFields:
    """The attributes of one card, as spans of its text.

    `score` is the sign that the card is rated, which is enough to weigh it. A review's rating is its `overall` one.
    """

    card: Card
    lines: list[Span]
    score: Score | None
    scores: list[Score]
    date: Dated | None
    byline: Byline | None
    taken: list[Span]
    """The ratings, the dates and a byline that the page calls one."""
    signals: dict[tuple[bool, bool], list[str]] = field(default_factory=dict)
    """What `signals_of` has found, by whether the card was taken to be cued and listed."""

    @cached_property
    def body(self) -> str:
        return joined(self.card, self.lines)

    @cached_property
    def overall(self) -> Score | None:
        return overall_score(self.card, self.scores, self.body_span)

    @cached_property
    def summary(self) -> Span | None:
        taken = sorted([*self.taken, self.byline.whole]) if self.byline else self.taken
        summary = summary_of(self.card, taken, self.body_span)
        text = self.card.text_of(summary) if summary else ""
        return None if len(text.split()) < FEWEST_SENTENCE_WORDS and names_a_section(text) else summary

    @property
    def body_span(self) -> Span:
        return Span(self.lines[0].start, self.lines[-1].end)

    @property
    def author(self) -> str | None:
        return clean(self.card.text_of(self.byline.name)) if self.byline else None

    @property
    def title(self) -> str | None:
        return clean(self.card.text_of(self.summary)) if self.summary else None

    @property
    def is_signed(self) -> bool:
        return self.byline is not None and self.byline.certain

    @property
    def attributes(self) -> tuple[bool, ...]:
        return bool(self.score), bool(self.date), bool(self.byline), self.is_signed

    @cached_property
    def is_title(self) -> bool:
        """Whether, for want of other text, a title was taken for the body."""
        return is_title(self.card, self.body_span)

    @property
    def is_sentence(self) -> bool:
        return is_sentence(self.body)

    @property
    def is_whole(self) -> bool:
        """Whether this has enough to be a review by itself, unlike the header or the details of one."""
        return not self.is_title and (self.is_signed or bool(self.byline and (self.date or self.is_sentence)))

    @cached_property
    def surroundings(self) -> str:
        """The card's text outside the body."""
        return f"{self.card.text[: self.body_span.start]}\n{self.card.text[self.body_span.end :]}"


def read(
    card: Card, pictured: Mapping[Element, Shown], calendar: Calendar, template: frozenset[str] = frozenset()
) -> CardFields | None:
    """The card's attributes, or None if it has no body. Lines in `template` are the site's, not the body."""
    if not has_words(card.text):
        return None
    scores = scores_in(card, pictured)[:_MOST_LABELS]
    dates = _dates(card, calendar)[:_MOST_LABELS]
    taken = sorted([score.span for score in scores] + [_with_lead_and_time(card, dated) for dated in dates])
    byline = stated_author(card, taken)
    if byline:
        taken = sorted([*taken, byline.whole])
    lines = body_of(card, taken, template)
    if not lines:
        return None
    body = Span(lines[0].start, lines[-1].end)
    byline = byline or likely_author(card, taken, body)
    return CardFields(card, lines, own_score(card, scores), scores, _own_date(card, dates), byline, taken)


def _with_lead_and_time(card: Card, dated: Dated) -> Span:
    time = _TIME_OF_DAY.match(card.text, dated.end, card.line_at(dated.start).end)
    lead = pattern(_DATE_LEAD).search(card.text, dated.start - _DATE_LEAD_REACH, dated.start)
    return Span(lead.start() if lead else dated.start, time.end() if time else dated.end)


def _dates(card: Card, calendar: Calendar) -> list[Dated]:
    """The dates that stand apart from the prose, in order."""
    found = [
        Dated(stamped[0].iso, box.start, box.end if box.end - box.start < _LONGEST_DATE else box.start)
        for box in card.boxes
        if (stamp := box.element.attr("datetime")) and (stamped := dates_in(stamp[:_LONGEST_DATE], calendar))
    ]
    for line in card.lines:
        for part in _dated_ends(line.text):
            found += _written_dates(card, Span(line.start + part.start, line.start + part.end), calendar)
    return sorted(found, key=lambda dated: dated.start)


@lru_cache(maxsize=CACHED_LINES)
def _dated_ends(line: str) -> tuple[Span, ...]:
    return tuple(part for part in ends_of(line, _DATE_LINE) if may_hold_date(line[part.start : part.end]))


def _written_dates(card: Card, span: Span, calendar: Calendar) -> list[Dated]:
    dates = dates_in(card.text_of(span), calendar)
    placed = (dated._replace(start=span.start + dated.start, end=span.start + dated.end) for dated in dates)
    return [dated for dated in placed if _stands_apart(card, dated)]


def _stands_apart(card: Card, dated: Dated) -> bool:
    line, piece = card.line_at(dated.start), card.piece_at(dated.start)
    before = card.text[max(piece.start, dated.start - _DATE_LINE) : dated.start]
    after = card.text[_with_lead_and_time(card, dated).end : min(line.end, dated.end + _DATE_LINE)]
    if not before.strip(" -–—·•|,(") and dated.end >= piece.end:
        return True
    if not pattern(r"\s?(?:$|[^\w\s]|(?-i:[A-ZÀ-Þ0-9])|<by>\s|<says>\b)").match(after):
        return False
    if not before or re.search(r"[,|·•:(–—\"”.!?-]\s?$", before):
        return True
    is_in_sentence = after[:1] in (".", "!", ",") and not pattern(r"\W*(?:<written>|<by>|[–—])").match(before)
    return dated.start - line.start < _DATE_LINE and not is_in_sentence


def _own_date(card: Card, dates: list[Dated]) -> Dated | None:
    """The review's date: the first that is no visit's or membership's, or a more exact one close to that."""

    def is_other(dated: Dated) -> bool:
        before = card.text[max(card.line_at(dated.start).start, dated.start - _OTHER_DATE_REACH) : dated.start]
        return pattern(r"\b<other_date>(?:\s\w{1,4})?\s?:?\s?$").search(before) is not None

    own = [dated for dated in dates if not is_other(dated)]
    close = [dated for dated in own if dated.start - own[0].end < _SAME_DATE_REACH]
    return min(close, key=lambda dated: (len(dated.iso) < len("YYYY-MM-DD"), dated.relative), default=None)
