"""The three stages: pure functions from one record to the next."""

from bisect import bisect_left, bisect_right
from typing import Any

from msgspec import UNSET, structs

from ...document.parsing import parse
from ...schemas.linking import Mention
from ...schemas.models import Model
from ...schemas.records import Annotation, Page, Spots, Text
from ...taxonomy.identifiers import MINTED, concept_iri
from ...taxonomy.taxonomy import Taxonomy
from ..models.annotators import spans_of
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


def add_result(page: Annotation, name: str, result: Any, taxonomy: Taxonomy, ranker: SubjectRanker) -> Annotation:
    """The record with an annotator's result. A span with an `iri` is a mention, in place of any that it overlaps."""
    page, added = structs.replace(page, annotators=page.annotators | {name: result}), list[Mention]()
    for span in sorted(spans_of(result), key=lambda span: (span["start"], -span["end"])):
        if (given := span.get("iri")) and not (added and span["start"] < added[-1].end):
            iri = given if given in taxonomy.concepts else concept_iri(str(given))
            if iri.startswith(MINTED) and iri not in taxonomy.concepts:
                raise ValueError(f"a span's iri, {given!r}, is neither an IRI nor an id in the taxonomy")
            added.append(Mention(span["start"], span["end"], iri, taxonomy.label(iri), 1.0))
    if not added:
        return page
    starts, ends = [each.start for each in added], [each.end for each in added]
    apart = (each for each in page.mentions if bisect_right(ends, each.start) == bisect_left(starts, each.end))
    mentions = tuple(sorted((*apart, *added), key=lambda mention: mention.start))
    known = structs.replace(page, mentions=tuple(each for each in mentions if each.iri in taxonomy.concepts))
    return structs.replace(page, mentions=mentions, subjects=ranker.rank(known))
