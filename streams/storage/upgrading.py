"""The part of an upgrade that changes the SQLite file's tables. The caller holds a transaction."""

from collections.abc import Sequence
from pathlib import Path

import zstandard

from ...schemas.linking import Judgment
from .contents import Content, part_digest
from .database import Database
from .log import first_rows
from .storage import TABLES, WORKSPACE_FORMAT, Storage


def upgrade_tables(storage: Storage, tables: Sequence[Path]) -> None:
    """Run the scripts `upgrade-from-N.sql` beside each file of `tables`. A table that they drop is made anew."""
    database, tables, found = storage.database, [TABLES, *tables], storage.format
    steps = [file.with_name(f"upgrade-from-{n}.sql") for n in range(found, WORKSPACE_FORMAT) for file in tables]
    for script in (*tables, *filter(Path.exists, steps), *tables):
        database.run_script(script)
    _renew_digests(database)
    _share_contents(database)
    database.execute(f"PRAGMA user_version = {WORKSPACE_FORMAT}")


def take_judgments(database: Database) -> list[Judgment]:
    """Drop the table in which format 1 kept judgments, and return what was left in it."""
    rows = database.execute("SELECT iri, before, label, after, correct FROM judgments ORDER BY rowid").fetchall()
    database.execute("DROP TABLE judgments")
    return [Judgment(iri, before, label, after, bool(correct)) for iri, before, label, after, correct in rows]


def _renew_digests(database: Database) -> None:
    """Make each body's digest cover its text's digest. In format 2 it covers the id of that text."""
    database.connection.create_function("renewed", 2, lambda body, text: part_digest(zstandard.decompress(body), text))
    database.execute(
        """UPDATE contents AS body SET digest = renewed(value, (SELECT digest FROM contents WHERE id = body.text))
           WHERE text IS NOT NULL"""
    )


def _share_contents(database: Database) -> None:
    """Move the text, which each record of format 1 holds for itself, to `contents`."""
    sql = """SELECT position, topic, url, value FROM records NOT INDEXED
             WHERE position > ? AND topic IN ('texts', 'spots', 'annotations') AND content IS NULL"""
    position = 0
    while rows := first_rows(database, sql, position):
        for position, topic, url, packed in rows:
            content = Content.of(topic, zstandard.decompress(packed)).store(database, url)
            database.execute("UPDATE records SET value = x'', content = ? WHERE position = ?", content, position)
