"""The consumer groups: how far each role has come, who is in it, and offsets that outlast Kafka's memory of them."""

import logging
from contextlib import suppress

import msgspec
from kafka.errors import KafkaError, UnknownMemberIdError
from kafka.structs import OffsetAndMetadata, TopicPartition

from ....schemas import topics
from ....schemas.errors import WebglossError
from ...storage.log import Message
from ..jobs import STAGES
from .cluster import EARLIEST, Cluster

INPUTS = {
    "crawler": (topics.SEEDS,),
    **{name: (stage.reads,) for name, stage in STAGES.items()},
    "filter": (topics.PAGES, topics.REQUEUED),
    "sinks": (topics.PAGES, topics.TEXTS, topics.ANNOTATIONS, topics.DEAD_LETTERS, topics.SKIPS),
    "view": (topics.ANNOTATIONS,),
}
# The others keep their offsets with their state.
CHECKPOINTED = ("crawler", *STAGES)
# A view worker that is being restored takes records from Faust before it has dealt with them, so it reports here.
VIEW_PROGRESS = "view-progress"

logger = logging.getLogger(__name__)


def committed(cluster: Cluster, group: str) -> dict[TopicPartition, OffsetAndMetadata]:
    found = cluster.ask(lambda admin: admin.list_group_offsets([group])).get(group, {})
    return {partition: at for partition, at in found.items() if at.offset >= 0}


def has_committed(cluster: Cluster, group: str, end: dict[TopicPartition, int]) -> bool:
    done = committed(cluster, group)
    return all(offset <= (done[partition].offset if partition in done else 0) for partition, offset in end.items())


def sinks_group(cluster: Cluster, workspace_id: str) -> str:
    """The group of one workspace's sinks. Each has its own, since each takes every record."""
    return cluster.settings.group(f"sinks.{workspace_id}")


def groups_of(cluster: Cluster, role: str, workspace_id: str | None) -> list[str]:
    """A role's groups. For the sinks that is the asking workspace's or, if it has none, those of all workspaces."""
    if role != "sinks":
        return [cluster.settings.group(role)]
    if workspace_id:
        return [sinks_group(cluster, workspace_id)]
    names = (group["group_id"] for group in cluster.ask(lambda admin: admin.list_groups()))
    return [name for name in names if name.startswith(sinks_group(cluster, ""))] or [cluster.settings.group(role)]


def lag(cluster: Cluster, role: str, workspace_id: str | None, until: dict[TopicPartition, int] | None = None) -> int:
    """How many records wait for the role: of several workspaces' sinks, for those that are furthest behind."""
    partitions = cluster.partitions_of(*INPUTS[role])
    if role == "view":
        partitions = partitions[: cluster.layout[topics.ANNOTATIONS]]
    first, end = cluster.offsets(partitions, EARLIEST), until or cluster.offsets(partitions)

    def behind(group: str) -> int:
        done = {partition: at.offset for partition, at in committed(cluster, group).items()}
        if role in CHECKPOINTED and any(end[p] and p not in done for p in partitions):
            done = _saved(cluster, group) | done
        return sum(max(0, end[p] - max(first[p], done.get(p, 0))) for p in partitions)

    return max(map(behind, groups_of(cluster, VIEW_PROGRESS if role == "view" else role, workspace_id)))


def members(cluster: Cluster, role: str, workspace_id: str | None = None) -> int:
    groups = groups_of(cluster, role, workspace_id)
    return sum(len(group["members"]) for group in cluster.ask(lambda admin: admin.describe_groups(groups)).values())


class Checkpoints:
    """A copy of a group's offsets. Kafka drops each that is idle for a week, and its partition would start afresh."""

    def __init__(self, cluster: Cluster, group: str) -> None:
        self._cluster, self._group = cluster, group
        self._last: dict[TopicPartition, int] = {}

    def restore(self) -> None:
        """Set the offsets that Kafka has dropped from the copy. Call it before joining the group."""
        present, self._last = committed(self._cluster, self._group), _saved(self._cluster, self._group)
        if saved := {partition: offset for partition, offset in self._last.items() if partition not in present}:
            logger.info("Kafka has dropped offsets of the group %s: going on from its checkpoint", self._group)
            offsets = {partition: OffsetAndMetadata(offset, "", -1) for partition, offset in saved.items()}
            with suppress(UnknownMemberIdError):  # another member has joined meanwhile, and has done the same
                self._cluster.commit(self._group, offsets)

    def save(self) -> None:
        """Copy the offsets, unless we may not write to the cluster."""
        with suppress(KafkaError, WebglossError):
            present = {partition: at.offset for partition, at in committed(self._cluster, self._group).items()}
            if (offsets := self._last | present) != self._last:  # one that has expired stays in the copy
                rows = sorted((*partition, offset) for partition, offset in offsets.items())
                self._cluster.publish([Message(topics.CHECKPOINTS, msgspec.json.encode(rows), _key(self._group))])
                self._last = offsets


def _key(group: str) -> str:
    return f"offsets:{group}"


def _saved(cluster: Cluster, group: str) -> dict[TopicPartition, int]:
    try:
        value = dict(cluster.checkpoints()).get(_key(group), b"[]")
        offsets = msgspec.json.decode(value, type=list[tuple[str, int, int]])
    except (KafkaError, msgspec.MsgspecError):
        return {}
    return {TopicPartition(topic, partition): offset for topic, partition, offset in offsets}
