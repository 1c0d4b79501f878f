"""The day of publication where a page only shows it: in a byline, a dateline or its address."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import chain
from typing import NamedTuple
from urllib.parse import urlsplit

import turbohtml

from ....document.json_ld import main_things
from ....document.outline import Passage
from ....document.parsing import Document
from ....document.visibility import is_frame
from .days import day_of, days_in

# A date inside one of these is a review's or a comment's, not the page's.
FOREIGN_PLACES = (
    "nav, aside, body > footer, [itemprop~=review], [itemprop~=comment], [itemtype$=Review], [itemtype$=Comment],"
    " .review, .comment, .comments, #comments, #reviews, .sidebar, #sidebar"
)
_PUBLISHED = re.compile(
    r"\b(?:published|posted|written|issued|submitted|asked|veröffentlicht|erschienen|publié|publicad[oa]|pubblicato"
    r"|gepubliceerd|geplaatst|publicerad|publisert|udgivet|julkaistu|opublikowano|опубликовано|press release"
    r"|news release|immediate release|pressemitteilung|communiqué)|公開|投稿|发布|發布|입력",
    re.IGNORECASE,
)
_BY = re.compile(r"\b(?:[Bb]y|BY|[Vv]on|[Pp]ar|[Pp]or|[Dd]oor|[Dd]i|[Aa]v|Author):? \w")
_OTHER_DAY = re.compile(
    r"updat|modifi|edited|revis|reviewed|aktualis|geändert|mis à jour|actualiz|atualiz|aggiorn|bijgewerkt|обновл|更新"
    r"|\b(?:last|stand|effective|as of|since|joined|registered|until|deadline|expir\w+|closes?|starts?|ends?|when|due"
    r"|born|died|today|heute)\b",
    re.IGNORECASE,
)
_EVENT_PATH = re.compile(r"/(?:events?|webinars?|calendar|agenda|veranstaltung(?:en)?|termine?)/", re.IGNORECASE)
_EVENT_LABEL = re.compile(r"(?:venue|location|where|tickets?|doors|speakers?|ort|lieu)(?::|$)", re.IGNORECASE)
_OTHER_LABEL = re.compile(r"^\w+ed(?: on)?\W*$|(?<!date)(?<!datum)(?<!fecha)(?<!data):\s*$", re.IGNORECASE)
_SPAN = re.compile(r"\d(?: ?[ap]\.?m\.?)? ?(?:[-–]|to|bis) ?\d\d?(?::\d\d| ?[ap]\.?m\b)", re.IGNORECASE)
_SEPARATOR = re.compile(r"[|·•/—–]| - ")
_WORD = re.compile(r"[^\W\d]+")
_YEAR = re.compile(r"(?:19|20)\d\d|\d/\d\d?/\d\d")
_PLACE = re.compile(r"(?:[^\W\da-z][\w.'’&-]*,? |(?:and|de|am|den|le) ){1,8}[(—–-]* ?(?:\w+ )?")
_DATELINE_END = re.compile(r"\)? ?(?:[/(][\w .-]{2,30}[/)] ?)?(?:[—–:]|-+ |--)")
_IN_PATH = re.compile(r"/((?:19|20)\d\d)[/-](\d\d?)[/-](\d\d?)[/_-].*[^\W\d]{3}")
_HEADINGS = ("h1", "h2", "h3", "h4")

# In passages around the headline.
_BEFORE, _AFTER = 4, 20
_PARAGRAPHS = 2  # a byline may follow the summary
_NAME_OF_A_LIST = 3  # words, as in "Latest company news"
_DAYS_OF_A_LIST = 3
# In characters.
_LONGEST_BYLINE = 160
_LONGEST_LABEL = 25


class _Shown(NamedTuple):
    day: str
    is_labelled: bool
    """Whether words beside it say that it is the day of publication."""


def shown_day(document: Document, title: str) -> str | None:
    """The day that stands by the headline, or else in the address. One that is still to come is an event's."""
    passages, at = document.outline.passages, _headline(document, title)
    path = urlsplit(document.url).path if document.url.startswith("http") else ""
    latest = (document.fetched_at + timedelta(days=1)).date().isoformat()
    shown = [each for each in list(_below(document, at)) or _elsewhere(document, at) if each.day <= latest]
    if shown and (path == "/" or at < 0 or len(passages[at].text.split()) <= _NAME_OF_A_LIST):
        lines = (_byline(document, index) for index, each in enumerate(passages) if _YEAR.search(each.text[:80]))
        shown = shown if len({line.day for line in lines if line}) < _DAYS_OF_A_LIST else []
    if labelled := [each.day for each in shown if each.is_labelled]:
        return labelled[0]
    if (
        _EVENT_PATH.search(path)
        or any(_EVENT_LABEL.match(each.text) for each in passages[at + 1 : at + _AFTER])
        or any(str(thing.get("@type")).endswith("Event") for thing in main_things(document.json_ld.values()))
    ):
        return None
    if at >= 0 and len({each.day for each in shown}) == 1:
        return shown[0].day
    addressed = (found := _IN_PATH.search(path)) and day_of("-".join(found.groups()))
    return addressed if addressed and addressed <= latest else None


def _headline(document: Document, title: str) -> int:
    """The passage of the heading that the title starts with, or else of the first main heading; -1 if there is none."""
    passages, elements = document.outline.passages, document.outline.elements
    headings = [(at, each.text) for at, each in enumerate(passages) if each.tag in _HEADINGS[:3]]
    named = (at for at, text in headings if 3 * len(text) > len(title) and title.startswith(text))
    main = (at for at, _ in headings if (each := elements[passages[at].owner]).tag == "h1" and not _is_framed(each))
    return next(chain(named, main), -1)


def _below(document: Document, at: int) -> Iterator[_Shown]:
    """The days between the headline and the text."""
    passages, paragraphs, shown = document.outline.passages, 0, None
    for index, passage in enumerate(passages[at + 1 : at + _AFTER], at + 1):
        if passage.tag in _HEADINGS and (passage.linked or index > at + 2):
            return  # what follows belongs to a section, or to the entries of a list
        if found := _dateline(passage, document) or _byline(document, index):
            yield (shown := found)
        paragraphs += len(passage.text) > _LONGEST_BYLINE
        if paragraphs == _PARAGRAPHS or (paragraphs and shown):
            return


def _elsewhere(document: Document, at: int) -> list[_Shown]:
    """The days just above the headline, or else a lone "Published" further down in its article."""
    passages, elements = document.outline.passages, document.outline.elements
    if at < 0:
        return []
    headline = elements[passages[at].owner]
    story = headline.closest("article, main") or headline.parent or headline
    above = [
        shown
        for index in range(max(at - _BEFORE, 0), at)
        if (shown := _byline(document, index))
        if shown.is_labelled
        or (story in elements[passages[index].holder].ancestors and getattr(story, "tag", None) != "body")
    ]
    further = [
        shown
        for index, each in enumerate(passages[at:], at)
        if len(each.text) <= _LONGEST_BYLINE and _PUBLISHED.match(each.text)
        if elements[each.owner].closest("article, main") == story and (shown := _byline(document, index))
    ]
    return above or (further if len(set(further)) == 1 else [])


def _is_framed(element: turbohtml.Element) -> bool:
    """Whether it stands in the site's own header or the like. A story has a header too."""
    framed = any(isinstance(each, turbohtml.Element) and is_frame(each) for each in (element, *element.ancestors))
    return framed and element.closest("article, main") is None


def _dateline(passage: Passage, document: Document) -> _Shown | None:
    """As in "LEEDS, March 4, 2024 -- The board"."""
    text = passage.text[:_LONGEST_BYLINE]
    for dated in days_in(text, document.lang)[:1] if _YEAR.search(text) and len(text) > 80 else ():
        before = text[: dated.start]
        if _PLACE.fullmatch(before) and _DATELINE_END.match(text, dated.end) and not _OTHER_DAY.search(before):
            return _Shown(dated.iso, True)
    return None


def _byline(document: Document, index: int) -> _Shown | None:
    """The day in a short line, if it stands by itself there, or after an author or a word such as "Published"."""
    passages, elements = document.outline.passages, document.outline.elements
    text, holder = passages[index].text, elements[passages[index].holder]
    if len(text) > _LONGEST_BYLINE or holder.closest(FOREIGN_PLACES) is not None:
        return None
    label = above if index and len(above := passages[index - 1].text) <= _LONGEST_LABEL else ""
    start = 0
    for day, first, last in _days(text, elements[passages[index].owner], document):
        before, after, start = text[start:first], text[last:], last
        lead = _SEPARATOR.split(before)[-1] if _WORD.search(before) or _YEAR.search(label) else label
        if _SPAN.search(after) or re.search(r"\d ?[-–] ?$", before) or re.match(r" ?[-–] ?\d+[ ./-]\w+\W+\d", after):
            return None  # an event, which lasts
        if _OTHER_DAY.search(lead):
            continue
        if _PUBLISHED.search(lead) and len(_WORD.findall(lead)) <= 8:
            return _Shown(day, True)
        words, following = _WORD.findall(_SEPARATOR.split(before)[-1]), _WORD.findall(_SEPARATOR.split(after)[0])
        if text.endswith(".") or any(sum(map(str.islower, each)) > 3 for each in (words, following)):
            return None  # a sentence
        if _BY.search(before) and not _is_framed(holder):
            return _Shown(day, False)
        # A masthead shows today's date.
        is_today = abs(date.fromisoformat(day) - document.fetched_at.date()).days <= 1
        is_placed = not _is_framed(holder) and not (is_today and holder.closest("article, main") is None)
        if is_placed and len(words) <= 2 + (words[-1:] == ["on"]) and not _OTHER_LABEL.search(lead):
            return _Shown(day, False)
    return None


def _days(text: str, owner: turbohtml.Element, document: Document) -> list[tuple[str, int, int]]:
    """The days in a line with their places. A <time> knows its day also where it shows "yesterday"."""
    if _YEAR.search(text) and (found := days_in(text, document.lang)):
        return [(each.iso, each.start, each.end) for each in found]
    times = owner.select("time[datetime]")[:3] if len(owner.children) < 20 else []
    return [
        (day, first, first + len(words))
        for time in times
        if (words := " ".join(time.text.split())) and (first := text.find(words)) >= 0
        if (day := day_of(time.attr("datetime") or ""))
    ]
