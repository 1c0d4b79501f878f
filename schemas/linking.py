"""Spots, mentions and what steers the linker."""

from msgspec import Struct

from .reviews import ReviewCandidate


class Spot(Struct, frozen=True, gc=False):
    """A label at `text[start:end]`, with ten words each side in `text[context_start:context_end]`."""

    start: int
    end: int
    context_start: int
    context_end: int
    candidates: tuple[str, ...]

    def moved(self, by: int) -> "Spot":
        before, after = max(self.context_start + by, 0), self.context_end + by
        return Spot(self.start + by, self.end + by, before, after, self.candidates)


class Mention(Struct, frozen=True, gc=False):
    """A link: `text[start:end]` names the entity `iri`, whose preferred label is `label`."""

    start: int
    end: int
    iri: str
    label: str
    score: float


class Subject(Struct, frozen=True, gc=False):
    """A concept that a page is about. `score`, between 0 and 1, says how much."""

    iri: str
    label: str
    score: float


class Judgment(Struct, frozen=True):
    """A user's answer: whether `label`, between `before` and `after`, names the entity `iri`."""

    iri: str
    before: str
    label: str
    after: str
    correct: bool


class LinkOptions(Struct, frozen=True, omit_defaults=True):
    linker: str = "default"
    min_score: float | None = None


class Candidate(Struct, frozen=True):
    """A concept that a spot may name. `reasons` are in words, strongest first."""

    iri: str
    label: str
    score: float
    reasons: tuple[str, ...]


class Explanation(Struct, frozen=True):
    """Why the spot `text` was kept or dropped. `candidates` are best first."""

    start: int
    end: int
    text: str
    kept: bool
    why: str
    candidates: tuple[Candidate, ...]


class Unspotted(Struct, frozen=True):
    """Why `text`, which spells a label of the concept `iri`, is no spot."""

    start: int
    end: int
    text: str
    iri: str
    label: str
    why: str


class Reasons(Struct, frozen=True):
    """The fields that `--explain` adds to a record."""

    spots: tuple[Explanation, ...] = ()
    unspotted: tuple[Unspotted, ...] = ()
    review_candidates: tuple[ReviewCandidate, ...] = ()
