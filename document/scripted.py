"""Pages that have no text until their scripts have run, and the text that they may carry as data."""

import html
import re
from collections.abc import Iterable, Iterator
from itertools import accumulate

import turbohtml

from .json_ld import main_things
from .outline import Outline, Passage, outline_of
from .parsing import Document
from .tree import build_tree
from .visibility import is_frame

_PLACEHOLDER = re.compile(
    r"(?:enabl|turn on|requir|need|without|support|activ|aktivier|habilit|attiv)\w*\b.{0,40}javascript"
    r"|javascript\b.{0,30}(?:abled|required|turned o|aktivier|activ|benötigt|requis)"
    r"|^\W*(?:loading|please wait|lade[nt]?|lädt|wird geladen|chargement|cargando|caricamento)\W*(?:\w+\W*){0,4}$",
    re.IGNORECASE,
)
_SMALL_PRINT = re.compile(
    r"\b(?:uses?|using|accept|verwende[nt]|utilis\w+) (?:\w+ )?cookies|^(?:©|copyright)|rights reserved|^skip to", re.I
)
_MOUNT_POINTS = (
    "#app, #root, #__next, #__nuxt, #___gatsby, #svelte, #q-app, #react-root, #app-root, app-root,"
    " [ng-app], [ng-view], [data-reactroot]"
)
_SCRIPTS = 'script:is(:not([type]), [type=""], [type=module], [type*=javascript i])'
_CONTAINERS = "main, article, div[id], section[id]"
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_HEADINGS = frozenset({"h1", "h2", "h3"})

# In characters.
_SENTENCE = 25
_LONGEST_NOTICE = 300
_SCRAPS = 200
_MORE_THAN_A_FRAME = 2000


def says_more_than(passages: Iterable[Passage], characters: int) -> bool:
    """Whether they have more text than that outside links. It reads no further than it must."""
    return any(total > characters for total in accumulate(len(each.text) - each.linked for each in passages))


def own_passages(outline: Outline, least: int = 0) -> Iterator[Passage]:
    """Those outside navigation, header, footer and asides that have at `least` so many characters outside links."""
    is_framed = outline.within(lambda number: is_frame(outline.elements[number]))
    return (each for each in outline.passages if len(each.text) - each.linked >= least and not is_framed(each.owner))


def has_own_text(document: Document) -> bool:
    """Whether it shows more than a frame, headings, and notices such as "Loading"."""
    outline, scraps = document.outline, 0
    # A page that forgets to close its header has nothing outside it.
    if document.tree is None or says_more_than(outline.passages, _MORE_THAN_A_FRAME):
        return True
    for passage in _wording(outline):
        scraps += len(passage.text)
        if len(passage.text) - passage.linked >= _SENTENCE or scraps > _SCRAPS:
            return True
    return False


def needs_scripts(document: Document) -> bool:
    """Whether it has no text of its own, and shows that a script is to bring some."""
    tree, outline = document.tree, document.outline
    if tree is None or document.is_converted or has_own_text(document) or tree.meta_refresh():
        return False
    has_scripts = tree.select_one(_SCRIPTS) is not None
    notices = [element.text for element in tree.select("noscript")]
    notices += [passage.text for passage in outline.passages if not passage.linked]
    has_notice = any(map(_is_placeholder, notices))
    if any(_is_vacant(element) for element in tree.select(_MOUNT_POINTS)):
        return has_scripts or has_notice
    wording = list(_wording(outline))
    if not has_scripts or sum(len(passage.text) for passage in outline.passages) > _MORE_THAN_A_FRAME:
        return False
    if any(len(passage.text) > passage.linked + 3 for passage in wording):
        return False
    is_blank = (
        next(own_passages(outline), None) is None
        and tree.select_one("img, frame, iframe, video, form, embed, object") is None
    )
    return has_notice or is_blank or any(map(_is_vacant, tree.select(_CONTAINERS)))


def embedded_article(document: Document) -> list[str]:
    """The paragraphs of the article in a page's JSON-LD, under its headline, if the page has no text of its own."""
    if has_own_text(document):
        return []
    articles = (
        [*lines_of(headline if isinstance(headline := item.get("headline"), str) else ""), *lines]
        for item in main_things(document.json_ld.values())
        for body in (item.get("articleBody") or item.get("text"),)
        if (lines := lines_of("\n".join(map(str, body)) if isinstance(body, list) else str(body or "")))
    )
    return max(articles, key=lambda lines: sum(map(len, lines)), default=[])


def lines_of(text: str) -> list[str]:
    """The paragraphs of a field that sites fill with plain text or with HTML, as they please."""
    text = text.encode(errors="replace").decode()
    if _TAG.search(text):
        return [passage.text for passage in outline_of(build_tree(text)).passages]
    return [" ".join(words) for line in html.unescape(text).splitlines() if (words := line.split())]


def _wording(outline: Outline) -> Iterator[Passage]:
    for passage in own_passages(outline):
        text = passage.text
        is_notice = _is_placeholder(text) or (len(text) < _LONGEST_NOTICE and _SMALL_PRINT.search(text))
        if not is_notice and passage.tag not in _HEADINGS:
            yield passage


def _is_placeholder(text: str) -> bool:
    text = " ".join(text.split())
    return len(text) < _LONGEST_NOTICE and bool(_PLACEHOLDER.search(text))


def _is_vacant(element: turbohtml.Element) -> bool:
    text = element.to_text().strip()
    return (not text or _is_placeholder(text)) and element.select_one("iframe, form, video") is None
