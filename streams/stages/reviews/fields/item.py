"""The reviewed item: its name, from the title and headings, and its schema.org type."""

import re
from itertools import islice
from urllib.parse import urlsplit

import turbohtml

from ..limits import LONGEST_ATTRIBUTE_LABEL
from ..vocabulary import pattern, says

_SEPARATOR = re.compile(r"\s[-–—·•»/]\s|\s?\|\s?|\s?::\s?|:\s")
_OPEN_GRAPH_TYPES = {
    "product": "Product",
    "product.item": "Product",
    "og:product": "Product",
    "book": "Book",
    "books.book": "Book",
    "movie": "Movie",
    "video.movie": "Movie",
    "video.episode": "Episode",
    "music.song": "MusicRecording",
    "restaurant": "Restaurant",
    "restaurant.restaurant": "Restaurant",
    "business.business": "LocalBusiness",
    "hotel": "Hotel",
    "recipe": "Recipe",
}
_LONGEST_NAME = 300
_MOST_MAIN_HEADINGS = 3
_MOST_HEADINGS = 300
_MOST_HOME_LINKS = 5
_MOST_BUTTONS = 300


def item_name(tree: turbohtml.Document, url: str) -> str | None:
    """The main heading if the title bears it out; else the title, less the site's name and words like "reviews"."""
    # An image or a frame in the head ends it early, which leaves the title in the body.
    title = next((each for each in tree.iter_elements("title") if each.namespace is turbohtml.Namespace.HTML), None)
    titles = [text for text in (_property(tree, "og:title"), _words(title.text) if title else "") if text]
    host = (urlsplit(url).hostname or "").removeprefix("www.")
    site = {_key(name) for name in (host, *host.split(".")[:-1], _property(tree, "og:site_name"))}
    site |= {_key(link.text[:_LONGEST_NAME]) for link in tree.select("a[href='/'], a[rel=home]")[:_MOST_HOME_LINKS]}
    headings = main_headings(tree)
    parts = [_bare(part) for text in titles for part in _SEPARATOR.split(text)]
    later_parts = {_key(part) for text in titles for part in _SEPARATOR.split(text)[1:]}
    confirmed = [name for name in headings if any(_key(name) in _key(text) for text in titles)]
    leading = [name for name in confirmed if _key(name) not in later_parts]
    names = [
        name for name in (*leading, *parts, *headings) if _key(name) and not pattern("<section>|<home>").fullmatch(name)
    ]
    # A business's own site reviews the business, so the site's name serves if there is no other.
    return next((name for name in names if _key(name) not in site), next(iter(names), None))


def main_headings(tree: turbohtml.Document) -> list[str]:
    return [_bare(_words(heading.text)) for heading in islice(tree.iter_elements("h1"), _MOST_MAIN_HEADINGS)]


def declared_type(tree: turbohtml.Document) -> str | None:
    return _OPEN_GRAPH_TYPES.get(_property(tree, "og:type").lower())


def evident_type(tree: turbohtml.Document) -> str | None:
    """The item's type by what the page shows: Product for an "add to cart" button, Recipe for ingredients."""
    for button in islice(tree.iter_elements(("button", "input")), _MOST_BUTTONS):
        if says("shop", (button.attr("value") or button.text).strip()[:LONGEST_ATTRIBUTE_LABEL]):
            return "Product"
    for heading in islice(tree.iter_elements(("h2", "h3", "h4")), _MOST_HEADINGS):
        if pattern("<ingredients>:?").fullmatch(heading.text.strip()):
            return "Recipe"
    return None


def _property(tree: turbohtml.Document, name: str) -> str:
    meta = tree.select_one(f'meta[property="{name}"], meta[name="{name}"]')
    return _words(meta.attr("content") or "") if meta else ""


def _words(text: str) -> str:
    return " ".join(text.split())[:_LONGEST_NAME]


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def _bare(name: str) -> str:
    return (
        pattern(r"^(?:[0-9]+\s)?<title_noise>(?:\s<about>)?(?:\s?[:|–—-]\s|\s|$)|[\s:|–—-]{1,3}<title_noise>$")
        .sub("", name)
        .strip()
    )
