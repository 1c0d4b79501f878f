"""Hotspot finders: each points at elements where a review may stand. They run on every page, so must be quick."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, compress, islice, repeat
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick, Implementation
from turbohtml import Element, Node, Text

from ..fields.card import HEADINGS, build_of, child_elements, hints_of, is_only_child, word_set
from ..fields.prose import names_a_section
from ..limits import LONGEST_ATTRIBUTE_LABEL, LONGEST_FIGURE
from ..ratings.pictures import MOST_BAR_LAYERS, Pictures
from ..ratings.ratings import FULL_STARS, STAR_HINTS, Shown, rating_in_label, ratings_in
from ..ratings.scores import stands_apart
from ..vocabulary import lowered
from .haystack import Haystack
from .likeness import repeated_children

REVIEW_HINTS = word_set(
    """review reviews testimonial testimonials testimony recensie recensies beoordeling bewertung rezension avis
    temoignage opinion opinions resena testimonio"""
)
_LIST_HINTS = word_set("reviews testimonials recensies opinions list slider carousel grid")
_PART_HINTS = word_set("count link links button btn icon title heading date author name summary form star stars")
_STEMS = "star sterren sterne rating rated rate review recensie rezension testimon opinion beoordeling bewertung"
_ANY_STEM = AhoCorasick(_STEMS.split(), implementation=Implementation.DFA)
_NAME = re.compile(f"(?!start|rate[a-ce-z])(?:{_STEMS.replace(' ', '|')})")
_VALUED = "[data-rating], [data-score], [data-stars], [data-star], meter, img[src*=star], img[src*=rating]"
_FIFTH_OF_FIVE = ":first-child + * + * + * + :last-child"
_BARE_NUMBER = re.compile(r"\s*+[0-9][0-9.,]{0,3}\s*")
_MOST_HOTSPOTS = 100_000
_NODES_UNDER_HEADING = 200
_MOST_FORM_ELEMENTS = 250
_TEXT_ENDS = 60
_LONGEST_TEXT = 20_000
_LONGEST_NON_PROSE = 20
_TEXTS_TO_PROSE = 30
_LONGEST_ICON_NAME = 20  # an icon font draws "star_border" as a star
_LONGEST_PART = 3  # of a rating, as "4.5" is
_MOST_RATING_PARTS = 3  # "4.5", "/" and "5"
_MOST_JOINED_TEXTS = 12
_LONGEST_JOINED = 200
_MOST_HEADING_TEXTS = 5
_LONGEST_HEADING = 100
_LEVELS_TO_HEADING = 7
_SIBLINGS_TO_HEADING = 12
_ELEMENTS_TO_HEADING = 60
_TEMPLATE_LEVELS = 5
_SAMPLED = 4
_UNSEEN = word_set("script style option title textarea noscript code pre")


class Hotspot(NamedTuple):
    """A place where a review may stand.

    `element` shows a rating, `shown` as a picture or written in `text`; or else something calls it a review.
    """

    element: Element
    is_rating: bool
    shown: Shown | None = None
    text: Text | None = None


def _pictures(elements: Iterable[Node | None], pictures: Pictures) -> Iterator[Hotspot]:
    """Those of the `elements` that show a rating, less the icons of a row that comes before them."""
    rows: set[Node] = set()
    for element in dict.fromkeys(elements):
        if not isinstance(element, Element):
            continue
        if element.parent in rows:
            rows.add(element)
        elif shown := pictures.rating_of(element):
            if shown.is_row:
                rows.add(element)
            yield Hotspot(element, True, shown)


def named_elements(body: Element, pictures: Pictures) -> Iterator[Hotspot]:
    """Elements whose classes speak of ratings or reviews. One named for a rating may hold a bar, or be in a row."""
    elements = body.select("[class]")
    names = [element.attr("class") or "" for element in elements]
    distinct = list(set(names))
    wanted = {distinct[at] for at in Haystack(distinct).holding(_ANY_STEM) if _NAME.search(lowered(distinct[at]))}
    named = compress(elements, map(wanted.__contains__, names))
    rated: list[Node | None] = []
    for element in named:
        hints = hints_of(element)
        if hints & STAR_HINTS:
            children = child_elements(element, MOST_BAR_LAYERS)
            rated += element.parent, element, *(child for child in children if child.attr("style"))
            if len(children) < 2 and not any(map(child_elements, children)) and _BARE_NUMBER.fullmatch(element.text):
                yield Hotspot(element, is_rating=True)
        elif hints & REVIEW_HINTS and not hints & _PART_HINTS and _has_prose(element):
            members = repeated_children(element) if hints & _LIST_HINTS else []
            yield from (Hotspot(member, is_rating=False) for member in (element, *members))
    yield from _pictures(rated, pictures)


def _has_prose(element: Element) -> bool:
    return any(len(text) > _LONGEST_NON_PROSE for text in islice(element.stripped_strings, _TEXTS_TO_PROSE))


def valued_elements(body: Element, pictures: Pictures) -> Iterator[Hotspot]:
    """Elements whose data attributes or file names hold a rating."""
    elements = body.select(_VALUED)
    yield from _pictures([*elements, *(element.parent for element in elements if element.tag == "img")], pictures)


def labelled_elements(body: Element, pictures: Pictures) -> Iterator[Hotspot]:
    """Elements whose `aria-label`, `title` or `alt` is a rating."""
    elements = body.select("[aria-label], [title], [alt]")
    labels = [list(map(Element.attr, elements, repeat(name))) for name in ("aria-label", "title", "alt")]
    distinct = list(filter(None, dict.fromkeys(chain(*labels))))
    signs = Haystack([label[:LONGEST_ATTRIBUTE_LABEL] for label in distinct]).signs_of_ratings()
    wanted = {distinct[at] for at in signs if rating_in_label(distinct[at][:LONGEST_ATTRIBUTE_LABEL])}
    for column in labels if wanted else ():
        yield from _pictures(compress(elements, map(wanted.__contains__, column)), pictures)


def unnamed_pictures(body: Element, pictures: Pictures) -> Iterator[Hotspot]:
    """Rows of five icons and part-filled bars, whatever their class names."""
    yield from _pictures((last.parent for last in body.select(_FIFTH_OF_FIVE) if _may_be_icon(last)), pictures)
    yield from _pictures(body.select("[style*='0%']:empty, span[style*='0%'], [style*='--rating']"), pictures)


def _may_be_icon(element: Element) -> bool:
    text = next(element.stripped_strings, "")
    is_wordless = len(text) < 2 or (len(text) < _LONGEST_ICON_NAME and "star" in text.lower())
    return is_wordless and element.tag not in ("a", "path", "script", "td", "p", "br", "input")


def written_ratings(body: Element, pictures: Pictures) -> Iterator[Hotspot]:
    """Text such as "4 out of 5" or "★★★★☆", if it stands apart from prose."""
    texts = [text for text in body.stripped_strings if len(text) < _LONGEST_TEXT]
    ends = [text if len(text) <= 2 * _TEXT_ENDS else f"{text[:_TEXT_ENDS]} ~ {text[-_TEXT_ENDS:]}" for text in texts]
    signs = Haystack(ends).signs_of_ratings()
    wanted = {texts[at].strip() for at in signs if _is_rating(ends[at]) or _joins_into_rating(ends, at)}
    for node in body.descendants if wanted else ():
        if type(node) is Text and (text := node.data.strip()) in wanted:
            parent = node.parent
            if isinstance(parent, Element) and parent.tag == "title":
                yield from _pictures([parent.closest("svg")], pictures)
            if not isinstance(parent, Element) or parent.tag in _UNSEEN:
                continue
            if len(text) > _LONGEST_PART or _is_part(node):
                yield Hotspot(parent, is_rating=True, text=node)
                yield from _pictures([parent.parent] if text[0] in FULL_STARS else [], pictures)


def _is_rating(text: str, loosely: bool = False) -> bool:
    text = " ".join(text.split())
    return any(loosely or stands_apart(text, written) for written in ratings_in(text))


def _joins_into_rating(texts: list[str], at: int) -> bool:
    """A short text may be a part of a rating, the rest of which stands in the nodes beside it."""
    joined = " ".join(texts[max(at - 1, 0) : at + _MOST_RATING_PARTS])[:_LONGEST_JOINED]
    return len(texts[at]) < LONGEST_FIGURE and _is_rating(joined, loosely=True)


def _is_part(node: Text) -> bool:
    """Whether a text as short as "4" is a rating here, and not merely the same as one elsewhere."""
    outer = node.parent.parent if node.parent is not None and is_only_child(node) else node.parent
    texts = islice(outer.stripped_strings, _MOST_JOINED_TEXTS) if outer is not None else ()
    text = " ".join(text[:_LONGEST_JOINED] for text in texts)
    return _is_rating(node.data, loosely=True) or _is_rating(text, loosely=True)


def headed_sections(body: Element, pictures: Pictures) -> Iterator[Hotspot]:
    """Repeated siblings, or a lone quotation, under a heading such as "Reviews"."""
    for heading in filter(is_section_heading, body.iter_elements(HEADINGS)):
        for element in _under(heading):
            if members := repeated_children(element):
                yield from (Hotspot(member, is_rating=False) for member in members)
                break
            if element.tag in ("blockquote", "figure", "article") or element.parent == heading.parent:
                yield from [Hotspot(element, is_rating=False)] if _has_prose(element) else ()


def is_section_heading(heading: Element) -> bool:
    texts = list(islice(heading.stripped_strings, _MOST_HEADING_TEXTS + 1))
    return 0 < len(texts) <= _MOST_HEADING_TEXTS and names_a_section(" ".join(texts)[:_LONGEST_HEADING])


def headings_over(start: Node) -> Iterator[Element]:
    """The headings that stand close before `start` or an element around it, the nearest first."""
    for node in (start, *islice(start.ancestors, _LEVELS_TO_HEADING)):
        for sibling in islice(node.previous_siblings, _SIBLINGS_TO_HEADING):
            inside = sibling.iter_elements(include_self=True) if isinstance(sibling, Element) else ()
            yield from (inner for inner in islice(inside, _ELEMENTS_TO_HEADING) if inner.tag in HEADINGS)


def _under(heading: Element) -> Iterator[Element]:
    """The elements that follow a heading, up to the next heading of its rank outside any review."""
    for node in islice(heading.following, _NODES_UNDER_HEADING):
        if isinstance(node, Element):
            if node.tag == "footer" and node.closest("blockquote, article, figure") is None:
                return
            if node.tag in HEADINGS and (
                (node.tag <= heading.tag and not node.closest("li")) or is_section_heading(node)
            ):
                return
            yield node


FINDERS: tuple[Callable[[Element, Pictures], Iterator[Hotspot]], ...] = (
    named_elements,
    valued_elements,
    labelled_elements,
    unnamed_pictures,
    written_ratings,
    headed_sections,
)


def find_hotspots(body: Element) -> list[Hotspot]:
    """What all the finders point at, outside any form for writing a review."""
    pictures = Pictures()
    found = dict.fromkeys(hotspot for finder in FINDERS for hotspot in islice(finder(body, pictures), _MOST_HOTSPOTS))
    forms = dict.fromkeys(field.closest("form") for field in body.iter_elements("textarea")) if found else ()
    contents = [list(islice(form.iter_elements(), _MOST_FORM_ELEMENTS)) for form in forms if form is not None]
    # Some sites wrap the whole page in a form.
    unseen = {element for inside in contents if len(inside) < _MOST_FORM_ELEMENTS for element in inside}
    return [hotspot for hotspot in found if hotspot.element not in unseen]


def sample_of(hotspots: list[Hotspot]) -> list[Hotspot]:
    """Of the hotspots that one template repeats, a few from its first to its last; and all others."""
    templates: dict[object, list[Hotspot]] = defaultdict(list)
    for hotspot in hotspots:
        around = (outer for outer in islice(hotspot.element.ancestors, _TEMPLATE_LEVELS) if type(outer) is Element)
        templates[hotspot.is_rating, hotspot.element.tag, *map(build_of, around)].append(hotspot)
    sample = {like[n * (len(like) - 1) // (_SAMPLED - 1)] for like in templates.values() for n in range(_SAMPLED)}
    return [hotspot for hotspot in hotspots if hotspot in sample]


def pictured_ratings(hotspots: list[Hotspot]) -> dict[Element, Shown]:
    return {hotspot.element: hotspot.shown for hotspot in hotspots if hotspot.shown}
