"""Whether a marked-up page can earn stars in Google's results, and if not, why."""

from collections import Counter
from dataclasses import dataclass, field

from ...schemas.plurals import counted
from ...schemas.records import Annotation
from ...schemas.reviews import AggregateRating, Review
from ...streams.stages.reviews.fields.item_types import are_of_a_kind, is_business, is_reviewable
from .choices import MeanRating

ITEM_TYPE = "itemReviewed.@type"
OVERALL = "aggregateRating"
COUNT = "aggregateRating.ratingCount"
_LONGEST_AUTHOR = 99


@dataclass(frozen=True)
class Eligibility:
    """What a page's markup will say of its item: its `reviews`, less those of other items, and its `overall` rating.

    `lacking` has each required property that is missing, with the number of reviews that lack it if others do not.
    """

    reviews: tuple[Review, ...] = ()
    overall: AggregateRating | None = None
    item_type: str | None = None
    lacking: dict[str, int | None] = field(default_factory=dict)

    @property
    def is_marked_up(self) -> bool:
        """Whether the page came with all of this markup, so that none is added."""
        return self.reviews[0].from_markup if self.reviews else self.overall is not None

    @property
    def is_of_business(self) -> bool:
        return is_business(self.item_type)

    @property
    def is_overcounted(self) -> bool:
        """Whether more reviews were found than the page says that it has, so that some are not this item's."""
        return bool(not self.is_marked_up and self.overall and 0 < (self.overall.count or 0) < len(self.reviews))

    @property
    def stars(self) -> AggregateRating | None:
        """The rating that a search result can show."""
        if self.lacking or self.is_of_business or self.is_overcounted or not (self.overall or self.reviews):
            return None
        return self.overall or AggregateRating(self.reviews[0].rating or 0, self.reviews[0].best)


def eligibility(annotation: Annotation, rated_type: str | None = None) -> Eligibility:
    """`rated_type` is that of the page's findings."""
    reviews = tuple(review for review in annotation.reviews if not review.of_other_item)
    item_type = reviews[0].item_type if reviews else rated_type
    overall = annotation.aggregate_rating
    # We write an overall rating only with new reviews; and the page's own may be of the shop, not of the product.
    is_written = bool(reviews) and not reviews[0].from_markup
    if overall and not (are_of_a_kind(item_type, rated_type) if overall.from_markup else is_written):
        overall = None
    counts = Counter(name for review in reviews for name in missing_for_google(review))
    lacking = {name: count if count < len(reviews) else None for name, count in counts.items()}
    if overall and not reviews and not is_reviewable(item_type):
        lacking[ITEM_TYPE] = None
    if overall and not overall.count:
        lacking[COUNT] = None
    if not overall and len(reviews) > 1:
        lacking[OVERALL] = None
    return Eligibility(reviews, overall, item_type, lacking)


def missing_for_google(review: Review) -> list[str]:
    """The required properties that the review lacks, or has in a form that Google does not accept."""
    present = {
        "author": review.author is not None and len(review.author) <= _LONGEST_AUTHOR,
        "itemReviewed.name": review.item is not None,
        ITEM_TYPE: is_reviewable(review.item_type),
        "reviewRating": review.rating is not None,
    }
    return [name for name, is_present in present.items() if not is_present]


def describe(annotation: Annotation, rated_type: str | None = None) -> str:
    """One line on a page's reviews: what was found, and what stands between it and stars."""
    page = eligibility(annotation, rated_type)
    others = len(annotation.reviews) - len(page.reviews)
    remarks = [_found(page, others)]
    if others and page.reviews:
        remarks.append(f"{counted(others, 'review')} of other items left out")
    if page.lacking:
        remarks.append("lacks " + ", ".join(f"{name} (in {n})" if n else name for name, n in page.lacking.items()))
    if ITEM_TYPE in page.lacking and not page.is_marked_up:
        remarks.append("name its type, as in `webgloss replay --item-type Product`")
    if page.is_overcounted and page.overall:
        remarks.append(f"the page itself counts only {page.overall.count}: check the reviews with --style layout")
    if page.is_of_business:
        remarks.append("earns no stars on the business's own site")
    elif OVERALL in page.lacking and not page.is_marked_up and any(r.rating is not None for r in page.reviews):
        remarks.append("show an overall rating with its count, or give --compute-rating")
    elif page.stars:
        remarks.append("has all that Google requires")
    if isinstance(page.overall, MeanRating) and page.stars:
        remarks[-1] += ", once the page shows that rating too"
    return "; ".join(remarks)


def _found(page: Eligibility, others: int) -> str:
    if not page.reviews:
        found = f"only {counted(others, 'review')} of other items, left out" if others else "no reviews found"
    elif item := page.reviews[0].item:
        found = f'{counted(len(page.reviews), "review")} of "{"".join(filter(str.isprintable, item))}"'
    else:
        found = counted(len(page.reviews), "review")
    if page.reviews and page.item_type:
        found += f" ({page.item_type})"
    if overall := page.overall:
        found += f", rated {overall.rating}/{overall.best} overall{' (computed)' * isinstance(overall, MeanRating)}"
    return found + ", already marked up" * page.is_marked_up
