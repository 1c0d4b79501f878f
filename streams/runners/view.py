"""The view stage at work on one log: a whole workspace's on the embedded runner, and one partition's on Kafka."""

from collections.abc import Callable, Iterable
from pathlib import Path

import msgspec
from msgspec import Struct

from ...schemas.models import Activated
from ...schemas.timestamps import iso, now, to_micros
from ...schemas.topics import ANNOTATIONS, CHANGES, CURRENT
from ..stages import view
from ..stages.view import Shown
from ..storage.erasures import Erased
from ..storage.log import Message
from ..storage.outcomes import Outcome, outcomes_after, outcomes_since, urls_after
from ..storage.storage import Storage

TABLES = Path(__file__).parent / "data" / "tables.sql"
FETCHED_AT_HEADER = "fetched-at"

_READER = "current"
_SWITCH = "current-switch"
_BATCH = 100

Send = Callable[[list[Message]], None]
"""Returns once the messages are safe, and makes each one safe before any on another topic that follows it."""


class _Switch(Struct, frozen=True):
    """The model that `current` is under, for the URLs up to `reached`, or for all once that is None."""

    model: str
    reached: str | None = ""


class View:
    """The writer of `current` and `changes`, which follows a log's outcomes under the active model.

    A batch is sent inside the transaction that notes it, so a kill can repeat it but never lose it.
    """

    def __init__(self, storage: Storage, active: Callable[[], Activated | None], send: Send) -> None:
        self._log, self._database, self._settings = storage.log, storage.database, storage.settings
        self._active, self._send = active, send

    @property
    def model(self) -> str | None:
        """The model that all of `current` is under. None while it is being switched."""
        switch = self._settings.get(_SWITCH, _Switch)
        return switch.model if switch and switch.reached is None else None

    def follow(self) -> list[Outcome]:
        """Take in a batch of new outcomes, and return it."""
        if not (self._new_outcomes(1) and self._active()):
            return []
        with self._database.transaction():
            active, _ = self._begin()
            if outcomes := self._new_outcomes(_BATCH):
                self._refresh(dict.fromkeys(each.url for each in outcomes if each.model == active.model), active)
                self._log.advance(_READER, ANNOTATIONS, outcomes[-1].position)
        return outcomes

    def switch(self) -> bool:
        """Bring a batch of URLs under the active model. False if all were."""
        if not (active := self._active()) or self.model == active.model:
            return False
        with self._database.transaction():
            active, reached = self._begin()
            urls = [] if reached is None else urls_after(self._log, reached, _BATCH)
            self._refresh(urls, active)
            self._settings.set(_SWITCH, _Switch(active.model, urls[-1] if urls else None))
        return True

    def catch_up(self) -> None:
        while self.switch() or self.follow():
            pass

    def erase(self, erased: Erased) -> None:
        """Send a tombstone for each URL that it covers. The caller removes their outcomes in the same transaction."""
        changes, tombstones = [], []
        with self._database.transaction():
            for url in filter(erased.time_of, erased.only_urls or self._database.column("SELECT url FROM shown")):
                if (shown := self._shown(url)[0]) and erased.covers(url, shown.fetched_at):
                    self._database.execute("DELETE FROM shown WHERE url = ?", url)
                    tombstones.append(Message(CURRENT, b"", url))
                    if change := view.erase(url, shown, erased.time_of(url) or now()):
                        changes.append(Message.of(CHANGES, change, url))
            self._send([*changes, *tombstones])

    def restore(self, url: str, shown: Shown | None) -> None:
        """Note what `current` holds, which another owner of the partition has sent."""
        if shown:
            self._save(url, shown)
        else:
            self._database.execute("DELETE FROM shown WHERE url = ?", url)

    def recheck(self) -> None:
        """Have `switch` go over every URL, after `restore`."""
        self._settings.set(_SWITCH, _Switch(""))

    def _begin(self) -> tuple[Activated, str | None]:
        """The active model as the transaction sees it, and how far the switch to it has come."""
        active, switch = self._active(), self._settings.get(_SWITCH, _Switch)
        assert active
        if switch is None or switch.model != active.model:
            # The first model needs no switch, since `follow` will see all its outcomes.
            switch = _Switch(active.model, None if switch is None else "")
            self._settings.set(_SWITCH, switch)
        return active, switch.reached

    def _new_outcomes(self, limit: int) -> list[Outcome]:
        return outcomes_after(self._log, self._log.cursor(_READER, ANNOTATIONS) or 0, limit)

    def _refresh(self, urls: Iterable[str], active: Activated) -> None:
        changes, records = [], []
        for url in urls:
            shown, content = before = self._shown(url)
            for outcome in outcomes_since(self._log, url, active.model, to_micros(shown.fetched_at) if shown else None):
                if content and outcome.content == content:
                    continue  # as most are after a replay
                value = self._log.value_at(outcome.position)
                if step := view.advance(shown, self._log.decode(outcome.topic, value), active.at):
                    shown, content = step.shown, outcome.content
                    changes += [Message.of(CHANGES, step.change, url)] if step.change else []
                    records += [_current(url, shown, value)] if step.is_news else []
            if shown and (shown, content) != before:
                self._save(url, shown, content)
        # `current` is what a restored view goes by, so it comes last: a kill in between repeats the changes.
        self._send([*changes, *records])

    def _shown(self, url: str) -> tuple[Shown | None, int | None]:
        row = self._database.execute("SELECT state, content FROM shown WHERE url = ?", url).fetchone()
        return (msgspec.json.decode(row[0], type=Shown), row[1]) if row else (None, None)

    def _save(self, url: str, shown: Shown, content: int | None = None) -> None:
        state = msgspec.json.encode(shown).decode()
        self._database.execute("INSERT OR REPLACE INTO shown VALUES (?, ?, ?)", url, state, content)


def _current(url: str, shown: Shown, value: bytes) -> Message:
    """A tombstone says in its headers which version it stands for, so that the view can be restored from it."""
    headers = {"model": shown.model or "", FETCHED_AT_HEADER: iso(shown.fetched_at)}
    return Message(CURRENT, value if shown.content else b"", url, headers=headers)
