"""Records that are not ours, or that Kafka does not take."""

from typing import Any

import msgspec

from ....schemas.records import DroppedPage
from ....schemas.timestamps import from_micros
from ...storage.log import Header, Message
from ..worker import dead_letter

UNREADABLE = (msgspec.MsgspecError, UnicodeDecodeError)


def poison_letter(stage: str, record: Any, cause: Exception) -> Message:
    """The dead letter for an unreadable record. Its place on the topic stands in for a URL."""
    dropped = DroppedPage(
        url=f"kafka:{record.topic}/{record.partition}/{record.offset}",
        fetched_at=from_micros(max(0, record.timestamp) * 1000),
        stage=stage,
        reason="bad-record",
        detail=str(cause)[:300],
    )
    return dead_letter(dropped)


def too_large_letter(stage: str, message: Message) -> Message:
    """The dead letter that stands in for a record about a version."""
    header = message.about or msgspec.json.decode(message.value, type=Header)
    dropped = DroppedPage(
        url=header.url,
        fetched_at=header.fetched_at,
        model=header.model,
        stage=stage,
        reason="too-large",
        detail=f"Kafka takes no record of {len(message.value):,} bytes",
    )
    return dead_letter(dropped)
