"""The `view` role: the partitions that one worker owns, and the activation of a model once all have replayed."""

import os
import shutil
import threading
import time
from collections.abc import Callable, Collection, Sequence
from itertools import groupby

from msgspec import structs

from ....schemas import topics
from ....schemas.errors import WebglossError
from ...storage.log import Message
from ..replaying import activate
from .agent import Received, run_faust
from .copying import TopicCopier, copied_until
from .erasing import Sweeper, swept_offsets
from .progress import Progress, read_progress, remaining, report_progress
from .requeuing import Fetcher
from .settings import VIEW_FOLDER, VIEW_TOPICS
from .topics import KafkaTopics
from .view_partition import ViewPartition

_BATCH = 200
_SLICE_SECONDS = 1.0
# Of a replay, before any has come back.
_FIRST_RECORDS = 16
# Faust is this far behind what a restored partition has copied only if its group is new.
_FAR_BEHIND = 1000
_REPORT_AGAIN_SECONDS = 3600
# State that was given up is kept for a while, since a rebalance often brings its partition back.
_KEEP_SECONDS = 3600


class ViewWorker:
    """The owner of some partitions. Faust says which, and brings their annotations; it reads the rest itself.

    One thread makes all the calls, and none takes long, so that a rebalance need not wait for a restore.
    """

    def __init__(self, kafka: KafkaTopics, before_sweep: Callable[[], None]) -> None:
        self._kafka, self._cluster, self._before_sweep = kafka, kafka.cluster, before_sweep
        layout = self._cluster.layout
        self._count = layout[topics.ANNOTATIONS]
        if odd := [topic for topic in (*VIEW_TOPICS, topics.CHANGES) if layout[topic] != self._count]:
            raise WebglossError(
                f"the topic {kafka.settings.name(odd[0])} has {layout[odd[0]]} partitions, and the view needs as many"
                f" as `annotations` has ({self._count}): create the topics as `webgloss topics` prints"
            )
        self._folder = kafka.storage.path / VIEW_FOLDER
        self._owned: dict[int, ViewPartition] = {}
        self._copier = TopicCopier(self._cluster, lambda record: self._owned[record.partition].convert(record))
        self._fetcher = Fetcher(self._cluster)
        self._sweeper, self._swept_at = Sweeper(self._cluster), 0.0
        self._out_of_step: set[int] = set()
        self._reported: dict[int, tuple[int, Progress]] = {}
        self._reported_at = self._tidied_at = 0.0

    def own(self, numbers: Collection[int]) -> None:
        self._owned = {
            number: ViewPartition(self._folder / str(number), number, self._kafka, self._fetcher)
            for number in sorted(numbers)
            if number < self._count
        }
        self._reported, self._tidied_at = {}, 0

    def take(self, batch: Sequence[Received]) -> list[Message]:
        """Store annotations, where they follow on from what a partition has. `work` copies any others."""
        for number, run in groupby(sorted(batch, key=lambda r: (r.partition, r.offset)), lambda r: r.partition):
            if (partition := self._owned.get(number)) and not partition.must_catch_up:
                records, source = list(run), partition.inputs[topics.ANNOTATIONS]
                ahead = records[0].offset - copied_until(partition.storage, source)
                if -_FAR_BEHIND < ahead <= 0 and records[-1].offset - records[0].offset == len(records) - 1:
                    self._copier.store(partition.storage, source, records, records[-1].offset + 1)
                    continue
            self._out_of_step.add(number)
        return []

    def work(self) -> bool:
        """Copy, follow, replay and report for a slice of time. True if more is waiting."""
        if not self._owned:
            return False
        registry = self._kafka.registry()
        for partition in self._owned.values():
            partition.hear(registry, self._kafka.erased())
        is_busy = not (has_all := self._copy())
        for partition in self._owned.values():
            is_busy |= partition.follow(_SLICE_SECONDS / len(self._owned))
            if has_all:
                is_busy |= partition.replay(max(2, _FIRST_RECORDS // len(self._owned)))
        self._report()
        # The owner of the first partition speaks for all.
        if 0 in self._owned and registry.requested and remaining(read_progress(self._cluster), registry) == 0:
            activate(self._kafka, registry.requested)
        self._tidy()
        return self._sweep() or is_busy

    def _sweep(self) -> bool:
        """Have the broker drop erased records. True if more is waiting."""
        if not self._kafka.erased().erasures or time.monotonic() - self._swept_at < _SLICE_SECONDS:
            return False
        sources = {number: self._sweeper.partitions(number) for number in self._owned}
        wanted = [source for each in sources.values() for source in each]
        end, is_busy = self._cluster.offsets(wanted), False
        erased, seconds = self._kafka.erased(refresh=True), _SLICE_SECONDS / len(self._owned)
        self._before_sweep()
        for number, partition in self._owned.items():
            is_busy |= self._sweeper.sweep(partition.storage, {p: end[p] for p in sources[number]}, erased, seconds)
        self._swept_at = 0 if is_busy else time.monotonic()
        return is_busy

    def _copy(self) -> bool:
        """Copy what the partitions lack. False if the time ran out."""
        logs = {
            source: partition.storage
            for number, partition in self._owned.items()
            for topic, source in partition.inputs.items()
            if topic != topics.ANNOTATIONS or partition.must_catch_up or number in self._out_of_step
        }
        deadline = time.monotonic() + _SLICE_SECONDS
        if any(time.monotonic() > deadline for _ in self._copier.catch_up(logs)):
            return False
        self._out_of_step.clear()
        return True

    def _report(self) -> None:
        reports = {
            number: (offset, structs.replace(progress, erased=swept_offsets(partition.storage)))
            for number, partition in self._owned.items()
            for offset, progress in (partition.report,)
        }
        if reports != self._reported or time.time() - self._reported_at > _REPORT_AGAIN_SECONDS:
            report_progress(self._cluster, reports)
            self._reported, self._reported_at = reports, time.time()

    def _tidy(self) -> None:
        """Mark our folders as in use, since workers may share a workspace, and delete those that nobody has marked."""
        if time.time() - self._tidied_at > _KEEP_SECONDS / 60:
            self._tidied_at = time.time()
            for partition in self._owned.values():
                os.utime(partition.storage.path)
            for folder in self._folder.iterdir():
                if time.time() - folder.stat().st_mtime > _KEEP_SECONDS:
                    shutil.rmtree(folder, ignore_errors=True)


def run_view(
    kafka: KafkaTopics,
    stopping: threading.Event,
    step_seconds: float,
    session_seconds: float,
    before_sweep: Callable[[], None],
) -> None:
    run_faust(kafka, "view", ViewWorker(kafka, before_sweep), stopping, _BATCH, step_seconds, session_seconds)
