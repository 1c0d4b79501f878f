"""The sinks' place in a consumer group, which shows other machines that they are alive, and how far they have come."""

import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress

from kafka.errors import KafkaError
from kafka.structs import OffsetAndMetadata, TopicPartition

from ....schemas import topics
from .groups import sinks_group
from .topics import SINKS_ID, KafkaTopics

_POLL_MS = 100
_ANSWER_MS = 5000


@contextmanager
def presence(kafka: KafkaTopics, session_seconds: float) -> Iterator[Callable[[dict[TopicPartition, int]], None]]:
    """Be a member of the sinks' group inside.

    It gives a function that takes the offsets to show there; the sinks never read by those.
    """
    if kafka.sinks_id is None:
        kafka.storage.settings.set(SINKS_ID, uuid.uuid4().hex[:12])
    group, finished = sinks_group(kafka.cluster, kafka.sinks_id or ""), threading.Event()
    latest: list[dict[TopicPartition, int]] = [{}]

    def attend() -> None:
        options = {"session_timeout_ms": round(session_seconds * 1000), "heartbeat_interval_ms": 1000}
        # A member needs some topic, and this one is quiet.
        with closing(kafka.cluster.member(group, topics.ERASURES, auto_offset_reset="latest", **options)) as member:
            shown, is_last = {}, False
            while not is_last:
                is_last = finished.is_set()
                with suppress(KafkaError):
                    member.poll(_POLL_MS)
                    if (wanted := latest[0]) != shown and member.assignment():
                        offsets = {partition: OffsetAndMetadata(at, "", -1) for partition, at in wanted.items()}
                        member.commit(offsets, timeout_ms=_ANSWER_MS)
                        shown = wanted

    thread = threading.Thread(target=attend, daemon=True)
    thread.start()
    try:
        yield lambda offsets: latest.__setitem__(0, offsets)
    finally:
        finished.set()
        thread.join(2 * _ANSWER_MS / 1000)
