"""Putting archives, files and folders on the `pages` topic."""

import os
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from msgspec import json, structs

from ...document.formats import FORMATS
from ...schemas.errors import Refusal, WebglossError
from ...schemas.records import Page
from ...schemas.timestamps import from_micros
from ...schemas.topics import PAGES, SKIPS
from ...streams.runners.topics import Topics
from ...streams.storage.folders import files_in, modified_at, remember_folder
from ...streams.storage.log import Message, Version
from ...streams.storage.pages import fetched_before, skips_after_a_page
from ...streams.storage.storage import Storage
from ..admission import SizeLimits, check_fit, retirement, skip
from ..documents import DocumentProcess
from ..stand_ins import SOFT_404, check_stored
from .archives import is_archive, read_archive
from .captures import Capture, RevisitRecord
from .files import file_url, folder_url, read_file
from .revisits import Revisits

_BATCH_BYTES = 4 * 1024 * 1024
_BATCH_RECORDS = 200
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
        self._erased = topics.erased()
        self._limits = limits
        self._documents = DocumentProcess()
        self._tick = tick
        self._messages: list[Message] = []
        self._versions: set[Version] = set()
        self._payloads: list[tuple[str, Version]] = []
        self._bytes = 0
        self._tally = tally
        self.flaws: list[str] = []

    def run(self, paths: Sequence[Path], base_url: str | None) -> None:
        if pipes := [path for path in paths if not (path.is_file() or path.is_dir())]:
            raise WebglossError(f"{pipes[0]} is not a file or a folder: save its content to a file first")
        # Files that are named one by one keep their places relative to each other.
        parents = [path.parent.resolve() for path in paths if path.is_file()]
        root = Path(os.path.commonpath(parents)) if parents else Path()
        with closing(self._documents), tempfile.TemporaryFile() as self._truncated:
            for path in paths:
                if path.is_dir():
                    self._take_folder(path, base_url)
                else:
                    url = file_url(path.parent.resolve() / path.name, root, base_url)
                    self._take_file(path, url, named=True)
            self._flush()
            self._resolve_revisits()
            self._take_truncated()
        self._retire_missing()

    def _take_folder(self, folder: Path, base_url: str | None) -> None:
        def unreadable(error: OSError) -> None:
            url = file_url(Path(error.filename), folder, base_url)
            self._queue(skip("ingest", url, modified_at(folder), "unreadable", error.strerror or ""))

        files = list(files_in(folder, [self._storage.path], unreadable))
        if not any(map(is_archive, files)):
            remember_folder(self._storage.settings, folder_url(folder, base_url), folder)
        for file in files:
            self._take_file(file, file_url(file, folder, base_url), named=False)

    def _take_file(self, file: Path, url: str, *, named: bool) -> None:
        try:
            if is_archive(file):
                self._take_archive(file)
            else:
                self._take_page(self._checked(read_file(file, url, self._limits, named=named), is_captured=False))
        except Refusal as refusal:
            self._queue(skip("ingest", url, modified_at(file), refusal.reason, refusal.detail))

    def _take_archive(self, file: Path) -> None:
        flaws = []
        for record in read_archive(file, self._limits):
            match record:
                case Refusal():
                    flaws.append(record)
                case RevisitRecord():
                    self._revisits.add(record)
                case Capture():
                    self._take_capture(record)
        for reason, flaw in {flaw.reason: flaw for flaw in reversed(flaws)}.items():
            address = f"{file.resolve().as_uri()}#{reason}"
            self._queue(skip("ingest", address, modified_at(file), reason, flaw.detail))
            self.flaws.append(
                f"{file} is {reason.removesuffix('-archive')} ({flaw.detail}); its good records were read"
            )

    def _take_capture(self, capture: Capture) -> None:
        try:
            if isinstance(capture.outcome, Refusal):
                raise capture.outcome
            page = self._checked(capture.outcome, is_captured=True)
        except Refusal as refusal:
            return self._queue(skip("ingest", capture.url, capture.fetched_at, refusal.reason, refusal.detail))
        self._payloads += [(name, Version.of(page.url, page.fetched_at)) for name in capture.names]
        if page.truncated:  # it waits until all the whole ones are in
            self._truncated.write(json.encode(page) + b"\n")
        else:
            self._take_page(page)
        return None

    def _checked(self, page: Page, *, is_captured: bool) -> Page:
        check_fit(page, self._topics.largest_record)
        if page.media_type in FORMATS:
            self._documents.check(page)
        else:
            check_stored(page, is_captured=is_captured)
        return page

    def _take_truncated(self) -> None:
        """The start of a page is better than nothing, but not than a whole version, whose mentions would seem gone."""
        self._truncated.seek(0)
        for line in self._truncated:
            page = json.decode(line, type=Page)
            version = Version.of(page.url, page.fetched_at)
            before = fetched_before(self._log, version)
            earlier = before and self._log.record(PAGES, Version(page.url, before))
            if earlier and not earlier.truncated and not self._log.position(PAGES, version):
                detail = "the archive holds only its start, so the whole version before it stays"
                self._queue(skip("ingest", page.url, page.fetched_at, "truncated-capture", detail))
            else:
                self._take_page(page)
        self._flush()

    def _take_page(self, page: Page) -> None:
        version = Version.of(page.url, page.fetched_at)
        if self._erased.covers(page.url, page.fetched_at):
            self._tally["erased"] += 1
            return
        if version in self._versions or self._log.position(PAGES, version):
            self._tally["already stored"] += 1
            return
        self._tally["retired" if page.gone else "new"] += 1
        self._versions.add(version)
        self._queue(Message.of(PAGES, page))

    def _queue(self, message: Message) -> None:
        self._messages.append(message)
        self._bytes += len(message.value)
        if self._bytes >= _BATCH_BYTES or len(self._messages) >= _BATCH_RECORDS:
            self._flush()

    def _flush(self) -> None:
        # The workspace's own copy is how we know what is stored, and resolve revisits.
        self._topics.publish(self._messages, keep=True)
        self._revisits.add_payloads(self._payloads)
        self._messages, self._versions, self._payloads, self._bytes = [], set(), [], 0
        self._tick()

    def _resolve_revisits(self) -> None:
        """One whose original has not come yet waits for a later `ingest`."""
        for version, original in self._revisits.waiting():
            url, time = version.url, from_micros(version.fetched_at)
            if original is None:
                self._queue(skip("ingest", url, time, "unresolved-revisit", "ingest the archive it refers to"))
            else:
                self._take_page(structs.replace(original, url=url, fetched_at=time))
        self._flush()
        self._revisits.drop_resolved()

    def _retire_missing(self) -> None:
        """A capture that says "not here any more" retires a URL that had a page before it, whichever came first."""
        for url, time, reason, position in skips_after_a_page(self._log, list(_RETIRING)):
            if self._log.record_at(SKIPS, position).stage == "ingest":  # the crawler retires its own
                self._take_page(retirement(url, from_micros(time), _RETIRING[reason]))
        self._flush()
