"""Questions to the current view about what pages are about. Mirrors count once."""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from ...schemas.errors import WebglossError
from ...streams.models.registry import Registry
from .archive import Archive

_FIRST_CODE_WITH_SUBJECTS = 2
_UNFOLDED = "url NOT IN (SELECT url FROM folded)"


class TopSubject(NamedTuple):
    iri: str
    label: str
    pages: int


class PageAbout(NamedTuple):
    url: str
    title: str | None
    day: str
    score: float


def has_subjects(archive: Archive) -> bool:
    """False while the view is under a model of a release that ranked none."""
    model = archive.model
    return not model or Registry.read(archive.log).spec(model).tagging_code >= _FIRST_CODE_WITH_SUBJECTS


def require_subjects(archive: Archive) -> None:
    if not has_subjects(archive):
        raise WebglossError(
            "an earlier release annotated these pages, and gave them no subjects: run `webgloss replay`"
        )


def subject_iris(archive: Archive) -> list[str]:
    return archive.database.column("SELECT iri FROM view_about")


def top_subjects(archive: Archive, limit: int) -> list[TopSubject]:
    sql = """SELECT iri, label, pages - coalesce(copies, 0) AS once FROM view_about
             LEFT JOIN (SELECT iri, count(*) AS copies FROM folded CROSS JOIN view_subjects USING (url) GROUP BY iri)
             USING (iri) WHERE once ORDER BY once DESC, thousandths DESC, iri LIMIT ?"""
    return [TopSubject(*row) for row in archive.database.execute(sql, limit)]


def pages_about(archive: Archive, iri: str, limit: int) -> tuple[int, list[PageAbout]]:
    """How many there are, and those that are most about it."""
    source = f"FROM view_subjects JOIN view USING (url) WHERE iri = ? AND {_UNFOLDED}"
    rows = archive.database.execute(
        f"SELECT url, title, day, score {source} ORDER BY score DESC, url LIMIT ?", iri, limit
    )
    return archive.database.value(f"SELECT count(*) {source}", iri), [PageAbout(*row) for row in rows]


def subject_scores(archive: Archive, iris: Iterable[str]) -> dict[str, float]:
    """By URL, the highest score that any of `iris` has as the page's subject."""
    sql = "SELECT url, max(score) FROM json_each(?) CROSS JOIN view_subjects ON iri = value GROUP BY url"
    return dict(archive.database.execute(sql, msgspec.json.encode(sorted(iris)).decode()))
