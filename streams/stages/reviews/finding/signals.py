"""The signals of reviewness: each one's points, and the words that `--explain` uses for it."""

from typing import NamedTuple

THRESHOLD = 4.5
"""The points that a review needs; in a list, the points that its middle member needs."""

LIST_ALLOWANCE = 1.5
"""How far a member of a list of reviews may fall short of the threshold."""


class Signal(NamedTuple):
    points: float
    reason: str


SIGNALS = {
    # What a review has.
    "rating": Signal(2.5, "it has a rating"),
    "rating_by_shape": Signal(1.5, "it has icons or a number that may be a rating"),
    "byline": Signal(1.5, "it names its author"),
    "name": Signal(1, "a name stands beside it"),
    "date": Signal(1, "it has a date"),
    "cue": Signal(1.5, "a heading or a class name speaks of reviews"),
    "called_review": Signal(1, "its own class is 'review' or 'testimonial'"),
    "listed": Signal(0.5, "it is one of several that are built alike"),
    "quoted": Signal(1, "it is a quotation"),
    "testimonial": Signal(0.5, "it is quoted in a section of reviews"),
    "sentence": Signal(0.5, "it is written in sentences"),
    "unrated_opinion": Signal(1, "it has no rating, but gives an opinion in a section of reviews"),
    "rated_opinion": Signal(0.5, "an opinion goes with its rating and date"),
    # What a card lacks that only looks like one.
    "anonymous": Signal(-1, "it has no author, no date and nothing that calls it a review"),
    "impersonal": Signal(-1, "it gives no opinion, and has no date and nothing that calls it a review"),
    "fragment": Signal(-1.5, "it is a few words and no sentence"),
    "only_title": Signal(-2, "it has a title but no text"),
    # Signs of something else.
    "comment": Signal(-4, "it is a comment without a rating"),
    "forum": Signal(-4, "it has a forum's post count or joining date"),
    "votes": Signal(-4, "its rating is called an average, or comes with a count of votes"),
    "average": Signal(-1.5, "its rating is too exact for one person's stars"),
    "shop": Signal(-2.5, "it has a price or a button to buy"),
    "invitation": Signal(-2, "it asks the reader for a review"),
    "teaser": Signal(-2, "it is a linked title or an excerpt of another page"),
    "article": Signal(-2, "it is an article: long or under the main heading, and not rated"),
    "about_ratings": Signal(-3, "it is the site's own words about its ratings"),
}


def points_of(signals: list[str]) -> float:
    return sum(SIGNALS[name].points for name in signals)


def reasons_for(signals: list[str]) -> tuple[str, ...]:
    """Each signal's points and words, the strongest first."""
    ordered = sorted((SIGNALS[name] for name in signals), key=lambda signal: -abs(signal.points))
    return tuple(f"{signal.points:+g} {signal.reason}" for signal in ordered)
