"""How far a reader of changes has come. It goes by arrival, so a page that is fetched early and stored late is news."""

from collections.abc import Iterable

from msgspec import Struct

from ...schemas.topics import ANNOTATIONS, PAGES
from ...streams.storage.log import BATCH, Log, Version
from ...streams.storage.outcomes import outcomes_after
from ...streams.storage.timeline import awaiting_annotation, had_later, outcomes_of


class Bookmark(Struct, frozen=True):
    """A position in the log, and the positions of the pages before it that had no annotation yet.

    It goes by the pages, since a replay gives old versions new outcomes, and `prune` may then remove the old ones.
    """

    position: int = 0
    waiting: list[int] = []

    def moved_to_end(self, log: Log) -> "Bookmark":
        return Bookmark(max(self.position, log.last_position()), awaiting_annotation(log, self.position, self.waiting))

    def unseen(self, log: Log) -> list[Version]:
        """By fetch time. A capture that is older than one already seen is no news."""
        versions, position, waiting = set[Version](), self.position, set(self.waiting)
        while outcomes := outcomes_after(log, position, BATCH):
            versions.update(Version(outcome.url, outcome.fetched_at) for outcome in outcomes)
            position = outcomes[-1].position

        def is_unseen(version: Version) -> bool:
            page = log.position(PAGES, version)
            if page and page <= self.position and page not in waiting:
                return False
            outcomes = outcomes_of(log, version)
            first = next((each for each in outcomes if each.topic == ANNOTATIONS), next(iter(outcomes), None))
            return bool(first and first.position > self.position and not had_later(log, version, self.position))

        return _by_time(filter(is_unseen, versions))


def _by_time(versions: Iterable[Version]) -> list[Version]:
    return sorted(versions, key=lambda version: (version.fetched_at, version.url))
