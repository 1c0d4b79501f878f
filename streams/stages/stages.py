"""The three stages: pure functions from one record to the next."""

from msgspec import UNSET, structs

from ...document.parsing import parse
from ...schemas.models import Model
from ...schemas.records import Annotation, Page, Spots, Text
from .filtering.extract import extract
from .reviews.fields.names import with_taxonomy_names
from .reviews.find import find_reviews
from .structure import structure_of
from .subjects.ranking import SubjectRanker
from .tagging.spotting.headlines import headline_of
from .tagging.tagger import Tagger


def filter_page(page: Page, model: Model) -> Text:
    text = Text(url=page.url, fetched_at=page.fetched_at, model=model.id, filter_id=model.filter_id, gone=page.gone)
    if page.gone:
        return text
    document = parse(page, model.filter.max_nesting)
    extraction = extract(document, model.filter.name, with_comments=model.filter.comments, select=page.select or None)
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
        rest=structs.replace(extraction.rest, after_quiet_visit=page.after_quiet_visit, ignore=page.ignore or ()),
        structure=structure_of(document, extraction.text, extraction.blocks, extraction.title) or UNSET,
    )


def spot_text(text: Text, model: Model, tagger: Tagger) -> Spots:
    spots, whole, headline_start = tagger.spot(text.text, lang=text.lang), text.text, None
    headline = headline_of(text.title, text.url)
    if headline not in whole and (named := tagger.spot_names(headline, lang=text.lang)):
        whole = f"{whole}\n{headline}" if whole else headline
        headline_start = len(whole) - len(headline)
        spots += tuple(spot.moved(headline_start) for spot in named)
    # Only the sinks need the source map, and they have it from `texts`.
    changed = {"model": model.id, "blocks": (), "text": whole, "spots": spots, "headline_start": headline_start}
    return Spots(**structs.asdict(text) | changed)


def link_spots(spots: Spots, tagger: Tagger, ranker: SubjectRanker) -> Annotation:
    text, mentions = spots.text, tagger.link(spots.text, spots.spots, title=spots.title, lang=spots.lang, url=spots.url)
    if (start := spots.headline_start) is not None:
        # The headline stays only for the names that the rest of the text lacks.
        in_text = {mention.iri for mention in mentions if mention.start < start}
        mentions = tuple(mention for mention in mentions if mention.start < start or mention.iri not in in_text)
        text = text if mentions and mentions[-1].start >= start else text[: max(start - 1, 0)]
    annotation = Annotation(
        url=spots.url,
        fetched_at=spots.fetched_at,
        model=spots.model,
        gone=spots.gone,
        title=spots.title,
        published=spots.published,
        lang=spots.lang,
        text=text,
        page_starts=spots.page_starts,
        rest=spots.rest,
        structure=spots.structure,
        mentions=mentions,
        reviews=spots.findings.reviews,
        aggregate_rating=spots.findings.aggregate_rating,
        names=with_taxonomy_names(spots.findings, tagger),
    )
    return structs.replace(annotation, subjects=ranker.rank(annotation))
