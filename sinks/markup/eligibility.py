"""What Google requires of a review snippet, and what a page's reviews lack."""

from collections import Counter

from ...schemas.records import Annotation
from ...schemas.reviews import Review
from ...streams.stages.reviews.item_types import is_reviewable

_LONGEST_AUTHOR = 99
_ITEM_TYPE = "itemReviewed.@type"


def missing_for_google(review: Review) -> list[str]:
    """The required properties that the review lacks, or has in a form that Google does not accept."""
    present = {
        "author": review.author is not None and len(review.author) <= _LONGEST_AUTHOR,
        "itemReviewed.name": review.item is not None,
        _ITEM_TYPE: is_reviewable(review.item_type),
        "reviewRating": review.rating is not None,
    }
    return [name for name, is_present in present.items() if not is_present]


def describe(annotation: Annotation) -> str:
    """One line on a page's reviews: what was found, and what is lacking."""
    reviews = annotation.reviews
    if not reviews:
        return "no reviews found"
    first = reviews[0]
    found = f"{len(reviews)} review{'s' * (len(reviews) > 1)}"
    if first.item:
        found += f' of "{"".join(filter(str.isprintable, first.item))}"'
    if first.item_type:
        found += f" ({first.item_type})"
    if aggregate := annotation.aggregate_rating:
        found += f", rated {aggregate.rating}/{aggregate.best} overall"
    if first.from_markup:
        found += ", already marked up"
    lacking = Counter(name for review in reviews for name in missing_for_google(review))
    if not lacking:
        return f"{found}; has all that Google requires"
    listed = ", ".join(name if count == len(reviews) else f"{name} (in {count})" for name, count in lacking.items())
    can_default = _ITEM_TYPE in lacking and not first.from_markup
    return f"{found}; lacks {listed}{'; give --item-type a type that Google accepts, such as Product' * can_default}"
