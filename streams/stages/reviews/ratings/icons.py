"""Ratings shown as a row of icons, counted by how each is drawn."""

import re
from collections import Counter
from functools import lru_cache
from itertools import groupby, islice

from turbohtml import Element

from ..fields.card import child_elements, hints_of, split_hints, word_set
from ..limits import CACHED_ATTRIBUTES
from .ratings import (
    EMPTY_STARS,
    FIVE_STARS,
    FULL_STARS,
    HALF_STAR,
    RATING_HINTS,
    TEN_POINTS,
    Shown,
    Trust,
    number,
    on_scale,
    rating_in_name,
)

_EMPTY = word_set(
    "empty off o outline outlined far regular border grey gray inactive blank unfilled unchecked muted disabled"
)
_ICON_TEXT = re.compile(
    rf"[{FULL_STARS}{EMPTY_STARS}\ue000-\uf8ff]?\ufe0f?|[\w ]{{0,12}}star[\w ]{{0,12}}", re.IGNORECASE
)
_LOOKS = ("class", "src", "href", "xlink:href", "fill", "color", "d", "style", "alt")
_PLACEMENT = re.compile(r"margin[^;]*;?|url\(#[^)]*\)|\b(?:first|last|m[lrse]-[0-9.]+)\b")
_MAY_BE_STAR = re.compile(f"[sS]t[ae]r|etoile|[{FULL_STARS}]")
_MOST_ICONS = 10
_MOST_IN_PLAIN_ROW = 60
_MOST_TEXTS_IN_ROW = 14
_MOST_IN_ICON = 100  # elements
_DRAWING_ELEMENTS = 6  # the first ones of an icon decide its look
_LONGEST_LOOK = 200  # of one attribute
_ICON_STATES = 3  # full, half and empty
_STAR_NAMES = word_set("star ster stern etoile")
_UNDRAWN = word_set("br input meta noscript")


def counted_rating(row: Element, counted: dict[str, Shown | None]) -> Shown | None:
    """The rating that the children of `row` show. `counted` keeps rows by their HTML, since a grid repeats a few."""
    if row.tag in ("svg", "g", "tr"):
        return None
    children = child_elements(row, 2 * _MOST_ICONS + 1)
    if not 0 < len(children) <= 2 * _MOST_ICONS or next(islice(row.stripped_strings, _MOST_TEXTS_IN_ROW, None), None):
        return None
    if len(children) <= 2 or next(islice(row.iter_elements(), _MOST_IN_PLAIN_ROW, None), None) is not None:
        return _count(row, children)
    if (html := row.html) not in counted:
        counted[html] = _count(row, children)
    return counted[html]


def _count(row: Element, children: list[Element]) -> Shown | None:
    icons = _icons_among(children)
    if not (0 < len(icons) <= FIVE_STARS or len(icons) == TEN_POINTS):
        return None
    is_named = bool(hints_of(row) & RATING_HINTS)
    are_five_pictures = len(icons) == FIVE_STARS and _are_pictures(icons)
    if not (is_named or are_five_pictures or _MAY_BE_STAR.search(_look(icons[0]))) or icons[0].tag == "label":
        return None
    looks = _looks(icons)
    are_stars = all(map(_is_star, looks))
    if len(icons) < FIVE_STARS and not (are_stars and len(set(looks)) == 1):
        return None
    is_picture = icons[0].tag in ("i", "svg", "img") and not rating_in_name(looks[0])
    if len(icons) == 1 and not (is_picture and hints_of(row) & {"stars", "rating"} and not row.text.strip()):
        return None  # it is a wrapper, a picture of several stars, or a star beside a number
    is_named |= are_stars
    if not is_named and (not are_five_pictures or len(list(groupby(looks))) > 2):
        return None
    value = _lit_icons(looks)
    rating = on_scale(value, max(len(icons), FIVE_STARS)) if value else None
    trust = Trust.SHAPE if not is_named else Trust.COUNT if value < len(icons) else Trust.ROW
    return Shown(rating, trust) if rating else None


def _lit_icons(looks: list[str]) -> float:
    """How many icons are lit: by their names where those tell, and otherwise by how many look like the first."""
    worths = list(map(_worth, looks))
    return sum(worths) if min(worths) < 1 else len(list(next(groupby(looks))[1]))


def _icons_among(children: list[Element]) -> list[Element]:
    """The longest run of drawn, wordless children of one tag."""
    runs = [list(run) for _, run in groupby(filter(_is_drawn, children), key=lambda child: child.tag)]
    icons = list(filter(_is_icon, max(runs, key=len, default=[])))
    return icons if len(icons) <= _MOST_ICONS else []


def _is_drawn(icon: Element) -> bool:
    return icon.tag not in _UNDRAWN and "display:none" not in (icon.attr("style") or "").replace(" ", "")


def _is_icon(element: Element) -> bool:
    if next(islice(element.iter_elements(), _MOST_IN_ICON, None), None) is not None:
        return False
    if element.tag == "svg":
        return True
    text = element.text.strip()
    if number(text):  # a style sheet hides it. A link's is one to click on.
        return element.tag not in ("a", "button") and "star" in hints_of(element)
    return _ICON_TEXT.fullmatch(text) is not None and not (text[1:] and child_elements(element, 1))


def _is_star(look: str) -> bool:
    return bool(split_hints(look) & _STAR_NAMES) or look.endswith(tuple(FULL_STARS + EMPTY_STARS))


def _look(icon: Element) -> str:
    """All that decides how an icon is drawn."""
    values = [icon.attr(name) for name in icon.attrs if name.startswith("data-") and not name.endswith("id")]
    parts = islice(icon.iter_elements(include_self=True), _DRAWING_ELEMENTS)
    values += [part.attr(name) for part in parts for name in _LOOKS]
    look = " ".join(value[:_LONGEST_LOOK] for value in values if value)
    return f"{_without_placement(look)} {icon.text.strip().strip('0123456789.')}"


@lru_cache(maxsize=CACHED_ATTRIBUTES)  # a page draws the same few icons again and again
def _without_placement(look: str) -> str:
    return _PLACEMENT.sub("", look)


def _looks(icons: list[Element]) -> list[str]:
    """Each icon's look, less the words that differ for all of them, such as its number."""
    words = [_look(icon).split(" ") for icon in icons]
    shared = Counter(word for look in words for word in set(look))
    own = [{word for word in look[:-1] if shared[word] == 1} for look in words]
    if len(icons) <= 2 or not all(own):
        return [" ".join(look) for look in words]
    return [
        " ".join(word for word in look if word not in unique or "half" in word)
        for look, unique in zip(words, own, strict=True)
    ]


def _worth(look: str) -> float:
    hints = split_hints(look)
    if "half" in hints:
        return HALF_STAR
    return 0 if hints & _EMPTY or any(star in look for star in EMPTY_STARS) else 1


def _are_pictures(icons: list[Element]) -> bool:
    """Whether the icons may be stars, and not logos or the dots with which a slider marks its place."""
    if icons[0].tag in ("a", "button", "li", "div", "td", "p"):
        return all(icon.select_one("svg") for icon in icons) and icons[0].tag != "a"
    if icons[0].tag == "img":  # a row of logos has more files
        return len({(icon.attr("src"), icon.attr("data-src")) for icon in icons}) <= _ICON_STATES
    return icons[0].tag in ("svg", "i", "span")
