"""The parts of a page that its markup sets apart: frame, dialogs and readers' comments."""

import re
from collections.abc import Collection, Iterator

import turbohtml
from turbohtml import Element

from ....document.outline import Outline, Passage
from ....document.visibility import is_frame

_PAGE_TAGS = frozenset({"html", "body", "main", "article"})
_DIALOGS = "dialog, [role=dialog], [role=alertdialog], [aria-modal=true]"
_CONSENT_NAME = re.compile(
    r"onetrust|didomi|cookiebot|usercentrics|borlabs|truste-|cmplz|cmpbox|qc-cmp|sp_message|cc-window"
    r"|cookies?[-_]*(?:banner|bar|box|consent|dialog|hinweis|law|layer|message|modal|noti|overlay|pop|pref|settings|wall|warn)"
)
_TOPIC_NAME = re.compile(r"consent|gdpr|cookie|\bcmp")  # a text on the topic may be called so too, but has no button
# The words of a consent notice, less a first letter that may be a capital. Most languages have borrowed "cookie".
_CONSENT_WORDS = (
    "ookie",
    "onsent",
    "rivacy",
    "artner",
    "inwillig",
    "iastecz",
    "erez",
    "väste",
    "kakor",
    "куки",
    "쿠키",
)
_ACCEPT = re.compile(
    r"\b(?:accept|accett|acept|aceit|ak[zc]ept|agree|allow|got it|ok\b|zustimm|einverstanden|akkoord|zgadzam|godkänn"
    r"|hyväksy|kabul|принять|соглас)|同意|동의",
    re.IGNORECASE,
)
_BUTTONS = "button, [role=button], a[class*=btn], a[class*=button]"
_POST_NAME = re.compile(r"\b(?:tag|category)-")
_CONTENT = "main, article, [role=main]"
_LONGEST_BUTTON = 40
_LONGEST_UNNAMED_NOTICE = 4000

_COMMENTS_NAME = re.compile(
    r"comment(?!ary|ator)|kommentar|komentar|comentari|reactie|disqus|responses|replies|discussion", re.IGNORECASE
)
_COMMENTS_HEADING = re.compile(
    r"(?:\d+ |one |readers?['’]? |leser-?)?(?:comments?|responses?|replies|thoughts on .*|kommentare?|commentaires?"
    r"|comentarios?|comentários?|commenti|reacties?|komentarze|комментари[ийя]|コメント|评论)(?: to .*)?[\s\d():]*",
    re.IGNORECASE,
)
_REPLY_FORM_NAME = re.compile(r"comment-?form|\brespond\b", re.IGNORECASE)
_CONTROL_TAGS = frozenset({"form", "button", "select", "textarea"})
_HEADING_TAGS = frozenset({"h2", "h3", "h4", "h5", "h6"})


def unframed(outline: Outline) -> list[Passage]:
    """The main heading, and what stands outside navigation, header, footer and asides."""
    framed = _within(outline, {number for number, element in enumerate(outline.elements) if is_frame(element)} - {0})
    return [
        passage
        for passage in outline.passages
        if not framed[passage.owner] or (outline.elements[passage.owner].tag == "h1" and not passage.linked)
    ]


def without_dialogs(tree: turbohtml.Document, outline: Outline, title: str) -> Outline:
    """The page as it is once its dialogs and consent notices are closed. One that holds the page itself stays."""
    dialogs = {*tree.select(_DIALOGS), *_named_notices(outline), *_unnamed_notices(outline)}
    dialogs = {dialog for dialog in dialogs if not _holds_the_page(dialog, title)}
    if not dialogs:
        return outline
    covered = _within(outline, {number for number, element in enumerate(outline.elements) if element in dialogs})
    rest = [passage for passage in outline.passages if not covered[passage.holder]]
    has_text = any(passage.linked < len(passage.text) / 2 for passage in rest)
    return Outline(rest, outline.elements, outline.parents) if has_text else outline


def comments(outline: Outline) -> list[Passage]:
    """What readers wrote, with their names and dates, but not the form to reply in."""
    elements = outline.elements
    of_page = {
        number
        for passage in outline.passages
        if elements[passage.owner].tag == "h1"
        for number in _lineage(outline, passage.owner)
    }
    sections, controls = set(), set()
    for number, element in enumerate(elements):
        if number in of_page or element.tag in ("html", "body", "main"):
            continue
        name = f"{_name(element)} {element.attr('itemprop') or ''} {element.attr('itemtype') or ''}"
        if element.tag in _CONTROL_TAGS or _REPLY_FORM_NAME.search(name) or "recent" in name:
            controls.add(number)
        elif _COMMENTS_NAME.search(name) and element.closest("pre, code") is None:
            sections.add(number)
    sections.update(_under_comment_headings(outline))
    inside, is_control = _within(outline, sections), _within(outline, controls)
    return [
        passage
        for passage in outline.passages
        if inside[passage.holder] and not is_control[passage.holder] and passage.linked < len(passage.text)
    ]


def _under_comment_headings(outline: Outline) -> Iterator[int]:
    """The elements that follow a heading such as "12 comments" in its container, up to a heading of its rank."""
    elements, parents = outline.elements, outline.parents
    numbers = {
        passage.owner
        for passage in outline.passages
        if elements[passage.owner].tag in _HEADING_TAGS and _COMMENTS_HEADING.fullmatch(passage.text)
    }
    end = 0
    for heading in sorted(numbers):
        for number in range(max(heading + 1, end), len(elements)):
            end = number
            if parents[number] < parents[heading]:
                break
            if parents[number] == parents[heading]:
                if elements[number].tag == elements[heading].tag:
                    break
                if not is_frame(elements[number]):
                    yield number


def _named_notices(outline: Outline) -> Iterator[Element]:
    """Containers that are named for consent and speak of it. Starting from the words spares most elements a look."""
    seen = {0}
    sentences = [passage for passage in outline.passages if len(passage.text) > _LONGEST_BUTTON]
    for number in {passage.holder for word in _CONSENT_WORDS for passage in sentences if word in passage.text}:
        while number not in seen:
            seen.add(number)
            if _is_named_notice(outline.elements[number]):
                yield outline.elements[number]
            number = outline.parents[number]


def _is_named_notice(element: Element) -> bool:
    name = _name(element).lower()
    is_named = _CONSENT_NAME.search(name) or (
        _TOPIC_NAME.search(name) and any(_ACCEPT.search(button.text) for button in element.select(_BUTTONS))
    )
    # Blogs copy a post's tags and categories into its classes, and manuals a section's heading into its id.
    is_content = is_named and (_POST_NAME.search(name) or element.closest(_CONTENT) is not None)
    return bool(is_named) and not is_content and element.select_one("h1") is None


def _unnamed_notices(outline: Outline) -> Iterator[Element]:
    """Short containers with a text on cookies, and after it a button to accept them."""
    elements = outline.elements
    about: Passage | None = None
    for passage in outline.passages:
        if len(passage.text) > _LONGEST_BUTTON:
            if "ookie" in passage.text:
                about = passage
        elif about and (passage.linked or elements[passage.owner].tag == "button") and _ACCEPT.search(passage.text):
            shared = set(_lineage(outline, about.holder)).intersection(_lineage(outline, passage.holder))
            element, about = elements[max(shared)], None
            if element.select_one("h1") is None and len(element.text) < _LONGEST_UNNAMED_NOTICE:
                yield element


def _holds_the_page(element: Element, title: str) -> bool:
    if element.tag in _PAGE_TAGS or element.select_one("main, [role=main]") is not None:
        return True
    heading = element.select_one("h1")
    return heading is not None and " ".join(heading.text.split()) in title


def _name(element: Element) -> str:
    return f"{element.attr('id') or ''} {element.attr('class') or ''}"


def _lineage(outline: Outline, number: int) -> Iterator[int]:
    yield number
    while number:
        number = outline.parents[number]
        yield number


def _within(outline: Outline, roots: Collection[int]) -> list[bool]:
    """For each element, whether it is one of `roots` or inside one."""
    inside = [0 in roots]
    for number, parent in enumerate(outline.parents[1:], start=1):
        inside.append(inside[parent] or number in roots)
    return inside
