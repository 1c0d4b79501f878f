"""What runs beside every role's work: an eye on the broker, the lag, and the checkpoints of its group."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from kafka.errors import KafkaError

from ....schemas.errors import WebglossError
from . import groups, metrics
from .topics import KafkaTopics

_WATCH_SECONDS = 2
_ROUNDS_PER_CHECKPOINT = 15
_LAST_CHECKPOINT_SECONDS = 10

logger = logging.getLogger(__name__)


@contextmanager
def watching(kafka: KafkaTopics, role: str, stopping: threading.Event, *, measure_lag: bool) -> Iterator[None]:
    """Watch the cluster in a thread. If partitions are added, it sets `stopping` and, after the block, says why."""
    cluster, finished, reasons = kafka.cluster, threading.Event(), list[str]()
    checkpoints = groups.Checkpoints(cluster, kafka.settings.group(role)) if role in groups.CHECKPOINTED else None
    if grown := [topic for topic, count in cluster.partitions.items() if count > cluster.layout[topic]]:
        logger.info("%s has added partitions: they are read, but not written to", kafka.settings.name(grown[0]))
    if checkpoints:
        checkpoints.restore()

    def watch() -> None:
        was_there, rounds = True, 0
        while not finished.wait(_WATCH_SECONDS):
            counts, rounds = cluster.partitions_now(), rounds + 1
            if (counts is not None) != was_there:  # the clients sit out an absence without a word
                was_there = not was_there
                logger.info("Kafka at %s %s", kafka.broker, "is back" if was_there else "does not answer: waiting")
            if counts is None:
                continue
            if added := [topic for topic in groups.INPUTS[role] if counts[topic] > cluster.partitions[topic]]:
                reasons.append(f"partitions were added to {kafka.settings.name(added[0])}")
                stopping.set()
                finished.wait()
            if checkpoints and rounds % _ROUNDS_PER_CHECKPOINT == 1:
                checkpoints.save()
            if measure_lag:
                with suppress(KafkaError):
                    metrics.LAG.labels(role).set(groups.lag(cluster, role, kafka.sinks_id))
        if checkpoints and was_there:
            checkpoints.save()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join(_LAST_CHECKPOINT_SECONDS)
    if reasons:
        raise WebglossError(f"{reasons[0]}: start the {role} worker again, and it will read them too")
