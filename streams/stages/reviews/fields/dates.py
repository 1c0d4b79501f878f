"""Dates as reviews show them, in ISO form."""

import calendar
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

from ..limits import CACHED_LINES
from ..vocabulary import lowered, pattern, position

_YEAR = r"(?P<year>(?:19|20)[0-9]{2})(?![0-9])"
_DAY = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th|er|e|º|\.)?"
_MONTH = r"(?P<month>[^\W\d_]{3,12})\.?"
_YEAR_FIRST = re.compile(
    rf"(?<![0-9]){_YEAR}[-/.年]\s?(?P<month>[0-9]{{1,2}})[-/.月]\s?(?P<day>[0-9]{{1,2}})(?![0-9])(?:日|T[0-9:.+Z-]{{5,30}})?"
)
_NUMERIC = re.compile(
    r"(?<![\w./])(?<![0-9]-)(?P<first>[0-9]{1,2})(?P<mark>[-/.])\s?(?P<second>[0-9]{1,2})(?P=mark)\s?"
    r"(?P<year>(?:19|20)?[0-9]{2})(?![0-9/]|\.[0-9])"
)
_SPELLED = (
    re.compile(rf"(?<![0-9]){_DAY}(?:\s(?:of|de))?[\s-]{_MONTH},?(?:\sdel?)?[\s-]{_YEAR}", re.IGNORECASE),
    re.compile(rf"\b{_MONTH}\s{_DAY}\s?,?\s{_YEAR}", re.IGNORECASE),
    re.compile(rf"\b{_MONTH},?(?:\sde)?\s{_YEAR}(?![-/.][0-9])", re.IGNORECASE),
)
_HAS_YEAR = re.compile("(?:19|20)[0-9]{2}")
_AMOUNT = r"(?P<amount>[0-9]{1,3}|<one>|<numbers>)\s?(?P<unit><units>)"
_RELATIVE = (
    rf"\b{_AMOUNT}\s<ago_after>\b",
    rf"\b<ago_before>\s{_AMOUNT}\b",
    r"^(?P<amount><last>)\s(?P<unit><units>)$",
)
_NAMED_DAY = r"(?:^|(?<=[,·|(–—-]\s))(?:<written>\s)?(?:(?P<today><today>)|<yesterday>)(?=$|\)|,?\s(?:\w+\s)?[0-9])"
_UNIT_DAYS = (0, 0, 0, 1, 7)
_HOURS, _MONTHS = 3, 6
_HOURS_A_DAY, _MOST_DAYS_A_MONTH, _MONTHS_A_YEAR = 24, 31, 12
_ENGLISH_MONTHS = "january february march april may june july august september october november december"
_LANGUAGES_IN_DATA = frozenset({"en", "nl", "de", "fr", "es"})


@dataclass(frozen=True)
class Calendar:
    """What a page's dates depend on: when it was fetched, its language, and how it orders 01/02/2025.

    The last two are functions, because they cost time and most dates do without them.
    """

    today: date
    lang: Callable[[], str | None] = lambda: None
    month_first: Callable[[], bool] = lambda: False


class Dated(NamedTuple):
    """A date at `text[start:end]`. `iso` is a day, or a month (`2025-05`) where the page shows no more."""

    iso: str
    start: int
    end: int
    relative: bool = False


def shown_order(text: str) -> bool | None:
    """Whether the numeric dates in `text` put the month first, if any of them gives that away."""
    for found in _NUMERIC.finditer(text):
        first, second = int(found["first"]), int(found["second"])
        if 0 < min(first, second) <= _MONTHS_A_YEAR < max(first, second) <= _MOST_DAYS_A_MONTH:
            return first <= _MONTHS_A_YEAR
    return None


def dates_in(text: str, page: Calendar) -> list[Dated]:
    """Every date in `text`, in order."""
    found: list[Dated] = []
    for dated in sorted([*_absolute(text, page), *_relative(text, page)], key=lambda dated: (dated.start, -dated.end)):
        if not found or dated.start >= found[-1].end:
            found.append(dated)
    return found


def may_hold_date(text: str) -> bool:
    """A quick test that every text with a date passes."""
    return bool(_HAS_YEAR.search(text) or _NUMERIC.search(text)) or _speaks_of_time(lowered(text))


def _day(year: int, month: int, day: int, found: re.Match[str]) -> Iterator[Dated]:
    with suppress(ValueError):
        yield Dated(date(year, month, day).isoformat(), found.start(), found.end())


def _absolute(text: str, page: Calendar) -> Iterator[Dated]:
    for found in _NUMERIC.finditer(text):
        day, month, year = int(found["first"]), int(found["second"]), int(found["year"])
        if month > _MONTHS_A_YEAR or (day <= _MONTHS_A_YEAR and day != month and page.month_first()):
            day, month = month, day
        if year < 100:
            year += 2000 if 2000 + year <= page.today.year + 1 else 1900
        yield from _day(year, month, day, found)
    if not _HAS_YEAR.search(text):
        return
    for found in _YEAR_FIRST.finditer(text):
        yield from _day(int(found["year"]), int(found["month"]), int(found["day"]), found)
    has_day = False
    for notation in _SPELLED:
        for found in notation.finditer(text):
            day = found.groupdict().get("day")
            month = position("months", found["month"]) or (day and _foreign_month(found["month"].lower(), page.lang()))
            if month and day:
                has_day = True
                yield from _day(int(found["year"]), month, int(day), found)
            elif month and not has_day:
                yield Dated(f"{found['year']}-{month:02}", found.start(), found.end())


@lru_cache(maxsize=CACHED_LINES)
def _foreign_month(name: str, lang: str | None) -> int | None:
    if lang is None or lang in _LANGUAGES_IN_DATA:
        return None
    from dateparser.languages.loader import default_loader  # slow to import, and needed for other languages only

    try:
        spellings = default_loader.get_locale(lang).info
    except ValueError:
        return None
    return next((month for month, key in enumerate(_ENGLISH_MONTHS.split(), 1) if name in spellings.get(key, ())), None)


def _speaks_of_time(text: str) -> bool:
    words = r"(?<![a-z])(?:<ago_after>|<ago_before>|<last>|<today>|<yesterday>)"
    return pattern(words, exact=True).search(text) is not None


def _relative(text: str, page: Calendar) -> Iterator[Dated]:
    lower = lowered(text)
    if not _speaks_of_time(lower):
        return
    for notation in _RELATIVE:
        for found in pattern(notation, exact=True).finditer(lower):
            written = found["amount"]
            amount = int(written) if written.isdigit() else position("numbers", written) or 1
            if unit := position("units", found["unit"]):
                yield Dated(_before(page.today, amount, unit).isoformat(), found.start(), found.end(), relative=True)
    for found in pattern(_NAMED_DAY).finditer(text):
        day = page.today - timedelta(days=0 if found["today"] else 1)
        yield Dated(day.isoformat(), found.start(), found.end(), relative=True)


def _before(today: date, amount: int, unit: int) -> date:
    if unit < _MONTHS:
        return today - timedelta(days=amount // _HOURS_A_DAY if unit == _HOURS else amount * _UNIT_DAYS[unit - 1])
    months = amount if unit == _MONTHS else amount * _MONTHS_A_YEAR
    year, month = divmod(today.year * _MONTHS_A_YEAR + today.month - 1 - months, _MONTHS_A_YEAR)
    return date(year, month + 1, min(today.day, calendar.monthrange(year, month + 1)[1]))
