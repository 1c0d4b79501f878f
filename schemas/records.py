"""The records on the topics. Each is plain JSON."""

import base64
import re
from datetime import datetime
from typing import Annotated, Any, Literal, Self

from msgspec import UNSET, Meta, Struct, UnsetType, ValidationError, json

from .errors import WebglossError
from .linking import Mention, Spot, Subject
from .reviews import AggregateRating, Findings, Name, Review
from .source_map import Block
from .structure import Markup

RECORD_FORMAT = 1

Timestamp = Annotated[datetime, Meta(tz=True)]

# JSON spends six bytes on each of these, which could take a large page past Kafka's message size.
_CONTROL_BYTES = bytes(set(range(32)) - set(b"\t\n\r"))
_LARGE = 2**21
_CHARSET = re.compile(r"""charset\s*=\s*["']?([^\s;"',]+)""", re.IGNORECASE)


class Record(Struct, frozen=True, kw_only=True):
    """Something about one version: a URL at a fetch time."""

    url: str
    fetched_at: Timestamp
    model: str | None = None
    format: int = RECORD_FORMAT


class Page(Record, frozen=True, kw_only=True):
    """A response as it was fetched, less its transfer and content codings. It names a model only when requeued."""

    gone: bool = False
    status: int = 200
    content_type: str = "text/html"
    body_encoding: Literal["utf-8", "base64"] = "utf-8"
    body: str = ""
    published: str | None = None
    """The day that a feed gave it."""
    truncated: bool = False
    """An archive holds only its start."""
    moved_to: str | None = None
    """Where a URL that is `gone` redirects to."""
    modified_at: datetime | None = None
    """A file's modification time, where that was too early to date an edit."""
    after_quiet_visit: bool = False
    """The version before it lasted for more than one visit, or this is an edit of the user's own file."""
    select: str | UnsetType = UNSET
    """The CSS selector of the part that is its text, by its source in a watch."""
    ignore: tuple[str, ...] | UnsetType = UNSET
    """Regular expressions for what is no news in it."""
    canonical: str | None = None
    """The URL that its `Link` header names as canonical."""

    @classmethod
    def of(cls, url: str, fetched_at: datetime, content: bytes, content_type: str = "text/html") -> Self:
        """Keep `content` byte for byte: as text where it is UTF-8, which stays readable and compresses better."""
        encoding: Literal["utf-8", "base64"] = "utf-8"
        try:
            body = content.decode()
        except UnicodeDecodeError:
            body = None
        if body is None or (
            len(content) > _LARGE and len(content.translate(None, _CONTROL_BYTES)) < 0.95 * len(content)
        ):
            encoding, body = "base64", base64.b64encode(content).decode()
        return cls(url=url, fetched_at=fetched_at, content_type=content_type, body_encoding=encoding, body=body)

    @property
    def content(self) -> bytes:
        return base64.b64decode(self.body) if self.body_encoding == "base64" else self.body.encode()

    @property
    def media_type(self) -> str:
        return self.content_type.partition(";")[0].strip().lower()

    @property
    def charset(self) -> str | None:
        declared = _CHARSET.search(self.content_type)
        return declared[1] if declared else None


class Rest(Struct, frozen=True, omit_defaults=True):
    """What a page shows besides its text, by which a comparison tells a new block from one that is newly kept."""

    notes: tuple[str, ...] = ()
    """The blocks within the document that the filter dropped, such as its date or status."""
    gists: bytes = b""
    """The checksums of all the others."""
    after_quiet_visit: bool = False
    select: str | None = None
    ignore: tuple[str, ...] = ()


class Text(Record, frozen=True, kw_only=True):
    """A page's kept blocks, joined by newlines.

    It serves every model with the same `filter_id`. `html` is the source, carried only for users' annotators.
    """

    filter_id: str = ""
    gone: bool = False
    title: str | None = None
    published: str | None = None
    lang: str | None = None
    text: str = ""
    blocks: tuple[Block, ...] = ()
    findings: Findings = Findings()
    html: str | None = None
    page_starts: tuple[int, ...] = ()
    rest: Rest | UnsetType = UNSET
    structure: tuple[Markup, ...] | UnsetType = UNSET
    kept_results: dict[str, Any] | UnsetType = UNSET
    """In a text that `retry` sends, the results of the annotators that did not fail."""


class Spots(Text, frozen=True, kw_only=True):
    """A text with every place where a label of the taxonomy stands."""

    spots: tuple[Spot, ...] = ()
    headline_start: int | None = None
    """Where the title has a name to spot, the text ends with a line that holds the title."""


class Annotation(Record, frozen=True, kw_only=True):
    """The result for one version under one model. Offsets count code points in `text`."""

    gone: bool = False
    title: str | None = None
    published: str | None = None
    lang: str | None = None
    text: str = ""
    mentions: tuple[Mention, ...] = ()
    reviews: tuple[Review, ...] = ()
    aggregate_rating: AggregateRating | None = None
    names: tuple[Name, ...] = ()
    annotators: dict[str, Any] = {}
    annotator_failures: dict[str, str] = {}
    subjects: tuple[Subject, ...] = ()
    page_starts: tuple[int, ...] = ()
    """For a PDF, the offset at which each of its pages starts."""
    rest: Rest | UnsetType = UNSET
    structure: tuple[Markup, ...] | UnsetType = UNSET


class DroppedPage(Record, frozen=True, kw_only=True):
    """Why a page went no further: a skip on the way in, or a dead letter in a stage."""

    stage: str
    reason: str
    detail: str = ""
    traceback: str | UnsetType = UNSET


class _Stamp(Struct):
    format: int = RECORD_FORMAT


def read_record(value: bytes, kind: Any) -> Any:
    """Decode a record from Kafka. One from a later release must stop its reader: to pass over it would lose it."""
    try:
        record = json.decode(value, type=kind)
    except ValidationError:
        _check_format(json.decode(value, type=_Stamp).format)
        raise
    _check_format(record.format)
    return record


def _check_format(found: int) -> None:
    if found > RECORD_FORMAT:
        raise WebglossError(
            f"a record has format {found}, newer than the {RECORD_FORMAT} that this webgloss reads: upgrade webgloss"
        )
