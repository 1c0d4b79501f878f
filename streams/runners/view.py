"""The view stage at work on one log, be it a workspace's or a partition's. It alone says which record is current."""

from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from msgspec import Struct, structs

from ...schemas.models import Activated
from ...schemas.records import Annotation
from ...schemas.timestamps import iso, latest_credible, now, to_micros
from ...schemas.topics import ANNOTATIONS, CHANGES, CURRENT
from ..stages import view
from ..stages.view import Shown
from ..storage.erasures import Erased
from ..storage.log import VIEW_READER, Message, Version, in_batches
from ..storage.outcomes import Outcome, outcomes_after, outcomes_since, urls_after
from ..storage.storage import Storage
from ..storage.timeline import records_until

TABLES = Path(__file__).parent / "data" / "tables.sql"
FETCHED_AT_HEADER = "fetched-at"

_SWITCH = "current-switch"
_BATCH = 100
_CONDEMNED = -1  # as a `content`

Send = Callable[[list[Message]], None]
"""Returns once the messages are safe, and makes each one safe before any on another topic that follows it."""

Show = Callable[[Outcome, Annotation | None], None]
"""Told which outcome is now its URL's current one, with the annotation if that has been read already."""


class _Switch(Struct, frozen=True):
    """The model that `current` is under, for the URLs up to `reached`, or for all once that is None."""

    model: str
    reached: str | None = ""


def shown_model(storage: Storage) -> str | None:
    """The model that all of the view is under. None before it has begun, and while it is being switched."""
    switch = storage.settings.get(_SWITCH, _Switch)
    return switch.model if switch and switch.reached is None else None


class View:
    """The writer of `current` and `changes`, which follows a log's outcomes under the active model.

    A batch is sent inside the transaction that notes it, so a kill can repeat it but never lose it.
    """

    def __init__(self, storage: Storage, send: Send, show: Show = lambda outcome, annotation: None) -> None:
        self._storage, self._log, self._database = storage, storage.log, storage.database
        self._send, self._show = send, show

    def follow(self, active: Activated) -> bool:
        """Take in a batch of new outcomes. False if there was none."""
        if outcomes := outcomes_after(self._log, self._log.cursor(VIEW_READER, ANNOTATIONS) or 0, _BATCH):
            with self._database.transaction():
                self._begin(active)
                self._refresh(dict.fromkeys(each.url for each in outcomes if each.model == active.model), active)
                self._log.advance(VIEW_READER, ANNOTATIONS, outcomes[-1].position)
        return bool(outcomes)

    def switch(self, active: Activated) -> bool:
        """Bring a batch of URLs under the active model. False if all were."""
        if shown_model(self._storage) == active.model:
            return False
        with self._database.transaction():
            reached = self._begin(active)
            urls = [] if reached is None else urls_after(self._log, reached, _BATCH)
            self._refresh(urls, active)
            self._storage.settings.set(_SWITCH, _Switch(active.model, urls[-1] if urls else None))
        return True

    def condemn(self, erased: Erased) -> None:
        """Mark the erased URLs for `erase`. The caller removes their outcomes in the same transaction."""
        for url in filter(erased.time_of, erased.only_urls or self._database.column("SELECT url FROM shown")):
            if (shown := self._shown(url)[0]) and erased.covers(url, shown.fetched_at):
                self._save(url, shown, _CONDEMNED)

    def erase(self, erased: Erased) -> None:
        """Send a tombstone for each condemned URL."""
        changes, tombstones = [], []
        with self._database.transaction():
            for url in self._database.column("SELECT url FROM shown WHERE content = ?", _CONDEMNED):
                if (shown := self._shown(url)[0]) and (change := view.erase(url, shown, erased.time_of(url) or now())):
                    changes.append(Message.of(CHANGES, change, url))
                tombstones.append(Message(CURRENT, b"", url))
                self.restore(url, None)
            self._send([*changes, *tombstones])

    def restore(self, url: str, shown: Shown | None, *, is_erased: bool = False) -> None:
        """Note what `current` holds, which another owner of the partition has sent."""
        if shown:
            self._save(url, shown, _CONDEMNED if is_erased else None)
        else:
            self._database.execute("DELETE FROM shown WHERE url = ?", url)

    def recheck(self) -> None:
        """Have `switch` go over every URL. It shows each again, and sends only what differs."""
        self._storage.settings.set(_SWITCH, _Switch(""))

    def _begin(self, active: Activated) -> str | None:
        """Begin the switch to the active model if need be, and return the URL that it has reached. None at its end."""
        switch = self._storage.settings.get(_SWITCH, _Switch)
        if switch is None or switch.model != active.model:
            # The first model needs no switch, since `follow` will see all its outcomes.
            switch = _Switch(active.model, None if switch is None else "")
            self._storage.settings.set(_SWITCH, switch)
        return switch.reached

    def _refresh(self, urls: Iterable[str], active: Activated) -> None:
        messages = (message for url in urls for message in self._advance(url, active))
        for batch in in_batches(messages, lambda message: len(message.value)):
            # `current` is what a restored view goes by, so it comes last: a kill in between repeats the changes.
            self._send(sorted(batch, key=lambda message: message.topic == CURRENT))

    def _advance(self, url: str, active: Activated) -> Iterator[Message]:
        shown, content = before = self._shown(url)
        shown, outcomes = self._candidates(url, shown, active.model)
        for outcome in outcomes:
            if content and outcome.content == content:  # as most are after a replay
                self._show(outcome, None)
                continue
            record = self._log.decode(outcome.topic, value := self._log.value_at(outcome.position))
            past = records_until(self._log, Version.of(url, shown.fetched_at), active.model) if shown else iter(())
            if step := view.advance(shown, record, active.at, past):
                shown, content = step.shown, outcome.content
                if step.change:
                    yield Message.of(CHANGES, step.change, url)
                if step.is_news:
                    yield _current(url, shown, value)
                self._show(outcome, record if outcome.has_page else None)
        if shown and (shown, content) != before:
            self._save(url, shown, content)

    def _candidates(self, url: str, shown: Shown | None, model: str) -> tuple[Shown | None, list[Outcome]]:
        """What is shown, and the outcomes that may replace it. A version dated in the future gives way to any other."""
        limit = latest_credible()
        since = to_micros(shown.fetched_at) if shown and shown.fetched_at <= limit else None
        outcomes = outcomes_since(self._log, url, model, since)
        credible = [outcome for outcome in outcomes if outcome.fetched_at <= to_micros(limit)]
        if shown and since is None and credible:
            shown = structs.replace(shown, fetched_at=datetime.min.replace(tzinfo=UTC))
        return shown, credible if credible or since is not None else outcomes

    def _shown(self, url: str) -> tuple[Shown | None, int | None]:
        row = self._database.execute("SELECT state, content FROM shown WHERE url = ?", url).fetchone()
        return (msgspec.json.decode(row[0], type=Shown), row[1]) if row else (None, None)

    def _save(self, url: str, shown: Shown, content: int | None = None) -> None:
        state = msgspec.json.encode(shown).decode()
        self._database.execute("INSERT OR REPLACE INTO shown VALUES (?, ?, ?)", url, state, content)


def _current(url: str, shown: Shown, value: bytes) -> Message:
    """The message for `current`. A tombstone names its version in its headers, so that a view can be restored."""
    headers = {"model": shown.model or "", FETCHED_AT_HEADER: iso(shown.fetched_at)}
    return Message(CURRENT, value if shown.content else b"", url, headers=headers)
