"""The sink that writes Parquet files.

A batch becomes a file of its own, so that writers never meet. Later one of them merges the batches into the files of
pages, in three steps, each of which may be repeated and leaves the newest row of every URL in place:

1. the batches' URLs are taken out of the files of pages;
2. their newest rows are added, unless they are gone;
3. the batches are deleted, oldest first, so that no row outlives the tombstone that hides it.
"""

import logging
import random
import re
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any
from uuid import uuid4

import pyarrow as pa
import pyarrow.parquet as pq

from ...schemas.models import digest
from ...schemas.records import Annotation
from ...taxonomy.taxonomy import Taxonomy
from ..exports.parquet import COMPRESSION, ROWS_PER_GROUP, SCHEMA, parquet_row
from .address import Address
from .folders import DRAFT, Folder, is_orphan, signed_name
from .target import ALTERED, FILLING, NO_NOTES, Notes, TargetDown, check_notes

_SCHEMA = SCHEMA.append(pa.field("sequence", pa.int64()))
_BATCH = re.compile(r"batch-(\d{20})-[0-9a-f]{32}\.parquet")
_PAGES = re.compile(r"pages-[0-9a-f]{32}\.parquet")
# Readers of a folder of Parquet pass over names that start with an underscore.
_NOTE, _LEASE, _SEAL = "_webgloss-note-", "_webgloss-merging-", "_webgloss-seal-"

_FILE_BYTES = 48 * 2**20  # in memory
_MOST_BATCHES = 500
_LEAST_REST_SECONDS = 5.0
_LEASE_SECONDS = 60.0

logger = logging.getLogger(__name__)


class ParquetFolder:
    """A folder in which a URL's row with the highest `sequence` is the current one."""

    needs_taxonomy = False

    def __init__(self, address: Address) -> None:
        self._folder = Folder(address)
        self._rows: dict[str, dict[str, Any]] = {}
        self._next_merge = 0.0
        self._lease, self._renewed = signed_name(_LEASE), 0.0

    def put(self, annotation: Annotation) -> None:
        self._rows[annotation.url] = parquet_row(annotation)

    def remove(self, url: str) -> None:
        self._rows[url] = {"url": url, "gone": True}

    def change_taxonomy(self, old: Taxonomy | None, new: Taxonomy) -> None:
        """Nothing to do: the files hold pages only, so that the folder is one table."""

    def commit(self, notes: Notes = NO_NOTES, held: Notes = NO_NOTES) -> None:
        if not self._rows:
            check_notes(self, held, has_written=False)
        else:
            # Another machine's clock may be ahead of ours.
            sequence = max([time.time_ns() // 1000, *(number + 1 for number in self._batches().values())])
            rows = [row | {"sequence": sequence} for row in self._rows.values()]
            content, self._rows = _packed(pa.Table.from_pylist(rows, _SCHEMA)), {}
            name = f"batch-{sequence:020}-{uuid4().hex}.parquet"
            self._folder.write(name, content, lambda: check_notes(self, held, has_written=False))
            check_notes(self, held, has_written=True)
        for name, value in notes.items():
            self._folder.write(_NOTE + name, value.encode())
        if len(self._batches()) >= _MOST_BATCHES:
            self.tidy(leaving=False)

    def notes(self, names: Collection[str]) -> Notes:
        files = self._folder.list()
        noted = [name for name in names if _NOTE + name in files] if any(map(_PAGES.fullmatch, files)) else []
        found = {name: self._folder.read(_NOTE + name).decode(errors="replace") for name in noted}
        # A listing may straddle the start of a merge, so it gets a second look.
        if _breaks_seal(files) and _breaks_seal(self._folder.list()):
            found[ALTERED] = "yes"
        return {name: found.get(name, "") for name in names}

    def clear(self) -> None:
        """Delete our files, and write an empty one, from which readers get the columns and we see that it is still
        ours.
        """
        self._folder.delete(_NOTE + FILLING)
        for name in sorted(self._folder.list()):
            if name.startswith((_NOTE, _LEASE, _SEAL, DRAFT)) or _BATCH.fullmatch(name) or _PAGES.fullmatch(name):
                self._folder.delete(name)
        self._folder.write(_new_name(), _packed(_SCHEMA.empty_table()))

    def tidy(self, *, leaving: bool) -> None:
        """Merge the batches. That reads every file's URLs, so a follower spends at most a tenth of its time on it."""
        if not (leaving or time.monotonic() >= self._next_merge):
            return
        started = time.monotonic()
        # A draft that a kill has left holds pages too.
        waiting = {name for name in self._folder.list() if _BATCH.fullmatch(name) or name.startswith(DRAFT)}
        for turn in count():
            if waiting:
                with self._only_merger() as alone:
                    if alone and (batches := list(self._batches())):
                        self._merge(batches)
            if not (leaving and (waiting := waiting & self._folder.list().keys())):
                break
            if turn == 2:
                logger.warning("Waiting for another sync that is writing the files: a minute, if it has died.")
            time.sleep(random.uniform(0.1, 1))
        self._next_merge = time.monotonic() + max(_LEAST_REST_SECONDS, 9 * (time.monotonic() - started))

    def close(self) -> None:
        """Nothing stays open."""

    def _batches(self) -> dict[str, int]:
        """The files that are not merged yet, oldest first, with their sequence numbers."""
        return {name: int(match[1]) for name in sorted(self._folder.list()) if (match := _BATCH.fullmatch(name))}

    def _merge(self, batches: list[str]) -> None:
        for seal in (name for name in self._folder.list() if name.startswith(_SEAL)):
            self._folder.delete(seal)
        newest = {url: batch for batch in batches for url in self._urls(batch)}
        for name in filter(_PAGES.fullmatch, self._folder.list()):
            if not all(kept := [url not in newest for url in self._urls(name)]):
                self._write_merged(name, self._folder.table(name).filter(kept))

        sizes = {name: file.size for name, file in self._folder.list().items()}
        name = min(filter(_PAGES.fullmatch, sizes), key=sizes.__getitem__, default=None)
        tables = [self._folder.table(name)] if name else []
        if not name or tables[0].nbytes >= _FILE_BYTES:
            name, tables = _new_name(), []
        size = sum(table.nbytes for table in tables)
        for batch in batches:
            self._renew()
            table = self._folder.table(batch)
            rows = zip(table["url"].to_pylist(), table["gone"].to_pylist(), strict=True)
            tables.append(table.filter([newest[url] == batch and not gone for url, gone in rows]))
            if (size := size + tables[-1].nbytes) >= _FILE_BYTES or batch == batches[-1]:
                self._write_merged(name, pa.concat_tables(tables, promote_options="default"))
                name, tables, size = _new_name(), [], 0

        self._folder.write(_seal(self._folder.list()), b"")
        for batch in batches:
            self._renew()
            self._folder.delete(batch)

    def _urls(self, name: str) -> list[str]:
        self._renew()
        return self._folder.table(name, ["url"])["url"].to_pylist()

    def _write_merged(self, name: str, table: pa.Table) -> None:
        self._folder.write(name, _packed(table), lambda: self._renew(now=True))
        if self._lease not in (files := self._folder.list()):
            # We were frozen at the write, and may have replaced a newer file. Without its note it is filled anew.
            self._folder.delete(_NOTE + FILLING)
            self._own_lease(files)

    @contextmanager
    def _only_merger(self) -> Iterator[bool]:
        """Gives whether no other copy is merging.

        S3 has no locks, but of two who each leave a file and then look, at least one sees the other's.
        """
        self._folder.write(self._lease, b"")
        self._renewed = time.monotonic()
        try:
            files = self._folder.list()
            now, alone = self._own_lease(files).mtime_ns, True
            for name, file in files.items():
                if name.startswith((_LEASE, DRAFT)) and (is_orphan(name) or now - file.mtime_ns > _LEASE_SECONDS * 1e9):
                    self._folder.delete(name)  # its writer was killed
                elif name.startswith(_LEASE) and name != self._lease:
                    alone = False
            yield alone
        finally:
            self._folder.delete(self._lease)

    def _renew(self, *, now: bool = False) -> None:
        if now or time.monotonic() - self._renewed > _LEASE_SECONDS / 6:
            self._own_lease(self._folder.list())
            self._folder.write(self._lease, b"")
            self._renewed = time.monotonic()

    def _own_lease(self, files: dict[str, Any]) -> Any:
        if self._lease not in files:
            raise TargetDown("another sync has taken over the merging of the files")
        return files[self._lease]


def _packed(table: pa.Table) -> bytes:
    content = pa.BufferOutputStream()
    pq.write_table(table, content, compression=COMPRESSION, row_group_size=ROWS_PER_GROUP)
    return content.getvalue()


def _seal(files: dict[str, Any]) -> str:
    """The name of an empty file that a merge leaves, by which we see if someone deletes or restores a file of pages."""
    sizes = sorted((name, file.size) for name, file in files.items() if _PAGES.fullmatch(name))
    return _SEAL + digest(repr(sizes).encode())[:16]


def _breaks_seal(files: dict[str, Any]) -> bool:
    return any(name != _seal(files) for name in files if name.startswith(_SEAL))


def _new_name() -> str:
    return f"pages-{uuid4().hex}.parquet"
