"""Putting archives, files and folders on the `pages` topic."""

import os
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from datetime import datetime
from functools import partial
from pathlib import Path

from msgspec import json, structs

from ...document.formats import FORMATS
from ...schemas.errors import Refusal, WebglossError
from ...schemas.records import Page
from ...schemas.timestamps import from_micros, now
from ...schemas.topics import PAGES, SKIPS
from ...streams.runners.topics import Topics
from ...streams.storage.contents import zstd
from ...streams.storage.folders import files_in, modified_at, remember_folder
from ...streams.storage.log import Message, Packed, Version
from ...streams.storage.outcomes import END_OF_TIME
from ...streams.storage.pages import fetched_before, skips_after_a_page, skips_between
from ...streams.storage.storage import Storage
from ..admission import SizeLimits, retirement, skip
from ..erased import ERASED, order_on
from ..fetching.documents import DocumentProcess
from ..fetching.stand_ins import SOFT_404
from ..frontier.doubts import doubt_about_capture
from .archives import is_archive, read_archive
from .captures import Capture, RevisitRecord, dated_credibly
from .checking import Verdict, checked
from .files import file_url, folder_url, read_file
from .revisits import Revisits

_BATCH_BYTES = 1024 * 1024  # compressed
_BATCH_RECORDS = 200
_WORKERS_PER_CHECKER = 4
_RETIRING = {"http-404": 404, "http-410": 410, "http-301": 301, "http-308": 308, SOFT_404: 404}


class Ingest:
    """One run of `ingest`.

    `tally` counts the pages that were `new` and those `already stored`; `flaws` names each damaged archive.
    """

    def __init__(
        self, storage: Storage, topics: Topics, limits: SizeLimits, tally: Counter[str], tick: Callable[[], None]
    ) -> None:
        self._storage, self._log = storage, storage.log
        self._topics, self._revisits = topics, Revisits(self._log)
        self._limits, self._started = limits, now()
        self._documents = DocumentProcess()
        self._tick = tick
        self._messages: list[Packed] = []
        self._versions: set[Version] = set()
        self._urls: set[str] = set()
        self._payloads: list[tuple[str, Version]] = []
        self._bytes = 0
        self._tally = tally
        self.flaws: list[str] = []

    def run(self, paths: Sequence[Path], base_url: str | None, workers: int) -> None:
        if pipes := [path for path in paths if not (path.is_file() or path.is_dir())]:
            raise WebglossError(f"{pipes[0]} is not a file or a folder: save its content to a file first")
        largest, erased = self._topics.largest_record, self._topics.erased()
        processes = 1 + workers // _WORKERS_PER_CHECKER
        with (
            closing(self._documents),
            tempfile.TemporaryFile() as self._truncated,
            closing(checked(self._captures(paths, base_url), processes, largest, erased)) as verdicts,
        ):
            for capture, verdict in verdicts:
                self._take(capture, verdict)
            self._flush()
            self._resolve_revisits()
            self._take_truncated()
        self._retire_missing()

    def _captures(self, paths: Sequence[Path], base_url: str | None) -> Iterator[Capture]:
        # Files that are named one by one keep their places relative to each other.
        parents = [path.parent.resolve() for path in paths if path.is_file()]
        root = Path(os.path.commonpath(parents)) if parents else Path()
        for path in paths:
            if path.is_dir():
                yield from self._in_folder(path, base_url)
            else:
                yield from self._in_file(path, file_url(path.parent.resolve() / path.name, root, base_url), named=True)

    def _in_folder(self, folder: Path, base_url: str | None) -> Iterator[Capture]:
        def unreadable(error: OSError) -> None:
            url = file_url(Path(error.filename), folder, base_url)
            self._skip(url, modified_at(folder), "unreadable", error.strerror or "")

        files = list(files_in(folder, [self._storage.path], unreadable))
        if not any(map(is_archive, files)):
            remember_folder(self._storage.settings, folder_url(folder, base_url), folder)
        for file in files:
            yield from self._in_file(file, file_url(file, folder, base_url), named=False)

    def _in_file(self, file: Path, url: str, *, named: bool) -> Iterator[Capture]:
        try:
            if is_archive(file):
                yield from self._in_archive(file)
            else:
                read = partial(read_file, file, url, self._limits, named=named)
                capture = Capture(url, modified_at(file), read, file.stat().st_size, is_file=True)
                yield capture if capture.fetched_at <= now() else capture.dated(now())
        except Refusal as refusal:
            self._skip(url, modified_at(file), refusal.reason, refusal.detail)

    def _in_archive(self, file: Path) -> Iterator[Capture]:
        flaws = []
        for record in dated_credibly(read_archive(file, self._limits), modified_at(file)):
            match record:
                case Refusal():
                    flaws.append(record)
                case RevisitRecord() if order_on(self._topics.erased(), record.url):
                    self._tally[ERASED] += 1
                case RevisitRecord():
                    self._revisits.add(record)
                case Capture():
                    yield record
        for reason, flaw in {flaw.reason: flaw for flaw in reversed(flaws)}.items():
            self._skip(f"{file.resolve().as_uri()}#{reason}", modified_at(file), reason, flaw.detail)
            self.flaws.append(
                f"{file} is {reason.removesuffix('-archive')} ({flaw.detail}); its good records were read"
            )

    def _take(self, capture: Capture, verdict: Verdict) -> None:
        try:
            if isinstance(verdict, Refusal):
                raise verdict
            if isinstance(verdict, Page) and verdict.media_type in FORMATS:
                self._documents.check(verdict)
        except Refusal as refusal:
            return self._skip(capture.url, capture.fetched_at, refusal.reason, refusal.detail)
        self._payloads += [(name, Version.of(capture.url, capture.fetched_at)) for name in capture.names]
        if isinstance(verdict, Page) and verdict.truncated:  # it waits until all the whole ones are in
            self._truncated.write(json.encode(verdict) + b"\n")
        elif not capture.is_file and (doubt := self._doubt(capture, verdict)):
            self._skip(capture.url, capture.fetched_at, doubt.reason, doubt.detail)
        else:
            self._take_page(self._as_edited(verdict, capture) if capture.is_file else verdict)
        return None

    def _doubt(self, capture: Capture, read: Page | Packed) -> Refusal | None:
        """Why not to believe a capture beside the one before it, which must be stored first."""
        version = Version.of(capture.url, capture.fetched_at)
        if capture.url in self._urls:
            self._flush()
        self._urls.add(capture.url)
        if not (time := fetched_before(self._log, version)) or self._log.position(PAGES, version):
            return None
        earlier = self._log.record(PAGES, Version(capture.url, time))
        return doubt_about_capture(self._unpacked(read), earlier, skips_between(self._log, time, version))

    def _unpacked(self, read: Page | Packed) -> Page:
        return read if isinstance(read, Page) else self._log.decode(PAGES, zstd.decompress(read.value))

    def _as_edited(self, read: Page | Packed, file: Capture) -> Page | Packed:
        """The file's page, dated now if it was edited and its time would hide that, as in a reproducible build."""
        latest = fetched_before(self._log, Version(file.url, END_OF_TIME))
        if latest is None:
            return read
        page = structs.replace(self._unpacked(read), after_quiet_visit=True)  # no edit of a user's is noise
        # A time in the future has become now, and says nothing either.
        if from_micros(latest) < file.fetched_at < self._started:
            return page
        newest = self._log.record(PAGES, Version(file.url, latest))
        if page.body == newest.body:
            return newest
        # Under --base-url, an older file may be from an older copy of the site.
        if page.fetched_at < (newest.modified_at or newest.fetched_at) and not file.url.startswith("file:"):
            stored = self._log.record(PAGES, Version.of(file.url, file.fetched_at))
            if stored is None or stored.body == page.body:
                return read
        return structs.replace(page, fetched_at=max(now(), from_micros(latest + 1)), modified_at=page.fetched_at)

    def _take_truncated(self) -> None:
        """Store the truncated pages, except where a whole version came before, whose mentions would then seem gone."""
        self._truncated.seek(0)
        for line in self._truncated:
            page = json.decode(line, type=Page)
            version = Version.of(page.url, page.fetched_at)
            before = fetched_before(self._log, version)
            earlier = before and self._log.record(PAGES, Version(page.url, before))
            if earlier and not earlier.truncated and not self._log.position(PAGES, version):
                detail = "the archive holds only its start, so the whole version before it stays"
                self._skip(page.url, page.fetched_at, "truncated-capture", detail)
            else:
                self._take_page(page)
        self._flush()

    def _take_page(self, page: Page | Packed) -> None:
        packed = Packed.of(Message.of(PAGES, page)) if isinstance(page, Page) else page
        header = packed.header
        assert header
        version = Version.of(header.url, header.fetched_at)
        if order_on(erased := self._topics.erased(), header.url) or erased.covers(header.url, header.fetched_at):
            self._tally[ERASED] += 1
        elif version in self._versions or self._log.position(PAGES, version):
            self._tally["already stored"] += 1
        else:
            self._tally["retired" if header.gone else "new"] += 1
            self._versions.add(version)
            self._queue(packed)

    def _skip(self, url: str, moment: datetime, reason: str, detail: str) -> None:
        if reason == ERASED or order_on(self._topics.erased(), url):
            self._tally[ERASED] += 1
        else:
            self._queue(Packed.of(skip("ingest", url, moment, reason, detail)))

    def _queue(self, message: Packed) -> None:
        self._messages.append(message)
        self._bytes += len(message.value)
        if self._bytes >= _BATCH_BYTES or len(self._messages) >= _BATCH_RECORDS:
            self._flush()

    def _flush(self) -> None:
        # The workspace's own copy is how we know what is stored, and resolve revisits.
        self._topics.publish_and_keep(self._messages)
        self._revisits.add_payloads(self._payloads)
        self._messages, self._versions, self._payloads, self._bytes = [], set(), [], 0
        self._urls.clear()
        self._topics.erased(refresh=True)
        self._tick()

    def _resolve_revisits(self) -> None:
        """Store a page for each revisit record. One whose original has not come yet waits for a later `ingest`."""
        for version, original in self._revisits.waiting():
            url, time = version.url, from_micros(version.fetched_at)
            if original is None:
                self._skip(url, time, "unresolved-revisit", "ingest the archive it refers to")
            else:
                self._take_page(structs.replace(original, url=url, fetched_at=time))
        self._flush()
        self._revisits.drop_resolved()

    def _retire_missing(self) -> None:
        """Retire each URL that has a page and a later capture that says it is gone, whichever was read first."""
        for url, time, reason, position in skips_after_a_page(self._log, list(_RETIRING)):
            if self._log.record_at(SKIPS, position).stage == "ingest":  # the crawler retires its own
                self._take_page(retirement(url, from_micros(time), _RETIRING[reason]))
        self._flush()
