"""Records as Parquet: a row for each, with its mentions, subjects and reviews as lists."""

from collections.abc import Iterable
from typing import Any, BinaryIO

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from ...schemas.records import Annotation
from ...streams.storage.log import in_batches
from .rows import page_row

COMPRESSION = "zstd"
ROWS_PER_GROUP = 2000

_TEXT, _REAL, _WHOLE = pa.string(), pa.float64(), pa.int64()
_CONCEPT = {"iri": _TEXT, "label": _TEXT, "score": _REAL}
_MENTION = _CONCEPT | {"start_offset": _WHOLE, "end_offset": _WHOLE, "text": _TEXT, "context": _TEXT}
_REVIEW = {
    "number": _WHOLE,
    **dict.fromkeys(("author", "date", "summary", "body", "item", "item_type"), _TEXT),
    **dict.fromkeys(("rating", "best", "worst"), _REAL),
    **dict.fromkeys(("from_markup", "of_other_item"), pa.bool_()),
}
SCHEMA = pa.schema(
    {
        "url": _TEXT,
        "site": _TEXT,
        "fetched_at": pa.timestamp("us", "UTC"),
        "gone": pa.bool_(),
        **dict.fromkeys(("model", "title", "published", "lang", "text"), _TEXT),
        "mentions": pa.list_(pa.struct(_MENTION)),
        "subjects": pa.list_(pa.struct(_CONCEPT | {"rank": _WHOLE})),
        "reviews": pa.list_(pa.struct(_REVIEW)),
        "rating": _REAL,
        "best_rating": _REAL,
        "rating_count": _WHOLE,
        "annotators": _TEXT,
    }
)


def parquet_row(page: Annotation) -> dict[str, Any]:
    return page_row(page) | {"gone": page.gone, "annotators": msgspec.json.encode(page.annotators).decode()}


def write_parquet(annotations: Iterable[Annotation], output: BinaryIO) -> None:
    with pq.ParquetWriter(output, SCHEMA, compression=COMPRESSION) as writer:
        for group in in_batches(annotations, lambda page: len(msgspec.json.encode(page)), ROWS_PER_GROUP):
            writer.write_table(pa.Table.from_pylist(list(map(parquet_row, group)), SCHEMA))
