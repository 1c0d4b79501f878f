"""The view stage on the workspace's log, with the view's tables as its sink."""

from collections import Counter
from functools import partial

from ...schemas.models import Activated
from ...schemas.records import Annotation
from ...schemas.timestamps import to_micros
from ...schemas.topics import ANNOTATIONS
from ...schemas.urls import site_of
from ...streams.runners.view import View, shown_model
from ...streams.storage.database import Database
from ...streams.storage.log import Log
from ...streams.storage.outcomes import Outcome
from ...streams.storage.storage import Storage
from .archive import day_of

_TABLES = ("view", "view_mentions", "view_subjects", "view_failures")


def workspace_view(storage: Storage) -> View:
    """The view stage that writes `current`, `changes` and the tables in one transaction, for the writer alone."""
    return View(storage, storage.log.publish, partial(_show, storage.log))


def update_view(storage: Storage, active: Activated) -> None:
    view = workspace_view(storage)
    if shown_model(storage) != active.model:
        with storage.database.transaction():  # so that no reader sees half of each model
            while view.switch(active):
                pass
    while view.follow(active):
        pass


def remake_view(storage: Storage, active: Activated) -> None:
    """Empty the tables, and have the view stage show every URL again."""
    with storage.database.transaction():
        for table in _TABLES:
            storage.database.execute(f"DELETE FROM {table}")
        workspace_view(storage).recheck()
        update_view(storage, active)


def _show(log: Log, outcome: Outcome, annotation: Annotation | None) -> None:
    database, url = log.database, outcome.url
    if content := database.value("SELECT content FROM view WHERE url = ?", url):
        if content == outcome.content:
            database.execute("UPDATE view SET position = ? WHERE url = ?", outcome.position, url)
            return
        for table in _TABLES:
            database.execute(f"DELETE FROM {table} WHERE url = ?", url)
    if outcome.has_page:
        _insert(database, annotation or log.record_at(ANNOTATIONS, outcome.position), outcome)


def _insert(database: Database, annotation: Annotation, outcome: Outcome) -> None:
    url, connection = annotation.url, database.connection
    database.execute(
        "INSERT INTO view VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        url,
        site_of(url),
        to_micros(annotation.fetched_at),
        day_of(annotation),
        annotation.title,
        outcome.position,
        len(annotation.mentions),
        len(annotation.reviews),
        outcome.content,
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
