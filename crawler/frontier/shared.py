"""Reading `frontier` and `hosts`, the topics on which the cluster's crawlers keep what they know."""

import logging
import re
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

import msgspec

from ...schemas.crawling import Host, Target
from ...streams.runners.kafka.poison import poison_letter
from ...streams.storage.log import Message

_WEB_ADDRESS = re.compile(r"https?://[^/\s]+/")

Entry = TypeVar("Entry", Target, Host)

logger = logging.getLogger(__name__)


def entries(
    records: Iterable[Any], kind: type[Entry], letters: list[Message] | None
) -> Iterator[tuple[str, Entry | None]]:
    """Each URL or site with its entry, or with None at a tombstone. An unreadable record leaves the one before it."""
    for record in records:
        if not record.value:
            yield (record.key or b"").decode(errors="replace"), None
            continue
        try:
            entry = msgspec.json.decode(record.value, type=kind)
            if isinstance(entry, Target) and not _WEB_ADDRESS.match(entry.link.url):
                raise ValueError(f"{entry.link.url[:200]!r} is not an http or https address")
        except (msgspec.MsgspecError, ValueError) as error:
            logger.warning("Passed over %s/%d/%d: %s", record.topic, record.partition, record.offset, error)
            if letters is not None:
                letters.append(poison_letter("crawler", record, error))
        else:
            yield entry.link.url if isinstance(entry, Target) else entry.site, entry


def newest_hosts(records: Iterable[Any], letters: list[Message] | None = None) -> dict[str, Host | None]:
    return dict(entries(records, Host, letters))
