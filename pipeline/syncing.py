"""Keeping a system outside the workspace equal to the current view: what `sync` does."""

import logging
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from uuid import uuid4

import msgspec
from filelock import FileLock, Timeout

from ..schemas.errors import WebglossError
from ..schemas.models import digest
from ..schemas.records import Annotation, read_record
from ..schemas.topics import CURRENT
from ..sinks.external.address import Address
from ..sinks.external.opening import open_target
from ..sinks.external.target import Target, TargetDown
from ..streams.storage.log import Message
from .workspace import Workspace

_WORKSPACE_ID = "workspace-id"
_LOOK_SECONDS = 2.0
_LONGEST_PAUSE = 10.0
# Without `follow`. A target that has never answered may well be mistyped.
_PATIENCE_AT_FIRST, _PATIENCE_LATER = 30.0, 300.0

logger = logging.getLogger(__name__)


class Sync:
    """One run, which counts the pages that it has `written` and `removed`.

    Each filling of a target has an id, which the target keeps and which names the group that reads `current`. So
    copies that spell its address differently share the work, and a target that has lost its id is filled anew.
    """

    def __init__(self, workspace: Workspace, address: Address, *, follow: bool, refill: bool) -> None:
        self._workspace, self._address = workspace, address
        self._follow, self._refill = follow, refill
        self._source = _source_of(workspace)
        self._patience, self._down_since = _PATIENCE_AT_FIRST, None
        self.written = self.removed = 0

    def run(self) -> None:
        while True:
            try:
                with closing(open_target(self._address)) as target:
                    if self._fill(target, self._filling(target)):
                        return
            except TargetDown as cause:
                self._wait_out(cause)

    def _filling(self, target: Target) -> str:
        filling = target.note("filling")
        if filling is None or self._refill:
            logger.info("filling %s from the beginning", self._address)
            target.clear()
            target.set_note("filling", filling := f"{self._source}-{uuid4().hex[:16]}")
            target.commit()
            self._refill = False
            if target.note("filling") is None:
                raise TargetDown("it does not keep what is written to it")
        elif not filling.startswith(self._source):
            raise WebglossError(
                f"{self._address} holds the pages of another workspace or cluster: give --refill to replace them"
            )
        self._patience = _PATIENCE_LATER
        return filling

    def _fill(self, target: Target, filling: str) -> bool:
        """False if the target has been emptied meanwhile, or another copy has begun a filling of its own."""
        next_look = 0.0
        with self._turn(filling), closing(self._batches(f"sync-{filling}")) as batches:
            for batch in batches:
                is_time = time.monotonic() >= next_look
                if (batch or is_time) and target.note("filling") != filling:
                    return False
                if is_time:
                    self._follow_taxonomy(target)
                    next_look = time.monotonic() + _LOOK_SECONDS
                if batch:
                    self._write(target, batch)
                elif is_time:
                    target.tidy(leaving=False)
                self._note_recovery()
            if target.note("filling") != filling:
                return False
            self._follow_taxonomy(target)
            target.tidy(leaving=True)
        return True

    def _batches(self, role: str) -> Generator[list[Message], None, None]:
        topics = self._workspace.topics
        if self._follow or not topics.broker or not self._left_to_followers(role):
            yield from topics.batches(CURRENT, group=f"webgloss-{role}", follow=self._follow)

    def _left_to_followers(self, role: str) -> bool:
        """Wait until they have caught up, or are gone. Beside them we could write an old record over a new one."""
        from ..streams.runners.kafka import groups

        cluster = self._workspace.kafka.cluster
        ends = cluster.offsets(cluster.partitions_of(CURRENT))
        while groups.members(cluster, role):
            done = {p: at.offset for p, at in groups.committed(cluster, cluster.settings.group(role)).items()}
            if all(done.get(partition, 0) >= end for partition, end in ends.items()):
                logger.warning("Copies with --follow have kept %s in step.", self._address)
                return True
            time.sleep(0.5)
        return False

    def _write(self, target: Target, batch: Sequence[Message]) -> None:
        newest: dict[str, Annotation | None] = {}
        for message in batch:
            try:
                annotation = read_record(message.value, Annotation) if message.value else None
            except (msgspec.MsgspecError, UnicodeDecodeError) as error:
                logger.warning("Passed over a record on `current` for %s: %s", message.key, error)
                continue
            if url := annotation.url if annotation else message.key:
                newest[url] = None if annotation is None or annotation.gone else annotation
        for url, annotation in newest.items():
            target.put(annotation) if annotation else target.remove(url)
        target.commit()
        written = sum(map(bool, newest.values()))
        self.written, self.removed = self.written + written, self.removed + len(newest) - written
        logger.debug("wrote %d pages and removed %d", written, len(newest) - written)

    def _follow_taxonomy(self, target: Target) -> None:
        """A new model may move a concept and change no record."""
        registry = self._workspace.registry()
        if registry.active and target.note("taxonomy") != (wanted := registry.spec(registry.active).taxonomy):
            logger.info("writing the taxonomy of model %s", registry.active)
            target.change_taxonomy(None, self._workspace.archive.taxonomy(registry.active))
            target.set_note("taxonomy", wanted)
            target.commit()

    @contextmanager
    def _turn(self, filling: str) -> Iterator[None]:
        """The log has no partitions to share, and a slower copy would write old records over new ones."""
        if self._workspace.topics.broker:
            yield
            return
        try:
            with FileLock(self._workspace.path / f"sync-{digest(filling.encode())[:16]}.lock", timeout=1):
                yield
        except Timeout:
            raise WebglossError(f"another sync is writing {self._address} from this workspace: one is enough") from None

    def _wait_out(self, cause: TargetDown) -> None:
        if self._down_since is None:
            self._down_since = time.monotonic()
            logger.warning("Waiting for %s: %s", self._address, cause)
        waited = time.monotonic() - self._down_since
        if waited > self._patience and not self._follow:
            raise WebglossError(
                f"gave up on {self._address} after {waited:.0f} s ({cause}): the same command goes on from here,"
                " and with --follow it waits for ever"
            )
        time.sleep(min(0.5 + waited / 4, _LONGEST_PAUSE))

    def _note_recovery(self) -> None:
        if self._down_since is not None:
            self._down_since = None
            logger.warning("%s is back.", self._address)


def _source_of(workspace: Workspace) -> str:
    """The same for all workspaces on one cluster's topics."""
    if workspace.topics.broker:
        return digest(f"{workspace.kafka.cluster.id} {workspace.kafka.settings.prefix}".encode())[:16]
    settings = workspace.storage.settings
    with workspace.storage.database.transaction():
        settings.set(_WORKSPACE_ID, source := settings.get(_WORKSPACE_ID, str) or uuid4().hex[:16])
    return source
