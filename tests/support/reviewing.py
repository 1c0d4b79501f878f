"""Takes a page through the review finder and the markup writer."""

import re
from datetime import UTC, datetime

from webgloss.document.parsing import parse
from webgloss.schemas.linking import Mention
from webgloss.schemas.models import FilterOptions
from webgloss.schemas.records import Annotation, Page, Text
from webgloss.sinks.markup.render import render
from webgloss.streams.stages.filtering.extract import extract
from webgloss.streams.stages.reviews.find import find_reviews

URL = "https://petra.example/hotel/index.html"
FETCHED_AT = datetime(2026, 3, 31, 12, tzinfo=UTC)
JORDAN = "http://www.wikidata.org/entity/Q810"


def html_page(body, lang="en", head="<title>Hotel Petra | Trips</title>"):
    return f'<!doctype html>\n<html lang="{lang}">\n<head>{head}</head>\n<body>\n{body}\n</body>\n</html>\n'


def page_of(content, url=URL, content_type="text/html"):
    return Page.of(url, FETCHED_AT, content if isinstance(content, bytes) else content.encode(), content_type)


def findings_of(content, url=URL, **options):
    return find_reviews(parse(page_of(content, url)), FilterOptions(**options))


def reviews_in(body, lang="en"):
    return findings_of(html_page(body, lang)).reviews


def records_of(page, name="Jordan", **options):
    """The page's text and annotation, with a mention of Jordan wherever the pattern `name` matches."""
    document = parse(page)
    extraction, findings = extract(document, "none"), find_reviews(document, FilterOptions(**options))
    mentions = tuple(Mention(*found.span(), JORDAN, "Jordan", 1.0) for found in re.finditer(name, extraction.text))
    version = {"url": page.url, "fetched_at": page.fetched_at, "text": extraction.text}
    found = {"reviews": findings.reviews, "aggregate_rating": findings.aggregate_rating, "names": findings.names}
    return Text(**version, blocks=extraction.blocks, findings=findings), Annotation(
        **version, mentions=mentions, **found
    )


def marked(content, style, url=URL, content_type="text/html", name="Jordan", **flags):
    page = page_of(content, url, content_type)
    return render(page, *records_of(page, name, item_type="Hotel"), style, **flags)
