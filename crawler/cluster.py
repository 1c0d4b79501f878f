"""Several crawlers on Kafka. Each site belongs to the owner of its partition of `seeds`."""

import asyncio
import tempfile
import threading
import time
from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import cache, partial
from itertools import groupby, islice
from pathlib import Path
from typing import Any

import msgspec
from kafka import ConsumerRebalanceListener
from kafka.errors import KafkaError
from kafka.structs import OffsetAndMetadata, TopicPartition

from ..schemas import topics
from ..schemas.crawling import CrawlRequest, Host, Link, Order, Scope, Target
from ..schemas.urls import site_of
from ..streams.runners.kafka import metrics
from ..streams.runners.kafka.cluster import log_partitions, records_until
from ..streams.runners.kafka.poison import poison_letter
from ..streams.runners.kafka.topics import KafkaTopics
from ..streams.storage.log import Message
from ..streams.storage.storage import Storage
from .frontier.frontier import TABLES
from .frontier.orders import obey
from .frontier.scope import FrontierUpdate, covers
from .frontier.shared import entries, newest_hosts
from .metrics import QUEUED
from .output import CrawlOutput
from .spider import Crawl, FrontierSpider, run_crawl
from .urls import normalise

_MOST_REQUESTS_REMEMBERED = 200_000
_ANSWER_MS = 5000
_COUNT_SECONDS = 1.0


def request_message(request: CrawlRequest) -> Message:
    return Message(topics.SEEDS, msgspec.json.encode(request), site_of(request.link.url))


class ClusterOutput(CrawlOutput):
    """The output of one crawler among several. Its frontier is only a cache: each change goes to Kafka first."""

    def __init__(self, kafka: KafkaTopics, storage: Storage) -> None:
        super().__init__(kafka, storage)
        self.cluster = kafka.cluster
        self.partitions: set[int] = set()
        self.lease_until = 0.0
        """Until this moment the group cannot have given our partitions to another crawler."""
        self.uncounted: set[str] = set()
        """The sites whose queues may have changed since they were last published."""
        self.partition_of = cache(partial(self.cluster.partition_of, topics.SEEDS))
        """The partition of a site."""
        self._handed_over: set[Link] = set()

    def owns(self, site: str) -> bool:
        return self.partition_of(site) in self.partitions

    async def commit(self, update: FrontierUpdate) -> None:
        """Store the update.

        A crawler that has lost touch with its group first waits until it is confirmed or its sites are dropped.
        """
        while time.monotonic() > self.lease_until:
            await asyncio.sleep(0.05)
        await super().commit(update)

    async def store(self, update: FrontierUpdate) -> None:
        requests = [
            request for request in update.requests if request.link.seed or request.link not in self._handed_over
        ]
        # Each step is acknowledged before the next, so a URL is never done while its page or links could be lost.
        await self.publish([*update.messages, *map(request_message, requests)])
        await self.publish([self._entry_message(entry) for entry in update.entries])
        self.frontier.save(update.entries)
        self.uncounted.update(site_of(entry.link.url) for entry in update.entries if isinstance(entry, Target))
        if len(self._handed_over) > _MOST_REQUESTS_REMEMBERED:
            self._handed_over.clear()
        self._handed_over.update(request.link for request in requests)
        for message in update.messages:
            metrics.RECORDS_OUT.labels("crawler", message.topic).inc()

    async def forget(self, urls: Sequence[str], sites: Sequence[str]) -> None:
        """Remove URLs and sites from the topics and the cache.

        A site's own tombstone goes last, so that a crawler which is killed before it finds the site again and goes on.
        """
        touched = {site_of(url) for url in urls} - set(sites)
        for site, doomed in (*((site_of(url), [url]) for url in urls), *((s, self.frontier.urls(s)) for s in sites)):
            for start in range(0, len(doomed), 10_000):
                batch = doomed[start : start + 10_000]
                await self.publish([Message(topics.FRONTIER, b"", url, self.partition_of(site)) for url in batch])
        await self.publish([Message(topics.HOSTS, b"", site) for site in sites])
        await super().forget(urls, sites)
        await self.store(FrontierUpdate([self.frontier.hosts[site] for site in touched]))
        self.uncounted |= touched

    async def publish_queues(self) -> None:
        """Publish how many URLs wait on each site, for `crawls` and `status`. Only a site's owner can count them."""
        sites, self.uncounted = self.uncounted, set()
        hosts = [host for site in sites if (host := self.frontier.hosts.get(site)) and self.owns(site)]
        changed: list[Target | Host] = []
        for host in hosts:
            if (queued := self.frontier.queued(host.site)) != host.queued:
                host.queued = queued
                changed.append(host)
        await self.store(FrontierUpdate(changed))
        QUEUED.set(sum(host.queued or 0 for site, host in self.frontier.hosts.items() if self.owns(site)))

    def _entry_message(self, entry: Target | Host) -> Message:
        value = msgspec.json.encode(entry)
        if isinstance(entry, Host):
            return Message(topics.HOSTS, value, entry.site)
        return Message(topics.FRONTIER, value, entry.link.url, self.partition_of(site_of(entry.link.url)))


class _Member(ConsumerRebalanceListener):
    """This crawler's place in the group. Kafka calls the listener from another thread."""

    def __init__(self, output: ClusterOutput, stopping: threading.Event, session_seconds: float) -> None:
        self._output, self._stopping = output, stopping
        self._lease_seconds = 0.8 * session_seconds
        self._cluster, self._frontier = output.cluster, output.frontier
        self._assigned: set[int] | None = None
        self._unread: dict[TopicPartition, int] = {}
        """Where `seeds` ended at the takeover. An order before that may forbid the very first request."""
        self._next_count = 0.0
        self._spider: FrontierSpider | None = None
        self._loop: asyncio.AbstractEventLoop | None = None
        self.seeds = self._cluster.member(
            self._cluster.settings.group("crawler"),
            topics.SEEDS,
            listener=self,
            session_timeout_ms=round(session_seconds * 1000),
            heartbeat_interval_ms=1000,
            max_poll_interval_ms=3_600_000,
            max_poll_records=1000,
        )
        self._hosts = self._cluster.consumer(max_poll_records=10_000, fetch_max_wait_ms=50)
        self._hosts.assign(self._cluster.partitions_of(topics.HOSTS))

    def on_partitions_revoked(self, revoked: Iterable[TopicPartition]) -> None:
        log_partitions("lost", revoked)
        self._output.partitions, self._output.lease_until, self._assigned = set(), 0.0, None
        if self._spider and self._loop and self._loop.is_running():
            asyncio.run_coroutine_threadsafe(self._spider.drop_sites(), self._loop).result()

    def on_partitions_assigned(self, assigned: Iterable[TopicPartition]) -> None:
        log_partitions("gained", assigned)
        self._assigned = {partition.partition for partition in assigned}

    async def each_round(self, spider: FrontierSpider) -> None:
        self._spider, self._loop = spider, asyncio.get_running_loop()
        spider.stopping = self._stopping.is_set()
        batches = await asyncio.to_thread(self.seeds.poll, 50)
        if (assigned := self._assigned) is not None:
            self._assigned = None
            await spider.drop_sites()
            await asyncio.to_thread(self._take_over, assigned)
            self._output.partitions = assigned
            self._output.uncounted = set(self._frontier.hosts)
        for records in (await asyncio.to_thread(self._hosts.poll, 0, 10_000)).values():
            others = {site: host for site, host in newest_hosts(records).items() if not self._output.owns(site)}
            self._frontier.save(host for host in others.values() if host)
            self._frontier.forget((), (site for site, host in others.items() if not host))
        if batches or self._next_count <= time.monotonic() < self._output.lease_until:
            await asyncio.to_thread(self._output.topics.erased, refresh=True)
        for partition, records in batches.items():
            await self._obey(partition.partition, records, spider)
        if (started := time.monotonic()) >= self._next_count and started < self._output.lease_until:
            await self._output.publish_queues()
            self._next_count = started + max(_COUNT_SECONDS, 10 * (time.monotonic() - started))
        if batches or self._output.lease_until - time.monotonic() < 0.7 * self._lease_seconds:
            await asyncio.to_thread(self._commit_seeds)
        spider.ready = not self._unread
        if spider.stopping and time.monotonic() > self._output.lease_until:
            await spider.drop_sites()

    def _take_over(self, partitions: set[int]) -> None:
        """Read what earlier owners knew, before making a single request."""
        self._frontier.forget((), self._frontier.hosts)
        self._hosts.seek_to_beginning()
        letters: list[Message] = []
        every_host = records_until(self._hosts, self._cluster.offsets(self._cluster.partitions_of(topics.HOSTS)))
        newest: dict[str, Host | None] = {}
        for partition, records in groupby(every_host, key=lambda record: record.partition):
            # Every crawler reads all of `hosts`, but only its owner reports an unreadable record.
            newest |= newest_hosts(records, letters if partition in partitions else None)
        self._frontier.save(host for host in newest.values() if host)
        for host in self._frontier.hosts.values():
            # The last owner may have made a request that it had no time to tell of.
            host.last_request = time.time()
            host.not_before = max(host.not_before, host.last_request + host.crawl_delay)
        ours = self._cluster.records(self._ours(topics.FRONTIER, partitions)) if partitions else ()
        targets = entries(ours, Target, letters)
        while batch := dict(islice(targets, 10_000)):
            self._frontier.save(target for target in batch.values() if target)
            self._frontier.remove(url for url, target in batch.items() if not target)
        self._cluster.publish(letters)
        self._unread = self._cluster.offsets(self._ours(topics.SEEDS, partitions)) if partitions else {}

    def _ours(self, topic: str, partitions: set[int]) -> list[TopicPartition]:
        return [each for each in self._cluster.partitions_of(topic) if each.partition in partitions]

    async def _obey(self, partition: int, records: Sequence[Any], spider: FrontierSpider) -> None:
        """Carry out a partition's seeds and orders in sequence, so that an earlier seed does not undo an order."""
        letters, links = list[Message](), dict[Scope, list[Link]]()
        for record in (each for each in records if each.value is not None):  # a tombstone is for an erased link
            try:
                order = msgspec.json.decode(record.value or b"", type=CrawlRequest | Order)
                if isinstance(order, CrawlRequest) and normalise(order.link.url) != order.link.url.partition("#")[0]:
                    raise ValueError(f"{order.link.url[:200]!r} is not a normal http or https address")
            except (msgspec.MsgspecError, ValueError) as error:
                letters.append(poison_letter("crawler", record, error))
                continue
            if isinstance(order, CrawlRequest):
                links.setdefault(order.scope, []).append(order.link)
            else:
                await self._add(links)
                links = {}
                hosts = [
                    host for site, host in self._frontier.hosts.items() if self._output.partition_of(site) == partition
                ]
                await obey(order, hosts, self._output, spider)
        await self._add(links)
        await self._output.store(FrontierUpdate(messages=letters))
        metrics.RECORDS_IN.labels("crawler").inc(len(records))

    async def _add(self, links: dict[Scope, list[Link]]) -> None:
        frontier = self._frontier
        for scope, scoped in links.items():
            # A link that was on its way when its site was forgotten must not bring the site back.
            seeded = {site_of(link.url) for link in scoped if covers(frontier, scope, link)}
            wanted = [link for link in scoped if (site := site_of(link.url)) in seeded or site in frontier.hosts]
            self._output.route(scope, wanted, update := FrontierUpdate())
            await self._output.store(update)

    def _commit_seeds(self) -> None:
        """Commit the position on `seeds`, and so renew the lease: Kafka takes a commit only from a present member."""
        asked_at = time.monotonic()
        try:
            positions = {p: self.seeds.position(p, timeout_ms=_ANSWER_MS) for p in self.seeds.assignment()}
            offsets = {p: OffsetAndMetadata(at, "", -1) for p, at in positions.items() if at is not None}
            if offsets:
                self.seeds.commit(offsets, timeout_ms=_ANSWER_MS)
                self._output.lease_until = asked_at + self._lease_seconds
            self._unread = {p: end for p, end in self._unread.items() if (positions.get(p) or 0) < end}
        except KafkaError:
            return  # the broker is away, or our partitions are moving; a next owner reads these seeds again


def run_cluster_crawler(kafka: KafkaTopics, stopping: threading.Event, session_seconds: float) -> None:
    with tempfile.TemporaryDirectory(prefix="webgloss-frontier-") as folder:
        output = ClusterOutput(kafka, Storage(Path(folder), [TABLES], create=True))
        member = _Member(output, stopping, session_seconds)
        with closing(member.seeds):
            run_crawl(Crawl(output, member.each_round, revisit="always"))
