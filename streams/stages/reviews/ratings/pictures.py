"""Ratings that an element shows without text: in labels, data attributes, names, bar widths and rows of icons."""

import re
from itertools import islice

from turbohtml import Element

from ..fields.card import brief_text, child_elements, hints_of, split_hints
from ..limits import LONGEST_ATTRIBUTE_LABEL, LONGEST_CLASS_NAMES, LONGEST_FIGURE
from .icons import counted_rating
from .ratings import (
    EMPTY_STARS,
    FIVE_STARS,
    FULL_STARS,
    PERCENT_A_STAR,
    RATING_HINTS,
    STAR_HINTS,
    TEN_POINTS,
    Shown,
    Trust,
    is_mark,
    number,
    on_scale,
    rating_in_label,
    rating_in_name,
)

MOST_BAR_LAYERS = 3
"""The elements that draw a bar of stars: its track, its filling and a caption."""

_TALLEST_BADGE = 100  # pixels
_LONGEST_CAPTION = 30
_LONGEST_FILE_NAME = 80
_LABELS = ("aria-label", "alt", "title")
_DATA = re.compile(r"data-(?:[a-z]+-){0,2}(?:rating|score|stars?|rate)(?:-value)?|rating|score|stars")
_WIDTH = re.compile(r"(?<![-\w])width\s?:\s?([0-9]{1,3}(?:\.[0-9]+)?)%")
_VARIABLE = re.compile(r"--(?:[a-z]+-)?(?:rating|stars|score)(?:-value)?\s?:\s?([0-9](?:\.[0-9]+)?)\s?(?:;|$)")


class Pictures:
    """The pictured ratings of one page. Each element is read once, however many finders point at it."""

    def __init__(self) -> None:
        self._shown: dict[Element, Shown | None] = {}
        self._rows: dict[str, Shown | None] = {}

    def rating_of(self, element: Element) -> Shown | None:
        """The rating that `element` itself shows, in its most reliable notation."""
        if element not in self._shown:
            self._shown[element] = self._read(element)
        return self._shown[element]

    def _read(self, element: Element) -> Shown | None:
        if element.tag in ("input", "label", "option", "select"):
            return None
        row = counted_rating(element, self._rows)
        shown = _labelled(element) or _valued(element) or _filled(element) or _named(element)
        if row and (shown is None or shown.trust < row.trust):
            shown = row
        return shown._replace(is_row=row is not None) if shown and shown.rating.value else None


def descriptions_of(element: Element) -> list[str]:
    return [text for name in _LABELS if (text := _attribute(element, name))]


def _attribute(element: Element, name: str) -> str | None:
    """An attribute's value. An SVG has its title in an element instead."""
    if name == "title" and element.tag == "svg" and (title := next(element.iter_elements("title"), None)):
        return " ".join(title.text.split())
    return element.attr(name)


def _labelled(element: Element) -> Shown | None:
    for name in _LABELS:
        label = _attribute(element, name)
        rating = rating_in_label(label) if label and len(label) < LONGEST_ATTRIBUTE_LABEL else None
        if label and rating and (is_mark(label) or not _is_one_of_many(element, name)):
            return Shown(rating, Trust.WORDS)
    return None


def _valued(element: Element) -> Shown | None:
    names = list(filter(_DATA.fullmatch, element.attrs))
    if names and next(element.stripped_strings, None):
        names = [name for name in names if "score" not in name]  # on a post or a number, that is its votes
    best = None
    if element.tag == "meter" or (element.tag == "data" and hints_of(element) & RATING_HINTS):
        names, best = ["value"], number(element.attr("max") or "")
    for name in names:
        value = number(element.attr(name) or "")
        rating = on_scale(value, best) if value and (best or value <= TEN_POINTS) else None
        if rating and not _is_one_of_many(element, name):
            return Shown(rating, Trust.NUMBER)
    return None


def _is_one_of_many(element: Element, attribute: str) -> bool:
    """Whether this is one star of a row in which each carries its own number, as those to click on do."""
    near = (*islice(element.previous_siblings, 2), *islice(element.next_siblings, 2))
    twins = (other for other in near if isinstance(other, Element) and other.tag == element.tag)
    is_numbered = any(_attribute(other, attribute) not in (None, _attribute(element, attribute)) for other in twins)
    if not is_numbered:
        return False
    return len(list(islice(element.stripped_strings, 2))) < 2 and len(brief_text(element)) < LONGEST_FIGURE


def _filled(element: Element) -> Shown | None:
    """A bar of stars, filled to a share of its width."""
    style = element.attr("style")
    if not style:
        return None
    if (variable := _VARIABLE.search(style)) and (rating := on_scale(float(variable[1]))):
        return Shown(rating, Trust.NUMBER)
    width, parent = _WIDTH.search(style), element.parent
    if not width or not isinstance(parent, Element):
        return None
    if len(child_elements(parent, MOST_BAR_LAYERS + 1)) > MOST_BAR_LAYERS:
        return None
    text = brief_text(element)
    is_glyphs = bool(text) and not text.strip(FULL_STARS + EMPTY_STARS + " ")
    rating = on_scale(float(width[1]) / PERCENT_A_STAR, FIVE_STARS)
    if rating is None or len(text) > _LONGEST_CAPTION:
        return None
    if is_glyphs or (hints_of(element) | hints_of(parent)) & RATING_HINTS:
        return Shown(rating, Trust.WIDTH)
    is_bare = element.tag in ("span", "div", "i") and not brief_text(parent) and not child_elements(element, 1)
    return Shown(rating, Trust.SHAPE) if is_bare and rating.value in range(1, FIVE_STARS + 1) else None


def _named(element: Element) -> Shown | None:
    names = (element.attr("class") or "")[:LONGEST_CLASS_NAMES].split()
    if element.tag == "img" and not _is_illustration(element):
        names += [_file_name(element.attr(name) or "") for name in ("src", "data-src")]
    if not split_hints(" ".join(names)) & (STAR_HINTS | {"bubble"}):
        return None
    rating = next(filter(None, map(rating_in_name, names)), None)
    return Shown(rating, Trust.NAME) if rating and len(brief_text(element)) < _LONGEST_CAPTION else None


def _file_name(address: str) -> str:
    return address.partition("?")[0].rpartition("/")[2][:_LONGEST_FILE_NAME]


def _is_illustration(image: Element) -> bool:
    """Whether the image is too tall for a strip of stars or a badge, like "star3.svg" at 300 by 300."""
    width, height = (number(image.attr(side) or "") or 0 for side in ("width", "height"))
    return height > _TALLEST_BADGE and width < 2 * height
