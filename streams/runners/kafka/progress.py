"""How the owners of the view's partitions tell each other, and users, how far they have come.

A report is the metadata of an offset in a group that has no members, so all can be read with one request.
"""

from collections.abc import Mapping

import msgspec
from kafka.structs import OffsetAndMetadata
from msgspec import Struct

from ....schemas import topics
from ....schemas.timestamps import to_micros
from ...models.registry import Registry
from .cluster import Cluster
from .groups import VIEW_PROGRESS, committed


class Progress(Struct, frozen=True):
    """One partition's report: the `model` that its `current` is under, and the versions `remaining` for `plan`."""

    model: str | None = None
    plan: str | None = None
    remaining: int = 0
    erased: dict[str, int] = {}
    """By topic, the offsets that hold an erased record, a tombstone or nothing."""


def plan_of(registry: Registry) -> str:
    """A name for the work that the registry asks for. Each request has its own."""
    asked = registry.requested
    return " ".join([*registry.running, *([asked.versions, str(to_micros(asked.at))] if asked else [])])


def report_progress(cluster: Cluster, reports: Mapping[int, tuple[int, Progress]]) -> None:
    """Publish each partition's report, with the offset on `annotations` that its view has reached."""
    partitions = cluster.partitions_of(topics.ANNOTATIONS)
    offsets = {
        partitions[number]: OffsetAndMetadata(offset, msgspec.json.encode(progress).decode(), -1)
        for number, (offset, progress) in reports.items()
    }
    cluster.commit(cluster.settings.group(VIEW_PROGRESS), offsets)


def read_progress(cluster: Cluster) -> list[Progress]:
    found = committed(cluster, cluster.settings.group(VIEW_PROGRESS))
    partitions = cluster.partitions_of(topics.ANNOTATIONS)[: cluster.layout[topics.ANNOTATIONS]]
    return [msgspec.json.decode(found[p].metadata, type=Progress) if p in found else Progress() for p in partitions]


def remaining(reports: list[Progress], registry: Registry) -> int | None:
    """How many versions the replay has still to do. None until every partition has counted."""
    plan = plan_of(registry)
    return sum(report.remaining for report in reports) if all(report.plan == plan for report in reports) else None
