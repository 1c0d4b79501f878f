"""What a page says about itself: its title and its date."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

import turbohtml

from ....document.json_ld import main_things
from ....document.parsing import Document
from ..reviews.fields.dates import Calendar, dates_in

# In order of trust. Dates of modification are not among them.
# fmt: off
_DATE_NAMES = (
    "article:published_time", "og:article:published_time", "og:published_time", "datepublished",
    "citation_publication_date", "citation_date", "dcterms.issued", "dc.date.issued", "parsely-pub-date",
    "sailthru.date", "pubdate", "publishdate", "publish-date", "publish_date", "publication_date", "published_time",
    "dcterms.created", "dc.date.created", "dcterms.date", "dc.date", "date",
)
# fmt: on
_YEAR_FIRST = re.compile(r"([12]\d{3})(?:[-/.](\d\d?)[-/.](\d\d?)(?!\d)|(\d\d)(\d\d)(?!\d))")
_DOTTED = re.compile(r"\d\. ?\d\d?\. ?\d{4}")
_NOT_DAY_FIRST = (None, "en", "fil", "hu", "ja", "ko", "tl", "zh")
_LONGEST_DATE = 80
_EARLIEST = "1800-01-01"  # systems write year 1, or 1601, for "no date"
_NO_DATES = ("1899-12-30", "1900-01-01", "1969-12-31", "1970-01-01")

# A date inside one of these is a review's or a comment's, not the page's.
_FOREIGN_TYPES = ("Review", "Comment", "Answer", "ImageObject", "ItemList")
_FOREIGN_PLACES = (
    "nav, aside, body > footer, [itemprop~=review], [itemprop~=comment], [itemtype$=Review], [itemtype$=Comment],"
    " .review, .comment, .comments, #comments, #reviews, .sidebar, #sidebar"
)
_MARKED_TIMES = "[itemprop~=datePublished], time[pubdate], time.published, time.dt-published, time.entry-date"
_TIMES_TRIED = 20


def title_of(tree: turbohtml.Document) -> str | None:
    return next(filter(None, (" ".join(title.split()) for title in _titles(tree))), None)


def _titles(tree: turbohtml.Document) -> Iterator[str]:
    title = next(tree.iter_elements("title"), None)
    if title is not None and title.namespace is turbohtml.Namespace.HTML:
        yield title.text
    if meta := tree.select_one('meta[property="og:title"]'):
        yield meta.attr("content") or ""
    if heading := tree.select_one("h1"):
        yield heading.text


def published_of(document: Document) -> str | None:
    """The day that the page states as its own, as YYYY-MM-DD. One like 01/06/2025 is not guessed at."""
    return next(filter(None, map(day_of, _stated_dates(document))), None)


def _stated_dates(document: Document) -> Iterator[str]:
    if (tree := document.tree) is None:
        return
    metas: dict[str, str] = {}
    for meta in tree.iter_elements("meta"):
        metas.setdefault((meta.attr("property") or meta.attr("name") or "").lower(), meta.attr("content") or "")
    yield from (metas[name] for name in _DATE_NAMES if name in metas)
    things = main_things(document.json_ld.values(), _FOREIGN_TYPES)
    yield from (stated for thing in things if isinstance(stated := thing.get("datePublished"), str))
    for element in _own(tree.select(_MARKED_TIMES)):
        yield _stated(element)
    # Unmarked dates count only if they agree: several are those of a list's entries.
    times = [_stated(element) for element in _own(tree.select("time:not(.updated, [itemprop~=dateModified])"))]
    if len(set(filter(None, map(day_of, times)))) == 1:
        yield from times


def _own(elements: list[turbohtml.Element]) -> list[turbohtml.Element]:
    return [element for element in elements[:_TIMES_TRIED] if element.closest(_FOREIGN_PLACES) is None]


def _stated(element: turbohtml.Element) -> str:
    return element.attr("datetime") or element.attr("content") or element.text


def day_of(stated: str, lang: str | None = None) -> str | None:
    """The first day in a text, as YYYY-MM-DD. One like 01/06/2025 counts only in a language that has one order."""
    text = " ".join(stated.split())[:_LONGEST_DATE]
    if found := _YEAR_FIRST.match(text):
        readings = {_if_real(*(int(number) for number in found.groups() if number))}
    else:
        is_day_first = lang not in _NOT_DAY_FIRST or (lang is None and _DOTTED.search(text))
        readings = {_first_day(text, lang, month_first) for month_first in {False, not is_day_first}}
    day = readings.pop() if len(readings) == 1 else None
    return day if day and day >= _EARLIEST and day not in _NO_DATES else None


def _if_real(*numbers: int) -> str | None:
    with suppress(ValueError):
        return date(*numbers).isoformat()
    return None


def _first_day(text: str, lang: str | None, month_first: bool) -> str | None:
    found = dates_in(text, Calendar(date(2050, 1, 1), lambda: lang, lambda: month_first))
    return next((each.iso for each in found if len(each.iso) == len(_EARLIEST) and not each.relative), None)
