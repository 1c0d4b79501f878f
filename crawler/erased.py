"""Knowing an erased page under another address."""

from ..document.formats import FORMATS
from ..document.parsing import parse
from ..schemas.errors import Refusal
from ..schemas.records import Page
from ..streams.storage.erasures import Erased, Order
from .frontier.signatures import is_copy, sketch_of
from .links import canonical_url
from .urls import normalise, without_session

ERASED = "erased"


def order_on(erased: Erased, url: str) -> Order | None:
    """The standing order on a URL, which an archive may spell otherwise than the crawler does."""
    return (erased.standing(url) or erased.standing(normalise(url) or url)) if erased.erasures else None


def is_erased_copy(erased: Erased, canonical: str | None, sketch: bytes) -> bool:
    """Whether a page copies the erased one that it names as canonical.

    Sites also give different pages one canonical URL, so the texts are compared if both have a sketch.
    """
    if not (canonical and (order := erased.standing(canonical))):
        return False
    sketches = order.erasure.sketches.get(canonical)
    return not (sketches and sketch) or any(is_copy(sketch, original) for original in sketches)


def copies_erased(erased: Erased, page: Page) -> bool:
    return bool(erased.erasures) and may_name_canonical(page) and is_erased_copy(erased, *canonical_and_sketch(page))


def canonical_and_sketch(page: Page) -> tuple[str | None, bytes]:
    """A PDF or Word document gets no sketch: its lines differ from those of the page that it prints."""
    if page.gone or page.media_type in FORMATS:
        return page.canonical, b""
    try:
        document = parse(page)
    except Refusal:
        return None, b""
    named = canonical_url(page.url, document.tree, "") or page.canonical or _sessionless(page.url)
    return named, sketch_of(document)


def may_name_canonical(page: Page) -> bool:
    """A quick test, which spares other pages a parse."""
    return bool(page.canonical or _sessionless(page.url)) or b"canonical" in page.content.lower()


def _sessionless(url: str) -> str | None:
    """The address of which one with a session id may be a copy."""
    return normalise(bare) if (bare := without_session(url)) != url else None
