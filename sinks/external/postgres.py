"""The sink that writes tables in PostgreSQL."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any
from uuid import UUID

import psycopg
from psycopg import errors, pq, sql
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.types.json import Jsonb

from ...schemas.errors import WebglossError
from ...schemas.records import Annotation
from ...taxonomy.taxonomy import Taxonomy
from ..exports.rows import page_row
from .address import Address
from .target import Note, TargetDown

_SCRIPT = (Path(__file__).parent / "data" / "postgres.sql").read_text("utf-8")
_TABLES = re.findall(r"CREATE TABLE IF NOT EXISTS (\S+)", _SCRIPT)
_PARTS = ("mentions", "subjects", "reviews")
_LOCK = int.from_bytes(b"webgloss")
# A server that vanishes without a word is noticed within a minute.
_DEFAULTS = {"connect_timeout": 10, "keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}
# Someone dropped the tables, another copy wrote the same page, or the server has become a standby.
_PASSING = (errors.UndefinedTable, errors.UniqueViolation, errors.ReadOnlySqlTransaction, psycopg.OperationalError)

Row = dict[str, Any]


class Postgres:
    """The schema `webgloss`. A batch is one transaction, so a reader never sees half a page."""

    def __init__(self, address: Address) -> None:
        self._address = address
        self._connection = _connect(address)
        self._pages: dict[str, Annotation | None] = {}
        self._notes: dict[str, str] = {}
        self._taxonomy: Taxonomy | None = None

    def put(self, annotation: Annotation) -> None:
        self._pages[annotation.url] = annotation

    def remove(self, url: str) -> None:
        self._pages[url] = None

    def change_taxonomy(self, old: Taxonomy | None, new: Taxonomy) -> None:
        self._taxonomy = new

    def set_note(self, name: Note, value: str) -> None:
        self._notes[name] = value

    def note(self, name: Note) -> str | None:
        with self._transaction(alone=False) as run:
            if run("SELECT FROM unnest(%s::text[]) AS name WHERE to_regclass(name) IS NULL", [_TABLES]).rowcount:
                return None
            # One statement, so that both are seen at one moment.
            rows = run("SELECT name, value, EXISTS (SELECT FROM webgloss.pages) FROM webgloss.notes").fetchall()
        notes = {row[0]: row[1] for row in rows}
        return None if "has-pages" in notes and not rows[0][2] else notes.get(name)

    def clear(self) -> None:
        """Empty the tables, or make them. They are never dropped, so the user's views, indexes and grants stay."""
        with self._transaction(alone=True) as run:
            if (encoding := self._connection.info.parameter_status("server_encoding")) not in ("UTF8", "SQL_ASCII"):
                raise WebglossError(f"{self._address} has the encoding {encoding}: pages need a database in UTF8")
            # IF NOT EXISTS would ask for the right to make a schema even where it exists.
            if run("SELECT WHERE to_regnamespace('webgloss') IS NULL").rowcount:
                run("CREATE SCHEMA webgloss")
            run(_SCRIPT)
            run(f"TRUNCATE {', '.join(_TABLES)}")

    def commit(self) -> None:
        with self._transaction(alone=self._taxonomy is not None) as run:
            if self._taxonomy is not None:
                run("DELETE FROM webgloss.ancestors; DELETE FROM webgloss.concepts")
                self._copy("concepts", _concept_rows(self._taxonomy))
                self._copy("ancestors", _ancestor_rows(self._taxonomy))
            if self._pages:
                self._write_pages(run)
            for note in self._notes.items():
                run(
                    "INSERT INTO webgloss.notes VALUES (%s, %s) ON CONFLICT (name)"
                    " DO UPDATE SET value = excluded.value",
                    note,
                )
        self._pages, self._notes, self._taxonomy = {}, {}, None

    def tidy(self, *, leaving: bool) -> None:
        """Nothing to do: the server tidies itself."""

    def close(self) -> None:
        self._connection.close()

    def _write_pages(self, run: Any) -> None:
        run("DELETE FROM webgloss.pages WHERE page_id = ANY(%s)", [list(map(_page_id, self._pages))])
        pages: list[Row] = [page_row(page) | {"page_id": _page_id(url)} for url, page in self._pages.items() if page]
        parts = {
            table: [row | {"url": page["url"], "page_id": page["page_id"]} for page in pages for row in page.pop(table)]
            for table in _PARTS
        }
        for table, rows in {"pages": pages, **parts}.items():
            self._copy(table, rows)
        # By this note an emptied table is told from one whose last page is gone.
        if pages:
            run("INSERT INTO webgloss.notes VALUES ('has-pages', '') ON CONFLICT DO NOTHING")
        else:
            run("DELETE FROM webgloss.notes WHERE name = 'has-pages' AND NOT EXISTS (SELECT FROM webgloss.pages)")

    def _copy(self, table: str, rows: Iterable[Row]) -> None:
        rows = iter(rows)
        if (first := next(rows, None)) is None:
            return
        columns = sql.SQL(", ").join(map(sql.Identifier, first))
        statement = sql.SQL("COPY {} ({}) FROM STDIN").format(sql.Identifier("webgloss", table), columns)
        with self._connection.cursor().copy(statement) as copy:
            for row in chain([first], rows):
                copy.write_row(
                    [Jsonb(cell) if isinstance(cell, dict) else cell for cell in map(_storable, row.values())]
                )

    @contextmanager
    def _transaction(self, *, alone: bool) -> Iterator[Any]:
        """A transaction. Copies of `sync` write pages side by side, but change the tables and the taxonomy `alone`."""
        try:
            with self._connection.transaction():
                lock = "SELECT pg_advisory_xact_lock(%s)" if alone else "SELECT pg_advisory_xact_lock_shared(%s)"
                self._connection.execute(lock, [_LOCK])
                yield self._connection.execute
        except psycopg.Error as error:
            cause = self._address.quoting(error.diag.message_primary or error)
            if isinstance(error, _PASSING) and not isinstance(error, errors.ProgramLimitExceeded):
                raise TargetDown(cause) from None
            raise WebglossError(f"{self._address} refused a statement ({cause}): mend that, then sync again") from None


def _connect(address: Address) -> psycopg.Connection[Any]:
    try:
        given = conninfo_to_dict(address.url, user=address.user or None, password=address.password)
        conninfo = make_conninfo(
            "", **_DEFAULTS | {"application_name": "webgloss"} | given | {"client_encoding": "UTF8"}
        )
    except psycopg.Error:
        raise WebglossError(f"{address} has a parameter or a % that PostgreSQL does not know: check it") from None
    is_up = pq.PGconn.ping(conninfo.encode()) == pq.Ping.OK
    try:
        # Nothing is prepared, so that a pooler may stand in between.
        return psycopg.connect(conninfo, autocommit=True, prepare_threshold=None)
    except psycopg.Error as error:
        # A failed connection has no error code. A server that is up both before and after has turned us away.
        cause = address.quoting(str(error).partition("\n")[0])
        is_full = re.search("too many|connection slots", cause)
        if is_up and not is_full and pq.PGconn.ping(conninfo.encode()) == pq.Ping.OK:
            raise WebglossError(f"{address} does not let us in ({cause}): check user, password and database") from None
        raise TargetDown(cause) from None


def _page_id(url: str) -> UUID:
    return UUID(bytes=hashlib.sha256(url.encode()).digest()[:16])


def _storable(value: Any) -> Any:
    """The value with each NUL, which PostgreSQL cannot store, replaced by one character, so that offsets hold."""
    if isinstance(value, str):
        return value.replace("\0", "\ufffd")
    if isinstance(value, dict):
        return {_storable(key): _storable(each) for key, each in value.items()}
    return list(map(_storable, value)) if isinstance(value, list | tuple) else value


def _concept_rows(taxonomy: Taxonomy) -> Iterator[Row]:
    for concept in taxonomy.concepts.values():
        yield {name: getattr(concept, name) for name in ("iri", "label", "description", "aliases", "parents")}


def _ancestor_rows(taxonomy: Taxonomy) -> Iterator[Row]:
    """A row for each concept and ancestor.

    A concept is its own ancestor too, so that one join finds a class with all that is under it.
    """
    for iri in taxonomy.concepts:
        steps = {iri: 0}
        for ancestor in (iri, *taxonomy.ancestors(iri)):
            yield {"iri": iri, "ancestor": ancestor, "steps": steps[ancestor]}
            for parent in taxonomy.concepts[ancestor].parents:
                steps.setdefault(parent, steps[ancestor] + 1)
