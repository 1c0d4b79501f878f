"""A model, loaded."""

import gc
from functools import cached_property
from typing import Any

from ...document.parsing import parse
from ...schemas.linking import Reasons
from ...schemas.records import Annotation, Page, Spots, Text
from ...taxonomy.stored import stored_taxonomy
from ..models import annotators
from ..models.bundles import Bundle
from .filtering.extract import check_filter
from .reviews.fields.names import require_ner
from .reviews.find import explain_reviews
from .stages import add_result, filter_page, link_spots, spot_text
from .subjects.ranking import SubjectRanker
from .tagging.tagger import Tagger


class Engine:
    """The stages under one model. Each part loads on first use, so that a worker pays only for its own stage."""

    def __init__(self, bundle: Bundle) -> None:
        bundle.check_code()
        self.bundle = bundle
        self.model = bundle.model

    @cached_property
    def tagger(self) -> Tagger:
        # A large taxonomy is a million small objects that live as long as the model: the collector need not visit them.
        # It does visit them when the next model loads, or they would never be freed.
        if gc.get_freeze_count():
            gc.unfreeze()
            gc.collect()
        gc.disable()
        try:
            return Tagger(stored_taxonomy(self.bundle.taxonomy), self.model.link, self.bundle.learned)
        finally:
            gc.freeze()
            gc.enable()

    @cached_property
    def ranker(self) -> SubjectRanker:
        return SubjectRanker(self.tagger)

    @cached_property
    def annotators(self) -> dict[str, annotators.Annotator]:
        self.bundle.check_annotators()
        code = {candidate.spec: candidate for candidate in self.bundle.annotators}
        return {spec.name: annotators.load(code[spec]) for spec in self.model.annotators}

    def load(self) -> None:
        """Load every part now, so that a mistake in the model shows before any page."""
        check_filter(self.model.filter.name)
        self.load_names_tagger()
        _ = self.tagger, self.annotators

    def load_names_tagger(self) -> None:
        if self.model.filter.ner:
            require_ner(self.model.filter.ner)

    def filter(self, page: Page) -> Text:
        return filter_page(page, self.model)

    def spot(self, text: Text) -> Spots:
        return spot_text(text, self.model, self.tagger)

    def explain(self, spots: Spots, page: Page | None = None) -> Reasons:
        """Why each spot was kept or dropped and, given the `page` that they came from, each candidate review."""
        return Reasons(
            self.tagger.explain(spots.text, spots.spots, title=spots.title, lang=spots.lang, url=spots.url),
            self.tagger.unspotted(spots.text, spots.spots, lang=spots.lang),
            explain_reviews(parse(page, self.model.filter.max_nesting)) if page and not page.gone else (),
        )

    def annotate(self, spots: Spots) -> Annotation:
        return link_spots(spots, self.tagger, self.ranker)

    def with_result(self, annotation: Annotation, name: str, result: Any) -> Annotation:
        return add_result(annotation, name, result, self.tagger.vocabulary.taxonomy, self.ranker)
