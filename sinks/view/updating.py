"""Keeping the current view in step with the log."""

from collections import Counter

import msgspec

from ...schemas.models import digest
from ...schemas.records import Annotation
from ...schemas.timestamps import to_micros
from ...schemas.topics import ANNOTATIONS
from ...schemas.urls import site_of
from ...streams.storage.backlog import OUTCOMES
from ...streams.storage.storage import Workspace
from .archive import VIEW_MODEL, day_of

READER = "view"
TABLES = ("view", "view_mentions", "view_failures")

_RECORDS_PER_TRANSACTION = 500


def update_view(workspace: Workspace, model: str) -> set[str]:
    """Bring the view up to date under `model`. Returns the models of the outcomes that were new to it.

    A URL's row is always worked out from the log, so neither the order of the records nor a repeat matters.
    """
    database, log = workspace.database, workspace.log
    if workspace.setting(VIEW_MODEL, str) != model:
        # One transaction, so that no reader sees half of each model.
        with database.transaction():
            for url in database.column("SELECT url FROM view UNION SELECT url FROM records WHERE " + OUTCOMES):
                _refresh(workspace, url, model)
            workspace.remember(VIEW_MODEL, model)
    models: set[str] = set()
    while rows := database.execute(
        f"""SELECT position, url, model FROM records NOT INDEXED
            WHERE position > ? AND {OUTCOMES} ORDER BY position LIMIT ?""",
        log.cursor(READER, ANNOTATIONS) or 0,
        _RECORDS_PER_TRANSACTION,
    ).fetchall():
        with database.transaction():
            for url in {url for _, url, its_model in rows if its_model == model}:
                _refresh(workspace, url, model)
            log.advance(READER, ANNOTATIONS, rows[-1][0])
        models.update(row[2] for row in rows)
    return models


def _refresh(workspace: Workspace, url: str, model: str) -> None:
    database = workspace.database
    position = database.value(
        f"""SELECT iif(topic = 'annotations' AND NOT gone, position, NULL) FROM records
            WHERE {OUTCOMES} AND url = ? AND model = ? ORDER BY fetched_at DESC, topic LIMIT 1""",
        url,
        model,
    )
    shown = database.execute("SELECT position, content FROM view WHERE url = ?", url).fetchone() or (None, None)
    if position == shown[0]:
        return
    value = workspace.log.value_at(position) if position else b""
    content = digest(value.replace(f'"model":"{model}"'.encode(), b"", 1))[:32]
    if content == shown[1]:
        # Most replays leave most pages as they were, and then the store and the index have nothing to do.
        database.execute("UPDATE view SET position = ? WHERE url = ?", position, url)
        return
    database.execute("INSERT OR IGNORE INTO stale VALUES (?)", url)
    if shown[0]:
        for table in TABLES:
            database.execute(f"DELETE FROM {table} WHERE url = ?", url)
    if position:
        _insert(workspace, msgspec.json.decode(value, type=Annotation), position, content)


def _insert(workspace: Workspace, annotation: Annotation, position: int, content: str) -> None:
    url, connection = annotation.url, workspace.database.connection
    workspace.database.execute(
        "INSERT INTO view VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        url,
        site_of(url),
        to_micros(annotation.fetched_at),
        day_of(annotation),
        annotation.title,
        position,
        len(annotation.mentions),
        len(annotation.reviews),
        content,
    )
    labels = {mention.iri: mention.label for mention in annotation.mentions}
    counts = Counter(mention.iri for mention in annotation.mentions)
    connection.executemany(
        "INSERT INTO view_mentions VALUES (?, ?, ?, ?)", [(url, iri, labels[iri], n) for iri, n in counts.items()]
    )
    connection.executemany(
        "INSERT INTO view_failures VALUES (?, ?, ?)",
        [(url, name, cause) for name, cause in annotation.annotator_failures.items()],
    )
