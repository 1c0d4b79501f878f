"""The topics' names, and the record type on each."""

from typing import Any

from .changes import PageChange
from .models import ModelEvent
from .records import Annotation, DroppedPage, Page, Spots, Text

PAGES = "pages"
TEXTS = "texts"
SPOTS = "spots"
ANNOTATIONS = "annotations"
CURRENT = "current"
CHANGES = "changes"
DEAD_LETTERS = "dead-letters"
SKIPS = "skips"
MODELS = "models"

RECORD_TYPES: dict[str, Any] = {
    PAGES: Page,
    TEXTS: Text,
    SPOTS: Spots,
    ANNOTATIONS: Annotation,
    DEAD_LETTERS: DroppedPage,
    SKIPS: DroppedPage,
    MODELS: ModelEvent,
    CURRENT: Annotation,
    CHANGES: PageChange,
}

JUDGMENTS = "judgments"
ERASURES = "erasures"

# Each record on these is about one version of a page.
VERSION_TOPICS = (PAGES, TEXTS, SPOTS, ANNOTATIONS, DEAD_LETTERS, SKIPS)

# These exist on Kafka only.
REQUEUED = "requeued-pages"
SEEDS = "seeds"
FRONTIER = "frontier"
HOSTS = "hosts"
CHECKPOINTS = "checkpoints"
# Another team's `erasures`, which a team that reads its pages obeys too.
SOURCE_ERASURES = "source-erasures"
