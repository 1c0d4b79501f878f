"""Reading a topic from Python, on either runner."""

import os
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from ..schemas.errors import WebglossError
from ..schemas.limits import DEFAULT_WORKSPACE


def consume(
    topic: str = "annotations",
    *,
    workspace: str | os.PathLike[str] = DEFAULT_WORKSPACE,
    broker: str | None = None,
    topic_prefix: str = "",
    kafka_config: str | os.PathLike[str] | None = None,
    group: str | None = None,
    follow: bool = False,
) -> Iterator[dict[str, Any]]:
    """Yield a topic's records, from the beginning or from where `group` left off.

    It reads from `broker` if one is given, and otherwise from wherever the workspace keeps its topics. It stops at
    the end, unless `follow`. A record counts as done when the next one is asked for, so after a crash it comes again.
    """
    from ..schemas.topics import RECORD_TYPES
    from ..streams.runners.topics import read

    if topic not in RECORD_TYPES:
        raise WebglossError(f"there is no topic {topic!r}: choose from {', '.join(RECORD_TYPES)}")
    if broker:
        from ..streams.runners.kafka.cluster import Cluster
        from ..streams.runners.kafka.reading import read_batches
        from ..streams.runners.kafka.settings import KafkaSettings

        settings = KafkaSettings(broker, topic_prefix, config=os.fspath(kafka_config) if kafka_config else None)
        batches = partial(read_batches, Cluster(settings))
    else:
        from .workspace import Workspace

        batches = Workspace(Path(workspace)).topics.batches
    with closing(read(batches, topic, follow=follow, group=group)) as values:
        for value in values:
            try:
                record = msgspec.json.decode(value, type=dict[str, Any])
            except (msgspec.MsgspecError, UnicodeDecodeError):
                continue  # not ours; the stage or sink that reads this topic files a dead letter for it
            yield record
