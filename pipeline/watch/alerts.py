"""The alerts: what each address has been told, and the message that tells it the rest."""

import logging
import re
import secrets
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

from msgspec import Struct, structs

from ...crawler.frontier.frontier import Frontier
from ...schemas.errors import WebglossError
from ...schemas.models import digest
from ...schemas.plurals import counted
from ...schemas.timestamps import now
from ...schemas.urls import site_of
from ...sinks.search.entities import Mentioned
from ...sinks.search.reading import Reading
from ...sinks.templates import templates_of
from ...sinks.view.changes import VersionPair
from ..changes import ChangeFilter, unseen_changes
from ..workspace import Workspace
from .digest import Group, folded, grouped, stories_of
from .project import Alert, named_mistakes
from .sending import Address
from .sources import Health

_RECIPIENTS = "watch:recipients"
_NAMES_IN_SUBJECT, _NAMES_IN_SUMMARY = 3, 10

_Key = tuple[str, str]
"""An alert's name, and the digest of one of its addresses."""

_TEMPLATES = templates_of("webgloss.pipeline.watch")

logger = logging.getLogger(__name__)


class Recipient(Struct):
    """What one address of an alert has been told. `address` is a short digest, and `group` has its place in the log."""

    alert: str
    address: str
    group: str
    troubles: dict[str, str] = {}
    """By source, the kind of trouble that it last heard of."""
    served_at: datetime | None = None
    sent_at: datetime | None = None
    failure: str | None = None


def read_recipients(workspace: Workspace) -> list[Recipient]:
    return workspace.storage.settings.get(_RECIPIENTS, list[Recipient]) or []


def next_time(alert: Alert, served_at: datetime | None) -> datetime | None:
    """When an alert that waits for a time of day, on this machine's clock, is next due."""
    if not (alert.at and served_at):
        return None
    last = served_at.astimezone().replace(tzinfo=None)
    that_day = datetime.combine(last.date(), alert.at)
    return (that_day + timedelta(days=that_day <= last)).astimezone()


def send_test(alert: Alert) -> None:
    for written in alert.to:
        Address(alert, written).send(f"[{alert.name}] A test", _render(alert, is_test=True))


class Alerts:
    """The alerts of one round. A new one starts from the log as it stands when this is made."""

    def __init__(self, workspace: Workspace, alerts: Sequence[Alert]) -> None:
        self._workspace = workspace
        self._addresses = [(alert, Address(alert, written)) for alert in alerts for written in dict.fromkeys(alert.to)]
        keys = [(alert.name, digest(address.written.encode())[:6]) for alert, address in self._addresses]
        known = {(each.alert, each.address): each for each in read_recipients(workspace)}
        kept = _successors(known, keys)
        self.recipients = [kept.get(key) or self._newcomer(*key) for key in keys]
        workspace.storage.settings.set(_RECIPIENTS, self.recipients)

    def send(self, healths: Mapping[str, Health]) -> list[str]:
        """Tell each address what it has not heard, and return a line for each message. A failure waits for later."""
        sent = []
        for (alert, address), recipient in zip(self._addresses, self.recipients, strict=True):
            if recipient.sent_at and (due := next_time(alert, recipient.served_at)) and due > now():
                continue
            try:
                subject = self._serve(alert, address, recipient, healths)
            except WebglossError as error:
                recipient.failure = str(error)
            else:
                recipient.served_at, recipient.failure = now(), None
                recipient.sent_at = now() if subject else recipient.sent_at
                sent += [f"{subject} ({address.kind})"] if subject else []
            self._workspace.storage.settings.set(_RECIPIENTS, self.recipients)
        return sent

    def _newcomer(self, alert: str, address: str) -> Recipient:
        with unseen_changes(self._workspace, ChangeFilter(), group := f"alert {secrets.token_hex(6)}"):
            return Recipient(alert, address, group)

    def _serve(self, alert: Alert, address: Address, recipient: Recipient, healths: Mapping[str, Health]) -> str | None:
        """Send a message if there is news, and return its subject."""
        archive, search = self._workspace.archive, None
        if alert.query and alert.query.strip():
            with named_mistakes(f"alert {alert.name!r}, `query`"):
                search = Reading(alert.query, Mentioned(archive))
                if search.unknown:  # it would pass over the news that it was meant for
                    raise WebglossError(f"the taxonomy has nothing called {search.unknown[0]}")
            for note in search.notes:
                logger.warning("Warning   The query of alert %r: %s", alert.name, note)
        troubles = {url: trouble for url, health in healths.items() if (trouble := health.trouble())}
        worse = {url: each.words for url, each in troubles.items() if recipient.troubles.get(url) != each.kind}
        heard = {url: kind for url, kind in recipient.troubles.items() if url in healths}
        back = [url for url in heard if url not in troubles and not healths[url].failures]
        with unseen_changes(self._workspace, ChangeFilter(search=search), recipient.group) as pairs:
            news, found, names = self._sorted(pairs, healths)
            stories = folded(archive, stories_of(archive, news, search), search, look_back=True)
            groups = grouped(archive, sorted(stories, key=lambda s: (s.change.change != "changed", -len(s.copies))))
            if subject := _subject(alert, groups, found, len(worse), len(back)):
                missing = {url: each.cause for url, each in healths.items() if each.cause and not each.succeeded_at}
                parts = {"groups": groups, "troubles": worse, "back": back, "found": found, "missing": missing}
                top = names.most_common(_NAMES_IN_SUMMARY)
                address.send(subject, _render(alert, **parts, names=top, label=archive.taxonomy().label))
        recipient.troubles = {url: kind for url, kind in heard.items() if url not in back}
        recipient.troubles |= {url: trouble.kind for url, trouble in troubles.items()}
        return subject

    def _sorted(
        self, pairs: Iterable[VersionPair], healths: Mapping[str, Health]
    ) -> tuple[list[VersionPair], Counter[str], Counter[str]]:
        """The news and, of the pages that a first crawl found, the numbers by source and by name."""
        frontier, news, found, names = Frontier(self._workspace.storage.database), [], Counter[str](), Counter[str]()
        for pair in pairs:
            change = pair.brief
            assert change
            watch = (target := frontier.target(change.url)) and target.link.watch
            health = healths.get(watch.source) if watch and change.change == "new" else None
            if watch and health and health.had(change.url, change.at.timestamp()):
                found[watch.source] += 1
                names.update(entity.label for entity in change.added)
            else:
                news.append(pair)
        return news, found, names


def _successors(known: Mapping[_Key, Recipient], keys: Sequence[_Key]) -> dict[_Key, Recipient]:
    """An alert that was renamed, or whose address was corrected, goes on where it was.

    The address counts before the name, since an alert without one is named after its place in the file.
    """
    left, found = dict(known), dict[_Key, Recipient]()
    for part in (slice(0, 2), slice(1, 2), slice(0, 1)):
        for key in keys:
            if key not in found and (former := next((each for each in left if each[part] == key[part]), None)):
                found[key] = structs.replace(left.pop(former), alert=key[0], address=key[1])
    return found


def _subject(alert: Alert, groups: list[Group], found: Counter[str], troubles: int, back: int) -> str | None:
    """It has only the user's own words and numbers. None if there is nothing to say."""
    kinds = Counter(story.change.change for group in groups for story in group.stories)
    names = [group.label for group in groups if group.iri]
    about = ", ".join(names[:_NAMES_IN_SUBJECT]) + " and others" * (len(names) > _NAMES_IN_SUBJECT)
    news = ", ".join(f"{kinds[kind]:,} {kind}" for kind in ("new", "changed", "gone") if kinds[kind])
    sources = (("now watching {}", len(found)), ("trouble with {}", troubles), ("{} back", back))
    parts = [f"{about}: {news}" if about else news] if news else []
    parts += [words.format(counted(count, "source")) for words, count in sources if count]
    return f"[{alert.name}] {'; '.join(parts)}" if parts else None


def _render(alert: Alert, *, is_test: bool = False, **parts: Any) -> str:
    html = _TEMPLATES.get_template("digest.html").render(alert=alert, is_test=is_test, site_of=site_of, **parts)
    return re.sub(r">\n+<", "><", html)  # each would be an empty line in the plain text
