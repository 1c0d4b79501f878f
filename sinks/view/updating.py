"""Keeping the current view in step with the log."""

from collections import Counter
from collections.abc import Iterable

from ...schemas.records import Annotation
from ...schemas.timestamps import to_micros
from ...schemas.topics import ANNOTATIONS
from ...schemas.urls import site_of
from ...streams.storage.database import Database
from ...streams.storage.log import SINKS_READER
from ...streams.storage.outcomes import newest_outcome, outcomes_after, settled_urls
from ...streams.storage.storage import Storage
from .archive import VIEW_MODEL, day_of

_TABLES = ("view", "view_mentions", "view_subjects", "view_failures")
_RECORDS_PER_TRANSACTION = 500


def update_view(storage: Storage, model: str) -> set[str]:
    """Bring the view up to date under `model`. Returns the models of the outcomes that were new to it.

    A URL's row is always worked out from the log, so neither the order of the records nor a repeat matters.
    """
    database, log = storage.database, storage.log
    seen = 0
    if storage.settings.get(VIEW_MODEL, str) != model:
        # One transaction, so that no reader sees half of each model.
        with database.transaction():
            for url in sorted({*database.column("SELECT url FROM view"), *settled_urls(log)}):
                _refresh(storage, url, model)
            storage.settings.set(VIEW_MODEL, model)
            seen = log.last_position()
    models: set[str] = set()
    while outcomes := outcomes_after(log, log.cursor(SINKS_READER, ANNOTATIONS) or 0, _RECORDS_PER_TRANSACTION):
        with database.transaction():
            for url in {outcome.url for outcome in outcomes if outcome.model == model and outcome.position > seen}:
                _refresh(storage, url, model)
            log.advance(SINKS_READER, ANNOTATIONS, outcomes[-1].position)
        models.update(outcome.model for outcome in outcomes)
    return models


def refresh_urls(storage: Storage, urls: Iterable[str], model: str) -> None:
    """After outcomes of theirs have left the log. The stores are to hear of each one."""
    with storage.database.transaction():
        for url in urls:
            _refresh(storage, url, model)
            storage.database.execute("INSERT OR IGNORE INTO stale VALUES (?)", url)


def forget_view(storage: Storage) -> None:
    with storage.database.transaction():
        for table in (*_TABLES, "stale"):
            storage.database.execute(f"DELETE FROM {table}")
        storage.log.forget_cursor(SINKS_READER)
        storage.settings.remove(VIEW_MODEL)


def stale_urls(database: Database, limit: int = -1) -> list[str]:
    """Those whose place in the view has changed since the stores last heard of them."""
    return database.column("SELECT url FROM stale LIMIT ?", limit)


def clear_stale(database: Database) -> None:
    database.execute("DELETE FROM stale")


def _refresh(storage: Storage, url: str, model: str) -> None:
    database, outcome = storage.database, newest_outcome(storage.log, url, model)
    position = outcome.position if outcome and outcome.has_page else None
    shown = database.execute("SELECT position, content FROM view WHERE url = ?", url).fetchone() or (None, None)
    if position == shown[0]:
        return
    content = str(outcome.content or -outcome.position) if outcome and position else ""
    if content == shown[1]:
        # Most replays leave most pages as they were, and then the store and the index have nothing to do.
        database.execute("UPDATE view SET position = ? WHERE url = ?", position, url)
        return
    database.execute("INSERT OR IGNORE INTO stale VALUES (?)", url)
    if shown[0]:
        for table in _TABLES:
            database.execute(f"DELETE FROM {table} WHERE url = ?", url)
    if position:
        _insert(database, storage.log.record_at(ANNOTATIONS, position), position, content)


def _insert(database: Database, annotation: Annotation, position: int, content: str) -> None:
    url, connection = annotation.url, database.connection
    database.execute(
        "INSERT INTO view VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        url,
        site_of(url),
        to_micros(annotation.fetched_at),
        day_of(annotation),
        annotation.title,
        position,
        len(annotation.mentions),
        len(annotation.reviews),
        content,
        bool(annotation.published),
    )
    labels = {mention.iri: mention.label for mention in annotation.mentions}
    counts = Counter(mention.iri for mention in annotation.mentions)
    connection.executemany(
        "INSERT INTO view_mentions VALUES (?, ?, ?, ?)", [(url, iri, labels[iri], n) for iri, n in counts.items()]
    )
    connection.executemany(
        "INSERT INTO view_subjects VALUES (?, ?, ?, ?)", [(url, s.iri, s.label, s.score) for s in annotation.subjects]
    )
    connection.executemany(
        "INSERT INTO view_failures VALUES (?, ?, ?)",
        [(url, name, cause) for name, cause in annotation.annotator_failures.items()],
    )
