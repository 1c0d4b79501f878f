"""Records that are not ours."""

from datetime import UTC, datetime

from ....schemas.records import DroppedPage
from ...storage.log import Message
from ..worker import dead_letter


def poison_letter(stage: str, topic: str, partition: int, offset: int, seconds: float, cause: Exception) -> Message:
    """A record that cannot be read has no URL, so its place on the topic stands in for one."""
    dropped = DroppedPage(
        url=f"kafka:{topic}/{partition}/{offset}",
        fetched_at=datetime.fromtimestamp(round(max(0, seconds), 3), UTC),
        stage=stage,
        reason="bad-record",
        detail=str(cause)[:300],
    )
    return dead_letter(dropped)
