"""Whether finding and marking up reviews takes linear time on extreme pages: python benchmarks/reviews_scaling.py

Each page is built at two sizes. A ratio near 1 means that the time for each byte stays the same.
"""

import re
import sys
import time
from collections.abc import Callable
from datetime import UTC, datetime

from webgloss.document.parsing import parse
from webgloss.schemas.linking import Mention
from webgloss.schemas.models import FilterOptions
from webgloss.schemas.records import Annotation, Page, Text
from webgloss.sinks.markup.render import STYLES, render
from webgloss.streams.stages.filtering.extract import extract
from webgloss.streams.stages.reviews.find import find_reviews

SIZES = (100_000, 800_000)
REVIEW = "<p>★★★★☆ by Ann {0}, 2 May 2025</p><p>We liked room {0} a lot, and would stay in it again.</p>"


def repeated(part: str, opening: str = "") -> Callable[[int], str]:
    return lambda size: opening + "".join(part.format(number) for number in range(size // len(part)))


PAGES: dict[str, Callable[[int], str]] = {
    "all reviews": repeated(f"<div>{REVIEW}</div>"),
    "all reviews, unwrapped": repeated(REVIEW),
    "all reviews, in line": repeated("<p>★★★★☆ We liked room {0} a lot. — Ann, 2 May 2025</p>"),
    "all testimonials": repeated("<blockquote>We liked room {0} a lot.<p>— Ann</p></blockquote>", "<h2>Reviews</h2>"),
    "all headings": repeated("<h2>Reviews</h2><p>We liked room {0} a lot, and would stay again.</p>"),
    "all stars": repeated("<i class='star star-4'></i>"),
    "all ratings": repeated("<b>4/5</b> "),
    "all ratings, each its own kind": repeated("<div class='c{0}'><p><b>4/5</b> by Ann. We liked it {0}.</p></div>"),
    "all mentions": repeated("Jordan, "),
    "siblings": repeated("<br>", "<h2>Reviews</h2>" + REVIEW),
    "nesting": repeated("<div class='review'>4/5 by Ann<p>We liked room {0} a lot.</p>"),
    "one word": lambda size: f"<div class='review'><p>4/5 by Ann</p><p>{'a' * size}</p></div>",
    "one number": lambda size: f"<h1>{'1' * size}</h1><div>{REVIEW}</div>",
    "own markup": repeated('<script type="application/ld+json">{{"@type": "Review", "text": "Room {0}"}}</script>'),
}  # fmt: skip


def seconds(source: str) -> tuple[float, float]:
    """The CPU time to find the reviews, and to write the page in every style."""
    page = Page.of("https://example.org/", datetime.now(UTC), source.encode())
    document = parse(page)
    extraction = extract(document, "none")
    started = time.process_time()
    findings = find_reviews(document, FilterOptions())
    finding = time.process_time() - started
    mentions = tuple(Mention(*at.span(), "urn:jordan", "Jordan", 1) for at in re.finditer("Jordan", extraction.text))
    text = Text(
        url=page.url, fetched_at=page.fetched_at, text=extraction.text, blocks=extraction.blocks, findings=findings
    )
    annotation = Annotation(
        url=page.url, fetched_at=page.fetched_at, mentions=mentions, reviews=findings.reviews, names=findings.names
    )
    started = time.process_time()
    for style in STYLES:
        render(page, text, annotation, style, in_place=True)
    return finding, time.process_time() - started


def main() -> None:
    seconds(REVIEW)  # compiles the patterns
    print("| Page | Finding, s/MB | Ratio | Writing, s/MB a style | Ratio |\n|---|---|---|---|---|")
    for name in sys.argv[1:] or PAGES:
        small, large = ([spent / size * 1e6 for spent in seconds(PAGES[name](size))] for size in SIZES)
        finding, writing = (
            f"{large[0]:.2f} | {large[0] / small[0]:.1f}",
            f"{large[1] / len(STYLES):.2f} | {large[1] / small[1]:.1f}",
        )
        print(f"| {name} | {finding} | {writing} |", flush=True)


if __name__ == "__main__":
    main()
