"""The three stages: pure functions from one record to the next."""

from msgspec import structs

from ...document.parsing import parse
from ...schemas.models import Model
from ...schemas.records import Annotation, Page, Spots, Text
from .filtering.extract import extract
from .reviews.find import find_reviews
from .reviews.names import with_taxonomy_names
from .subjects.ranking import SubjectRanker
from .tagging.tagger import Tagger


def filter_page(page: Page, model: Model) -> Text:
    text = Text(url=page.url, fetched_at=page.fetched_at, model=model.id, filter_id=model.filter_id, gone=page.gone)
    if page.gone:
        return text
    document = parse(page, model.filter.max_nesting)
    extraction = extract(document, model.filter.name, with_comments=model.filter.comments)
    return structs.replace(
        text,
        title=extraction.title,
        published=extraction.published or page.published,
        lang=extraction.lang,
        text=extraction.text,
        blocks=extraction.blocks,
        findings=find_reviews(document, model.filter),
        html=document.source if model.annotators else None,
        page_starts=document.page_starts,
    )


def spot_text(text: Text, model: Model, tagger: Tagger) -> Spots:
    # Only the sinks need the source map, and they have it from `texts`.
    return Spots(
        **structs.asdict(text) | {"model": model.id, "blocks": (), "spots": tagger.spot(text.text, lang=text.lang)}
    )


def link_spots(spots: Spots, tagger: Tagger, ranker: SubjectRanker) -> Annotation:
    mentions = tagger.link(spots.text, spots.spots, title=spots.title, lang=spots.lang, url=spots.url)
    annotation = Annotation(
        url=spots.url,
        fetched_at=spots.fetched_at,
        model=spots.model,
        gone=spots.gone,
        title=spots.title,
        published=spots.published,
        lang=spots.lang,
        text=spots.text,
        page_starts=spots.page_starts,
        mentions=mentions,
        reviews=spots.findings.reviews,
        aggregate_rating=spots.findings.aggregate_rating,
        names=with_taxonomy_names(spots.findings, tagger),
    )
    return structs.replace(annotation, subjects=ranker.rank(annotation))
