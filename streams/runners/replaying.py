"""The driver of a replay over one log, be it a workspace's or a partition's."""

import logging
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

import msgspec
from msgspec import structs

from ...schemas.models import Activated, Model, Requested
from ...schemas.records import Text
from ...schemas.reviews import Findings, Review
from ...schemas.timestamps import now
from ...schemas.topics import ANNOTATIONS, MODELS
from ..models.annotators import spans_of
from ..models.registry import Registry, read_taxonomy
from ..storage.backlog import EXPIRED, Backlog
from ..storage.log import Log, Message, Version
from ..storage.storage import Storage
from .topics import Topics

# As much is on its way as came back in this time, so a live page waits about this long behind a replay.
_HORIZON_SECONDS = 5
_MOST_SENT_AT_ONCE = 256
_MOST_READ_AT_ONCE = 500
_SEND_AGAIN_SECONDS = 600

logger = logging.getLogger(__name__)


class Requeuer(Protocol):
    """A runner's two ways to give stored versions their records under a model. The records may come later."""

    def requeue(self, versions: list[Version], model: Model) -> list[Version]:
        """Send versions through the stages. Returns those that could be sent."""
        ...

    def carry_over(self, versions: list[Version], old: Model, new: Model) -> None:
        """Repeat the versions' records under the new model."""


class _Annotated(Text, frozen=True, kw_only=True):
    """An annotation, read as the text that it was made from, since a partition's log has no texts."""

    reviews: tuple[Review, ...] = ()
    annotators: dict[str, Any] = {}  # noqa: RUF012
    annotator_failures: dict[str, str] = {}  # noqa: RUF012


class _Awaited(NamedTuple):
    position: int
    since: float
    is_carried: bool


@dataclass
class _Walk:
    """A backlog that has been read up to `reached`. About `ahead` of its versions lie beyond that."""

    backlog: Backlog
    reached: int
    ahead: int
    awaited: dict[Version, _Awaited] = field(default_factory=dict)


class Replayer:
    """Follows a log, and sees that each version gets an outcome under each running model.

    It stores nothing: what is left to do can always be read from the log. `models` is the log with the taxonomies.
    Unless it `takes_requests` it serves only the active model, which a page can miss by being on its way at the
    activation.
    """

    def __init__(self, storage: Storage, requeuer: Requeuer, models: Log, *, takes_requests: bool) -> None:
        self._settings, self._log = storage.settings, storage.log
        self._requeuer, self._models, self._takes_requests = requeuer, models, takes_requests
        self._walks: list[_Walk] = []
        self._returned_at: deque[float] = deque()

    @property
    def remaining(self) -> int:
        """How many versions were left at the last `step`. It is 0 only if none lacks an outcome that it could get."""
        return sum(walk.ahead + len(walk.awaited) for walk in self._walks)

    def restart(self) -> None:
        """Read the backlog afresh at the next step, as is needed when records have left the log."""
        self._walks = []

    def step(self, registry: Registry, least: int) -> bool:
        """Cross off the versions that have come back, and send as many more, or at least `least`. True on progress."""
        backlogs, has_moved = self._backlogs(registry), False
        if backlogs != [walk.backlog for walk in self._walks]:
            self._walks = [self._begin(backlog) for backlog in backlogs]
        room = min(_MOST_SENT_AT_ONCE, least - sum(map(self._cross_off, self._walks)) + len(self._returned_at))
        for walk in self._walks:
            has_moved |= self._advance(walk, registry.spec(registry.active or walk.backlog.model.id), room)
        if backlogs and backlogs[0].expired_before and not self.remaining:
            self._settings.remove(EXPIRED)
        return has_moved

    def _backlogs(self, registry: Registry) -> list[Backlog]:
        asked, expired_before = self._takes_requests and registry.requested, self._settings.get(EXPIRED, int)
        versions = {registry.active: "current"} | ({asked.model: asked.versions} if asked else {})
        return [
            Backlog(self._log, registry.spec(model), "all" if versions[model] == "all" else "current", expired_before)
            for model in registry.running
            if model in versions
        ]

    def _begin(self, backlog: Backlog) -> _Walk:
        end = self._log.last_position()
        if size := backlog.size():
            logger.info("%s versions lack a record under model %s", f"{size:,}", backlog.model.id)
        return _Walk(backlog, 0 if size else end, size)

    def _cross_off(self, walk: _Walk) -> int:
        """Stop waiting for the versions that have their outcome, and return how many are still in the stages."""
        moment, lacking = time.monotonic(), walk.backlog.among(each.position for each in walk.awaited.values())
        for version, (position, since, is_carried) in list(walk.awaited.items()):
            if position not in lacking:
                del walk.awaited[version]
                self._returned_at += [] if is_carried else [moment]
            elif moment - since > _SEND_AGAIN_SECONDS:
                del walk.awaited[version]
                walk.reached, walk.ahead = min(walk.reached, position - 1), walk.ahead + 1
        while self._returned_at and self._returned_at[0] < moment - _HORIZON_SECONDS:
            self._returned_at.popleft()
        return sum(not each.is_carried for each in walk.awaited.values())

    def _advance(self, walk: _Walk, active: Model, room: int) -> bool:
        model, end, start = walk.backlog.model, self._log.last_position(), walk.reached
        is_full = room <= 0 or sum(each.is_carried for each in walk.awaited.values()) > _MOST_READ_AT_ONCE
        found = walk.backlog.between(start, end, 1 if is_full else _MOST_READ_AT_ONCE)
        carried: dict[Version, int] = {}
        requeued: dict[Version, int] = {}
        for position, version in found.items():
            if is_full or len(requeued) >= room:
                break
            walk.reached = position
            if not any(version in taken for taken in (walk.awaited, carried, requeued)):
                (carried if self._stays(version, active, model) else requeued)[version] = position
        else:
            walk.reached = end if len(found) < _MOST_READ_AT_ONCE else walk.reached
        walk.ahead = 0 if walk.reached == end else max(1, walk.ahead - len(carried) - len(requeued))
        self._send(walk, active, carried, requeued)
        return bool(found) and walk.reached > start

    def _send(self, walk: _Walk, active: Model, carried: dict[Version, int], requeued: dict[Version, int]) -> None:
        model, moment = walk.backlog.model, time.monotonic()
        sent = self._requeuer.requeue(list(requeued), model) if requeued else []
        walk.awaited |= {version: _Awaited(requeued[version], moment, is_carried=False) for version in sent}
        for version in requeued.keys() - sent:
            logger.warning("%s keeps its record: its page is not there to be annotated again", version.url)
        if carried:
            self._requeuer.carry_over(list(carried), active, model)
            walk.awaited |= {version: _Awaited(at, moment, is_carried=True) for version, at in carried.items()}
            logger.debug("carried %s of %s versions over to %s", len(carried), len(carried) + len(requeued), model.id)

    def _stays(self, version: Version, old: Model, new: Model) -> bool:
        """Whether its record under `old` holds under `new`. An annotator that failed gets another try."""
        if not (affects := _test_of_edit(self._models, old, new)):
            return False
        if not (position := self._log.position(ANNOTATIONS, version, old.id)):
            return False
        page = msgspec.json.decode(self._log.value_at(position), type=_Annotated)
        if any(span.get("iri") for result in page.annotators.values() for span in spans_of(result)):
            return False  # the edit's test finds a concept only by its labels
        return not (page.annotator_failures or affects(structs.replace(page, findings=Findings(reviews=page.reviews))))


@lru_cache(2)
def _test_of_edit(log: Log, old: Model, new: Model) -> Callable[[Text], bool] | None:
    """A test of whether the change of model can affect a page.

    None unless it is only an edit to the taxonomy that leaves most pages alone.
    """
    if old.taxonomy == new.taxonomy or structs.replace(old, taxonomy=new.taxonomy) != new:
        return None
    from ..stages.edits import TaxonomyEdit

    edit = TaxonomyEdit(read_taxonomy(log, old.taxonomy), read_taxonomy(log, new.taxonomy))
    return None if edit.is_global else edit.affects


def activate(topics: Topics, asked: Requested) -> None:
    """Activate the requested model, unless another request has replaced it meanwhile."""
    if topics.registry().requested == asked:
        topics.publish([Message.of(MODELS, Activated(model=asked.model, at=now()))])
        logger.info("activated model %s", asked.model)
