"""Answers that look like an outage only beside the stored page.

A blank page is never believed, and the others are when the next visit or capture repeats them.
"""

from contextlib import suppress

from ...document.formats import FORMATS
from ...document.parsing import parse
from ...schemas.crawling import Target
from ...schemas.errors import Refusal
from ...schemas.records import DroppedPage, Page
from ..fetching.replies import ParsedReply, Reply
from ..fetching.stand_ins import OUTAGE
from ..urls import is_root, origin_of, resolve
from .frontier import Frontier
from .signatures import is_blanked, is_copy, is_emptied, is_replaced, sketch_of

_BLANK = "the page is blank; the stored version stays"
_EMPTIED = "the page has lost nearly all its text; the stored version stays until that is seen again"
_HOME = "the site's home page has taken its place; the stored version stays until that is seen again"


def doubt_about(frontier: Frontier, target: Target, reply: Reply, reading: ParsedReply) -> Refusal | None:
    url, sketch = target.link.url, reading.sketch or reading.unstored_sketch
    if is_blanked(reading.sketch, target.sketch):
        return Refusal(OUTAGE, _BLANK)
    if target.doubted:
        return None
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


def doubt_about_capture(page: Page, earlier: Page, between: list[DroppedPage]) -> Refusal | None:
    """`between` has the captures that were skipped since the earlier one."""
    if page.body != earlier.body and not {page.media_type, earlier.media_type} & FORMATS.keys():
        with suppress(Refusal):  # the filter stage will file it
            sketch, original = (sketch_of(parse(each)) for each in (page, earlier))
            if is_blanked(sketch, original):
                return Refusal(OUTAGE, _BLANK)
            if is_emptied(sketch, original) and all(skip.detail != _EMPTIED for skip in between):
                return Refusal(OUTAGE, _EMPTIED)
    return None
