"""The sink that writes tables in PostgreSQL."""

import hashlib
import re
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any
from uuid import UUID

import psycopg
from psycopg import errors, sql
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.types.json import Jsonb

from ...schemas.errors import WebglossError
from ...schemas.records import Annotation
from ...taxonomy.taxonomy import Taxonomy
from ..exports.rows import page_row
from .address import Address
from .target import ALTERED, FILLING, NO_NOTES, Notes, TargetDown, check_notes

_SCRIPT = (Path(__file__).parent / "data" / "postgres.sql").read_text("utf-8")
_TABLES = re.findall(r"CREATE TABLE IF NOT EXISTS (\S+)", _SCRIPT)
_PARTS = ("mentions", "subjects", "reviews")
_LOCK = int.from_bytes(b"webgloss")
# A server that vanishes without a word is noticed within a minute.
_DEFAULTS = {"connect_timeout": 10, "keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}
# Someone dropped the tables, another copy wrote the same page, or the server has become a standby.
_PASSING = (errors.UndefinedTable, errors.UniqueViolation, errors.ReadOnlySqlTransaction, psycopg.OperationalError)
# A failed connection has no error code, and poolers word an outage in many ways. So only these are final.
_TURNED_AWAY = re.compile(
    "password|authentication failed|does not exist|no such (?:user|database)|pg_hba|login rejected"
    "|permission denied for|not permitted|certificate|SSL (?:was )?required"
)
# The note `tally` has this of all pages, and so tells when someone else has deleted, added or restored some.
_TALLY = "SELECT coalesce(sum(abs(extract(epoch FROM fetched_at))::bigint + 1), 0) FROM webgloss.pages"
_TALLY_SECONDS = 60
# The tables of release b86b9d5 lack this key. Only their owner can add it.
_LACKS_KEY = """SELECT FROM pg_class WHERE oid = 'webgloss.mentions'::regclass AND pg_has_role(relowner, 'USAGE')
                AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = pg_class.oid AND indisprimary)"""

Row = dict[str, Any]


class Postgres:
    """The schema `webgloss`. A batch is one transaction, so a reader never sees half a page."""

    needs_taxonomy = False

    def __init__(self, address: Address) -> None:
        self._address = address
        self._connection = _connect(address)
        self._pages: dict[str, Annotation | None] = {}
        self._next_tally = 0.0
        self._taxonomy: Taxonomy | None = None

    def put(self, annotation: Annotation) -> None:
        self._pages[annotation.url] = annotation

    def remove(self, url: str) -> None:
        self._pages[url] = None

    def change_taxonomy(self, old: Taxonomy | None, new: Taxonomy) -> None:
        self._taxonomy = new

    def notes(self, names: Collection[str]) -> Notes:
        with self._transaction(alone=False) as run:
            if _lacks_tables(run):
                return dict.fromkeys(names, "")
            # To add up all pages takes a while. One statement sees notes and pages at one moment.
            is_time = ALTERED in names and time.monotonic() >= self._next_tally
            query = f"SELECT name, value, EXISTS (SELECT FROM webgloss.pages), ({_TALLY if is_time else 'NULL'})::text"
            rows = run(f"{query} FROM webgloss.notes").fetchall()
        found = {row[0]: row[1] for row in rows}
        if not rows or (found.get("tally", "0") != "0" and not rows[0][2]):
            found = {}
        elif is_time:
            found[ALTERED] = "" if found.get("tally") == rows[0][3] else "yes"
            self._next_tally = time.monotonic() + _TALLY_SECONDS
        return {name: found.get(name, "") for name in names}

    def clear(self) -> None:
        """Empty the tables, or make them. They are never dropped, so the user's views, indexes and grants stay."""
        with self._transaction(alone=True) as run:
            if (encoding := self._connection.info.parameter_status("server_encoding")) not in ("UTF8", "SQL_ASCII"):
                raise WebglossError(f"{self._address} has the encoding {encoding}: pages need a database in UTF8")
            # IF NOT EXISTS would ask for the right to make a schema even where it exists.
            if run("SELECT WHERE to_regnamespace('webgloss') IS NULL").rowcount:
                run("CREATE SCHEMA webgloss")
            if _lacks_tables(run):
                run(_SCRIPT)
            if run(_LACKS_KEY).rowcount:
                run("ALTER TABLE webgloss.mentions ADD PRIMARY KEY (page_id, start_offset, end_offset, iri)")
            # TRUNCATE needs a right of its own, and Debezium passes it over.
            for table in reversed(_TABLES):
                run(f"DELETE FROM {table}")
            run("INSERT INTO webgloss.notes VALUES ('tally', '0')")

    def commit(self, notes: Notes = NO_NOTES, held: Notes = NO_NOTES) -> None:
        with self._transaction(alone=self._taxonomy is not None) as run:
            run("SELECT FROM webgloss.notes WHERE name = ANY(%s) FOR UPDATE", [sorted(held.keys() - {FILLING})])
            check_notes(self, held, has_written=False)
            if self._taxonomy is not None:
                run("DELETE FROM webgloss.ancestors; DELETE FROM webgloss.concepts")
                self._copy("concepts", _concept_rows(self._taxonomy))
                self._copy("ancestors", _ancestor_rows(self._taxonomy))
            if self._pages:
                self._write_pages(run)
            for note in notes.items():
                run(
                    "INSERT INTO webgloss.notes VALUES (%s, %s) ON CONFLICT (name)"
                    " DO UPDATE SET value = excluded.value",
                    note,
                )
        self._pages, self._taxonomy = {}, None

    def tidy(self, *, leaving: bool) -> None:
        """Nothing to do: the server tidies itself."""

    def close(self) -> None:
        self._connection.close()

    def _write_pages(self, run: Any) -> None:
        ours = "WHERE page_id = ANY(%s)"
        [before] = run(f"{_TALLY} {ours}", [ids := list(map(_page_id, self._pages))]).fetchone()
        run(f"DELETE FROM webgloss.pages {ours}", [ids])
        pages: list[Row] = [page_row(page) | {"page_id": _page_id(url)} for url, page in self._pages.items() if page]
        parts = {
            table: [row | {"url": page["url"], "page_id": page["page_id"]} for page in pages for row in page.pop(table)]
            for table in _PARTS
        }
        for table, rows in {"pages": pages, **parts}.items():
            self._copy(table, rows)
        tally = f"value::numeric - %s + ({_TALLY} {ours})"
        run(f"UPDATE webgloss.notes SET value = {tally} WHERE name = 'tally'", [before, ids])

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
    try:
        # Nothing is prepared, so that a pooler may stand in between.
        return psycopg.connect(conninfo, autocommit=True, prepare_threshold=None)
    except psycopg.Error as error:
        cause = address.quoting(first_line := str(error).partition("\n")[0])
        if _TURNED_AWAY.search(first_line):
            raise WebglossError(f"{address} does not let us in ({cause}): check user, password and database") from None
        raise TargetDown(cause) from None


def _lacks_tables(run: Any) -> bool:
    return bool(run("SELECT FROM unnest(%s::text[]) AS name WHERE to_regclass(name) IS NULL", [_TABLES]).rowcount)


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
