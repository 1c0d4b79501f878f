"""The answers that a user has given about spots."""

from collections.abc import Iterable

from ...schemas.linking import Judgment
from ..storage.database import Database


def stored_judgments(database: Database) -> list[Judgment]:
    """Oldest first. An answer that was changed counts from its change."""
    rows = database.execute("SELECT * FROM judgments ORDER BY rowid")
    return [Judgment(iri, before, label, after, bool(correct)) for iri, before, label, after, correct in rows]


def store_judgments(database: Database, judgments: Iterable[Judgment]) -> None:
    """A new answer to the same question replaces the old one, even after a spreadsheet has trimmed its cells."""
    rows = [(*_key(judgment), judgment.correct) for judgment in judgments]
    with database.transaction() as connection:
        connection.executemany("INSERT OR REPLACE INTO judgments VALUES (?, ?, ?, ?, ?)", rows)


def delete_judgments(database: Database, judgments: Iterable[Judgment]) -> None:
    """Whichever way they were answered."""
    with database.transaction() as connection:
        connection.executemany(
            "DELETE FROM judgments WHERE (iri, before, label, after) = (?, ?, ?, ?)", map(_key, judgments)
        )


def _key(judgment: Judgment) -> tuple[str, ...]:
    return judgment.iri, *(" ".join(part.split()) for part in (judgment.before, judgment.label, judgment.after))
