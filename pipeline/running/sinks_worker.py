"""The sinks as a Kafka worker."""

import threading
from contextlib import closing
from functools import partial
from typing import Any

from ...schemas import topics
from ...schemas.records import read_record
from ...streams.runners.kafka import metrics
from ...streams.runners.kafka.copying import TopicCopier, copied_until
from ...streams.runners.kafka.erasing import published_at
from ...streams.runners.kafka.groups import INPUTS
from ...streams.runners.kafka.poison import UNREADABLE, poison_letter
from ...streams.runners.kafka.presence import presence
from ...streams.runners.kafka.requeuing import KafkaRequeuer
from ...streams.runners.kafka.topics import KafkaTopics
from ...streams.storage.log import Message
from ..prune import obey_erasures
from ..workspace import Workspace
from .writer import Writer


def run_sinks(workspace: Workspace, stopping: threading.Event, session_seconds: float) -> None:
    kafka, storage = workspace.kafka, workspace.storage
    logs = dict.fromkeys(kafka.cluster.partitions_of(*INPUTS["sinks"]), storage)
    with (
        workspace.writing(),
        presence(kafka, session_seconds) as show_progress,
        closing(Writer(workspace, KafkaRequeuer(kafka.cluster, storage.log))) as sinks,
    ):
        copier, counter = TopicCopier(kafka.cluster, partial(_checked, kafka)), metrics.RECORDS_IN.labels("sinks")
        unpublished = 0
        while not stopping.is_set():
            # Models first: the view then switches to one only when the log has all its records.
            registry, arrived = kafka.registry(), 0
            kafka.copy(topics.JUDGMENTS)
            if obey_erasures(workspace, sinks.stores):
                sinks.replayer.restart()
                continue  # it takes long, and an order may have been lifted meanwhile
            for copied in copier.catch_up(logs):
                counter.inc(copied)
                arrived += copied
                if sinks.step(registry, is_behind=True):
                    show_progress({partition: copied_until(storage, partition) for partition in logs})
                if stopping.is_set():
                    break
            else:
                unpublished += arrived
                # A lag of 0 promises that search and SPARQL have it too. In a lull there is no reason to wait.
                is_due = bool(unpublished and not arrived) or registry.active != workspace.archive.model
                if sinks.step(registry, at_once=is_due):
                    show_progress({partition: copied_until(storage, partition) for partition in logs})
                    unpublished = 0
            stopping.wait(0.5 if arrived else 0.3)
        sinks.step(kafka.registry(), is_behind=True, at_once=True)
        show_progress({partition: copied_until(storage, partition) for partition in logs})


def _checked(kafka: KafkaTopics, record: Any) -> list[Message]:
    """What the log keeps of one of Kafka's records."""
    topic, value = kafka.cluster.topic_of(record.topic), record.value
    if value is None:
        return []  # the tombstone of an erased record
    try:
        found = read_record(value, topics.RECORD_TYPES[topic])
    except UNREADABLE as error:
        # The stage that reads the topic files the dead letter, if there is one.
        return [] if topic in (topics.PAGES, topics.TEXTS) else [poison_letter("sinks", record, error)]
    is_erased = kafka.erased().covers(found.url, found.fetched_at, published_at(record))
    return [] if is_erased else [Message(topic, value)]
