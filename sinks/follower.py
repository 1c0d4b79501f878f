"""How every store follows the view, inside the workspace or outside it."""

import logging
from collections.abc import Iterable, Sequence

import msgspec

from ..schemas.records import Annotation, read_record
from ..streams.models.registry import read_taxonomy
from ..streams.storage.log import Log, Message
from .sink import Sink

logger = logging.getLogger(__name__)


class Follower:
    """Gives sinks the messages of `current`, and the taxonomies in `log`."""

    def __init__(self, sinks: Sequence[Sink], log: Log) -> None:
        self.sinks, self._log = sinks, log
        self.taxonomy: str | None = None
        """The digest of the one that it last gave them."""

    def take(self, batch: Iterable[Message]) -> tuple[int, int]:
        """Apply each URL's last message. Returns how many pages were written, and how many removed."""
        newest: dict[str, Annotation | None] = {}
        for message in batch:
            try:
                annotation = read_record(message.value, Annotation) if message.value else None
            except (msgspec.MsgspecError, UnicodeDecodeError) as error:
                logger.warning("Passed over a record on `current` for %s: %s", message.key, error)
                continue
            if url := annotation.url if annotation else message.key:
                newest[url] = None if annotation is None or annotation.gone else annotation
        for sink in self.sinks:
            for url, annotation in newest.items():
                sink.put(annotation) if annotation else sink.remove(url)
        written = sum(map(bool, newest.values()))
        return written, len(newest) - written

    def change_taxonomy(self, held: str | None, wanted: str) -> None:
        """Give the sinks the taxonomy with the digest `wanted`. `held` is that of theirs, where it is known."""
        old, new = read_taxonomy(self._log, held) if held else None, read_taxonomy(self._log, wanted)
        for sink in self.sinks:
            sink.change_taxonomy(old, new)
        self.taxonomy = wanted

    def commit(self) -> None:
        for sink in self.sinks:
            sink.commit()
