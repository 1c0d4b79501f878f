"""The answers that a user has given about spots."""

from collections.abc import Iterable

from ...schemas.linking import Judgment
from ..storage.database import Database


def stored_judgments(database: Database) -> list[Judgment]:
    rows = database.execute("SELECT * FROM judgments ORDER BY iri, before, label, after")
    return [Judgment(iri, before, label, after, bool(correct)) for iri, before, label, after, correct in rows]


def store_judgments(database: Database, judgments: Iterable[Judgment]) -> None:
    """A new answer to the same question replaces the old one, even after a spreadsheet has trimmed its cells."""
    rows = [(j.iri, *(" ".join(part.split()) for part in (j.before, j.label, j.after)), j.correct) for j in judgments]
    with database.transaction() as connection:
        connection.executemany("INSERT OR REPLACE INTO judgments VALUES (?, ?, ?, ?, ?)", rows)
