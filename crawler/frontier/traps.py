"""Telling a site that goes on for ever from one that is merely large."""

import hashlib
import re
from collections import Counter
from urllib.parse import urlsplit

from ...schemas.timestamps import now

_LONGEST_URL = 2000
_MOST_SEGMENTS = 25
_MOST_REPEATS_IN_URL = 3

_CALENDAR = re.compile(r"calend|kalend|agenda|[/?&](?:year|month|week|day|date)[=/]|\b\d{4}[-/]\d\d?\b", re.IGNORECASE)
_YEAR = re.compile(r"[/=]((?:19|20|21)\d\d)[-/]\d\d?\b|[/?&]year[=/](\d{4})\b")
_PAGED_BY_DATE = re.compile(r"[ck]alend|[?&]month=", re.IGNORECASE)  # unlike a newspaper's archive
_YEARS_AHEAD, _YEARS_BACK = 5, 30
_NUMBERS_AND_TOKENS = re.compile(r"\d\w*")
_DATE_WORDS = re.compile(
    r"\b(?:jan|feb|fév|ene|mar|mär|maa|a[pbv]r|ma[iy]|mei|ju[nli]|aug|aoû|ago|sep|o[ck]t|nov|d[eéi][cz]"
    r"|mon|tue|wed|thu|fri|sat|sun)\w*",
    re.IGNORECASE,
)


def grows_without_end(url: str) -> bool:
    """Whether a URL looks endless: from relative links that go one level deeper each time, or piled-up parameters."""
    if len(url) > _LONGEST_URL:
        return True
    if url.count("/") + url.count("&") <= _MOST_REPEATS_IN_URL + 2:
        return False
    parts = urlsplit(url)
    segments = [segment for segment in parts.path.split("/") if segment]
    # Dates and hashed folders repeat short numbers for good reasons.
    repeats = Counter(s for s in segments if not s.isdigit()) + Counter(filter(None, parts.query.split("&")))
    return len(segments) > _MOST_SEGMENTS or max(repeats.values(), default=0) > _MOST_REPEATS_IN_URL


def skeleton(url: str, text: str) -> str:
    """A hash that pages share if their content differs only in numbers or, in a calendar, in dates."""
    if _is_far_off(url):
        text = _NUMBERS_AND_TOKENS.sub("", url)  # whatever differs there, such as a footer that rotates, is no event
    bare = _NUMBERS_AND_TOKENS.sub("", _DATE_WORDS.sub("", text) if _CALENDAR.search(url) else text)
    return hashlib.sha256("".join(bare.split()).encode()).hexdigest()[:16]


def _is_far_off(url: str) -> bool:
    """Whether a calendar's address names a year in which it can hardly have events."""
    if not (year := _YEAR.search(url)):
        return False
    ahead = int(year[1] or year[2]) - now().year
    return ahead > _YEARS_AHEAD or (ahead < -_YEARS_BACK and _PAGED_BY_DATE.search(url) is not None)


def repeat_limits(url: str, max_repeats: int) -> tuple[int, int]:
    """How many exact copies, and pages with one skeleton, a site may have before their links lead nowhere new."""
    copies = max(1, max_repeats // 20)
    if _is_far_off(url):
        return copies, copies
    return copies, copies * 2 if _CALENDAR.search(url) else max_repeats
