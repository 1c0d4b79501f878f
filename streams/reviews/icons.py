"""Ratings that an element shows without text: labels, data attributes, names, bar widths and rows of icons."""

import re
from collections import Counter
from enum import IntEnum
from itertools import groupby, islice
from typing import NamedTuple

from turbohtml import Element

from .card import child_elements, hints_of, split_hints, word_set
from .ratings import EMPTY_STARS, FULL_STARS, Rating, number, on_scale, rating_in_label, rating_in_name
from .vocabulary import says

STAR_HINTS = word_set("star stars rating ratings rate rated sterren sterne")
RATING_HINTS = STAR_HINTS | {"score", "note"}
_LABELS = ("aria-label", "alt", "title")
_DATA = re.compile(r"data-(?:[a-z]+-){0,2}(?:rating|score|stars?|rate)(?:-value)?|rating|score|stars")
_WIDTH = re.compile(r"(?<![-\w])width\s?:\s?([0-9]{1,3}(?:\.[0-9]+)?)%")
_VARIABLE = re.compile(r"--(?:[a-z]+-)?(?:rating|stars|score)(?:-value)?\s?:\s?([0-9](?:\.[0-9]+)?)\s?(?:;|$)")
_EMPTY = word_set(
    "empty off o outline outlined far regular border grey gray inactive blank unfilled unchecked muted disabled"
)
_FULL = word_set("full fill filled on active checked solid rated selected fas gold yellow")
_ICON_TEXT = re.compile(
    rf"[{FULL_STARS}{EMPTY_STARS}\ue000-\uf8ff]?\ufe0f?|[\w ]{{0,12}}star[\w ]{{0,12}}", re.IGNORECASE
)
_LOOKS = ("class", "src", "href", "xlink:href", "fill", "color", "d", "style", "alt")
_PLACEMENT = re.compile(r"margin[^;]*;?|url\(#[^)]*\)|\b(?:first|last|m[lrse]-[0-9.]+)\b")
_MAY_BE_STAR = re.compile(f"[sS]t[ae]r|etoile|[{FULL_STARS}]")
_MOST_ICONS = 10


class Trust(IntEnum):
    """How far a notation can be believed where several stand together."""

    SHAPE = 0  # five like icons that nothing calls stars
    ROW = 1  # stars that all look alike: a style sheet may still clip them
    GLYPHS = 2
    NAME = 3
    COUNT = 4
    WIDTH = 5
    NUMBER = 6
    WORDS = 7


class Shown(NamedTuple):
    rating: Rating
    trust: Trust
    is_row: bool = False


def shown_rating(element: Element) -> Shown | None:
    """The rating that `element` itself shows, in its most reliable notation."""
    if element.tag in ("input", "label", "option", "select"):
        return None
    row = _counted(element)
    shown = _labelled(element) or _valued(element) or _filled(element) or _named(element)
    if row and (shown is None or shown.trust < row.trust):
        shown = row
    return shown._replace(is_row=row is not None) if shown and shown.rating.value else None


def _labelled(element: Element) -> Shown | None:
    for name in _LABELS:
        label = element.attr(name)
        if label and len(label) < 80 and (rating := rating_in_label(label)) and not _is_one_of_many(element, name):
            return Shown(rating, Trust.WORDS)
    return None


def _valued(element: Element) -> Shown | None:
    names = [name for name in element.attrs if _DATA.fullmatch(name)]
    if names and next(element.stripped_strings, None):
        names = [name for name in names if "score" not in name]  # on a post or a number, that is its votes
    best = None
    if element.tag == "meter" or (element.tag == "data" and hints_of(element) & RATING_HINTS):
        names, best = ["value"], number(element.attr("max") or "")
    for name in names:
        value = number(element.attr(name) or "")
        if value and not _is_one_of_many(element, name) and (best or value <= 10) and (rating := on_scale(value, best)):
            return Shown(rating, Trust.NUMBER)
    return None


def _is_one_of_many(element: Element, attribute: str) -> bool:
    """The stars of a row, above all one to click on, may each carry their own number."""
    near = (*islice(element.previous_siblings, 2), *islice(element.next_siblings, 2))
    twins = (other for other in near if isinstance(other, Element) and other.tag == element.tag)
    is_numbered = any(other.attr(attribute) not in (None, element.attr(attribute)) for other in twins)
    return is_numbered and len(list(islice(element.stripped_strings, 2))) < 2 and len(element.text.strip()) < 12


def _filled(element: Element) -> Shown | None:
    """A bar of stars, filled to a share of its width."""
    style = element.attr("style")
    if not style:
        return None
    if (variable := _VARIABLE.search(style)) and (rating := on_scale(float(variable[1]))):
        return Shown(rating, Trust.NUMBER)
    width, parent = _WIDTH.search(style), element.parent
    if not width or not isinstance(parent, Element) or len(child_elements(parent, 4)) > 3:
        return None
    text = element.text.strip()
    is_glyphs = bool(text) and not text.strip(FULL_STARS + EMPTY_STARS + " ")
    rating = on_scale(float(width[1]) / 20, 5)
    if rating is None or len(text) > 30:
        return None
    if is_glyphs or (hints_of(element) | hints_of(parent)) & RATING_HINTS:
        return Shown(rating, Trust.WIDTH)
    is_bare = element.tag in ("span", "div", "i") and not parent.text.strip() and not child_elements(element, 1)
    return Shown(rating, Trust.SHAPE) if is_bare and rating.value in (1, 2, 3, 4, 5) else None


def _named(element: Element) -> Shown | None:
    names = (element.attr("class") or "")[:300].split()
    if element.tag == "img":
        names += [(element.attr(name) or "").partition("?")[0].rpartition("/")[2][:80] for name in ("src", "data-src")]
    if not split_hints(" ".join(names)) & (STAR_HINTS | {"bubble"}):
        return None
    rating = next(filter(None, map(rating_in_name, names)), None)
    if rating and element.tag != "div" and _is_one_of_many(element, "class") and _is_in_row(element):
        return None
    return Shown(rating, Trust.NAME) if rating and len(element.text.strip()) < 30 else None


def _is_in_row(element: Element) -> bool:
    return isinstance(element.parent, Element) and len(child_elements(element.parent, 5)) == 5


def _look(icon: Element) -> str:
    """All that decides how an icon is drawn."""
    values = [icon.attr(name) for name in icon.attrs if name.startswith("data-") and not name.endswith("id")]
    values += [part.attr(name) for part in islice(icon.iter_elements(include_self=True), 6) for name in _LOOKS]
    look = " ".join(value[:200] for value in values if value)
    return f"{_PLACEMENT.sub('', look)} {icon.text.strip()}"


def _looks(icons: list[Element]) -> list[str]:
    """Each icon's look, less the words that differ for all of them, such as its number."""
    words = [_look(icon).split(" ") for icon in icons]
    shared = Counter(word for look in words for word in set(look))
    own = [{word for word in look[:-1] if shared[word] == 1} for look in words]
    if len(icons) < 3 or not all(own):
        return [" ".join(look) for look in words]
    return [
        " ".join(word for word in look if word not in unique or "half" in word)
        for look, unique in zip(words, own, strict=True)
    ]


def _worth(look: str) -> float | None:
    hints = split_hints(look)
    if "half" in hints:
        return 0.5
    if hints & _EMPTY or any(star in look for star in EMPTY_STARS):
        return 0
    return 1 if hints & _FULL else None


def _is_hidden(icon: Element) -> bool:
    return "display:none" in (icon.attr("style") or "").replace(" ", "") or icon.tag in (
        "br",
        "input",
        "meta",
        "noscript",
    )


def _counted(element: Element) -> Shown | None:
    if element.tag in ("svg", "g", "tr") or not len(element):
        return None
    children = child_elements(element, 2 * _MOST_ICONS + 1)
    if not 0 < len(children) <= 2 * _MOST_ICONS:
        return None
    if len(children) == 2 and not any(map(len, (child_elements(child, 1) for child in children))):
        lit, unlit = (child.text.strip() for child in children)
        if (
            lit
            and unlit
            and lit + unlit == "★" * 5
            and _look(children[0]).replace("★", "") != _look(children[1]).replace("★", "")
        ):
            return Shown(Rating(len(lit), 5), Trust.COUNT)
    if next(islice(element.stripped_strings, _MOST_ICONS + 4, None), None):
        return None
    runs = groupby((child for child in children if not _is_hidden(child)), key=lambda child: child.tag)
    icons = [icon for icon in max((list(run) for _, run in runs), key=len, default=[]) if _is_icon(icon)]
    if not 0 < len(icons) <= _MOST_ICONS:
        return None
    is_named = hints_of(element) & RATING_HINTS or _MAY_BE_STAR.search(_look(icons[0]))
    if not is_named and not (len(icons) == 5 and _are_pictures(icons)):
        return None
    if icons[-1].tag == "label" or says(
        "invitation", (icons[-1].attr("aria-label") or icons[-1].attr("title") or "")[:80]
    ):
        return None
    looks = _looks(icons)
    if any(len(child_elements(icon, 1)) and icon.text.strip()[1:] and icon.tag != "svg" for icon in icons):
        return None
    are_stars = all(_is_star(look) for look in looks)
    if len(icons) not in (5, 10) and not (are_stars and len(icons) < 5 and _are_single_stars(element, icons, looks)):
        return None
    alike = [len(list(run)) for _, run in groupby(looks)]
    is_hinted = are_stars or bool(hints_of(element) & RATING_HINTS)
    if not is_hinted and (len(icons) != 5 or len(alike) > 2 or not _are_pictures(icons)):
        return None
    worths = [_worth(look) for look in looks]
    if any(worth in (0, 0.5) for worth in worths) and (len(alike) > 1 or are_stars) and worths[0] != 0:
        value = sum(1 if worth is None else worth for worth in worths)
    elif len(alike) > 1 and 1 in worths and None in worths:
        value = worths.count(1)
    elif len(alike) <= 3 and (len(alike) > 1 or worths[0] != 0):
        value = alike[0] + 0.5 * (len(alike) == 3 and alike[1] == 1)
    elif are_stars and worths[0] != 0:
        value = len(icons)
    else:
        return None
    trust = Trust.SHAPE if not is_hinted else Trust.COUNT if value < len(icons) else Trust.ROW
    rating = on_scale(value, max(len(icons), 5))
    return Shown(rating, trust) if rating else None


def _is_icon(element: Element) -> bool:
    if next(islice(element.iter_elements(), 100, None), None) is not None:
        return False
    return element.tag == "svg" or _ICON_TEXT.fullmatch(element.text.strip()) is not None


def _is_star(look: str) -> bool:
    return bool(split_hints(look) & {"star", "ster", "stern", "etoile"}) or look.endswith(
        tuple(FULL_STARS + EMPTY_STARS)
    )


def _are_single_stars(row: Element, icons: list[Element], looks: list[str]) -> bool:
    """Fewer than five icons are a rating only if each is one star, and not a wrapper or a layer of several."""
    if any(len(child_elements(icon, 2)) > 1 and icon.tag != "svg" for icon in icons):
        return False
    if any(split_hints(look) & {"stars", "rating"} for look in looks) and len(set(looks)) > 1:
        return False
    if len(icons) > 1:
        return True
    is_picture = icons[0].tag in ("i", "svg", "img") and not rating_in_name(looks[0])
    return is_picture and not row.text.strip() and bool(hints_of(row) & {"stars", "rating"})


def _are_pictures(icons: list[Element]) -> bool:
    """Sliders mark their place with a row of dots, which are buttons, links or list items."""
    if icons[0].tag in ("a", "button", "li", "div", "td", "p"):
        return all(icon.select_one("svg") for icon in icons) and icons[0].tag != "a"
    return icons[0].tag in ("svg", "img", "i", "span")
