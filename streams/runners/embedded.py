"""The embedded runner: the stages, chained in a pool of worker processes that feed on the log."""

import threading
import time
from collections import deque
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from functools import partial
from typing import Self
from uuid import uuid4

from filelock import FileLock, Timeout

from ...schemas.errors import WebglossError
from ...schemas.models import Model, digest
from ...schemas.topics import ANNOTATIONS, CURRENT, ERASURES, PAGES
from ..models.bundles import read_bundle
from ..models.registry import Registry
from ..storage.backlog import Backlog, unprocessed
from ..storage.erasures import Erased
from ..storage.log import BATCH, STORES_READER, VIEW_READER, Message, Packed, Start, Version, in_batches
from ..storage.storage import Storage
from .jobs import STAGES, Job, Pool, job_for, page_job, sources
from .topics import Span
from .worker import Worker

_BATCH = 12
_LOOK_AHEAD = 1000
_FEW_REQUEUED, _FEW_NEW, _FEW_SECONDS = 200, 25, 5
_IDLE_SECONDS = 0.05
_READER = "runner"
_WORKSPACE_ID = "workspace-id"


class EmbeddedTopics:
    """The topics as the workspace's own log."""

    broker: str | None = None
    largest_record: int | None = None

    def __init__(self, storage: Storage) -> None:
        self._storage, self._log = storage, storage.log
        self._erased = 0, Erased()

    def publish(self, messages: Iterable[Message]) -> None:
        self._log.publish(messages)

    def publish_and_keep(self, pages: Sequence[Packed]) -> None:
        self._log.add(pages)

    def batches(
        self, topic: str, *, start: Start = "beginning", follow: bool, group: str | None, size: int = BATCH
    ) -> Generator[list[Message], None, None]:
        return self._log.batches(topic, start=start, follow=follow, group=group, size=size)

    def feed(self, group: str, target: str, *, follow: bool) -> Generator[list[Message], None, None]:
        """`current` in batches, for one member of the group at a time, since the log has no partitions to share."""
        try:
            with FileLock(self._storage.path / f"sync-{digest(group.encode())[:16]}.lock", timeout=1):
                yield from self.batches(CURRENT, group=f"webgloss-{group}", follow=follow)
        except Timeout:
            raise WebglossError(f"another sync is writing {target} from this workspace: one is enough") from None

    def spans(self, group: str) -> dict[int, Span]:
        passed = self._log.cursor(f"group:webgloss-{group}", CURRENT) or 0
        return {0: Span(passed, self._log.end(CURRENT), self._storage.settings.get(f"stamps:{group}", list[str]) or ())}

    def new_stamp(self, group: str, held: Collection[str]) -> str:
        self._storage.settings.set(f"stamps:{group}", [*held, stamp := uuid4().hex[:16]])
        return stamp

    def identity(self) -> str:
        settings = self._storage.settings
        with self._log.database.transaction():
            settings.set(_WORKSPACE_ID, identity := settings.get(_WORKSPACE_ID, str) or uuid4().hex[:16])
        return identity

    def order_crawlers(self, order: bytes) -> Callable[[], bool]:
        return lambda: True

    def erased(self, *, refresh: bool = False) -> Erased:
        if (end := self._log.end(ERASURES)) != self._erased[0]:
            self._erased = end, Erased.read(self._log)
        return self._erased[1]

    def copy(self, *names: str) -> None:
        """Nothing to do: the topics are in the log already."""

    def count(self, topic: str) -> int:
        return self._log.count(topic)

    def lag(self) -> dict[str, int]:
        """How many records wait for each role. The stages are chained, so a page waits only before the first."""
        log = self._log
        waiting = unprocessed(log, log.cursor(_READER, PAGES) or 0, log.end(PAGES))
        unseen = log.unread(VIEW_READER, ANNOTATIONS)
        unstored = unseen + log.unread(STORES_READER, CURRENT)
        return dict.fromkeys(STAGES, 0) | {"filter": len(waiting), "sinks": unstored, "view": unseen}

    def remaining(self, registry: Registry) -> int:
        asked = registry.requested
        return Backlog(self._log, registry.spec(asked.model), asked.versions).size() if asked else 0

    def workers(self) -> None:
        return None

    def registry(self) -> Registry:
        return Registry.read(self._log)


class EmbeddedRunner:
    """A pool of workers that takes what is requeued and, if `take_new_pages`, each page that reaches the log.

    A batch's records land in one transaction, and what is left to do is read from the log, so a kill loses nothing.
    """

    def __init__(self, storage: Storage, pool: Pool, *, take_new_pages: bool) -> None:
        self._log = storage.log
        self._take_new_pages = take_new_pages
        self._workers = [Worker(partial(read_bundle, storage), pool.step_seconds) for _ in range(pool.workers)]
        self._threads = [threading.Thread(target=self._drive, args=(worker,), daemon=True) for worker in self._workers]
        self._lock = threading.Lock()
        self._stopping = threading.Event()
        self._error: BaseException | None = None
        self._requeued: deque[tuple[Version, Model]] = deque()
        self._kept_up_at = time.monotonic()
        self._new_pages: deque[tuple[int, str]] = deque()
        self._urls_in_hand: set[str] = set()
        self._seen_until = self._log.cursor(_READER, PAGES) or 0
        self._in_hand = 0
        self.done = 0

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        for worker in self._workers:
            worker.close()
        for thread in self._threads:
            thread.join()
        for worker in self._workers:
            worker.close()  # one that was starting at the first call

    def requeue(self, versions: list[Version], model: Model) -> list[Version]:
        versions = [version for version in versions if any(sources(self._log, version, model))]
        with self._lock:
            self._requeued.extend((version, model) for version in versions)
        return versions

    def carry_over(self, versions: list[Version], old: Model, new: Model) -> None:
        self._log.carry_over(versions, old.id, new.id)

    def remaining(self) -> int:
        """How many pages are waiting or in hand. Raises what stopped the pool, if anything did."""
        if self._error:
            raise self._error
        with self._lock:
            self._look_for_pages()
            remaining = len(self._requeued) + len(self._new_pages) + self._in_hand
            if not remaining and self._take_new_pages and self._log.cursor(_READER, PAGES) != self._seen_until:
                self._log.advance(_READER, PAGES, self._seen_until)
        return remaining

    def _look_for_pages(self) -> None:
        if self._take_new_pages and (end := self._log.end(PAGES)) > self._seen_until:
            self._new_pages += unprocessed(self._log, self._seen_until, end)
            self._seen_until = end

    def _drive(self, worker: Worker) -> None:
        try:
            while not self._stopping.is_set():
                requeued, pages = self._take(worker)
                if not requeued and not pages:
                    self._stopping.wait(_IDLE_SECONDS)
                    continue
                by_page = self._jobs(requeued, [at for at, _ in pages])
                for batch in in_batches(by_page, lambda jobs: sum(len(job.value) for job in jobs)):
                    self._log.add(worker.run_for_log([job for jobs in batch for job in jobs]))
                with self._lock:
                    self._urls_in_hand -= {url for _, url in pages}
                    self._in_hand -= len(requeued) + len(pages)
                    self.done += len(requeued) + len(pages)
        except BaseException as error:
            self._error = self._error or error

    def _is_needed(self, worker: Worker) -> bool:
        """To load a model takes seconds, so a few pages are left to the first worker for a while."""
        if not (self._requeued or self._new_pages):
            self._kept_up_at = time.monotonic()
        is_late = time.monotonic() - self._kept_up_at > _FEW_SECONDS
        is_much = len(self._requeued) > _FEW_REQUEUED or len(self._new_pages) > _FEW_NEW
        return worker is self._workers[0] or worker.is_running or is_much or is_late

    def _take(self, worker: Worker) -> tuple[list[tuple[Version, Model]], list[tuple[int, str]]]:
        with self._lock:
            if not self._new_pages:
                self._look_for_pages()
            if not self._is_needed(worker):
                return [], []
            # Batches shrink towards the end, so that the workers finish together.
            size = min(_BATCH, 1 + (len(self._requeued) + len(self._new_pages)) // (2 * len(self._workers)))
            requeued = [self._requeued.popleft() for _ in range(min(size, len(self._requeued)))]
            # A URL's versions are done in order, as on a Kafka partition, so that both give the same changes.
            pages, held_back = [], []
            while self._new_pages and len(pages) < size and len(held_back) < _LOOK_AHEAD:
                page = self._new_pages.popleft()
                (held_back if page[1] in self._urls_in_hand else pages).append(page)
            self._new_pages.extendleft(reversed(held_back))
            self._urls_in_hand |= {url for _, url in pages}
            self._in_hand += len(requeued) + len(pages)
        return requeued, pages

    def _jobs(self, requeued: list[tuple[Version, Model]], pages: list[int]) -> Iterator[list[Job]]:
        """Each page's jobs, which are read only as they are needed."""
        yield from ([job] for version, model in requeued if (job := job_for(self._log, version, model)))
        running = Registry.read(self._log).running if pages else []
        yield from ([page_job(self._log, position, model) for model in running] for position in pages)
