"""A record as a row of a database, whose mentions, subjects and reviews are rows too."""

from typing import Any

from msgspec import structs

from ...document.quoting import in_context
from ...schemas.records import Annotation
from ...schemas.urls import site_of


def page_row(page: Annotation) -> dict[str, Any]:
    overall, text = page.aggregate_rating, page.text
    return {
        "url": page.url,
        "site": site_of(page.url),
        "fetched_at": page.fetched_at,
        "model": page.model,
        "title": page.title,
        "published": page.published,
        "lang": page.lang,
        "text": text,
        "rating": _real(overall and overall.rating),
        "best_rating": _real(overall and overall.best),
        # A page may claim any number.
        "rating_count": overall.count if overall and abs(overall.count or 0) < 2**63 else None,
        "annotators": page.annotators,
        "mentions": [
            {
                "iri": mention.iri,
                "label": mention.label,
                "score": mention.score,
                "start_offset": mention.start,
                "end_offset": mention.end,
                "text": text[mention.start : mention.end],
                "context": in_context(text, mention.start, mention.end),
            }
            for mention in page.mentions
        ],
        "subjects": [structs.asdict(subject) | {"rank": rank} for rank, subject in enumerate(page.subjects, 1)],
        "reviews": [
            structs.asdict(review)
            | {
                "number": number,
                "rating": _real(review.rating),
                "best": _real(review.best),
                "worst": _real(review.worst),
            }
            for number, review in enumerate(page.reviews, 1)
        ],
    }


def _real(number: float | None) -> float | None:
    return None if number is None else float(number)
