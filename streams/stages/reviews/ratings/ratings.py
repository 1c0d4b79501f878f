"""Ratings as they are written: in text, in labels, and in class and file names."""

import re
from collections.abc import Iterator
from enum import IntEnum, auto
from functools import lru_cache
from typing import NamedTuple

from .....schemas.reviews import Number
from ..fields.card import word_set
from ..limits import CACHED_ATTRIBUTES, RATING_LABEL_REACH
from ..vocabulary import lowered, pattern, position

FULL_STARS = "★⭐✭✮✯🌟"
EMPTY_STARS = "☆✩"
FIVE_STARS, TEN_POINTS, TWENTY_POINTS, PERCENT = 5, 10, 20, 100
SCALES = (FIVE_STARS, TEN_POINTS, PERCENT)
HALF_STAR = 0.5
PERCENT_A_STAR = PERCENT // FIVE_STARS
STAR_HINTS = word_set("star stars rating ratings rate rated sterren sterne")
RATING_HINTS = STAR_HINTS | {"score", "note"}
_WIDEST_SCALE = 1000
_FEWEST_STARS = 4  # on a scale
_MOST_AROUND_RATING = 30  # characters, in a label
_IN_TENTHS = range(15, 51, 5)  # `stars-45`
_IN_PERCENT = range(55, 101, 5)  # `rating-80`

# The first digit comes before the look-behind, so that a search can skip to it.
_VALUE = r"(?P<value>[0-9](?<![\w.,/$€£-][0-9])[0-9]{0,2}(?:[.,][0-9]{1,2})?½?)"
_BEST = r"(?P<best>100|20|10|[456])(?:[.,]0)?(?![\w/%]|[.,][0-9])"
_LABEL = r"\b(?:<overall> )?(?:<rating>|<gave>)(?: <overall>)?\s{0,2}[:=]?\s{0,2}$"
_IN_DIGITS = (
    rf"{_VALUE}(?:(?P<stars>\s?<stars>)?\s?(?:/|<out_of>)\s?{_BEST}(?P<trailing>\s(?:<stars>|<points>)\b)?"
    rf"|[\s-]?(?P<unit><stars>\b|[{FULL_STARS}](?!\s?[{FULL_STARS}{EMPTY_STARS}]))"
    r"|(?P<percent>\s?%)?(?![\w/]|[.,:-][0-9]|\s<months>\b|\s<units>\b))"
)
_IN_WORDS = r"\b(?P<value><numbers>)(?:\s<out_of>\s(?:5|<numbers>))?[\s-](?P<unit><stars>\b)"
_GLYPHS = re.compile(
    rf"(?=[{FULL_STARS}{EMPTY_STARS}])(?P<full>(?:[{FULL_STARS}]\ufe0f?[ \x1f]?)*+)(?P<half>[½⯪⯨][ \x1f]?)?"
    rf"(?P<empty>(?:[{EMPTY_STARS}][ \x1f]?)*+)"
)
_DECIMAL = re.compile(r"([0-9]{1,4}(?:[.,][0-9]{1,20})?)(½?)")
_NAME = r"(?:stars?|rating|rated|rate|score|bubble|sterren|sterne|note)"
_NAMED = (
    rf"(?<![a-z]){_NAME}(?:[-_]{{1,2}}[a-z]{{1,7}})??[-_]{{0,2}}(?P<value>[0-9]{{1,3}}(?:[-_.][05])?|<numbers>)"
    r"(?P<half>[-_]?half)?(?![0-9a-z])",
    r"(?<![0-9a-z])(?P<value>[0-9](?:[-_.][05])?|<numbers>)(?P<half>[-_]?half)?[-_]?stars?(?![a-z])",
)


class Rating(NamedTuple):
    value: Number
    best: Number

    @property
    def is_between_half_stars(self) -> bool:
        """Whether it is like 4.3 out of 5, which is a mean and not one person's choice."""
        return self.best == FIVE_STARS and self.value % HALF_STAR != 0


class Trust(IntEnum):
    """How far a notation can be believed where several stand together."""

    SHAPE = auto()  # five like icons that nothing calls stars
    ROW = auto()  # stars that all look alike: a style sheet may still clip them
    GLYPHS = auto()
    NAME = auto()
    COUNT = auto()
    WIDTH = auto()
    NUMBER = auto()
    WORDS = auto()


class Shown(NamedTuple):
    """A rating that an element shows without text. `is_row` says that the element's children are its icons."""

    rating: Rating
    trust: Trust
    is_row: bool = False


class Written(NamedTuple):
    """A rating at `text[start:end]`. It is `explicit` if words or stars call it one, unlike a bare "4/5"."""

    rating: Rating
    start: int
    end: int
    explicit: bool
    labelled: bool = False
    glyphs: bool = False


def whole(value: float) -> Number:
    return int(value) if value == int(value) else round(value, 2)


def on_scale(value: float, best: float | None = None) -> Rating | None:
    """The value as a rating. Without a stated scale, it is on the lowest of 5, 10 and 100 that holds it."""
    best = best or next((scale for scale in SCALES if value <= scale), None)
    if best is None or not 0 <= value <= best <= _WIDEST_SCALE:
        return None
    return Rating(whole(value), whole(best))


def number(text: str) -> float | None:
    """A plain decimal number, with a point or a comma."""
    found = _DECIMAL.fullmatch(text.strip())
    return float(found[1].replace(",", ".")) + (HALF_STAR if found[2] else 0) if found else None


def _in_words(found: re.Match[str]) -> Written | None:
    parts = found.groupdict()
    value = number(parts["value"])
    if value is None:
        value = position("numbers", parts["value"])
    best = PERCENT if parts.get("percent") else number(parts.get("best") or "")
    rating = None if value is None else on_scale(value, best)
    if rating is None or (parts.get("unit") and not best and rating.best > TEN_POINTS):
        return None
    label = pattern(_LABEL, exact=True).search(found.string, found.start() - RATING_LABEL_REACH, found.start())
    explicit = bool(label or parts.get("unit") or parts.get("stars") or parts.get("trailing"))
    is_usual = rating.best in (*SCALES, TWENTY_POINTS) or not parts["value"].isdigit()  # "5,0 / 6" is no day
    if not explicit and not (parts.get("best") and is_usual):
        return None
    return Written(rating, (label or found).start(), found.end(), explicit, label is not None)


def _in_glyphs(found: re.Match[str]) -> Written | None:
    full = sum(character in FULL_STARS for character in found["full"])
    empty = sum(character in EMPTY_STARS for character in found["empty"])
    total = full + empty + bool(found["half"])
    if total > TEN_POINTS or (empty and total < _FEWEST_STARS):
        return None
    rating = on_scale(full + HALF_STAR * bool(found["half"]), total if empty else None)
    end = found.start() + len(found[0].rstrip())
    return Written(rating, found.start(), end, total > 1, glyphs=True) if rating else None


def _all_written(text: str) -> Iterator[Written | None]:
    lower = lowered(text)
    yield from map(_in_words, pattern(_IN_DIGITS, exact=True).finditer(lower))
    if pattern(r" <stars>|-<stars>", exact=True).search(lower):
        yield from map(_in_words, pattern(_IN_WORDS, exact=True).finditer(lower))
    if not text.isascii():
        yield from map(_in_glyphs, _GLYPHS.finditer(text))


def ratings_in(text: str) -> list[Written]:
    """Every rating in `text`, in order. Where notations overlap, the longest at the earliest place wins."""
    found: list[Written] = []
    for written in sorted(filter(None, _all_written(text)), key=lambda written: (written.start, -written.end)):
        if not found or written.start >= found[-1].end:
            found.append(written)
    return found


@lru_cache(maxsize=CACHED_ATTRIBUTES)
def rating_in_label(label: str) -> Rating | None:
    """The rating that an `aria-label`, `alt` or `title` gives, if it says little else."""
    for written in ratings_in(label):
        is_plain = written.explicit and not label[written.start :].startswith("score:")  # as in "reaction score: 1"
        if len(label) - (written.end - written.start) <= (_MOST_AROUND_RATING if is_plain or is_mark(label) else 1):
            return written.rating
    return None


def is_mark(label: str) -> bool:
    """Whether the label starts by saying what its rating is for, as "Food: 5 out of 5" does."""
    return pattern(r"(?:<aspects>|<overall>)[\s:,]{1,3}[0-9]").match(label) is not None


@lru_cache(maxsize=CACHED_ATTRIBUTES)
def rating_in_name(name: str) -> Rating | None:
    """The rating in a class or file name: `stars-4`, `rating_45`, `star-4-5`, `rating-80`, `four-stars`."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", name).lower()
    found = next(filter(None, (pattern(notation).search(name) for notation in _NAMED)), None)
    if found is None:
        return None
    written = re.sub("[-_]", ".", found["value"])
    value = position("numbers", written) or number(written)
    if not value:
        return None
    if value in _IN_TENTHS:
        value /= 10
    elif value in _IN_PERCENT:
        value /= PERCENT_A_STAR
    value += HALF_STAR * bool(found["half"])
    return on_scale(value) if value <= TEN_POINTS else None
