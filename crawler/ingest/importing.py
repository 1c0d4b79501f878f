"""Putting archives, files and folders on the `pages` topic."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import structs

from ...schemas.errors import Refusal, WebglossError
from ...schemas.records import Page
from ...schemas.timestamps import from_micros, to_micros
from ...schemas.topics import PAGES, SKIPS
from ...streams.storage.folders import files_in, modified_at, remember_folder
from ...streams.storage.log import Message, Version
from ...streams.storage.storage import Workspace
from ..admission import retirement, skip
from .files import file_url, folder_url, read_file
from .warc import Capture, RevisitRecord, is_warc, read_warc

_BATCH_BYTES = 4 * 1024 * 1024
_BATCH_RECORDS = 200


class Ingest:
    """`tally` counts the pages that were `new` and those `already stored`; `flaws` names each damaged archive."""

    def __init__(self, workspace: Workspace, max_bytes: int, tally: Counter[str], tick: Callable[[], None]) -> None:
        self._workspace, self._log = workspace, workspace.log
        self._max_bytes = max_bytes
        self._tick = tick
        self._messages: list[Message] = []
        self._versions: set[Version] = set()
        self._payloads: list[tuple[str, str, int]] = []
        self._bytes = 0
        self._tally = tally
        self.flaws: list[str] = []

    def run(self, paths: Sequence[Path], base_url: str | None) -> None:
        if pipes := [path for path in paths if not (path.is_file() or path.is_dir())]:
            raise WebglossError(f"{pipes[0]} is not a file or a folder: save its content to a file first")
        # Files that are named one by one keep their places relative to each other.
        parents = [path.parent.resolve() for path in paths if path.is_file()]
        root = Path(os.path.commonpath(parents)) if parents else Path()
        for path in paths:
            if path.is_dir():
                self._take_folder(path, base_url)
            else:
                url = file_url(path.parent.resolve() / path.name, root, base_url)
                self._take_file(path, url, named=True)
        self._flush()
        self._resolve_revisits()
        self._retire_missing()

    def _take_folder(self, folder: Path, base_url: str | None) -> None:
        def unreadable(error: OSError) -> None:
            url = file_url(Path(error.filename), folder, base_url)
            self._queue(skip("ingest", url, modified_at(folder), "unreadable", error.strerror or ""))

        files = list(files_in(folder, [self._workspace.path], unreadable))
        if not any(map(is_warc, files)):
            remember_folder(self._workspace, folder_url(folder, base_url), folder)
        for file in files:
            self._take_file(file, file_url(file, folder, base_url), named=False)

    def _take_file(self, file: Path, url: str, *, named: bool) -> None:
        try:
            if is_warc(file):
                self._take_archive(file)
            else:
                self._take_page(read_file(file, url, self._max_bytes, named=named))
        except Refusal as refusal:
            self._queue(skip("ingest", url, modified_at(file), refusal.reason, refusal.detail))

    def _take_archive(self, file: Path) -> None:
        flaws = []
        for record in read_warc(file, self._max_bytes):
            match record:
                case Refusal():
                    flaws.append(record)
                case RevisitRecord():
                    self._note_revisit(record)
                case Capture(outcome=Page() as page):
                    self._payloads += [(name, page.url, to_micros(page.fetched_at)) for name in record.names]
                    self._take_page(page)
                case Capture(outcome=Refusal() as refusal):
                    self._queue(skip("ingest", record.url, record.fetched_at, refusal.reason, refusal.detail))
        for reason, flaw in {flaw.reason: flaw for flaw in reversed(flaws)}.items():
            address = f"{file.resolve().as_uri()}#{reason}"
            self._queue(skip("ingest", address, modified_at(file), reason, flaw.detail))
            self.flaws.append(
                f"{file} is {reason.removesuffix('-archive')} ({flaw.detail}); its good records were read"
            )

    def _take_page(self, page: Page) -> None:
        version = Version.of(page.url, page.fetched_at)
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
        """On Kafka the workspace keeps a copy too: it is how we know what is stored, and resolve revisits."""
        if self._workspace.kafka:
            self._workspace.cluster.publish(self._messages)
        self._log.publish(self._messages)
        with self._log.database.transaction() as connection:
            connection.executemany("INSERT OR IGNORE INTO payloads VALUES (?, ?, ?)", self._payloads)
        self._messages, self._versions, self._payloads, self._bytes = [], set(), [], 0
        self._tick()

    def _note_revisit(self, record: RevisitRecord) -> None:
        original_at = record.original_at and to_micros(record.original_at)
        row = (
            record.url,
            to_micros(record.fetched_at),
            record.digest,
            record.refers_to,
            record.original_url,
            original_at,
        )
        with self._log.database.transaction() as connection:
            connection.execute("INSERT OR IGNORE INTO revisits VALUES (?, ?, ?, ?, ?, ?)", row)

    def _resolve_revisits(self) -> None:
        """One whose original has not come yet waits for a later `ingest`."""
        database = self._log.database
        for url, moment, *reference in database.execute("SELECT * FROM revisits ORDER BY fetched_at").fetchall():
            original = self._original(moment, *reference)
            if original is None:
                self._queue(
                    skip("ingest", url, from_micros(moment), "unresolved-revisit", "ingest the archive it refers to")
                )
            else:
                self._take_page(structs.replace(original, url=url, fetched_at=from_micros(moment)))
        self._flush()
        with database.transaction():
            database.execute(
                """DELETE FROM revisits WHERE EXISTS (SELECT 1 FROM records
                   WHERE topic = 'pages' AND url = revisits.url AND fetched_at = revisits.fetched_at)"""
            )

    def _original(
        self, moment: int, digest: str | None, refers_to: str | None, url: str, at: int | None
    ) -> Page | None:
        database = self._log.database
        named = database.execute(
            "SELECT url, fetched_at FROM payloads WHERE name IN (?, ?)", digest, refers_to
        ).fetchall()
        if not (digest or refers_to or at):
            # A "not modified" record need not say since when.
            sql = (
                "SELECT max(fetched_at) FROM records WHERE topic = 'pages' AND url = ? AND fetched_at < ? AND NOT gone"
            )
            at = database.value(sql, url, moment)
        candidates = [*named, (url, at)] if at else named
        return next((page for version in candidates if (page := self._log.record(PAGES, Version(*version)))), None)

    def _retire_missing(self) -> None:
        """A capture that says "not here any more" retires a URL that had a page before it, whichever came first."""
        rows = self._log.database.execute(
            """SELECT url, fetched_at, reason, position FROM records skip
               WHERE topic = 'skips' AND reason IN ('http-404', 'http-410', 'http-301', 'http-308')
               AND EXISTS (SELECT 1 FROM records
                           WHERE topic = 'pages' AND url = skip.url AND fetched_at < skip.fetched_at AND NOT gone)
               AND NOT EXISTS (SELECT 1 FROM records
                               WHERE topic = 'pages' AND url = skip.url AND fetched_at = skip.fetched_at)"""
        ).fetchall()
        for url, moment, reason, position in rows:
            if self._log.record_at(SKIPS, position).stage == "ingest":  # the crawler retires its own
                self._take_page(retirement(url, from_micros(moment), int(reason.removeprefix("http-"))))
        self._flush()
