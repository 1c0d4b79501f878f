"""Records that are not ours."""

from typing import Any

import msgspec

from ....schemas.records import DroppedPage
from ....schemas.timestamps import from_micros
from ...storage.log import Message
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
