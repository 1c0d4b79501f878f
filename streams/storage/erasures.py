"""What a user's erasures cover."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

import msgspec

from ...schemas.changes import Erasure
from ...schemas.models import part_key
from ...schemas.timestamps import from_micros, now
from ...schemas.topics import CHANGES, ERASURES, MODELS
from ...schemas.urls import host_names, site_names, site_of
from . import removal
from .log import Log

ERASURES_DONE = "erasures-done"
"""A setting: how many of the erasures have been carried out in this log."""

# More than the clocks of two machines differ by.
_FUTURE = timedelta(minutes=5)


class Order(NamedTuple):
    """An erasure's order about one URL or host."""

    kind: Literal["url", "host"]
    address: str
    erasure: Erasure
    lifted_at: datetime | None = None

    @property
    def stands(self) -> bool:
        return self.erasure.action == "erase" and self.lifted_at is None

    def after(self, lift: Erasure) -> "Order":
        return self._replace(lifted_at=self.lifted_at or lift.at) if self.erasure.at in lift.lifts else self


class Erased:
    """The orders that some erasures, in the order of their topic, add up to."""

    def __init__(self, erasures: Iterable[Erasure] = ()) -> None:
        self.erasures = list(erasures)
        self.parts: dict[str, str] = {}
        """The parts of models that quoted an erased page, each with the part that stands in for it."""
        self._orders: dict[tuple[str, str], list[Order]] = {}
        for erasure in self.erasures:
            self.parts |= erasure.parts
            named = [Order("url", url, erasure) for url in erasure.urls]
            for order in named + [Order("host", host, erasure) for host in erasure.hosts]:
                known = self._orders.setdefault((order.kind, order.address), [])
                if erasure.action == "lift":
                    known[:] = [each.after(erasure) for each in known]
                else:
                    known.append(order)
        has_hosts = any(kind == "host" for kind, _ in self._orders)
        self.only_urls = None if has_hosts else [url for _, url in self._orders]
        """All the URLs, unless there are hosts too."""

    @classmethod
    def read(cls, log: Log) -> "Erased":
        return cls(msgspec.json.decode(value, type=Erasure) for value in log.events(ERASURES, ""))

    def after(self, done: int) -> "Erased":
        """What is left to do in a log that has carried out so many. An order that has been lifted is still due."""
        return Erased(erasure for erasure in self.erasures[done:] if erasure.action != "lift")

    def in_force(self) -> list[Order]:
        return [order for orders in self._orders.values() for order in orders if not order.lifted_at]

    def standing(self, url: str) -> Order | None:
        """The order, if any, by which nothing may come in from the URL."""
        return next((order for order in self._about(url) if order.stands), None)

    def time_of(self, url: str) -> datetime | None:
        return max((order.erasure.at for order in self._about(url)), default=None)

    def covers(self, url: str, fetched_at: datetime, published_at: datetime | None = None) -> bool:
        """Whether a record about a version is erased. What was published before an order was lifted stays so."""
        return any(
            (order.lifted_at is None or (published_at is not None and published_at <= order.lifted_at))
            and (
                order.erasure.action == "erase"
                or not order.erasure.at < min(fetched_at, published_at or fetched_at) < now() + _FUTURE
            )
            for order in self._about(url)
        )

    def stand_in(self, part: str) -> str:
        """The digest of what is stored for a model's part."""
        return self.stand_in(self.parts[part]) if part in self.parts else part

    def stored(self, log: Log) -> removal.Removal:
        """All that the log holds of the erased pages, except on `current`, where a tombstone and a compaction do it."""
        named = removal.of_urls(log, self.only_urls, lambda url: bool(self.time_of(url)))
        found = {position: url for position, (url, time) in named.items() if self.covers(url, from_micros(time))}
        urls = set(found.values())
        keys = {(CHANGES, url) for url in urls} | {(MODELS, part_key(part)) for part in self.parts}
        return removal.Removal(set(found), keys, urls)

    def _about(self, url: str) -> Iterator[Order]:
        yield from self._orders.get(("url", url), ())
        site = site_of(url)
        for name in site_names(site) if self.only_urls is None else ():
            for order in self._orders.get(("host", name), ()):
                if order.erasure.action == "erase" or name in host_names(site):
                    yield order
