"""Finds the dialogs and consent notices that lie over a page."""

import re
from collections.abc import Iterator
from dataclasses import replace

import turbohtml
from turbohtml import Element

from ....document.outline import Outline, Passage
from .sections import name_of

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


def without_dialogs(tree: turbohtml.Document, outline: Outline, title: str) -> Outline:
    """The page as it is once its dialogs and consent notices are closed. One that holds the page itself stays."""
    dialogs = {*tree.select(_DIALOGS), *_named_notices(outline), *_unnamed_notices(outline)}
    dialogs = {dialog for dialog in dialogs if not _holds_the_page(dialog, title)}
    if not dialogs:
        return outline
    is_covered = outline.within(lambda number: outline.elements[number] in dialogs)
    rest = [passage for passage in outline.passages if not is_covered(passage.holder)]
    has_text = any(passage.linked < len(passage.text) / 2 for passage in rest)
    return replace(outline, passages=rest) if has_text else outline


def _named_notices(outline: Outline) -> Iterator[Element]:
    """Containers that are named for consent and speak of it. Starting from the words spares most elements a look."""
    sentences = [passage for passage in outline.passages if len(passage.text) > _LONGEST_BUTTON]
    text = "\n".join([passage.text for passage in sentences])
    words = [word for word in _CONSENT_WORDS if word in text]
    holders = {passage.holder for word in words for passage in sentences if word in passage.text}
    return filter(_is_named_notice, (outline.elements[number] for number in outline.lineage(holders) - {0}))


def _is_named_notice(element: Element) -> bool:
    name = name_of(element).lower()
    is_named = _CONSENT_NAME.search(name) or (
        _TOPIC_NAME.search(name) and any(_ACCEPT.search(button.text) for button in element.select(_BUTTONS))
    )
    # Blogs copy a post's tags and categories into its classes, and manuals a section's heading into its id.
    is_content = is_named and (_POST_NAME.search(name) or element.closest(_CONTENT) is not None)
    return bool(is_named) and not is_content and element.select_one("h1") is None


def _unnamed_notices(outline: Outline) -> Iterator[Element]:
    """Short containers that are mostly a text on cookies, and after it a button to accept them."""
    elements = outline.elements
    about: list[Passage] = []
    seen = set()
    for passage in outline.passages:
        if len(passage.text) > _LONGEST_BUTTON:
            if "ookie" in passage.text:
                about.append(passage)
        elif about and (passage.linked or passage.tag == "button") and _ACCEPT.search(passage.text):
            number = max(outline.lineage([about[-1].holder]) & outline.lineage([passage.holder]))
            element, length = elements[number], sum(len(each.text) for each in about if each.holder >= number)
            longest = min(2 * length, _LONGEST_UNNAMED_NOTICE)
            if number not in seen and element.select_one("h1") is None and len(_text(element)) < longest:
                yield element
            seen.add(number)
            about.clear()


def _holds_the_page(element: Element, title: str) -> bool:
    if element.tag in _PAGE_TAGS or element.select_one("main, [role=main]") is not None:
        return True
    heading = element.select_one("h1")
    return heading is not None and _text(heading) in title


def _text(element: Element) -> str:
    return " ".join(element.text.split())
