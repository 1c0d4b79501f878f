"""What a page says about itself: its title and its date."""

from collections.abc import Iterator

import turbohtml

from ....document.json_ld import main_things
from ....document.parsing import Document
from .bylines import FOREIGN_PLACES, shown_day
from .days import day_of

# In order of trust. Dates of modification are not among them.
# fmt: off
_DATE_NAMES = (
    "article:published_time", "og:article:published_time", "og:published_time", "datepublished",
    "citation_publication_date", "citation_date", "dcterms.issued", "dc.date.issued", "parsely-pub-date",
    "sailthru.date", "pubdate", "publishdate", "publish-date", "publish_date", "publication_date", "published_time",
    "dcterms.created", "dc.date.created", "dcterms.date", "dc.date", "date",
)
# fmt: on

# A date inside one of these is a review's or a comment's, not the page's.
_FOREIGN_TYPES = ("Review", "Comment", "Answer", "ImageObject", "ItemList")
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
    """The day that the page states as its own, as YYYY-MM-DD: in its markup, or else for its readers."""
    if (tree := document.tree) is None:
        return None
    stated = next(filter(None, map(day_of, stated_dates(document, tree))), None)
    return stated or shown_day(document, title_of(tree) or "")


def stated_dates(document: Document, tree: turbohtml.Document) -> Iterator[str]:
    metas: dict[str, str] = {}
    for meta in tree.iter_elements("meta"):
        metas.setdefault((meta.attr("property") or meta.attr("name") or "").lower(), meta.attr("content") or "")
    yield from (metas[name] for name in _DATE_NAMES if name in metas)
    things = main_things(document.json_ld.values(), _FOREIGN_TYPES)
    yield from (stated for thing in things if isinstance(stated := thing.get("datePublished"), str))
    marked = [each for each in tree.select(_MARKED_TIMES)[:_TIMES_TRIED] if each.closest(FOREIGN_PLACES) is None]
    stated = [each.attr("datetime") or each.attr("content") or each.text for each in marked]
    # Several are those of a list's entries, or of a thread's posts.
    if len(set(filter(None, map(day_of, stated)))) == 1:
        yield from stated
