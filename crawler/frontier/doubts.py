"""Answers that look like an outage only beside the stored page. They are believed when the next visit repeats them."""

from contextlib import suppress

from ...document.formats import FORMATS
from ...document.parsing import parse
from ...schemas.crawling import Target
from ...schemas.errors import Refusal
from ...schemas.records import Page
from ..fetching.replies import ParsedReply, Reply
from ..fetching.stand_ins import OUTAGE
from ..urls import is_root, origin_of, resolve
from .frontier import Frontier
from .signatures import is_copy, is_emptied, is_replaced, signature

_EMPTIED = "the page has lost nearly all its text; the stored version stays until that is seen again"
_HOME = "the site's home page has taken its place; the stored version stays until that is seen again"


def doubt_about(frontier: Frontier, target: Target, reply: Reply, reading: ParsedReply) -> Refusal | None:
    url, sketch = target.link.url, reading.sketch or reading.unstored_sketch
    if is_emptied(sketch, target.sketch):
        return Refusal(OUTAGE, _EMPTIED)
    if is_root(url) or not target.sketch:
        return None
    home_url = f"{origin_of(url)}/"
    if reading.retires and reply.location and resolve(url, reply.location) == home_url:
        return Refusal(OUTAGE, _HOME)
    home = frontier.target(home_url)
    is_home = reading.canonical == home_url or bool(home and is_copy(sketch, home.sketch))
    return Refusal(OUTAGE, _HOME) if is_home and is_replaced(sketch, target.sketch) else None


def doubt_about_capture(page: Page, earlier: Page) -> Refusal | None:
    if page.body != earlier.body and not {page.media_type, earlier.media_type} & FORMATS.keys():
        with suppress(Refusal):  # the filter stage will file it
            if is_emptied(signature(parse(page)).sketch, signature(parse(earlier)).sketch):
                return Refusal(OUTAGE, _EMPTIED)
    return None
