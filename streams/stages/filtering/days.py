"""Days as pages and feeds write them."""

import re
from contextlib import suppress
from datetime import date

from ..reviews.fields.dates import Calendar, Dated, dates_in

_YEAR_FIRST = re.compile(r"([12]\d{3})(?:[-/.](\d\d?)[-/.](\d\d?)(?!\d)|(\d\d)(\d\d)(?!\d))")
_DOTTED = re.compile(r"\d\. ?\d\d?\. ?\d{4}")
_NOT_DAY_FIRST = (None, "en", "fil", "hu", "ja", "ko", "tl", "zh")
_LONGEST_DATE = 80
_EARLIEST = "1800-01-01"  # systems write year 1, or 1601, for "no date"
_NO_DATES = ("1899-12-30", "1900-01-01", "1969-12-31", "1970-01-01")
_CENTURY = date(2050, 1, 1)  # for years of two digits


def day_of(stated: str, lang: str | None = None) -> str | None:
    """The day that a timestamp or a short text states, as YYYY-MM-DD."""
    text, day = " ".join(stated.split())[:_LONGEST_DATE], None
    if found := _YEAR_FIRST.match(text):
        with suppress(ValueError):
            day = date(*(int(number) for number in found.groups() if number)).isoformat()
    else:
        day = next((each.iso for each in days_in(text, lang)), None)
    return day if day and day >= _EARLIEST and day not in _NO_DATES else None


def days_in(text: str, lang: str | None) -> list[Dated]:
    """The whole dates in a text. One like 01/06/2025 counts only in a language that has one order."""
    found = dates_in(text, Calendar(_CENTURY, lambda: lang))
    if found and lang in _NOT_DAY_FIRST and not (lang is None and _DOTTED.search(text)):
        found = [each for each in dates_in(text, Calendar(_CENTURY, lambda: lang, lambda: True)) if each in found]
    return [each for each in found if len(each.iso) == len(_EARLIEST) and not each.relative]
