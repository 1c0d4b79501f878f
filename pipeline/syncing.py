"""Keeping a system outside the workspace equal to the current view: what `sync` does."""

import logging
import time
from collections.abc import Collection, Sequence
from contextlib import closing
from typing import NamedTuple, Self
from uuid import uuid4

from ..schemas.errors import WebglossError
from ..schemas.models import digest
from ..sinks.external.address import Address
from ..sinks.external.opening import open_target
from ..sinks.external.target import ALTERED, FILLING, Notes, Overtaken, Target, TargetDown
from ..sinks.follower import Follower
from ..streams.storage.log import Message
from .workspace import Workspace

_TAXONOMY, _ERASURES = "taxonomy", "erasures"
_LOOK_SECONDS = 2.0
_LONGEST_PAUSE = 10.0
# Without `follow`. A target that has never answered may well be mistyped.
_PATIENCE_AT_FIRST, _PATIENCE_LATER = 30.0, 300.0
_MOST_REFILLS_A_MINUTE = 8

logger = logging.getLogger(__name__)


class _Parted(Exception):
    """The `filling` is not what the source has written."""

    def __init__(self, filling: str) -> None:
        self.filling = filling


class _Mark(NamedTuple):
    """A target's note of how far it holds a partition of `current`: the `stamp` of the batch that was last begun, and
    the `position` and digest of the `last` message that is saved.
    """

    filling: str
    stamp: str = ""
    position: int = 0
    last: str = ""

    @classmethod
    def read(cls, note: str, filling: str) -> Self:
        match note.split(" "):
            case [its_filling, stamp, position, last] if its_filling == filling and position.isdecimal():
                return cls(filling, stamp, int(position), last)
        return cls(filling)

    def __str__(self) -> str:
        return " ".join(map(str, self))


class Sync:
    """One run, which counts the pages that it has `written` and `removed`.

    Each filling of a target has an id, which the target keeps and which names the group that reads `current`. So
    copies that spell its address differently share the work. A target that has lost its id, or whose marks do not
    fit the group's progress, is filled anew.
    """

    def __init__(self, workspace: Workspace, address: Address, *, follow: bool, refill: bool) -> None:
        self._workspace, self._address = workspace, address
        self._follow, self._refill = follow, refill
        self._source = workspace.topics.identity()
        self._patience, self._down_since = _PATIENCE_AT_FIRST, None
        self._parted: str | None = None
        self._refilled_at: list[float] = []
        self.written = self.removed = 0

    def run(self) -> None:
        while True:
            try:
                with closing(open_target(self._address)) as target:
                    return self._fill(target, self._filling(target))
            except Overtaken:
                logger.debug("someone else has changed %s: looking at it again", self._address)
            except _Parted as parted:
                self._parted = parted.filling
            except TargetDown as cause:
                self._wait_out(cause)

    def _filling(self, target: Target) -> str:
        notes = target.notes([FILLING, _ERASURES])
        if (filling := notes[FILLING]) and not self._refill:
            self._check_source(notes)
        if self._refill or filling in ("", self._parted):
            self._announce_filling(has_parted=filling == self._parted)
            target.clear()
            filling = f"{self._source}-{uuid4().hex[:16]}"
            target.commit({_TAXONOMY: "", _ERASURES: self._erasures(), FILLING: filling})
            self._refill = False
            if not target.notes([FILLING])[FILLING]:
                raise TargetDown("it does not keep what is written to it")
        self._patience = _PATIENCE_LATER
        return filling

    def _check_source(self, notes: Notes) -> None:
        if not notes[FILLING].startswith(self._source):
            raise WebglossError(
                f"{self._address} holds the pages of another workspace or cluster: give --refill to replace them"
            )
        self._workspace.registry()  # which fetches the newest erasures
        if set(notes[_ERASURES].split()) - set(self._erasures().split()):
            raise WebglossError(
                f"{self._address} was synced from a copy of this workspace that has erased pages, which could come"
                " back from here: erase them here too, or give --refill"
            )

    def _erasures(self) -> str:
        """Digests of all the addresses and hosts that were ever erased."""
        names = {name for each in self._workspace.topics.erased().erasures for name in (*each.urls, *each.hosts)}
        return " ".join(sorted(_digest(name.encode()) for name in names))

    def _announce_filling(self, *, has_parted: bool) -> None:
        self._refilled_at = [at for at in self._refilled_at if at > time.monotonic() - 60] + [time.monotonic()]
        if len(self._refilled_at) > _MOST_REFILLS_A_MINUTE:
            raise WebglossError(f"something else keeps writing {self._address}, such as a copy of this workspace")
        if has_parted:
            logger.warning("%s is not as this source left it, so it is filled anew.", self._address)
        else:
            logger.info("filling %s from the beginning", self._address)

    def _fill(self, target: Target, filling: str) -> None:
        follower, next_look = Follower([target], self._workspace.log), 0.0
        with closing(self._workspace.topics.feed(_group(filling), str(self._address), follow=self._follow)) as batches:
            for batch in batches:
                if is_time := time.monotonic() >= next_look:
                    self._look(follower, target, filling)
                    next_look = time.monotonic() + _LOOK_SECONDS
                if batch:
                    self._write(follower, target, filling, batch)
                elif is_time:
                    target.tidy(leaving=False)
                self._note_recovery()
            self._look(follower, target, filling)
            target.tidy(leaving=True)

    def _marks(self, target: Target, filling: str, partitions: Collection[int] = ()) -> Notes:
        """The filling and the marks of some partitions, or of all, provided that they fit the source."""
        # Other copies go on meanwhile, so a mark may lie anywhere between the two.
        before = self._workspace.topics.spans(_group(filling))
        partitions = partitions or before
        notes = target.notes([FILLING, *map(_mark_name, partitions)])
        after = self._workspace.topics.spans(_group(filling))
        if notes[FILLING] != filling:
            raise Overtaken(has_written=False)
        for number in partitions:
            mark, old, new = _Mark.read(notes[_mark_name(number)], filling), before[number], after[number]
            is_ours = not mark.stamp or old.has_stamp(mark.stamp) or new.has_stamp(mark.stamp)
            if not (is_ours and old.passed <= mark.position <= new.end):
                raise _Parted(filling)
        return notes

    def _write(self, follower: Follower, target: Target, filling: str, batch: Sequence[Message]) -> None:
        """Write what the target does not have yet. The stamp goes first, so that any other writer sees ours."""
        held = self._marks(target, filling, {message.partition or 0 for message in batch})
        marks = {name: _Mark.read(note, filling) for name, note in held.items() if name != FILLING}
        fresh, lasts = [], {}
        for message in batch:
            mark = marks[name := _mark_name(message.partition or 0)]
            if message.position > mark.position:
                fresh.append(message)
                lasts[name] = message
            elif message.position == mark.position and _digest(message.value) != mark.last:
                raise _Parted(filling)  # the topic was restored, and has grown again
        if not fresh:
            return
        stamp = self._workspace.topics.new_stamp(_group(filling), [mark.stamp for mark in marks.values()])
        begun = {name: str(marks[name]._replace(stamp=stamp)) for name in lasts}
        done = {name: str(_Mark(filling, stamp, last.position, _digest(last.value))) for name, last in lasts.items()}
        target.commit(begun, held)
        written, removed = follower.take(fresh)
        try:
            target.commit(done, {FILLING: filling, **begun})
        except Overtaken as overtaken:
            notes = target.notes([FILLING, *begun])
            if overtaken.has_written and any(_Mark.read(notes[name], notes[FILLING]).stamp for name in begun):
                raise _Parted(notes[FILLING]) from None
            raise
        self.written, self.removed = self.written + written, self.removed + removed
        logger.debug("wrote %d pages and removed %d", written, removed)

    def _look(self, follower: Follower, target: Target, filling: str) -> None:
        """Check all marks, and write what changes no record: a new taxonomy may only move a concept."""
        self._marks(target, filling)
        notes, registry = target.notes([ALTERED, _TAXONOMY, _ERASURES]), self._workspace.registry()
        if notes[ALTERED]:
            raise _Parted(filling)
        if notes[_ERASURES] != (erasures := self._erasures()):
            self._check_source({FILLING: filling, **notes})
            target.commit({_ERASURES: erasures})
        held = follower.taxonomy if target.needs_taxonomy else notes[_TAXONOMY]
        if registry.active and held != (wanted := registry.spec(registry.active).taxonomy):
            logger.info("writing the taxonomy of model %s", registry.active)
            follower.change_taxonomy(None, wanted)
            target.commit({_TAXONOMY: wanted})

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


def _group(filling: str) -> str:
    return f"sync-{filling}"


def _mark_name(partition: int) -> str:
    return f"mark-{partition}"


def _digest(value: bytes) -> str:
    return digest(value)[:16]
