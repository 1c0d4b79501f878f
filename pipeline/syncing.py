"""Keeping a system outside the workspace equal to the current view: what `sync` does."""

import logging
import time
from collections.abc import Sequence
from contextlib import closing
from uuid import uuid4

from ..schemas.errors import WebglossError
from ..sinks.external.address import Address
from ..sinks.external.opening import open_target
from ..sinks.external.target import Target, TargetDown
from ..sinks.follower import Follower
from ..streams.storage.log import Message
from .workspace import Workspace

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
        self._source = workspace.topics.identity()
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
        """Write `current` to the target. False if it was emptied meanwhile, or another copy began a new filling."""
        follower, next_look = Follower([target], self._workspace.log), 0.0
        with closing(
            self._workspace.topics.feed(f"sync-{filling}", str(self._address), follow=self._follow)
        ) as batches:
            for batch in batches:
                is_time = time.monotonic() >= next_look
                if (batch or is_time) and target.note("filling") != filling:
                    return False
                if is_time:
                    self._follow_taxonomy(follower, target)
                    next_look = time.monotonic() + _LOOK_SECONDS
                if batch:
                    self._write(follower, batch)
                elif is_time:
                    target.tidy(leaving=False)
                self._note_recovery()
            if target.note("filling") != filling:
                return False
            self._follow_taxonomy(follower, target)
            target.tidy(leaving=True)
        return True

    def _write(self, follower: Follower, batch: Sequence[Message]) -> None:
        written, removed = follower.take(batch)
        follower.commit()
        self.written, self.removed = self.written + written, self.removed + removed
        logger.debug("wrote %d pages and removed %d", written, removed)

    def _follow_taxonomy(self, follower: Follower, target: Target) -> None:
        """Write the active taxonomy if the target has another. A new one may move a concept and change no record."""
        registry = self._workspace.registry()
        if registry.active and target.note("taxonomy") != (wanted := registry.spec(registry.active).taxonomy):
            logger.info("writing the taxonomy of model %s", registry.active)
            follower.change_taxonomy(None, wanted)
            target.set_note("taxonomy", wanted)
            target.commit()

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
