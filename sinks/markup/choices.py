"""What an owner may ask of a page's markup beyond what is found: its item's name and type, and a computed rating."""

from statistics import fmean

from msgspec.structs import replace

from ...schemas.records import Annotation
from ...schemas.reviews import AggregateRating, Review
from ...streams.stages.reviews.fields.item_types import are_of_a_kind, spelled
from ...streams.stages.reviews.ratings.ratings import whole

_DEFAULT_BEST = 5
_ROUNDING = 0.051


class MeanRating(AggregateRating, frozen=True):
    """An overall rating that the page does not show. It is never stored."""


def with_item(annotation: Annotation, name: str, item_type: str) -> Annotation:
    """With that name and type, where they are not empty, for the item of the reviews that we mark up."""
    given = {field: value for field, value in (("item", name), ("item_type", spelled(item_type))) if value}
    reviews = (replace(review, **given) if _is_new(review) else review for review in annotation.reviews)
    return replace(annotation, reviews=tuple(reviews))


def _is_new(review: Review) -> bool:
    return not (review.from_markup or review.of_other_item)


def with_mean_rating(annotation: Annotation, rated_type: str | None = None) -> Annotation:
    """The page's own overall rating always stands; one without a count gets it if it is the mean of these reviews."""
    reviews = list(filter(_is_new, annotation.reviews))
    rated = [(review.rating, review.best or _DEFAULT_BEST) for review in reviews if review.rating is not None]
    if not rated:
        return annotation
    share, shown = fmean(rating / best for rating, best in rated), annotation.aggregate_rating
    if shown is None or not are_of_a_kind(reviews[0].item_type, rated_type):
        best = rated[0][1]
        return replace(annotation, aggregate_rating=MeanRating(whole(round(best * share, 1)), best, len(rated)))
    is_mean = abs(share * (shown.best or _DEFAULT_BEST) - shown.rating) < _ROUNDING
    if shown.count is None and not shown.from_markup and is_mean:
        return replace(annotation, aggregate_rating=replace(shown, count=len(rated)))
    return annotation
