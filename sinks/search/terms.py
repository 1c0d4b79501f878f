"""One term of a query, from its field and its value."""

import calendar
import re
from datetime import date, timedelta

from ...schemas.errors import WebglossError
from ...schemas.timestamps import now
from ...schemas.urls import site_of
from .clauses import Dated, Days, Entities, Site, Term, Title, Words, path_of
from .words import fold, signed_words

FIELDS = ("about:class", "about", "entity", "class", "site", "url", "title", "date", "year", "after", "before", "has")
PERIOD = r"([0-9]{4})(?:-([0-9]{1,2})(?:-([0-9]{1,2}))?)?"

_AGO = re.compile(r"([0-9]{1,4})([dw])", re.IGNORECASE)


def term_of(field: str, value: str) -> Term | None:
    """The term for a value, or None for punctuation. `field` is in `FIELDS`, `within:Nkm`, or empty for words."""
    words, signed = tuple(fold(value).split()), signed_words(value)
    signed = () if signed == words else signed
    if not field:
        return Words(words, signed) if words else None
    if not value:
        raise WebglossError(f"{field}: has no value: write one after the colon")
    match field:
        case "entity" | "class":
            return Entities(value, field)
        case "about" | "about:class":
            return Entities(value, "entity" if field == "about" else "class", is_subject=True)
        case "site" | "url":
            url = value if "://" in value else f"http://{value.removeprefix('*.')}"
            return Site(site_of(url), path_of(url.removesuffix("*")), is_one_page=field == "url")
        case "title":
            if not words:
                raise WebglossError("title: has no word: write one after the colon")
            return Title(words, signed)
        case "has":
            if value.lower() != "date":
                raise WebglossError(f"there is no has:{value}: write has:date for pages with a date of their own")
            return Dated()
        case "date" | "year" | "after" | "before":
            return _days(field, value)
        case _:
            return Entities(value, "within", float(field.removeprefix("within:").removesuffix("km")))


def quoted(value: str) -> str:
    """The value in quotes and escaped, so that a query reads it as one."""
    return '"' + re.sub(r'(["“”„«»\\])', r"\\\1", value) + '"'


def _days(field: str, value: str) -> Days:
    if field == "after" or (field != "before" and _AGO.fullmatch(value)):
        return Days(_period(value).first, date.max)
    if field == "before":
        return Days(date.min, date.fromordinal(max(1, _period(value).first.toordinal() - 1)))
    first, dots, last = value.partition("..")
    if not (dots and (first or last)):
        return _period(value)
    days = Days(_period(first).first if first else date.min, _period(last).last if last else date.max)
    if days.first > days.last:
        raise WebglossError(f"date:{value} ends before it begins: swap the two")
    return days


def _period(text: str) -> Days:
    if ago := _AGO.fullmatch(text):
        day = now().date() - timedelta(days=int(ago[1]) * (7 if ago[2] in "wW" else 1))
        return Days(day, day)
    try:
        if match := re.fullmatch(PERIOD, text):
            year, month, day = match.groups()
            first, last_month = date(int(year), int(month or 1), int(day or 1)), int(month or 12)
            last_day = int(day or calendar.monthrange(first.year, last_month)[1])
            return Days(first, date(first.year, last_month, last_day))
    except ValueError:
        pass
    raise WebglossError(
        f"{text!r} is not a date: write 2026, 2026-01 or 2026-01-31, days or weeks ago as 7d or 2w,"
        " or a range as 2026-01..2026-06"
    )
