"""What a user's annotator receives, and what it may return."""

from datetime import datetime
from typing import Any

from msgspec import Struct

from .linking import Mention
from .reviews import Review


class AnnotatedPage(Struct, frozen=True, kw_only=True):
    """One version of a page. `results` holds the results of the annotators that ran before, by name."""

    url: str
    fetched_at: datetime
    title: str | None
    lang: str | None
    text: str
    html: str
    mentions: tuple[Mention, ...]
    reviews: tuple[Review, ...]
    results: dict[str, Any]


class Span(Struct, frozen=True, omit_defaults=True):
    """A stretch, `page.text[start:end]`, with any JSON value that the annotator wants to say of it.

    With an `iri` it is a mention of that concept.
    """

    start: int
    end: int
    value: Any = None
    iri: str | None = None
