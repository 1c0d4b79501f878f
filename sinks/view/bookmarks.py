"""How far a reader of changes has come, by order of arrival: a page fetched early but stored late is still news."""

from msgspec import Struct

from ...schemas.topics import ANNOTATIONS, PAGES
from ...streams.storage.log import BATCH, Log, Version
from ...streams.storage.outcomes import outcomes_after
from ...streams.storage.timeline import awaiting_annotation, later_positions, outcomes_of


class Bookmark(Struct, frozen=True):
    """A position in the log, and the positions of the pages before it that had no annotation yet.

    It goes by the pages, since a replay gives old versions new outcomes, and `prune` may then remove the old ones.
    """

    position: int = 0
    waiting: list[int] = []

    def moved_to_end(self, log: Log) -> "Bookmark":
        return Bookmark(max(self.position, log.last_position()), awaiting_annotation(log, self.position, self.waiting))

    def unseen(self, log: Log) -> list[Version]:
        """The versions that came after the bookmark, by fetch time, less those older than one already seen."""
        versions, position, waiting = set[Version](), self.position, set(self.waiting)
        while outcomes := outcomes_after(log, position, BATCH):
            versions.update(Version(outcome.url, outcome.fetched_at) for outcome in outcomes)
            position = outcomes[-1].position

        def is_seen(position: int | None) -> bool:
            return position is not None and position <= self.position and position not in waiting

        def is_news(version: Version) -> bool:
            if is_seen(log.position(PAGES, version)) or any(map(is_seen, later_positions(log, version))):
                return False
            outcomes = outcomes_of(log, version)
            first = next((each for each in outcomes if each.topic == ANNOTATIONS), next(iter(outcomes), None))
            return first is not None and not is_seen(first.position)

        return sorted(filter(is_news, versions), key=lambda version: (version.fetched_at, version.url))
