"""Records that are not ours."""

from datetime import UTC, datetime

from ....schemas.records import DroppedPage
from ....schemas.topics import DEAD_LETTERS
from ...storage.log import Message


def poison_letter(stage: str, topic: str, partition: int, offset: int, seconds: float, cause: Exception) -> Message:
    """A record that cannot be read has no URL, so its place on the topic stands in for one."""
    dropped = DroppedPage(
        url=f"kafka:{topic}/{partition}/{offset}",
        fetched_at=datetime.fromtimestamp(round(max(0, seconds), 3), UTC),
        stage=stage,
        reason="bad-record",
        detail=str(cause)[:300],
    )
    return Message.of(DEAD_LETTERS, dropped)
