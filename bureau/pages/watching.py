"""The watch in the browser: its sources, its list of names and its alerts. Every edit goes to the user's own files."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Form, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from ...document.parsing import parse
from ...document.selection import check_selector, selected
from ...pipeline.watch import project_edits
from ...pipeline.watch.alerts import read_recipients, send_test
from ...pipeline.watch.list_edits import NameList
from ...pipeline.watch.project import Project, Source, read_project
from ...pipeline.watch.sources import Health, read_health
from ...schemas.errors import WebglossError
from ...streams.models.recipes import active_recipe
from ...taxonomy.options import TaxonomyOptions
from ..backend import Backend, TheBackend
from ..messages import Field
from ..rendering import show

router = APIRouter()


_NAMES_SHOWN = 500
_LINES_SHOWN = 200


def _project(backend: TheBackend) -> Project:
    if not backend.settings.has_project:
        raise HTTPException(404, "there is no watch: start `webgloss run` in a folder that has a webgloss.toml")
    return read_project()


TheProject = Annotated[Project, Depends(_project)]


@router.get("/watch")
def sources(request: Request, backend: TheBackend, project: TheProject) -> Response:
    return _sources(request, backend)


@router.post("/watch/add")
def add_source(
    request: Request,
    backend: TheBackend,
    project: TheProject,
    url: Field = "",
    depth: Annotated[int, Form(ge=0)] = 0,
    every: Field = "6h",
) -> Response:
    def add() -> None:
        project_edits.add_source(url, depth, every, allow_private=backend.settings.allow_private)

    return _after(add, lambda problem: _sources(request, backend, 400, problem=problem, typed=url))


@router.post("/watch/change")
def change_source(
    request: Request,
    backend: TheBackend,
    project: TheProject,
    url: Field,
    action: Annotated[Literal["pause", "resume", "remove"], Form()],
) -> Response:
    def change() -> None:
        if action == "remove":
            return project_edits.remove_source(url)
        return project_edits.set_in_source(url, "paused", action == "pause" or None, was=action == "resume" or None)

    return _after(change, lambda problem: _sources(request, backend, 400, problem=problem))


@router.post("/watch/test")
def test_alert(request: Request, backend: TheBackend, project: TheProject, name: Field) -> Response:
    """The form names an alert, and never an address."""
    if not (alert := next((each for each in project.alerts if each.name == name), None)):
        raise HTTPException(404, f"webgloss.toml has no alert {name!r}")
    try:
        send_test(alert)
    except WebglossError as error:
        return _sources(request, backend, 502, problem=f"the test of {name} was not sent: {error}")
    return _sources(request, backend, done=f"A test was sent to {name}.")


@router.get("/watch/source")
def source(request: Request, backend: TheBackend, project: TheProject, url: str, select: str | None = None) -> Response:
    """Try a selector on the stored copy. Nothing is fetched."""
    source, problem, lines = _source(project, url), None, None
    health = read_health(backend.workspace).get(url, Health())
    select, record = (
        (source.select or "" if select is None else select).strip(),
        backend.archive.current(health.page or url),
    )
    try:
        if record and select:
            lines = [each.text for each in selected(parse(backend.archive.page(record)).tree, check_selector(select))]
        elif record:
            lines = record.text.split("\n")
    except WebglossError as error:
        problem = str(error)
    values = {"source": source, "select": select, "record": record, "lines": lines, "most": _LINES_SHOWN}
    return show(request, "source.html", 400 if problem else 200, **values, health=health, problem=problem)


@router.post("/watch/source")
def save_selector(project: TheProject, url: Field, select: Field = "", was: Field = "") -> Response:
    project_edits.set_in_source(url, "select", select.strip() or None, was=was or None)
    return RedirectResponse("/watch", 303)


@router.get("/names")
def names(request: Request, backend: TheBackend, project: TheProject) -> Response:
    return _names(request, backend, project)


@router.post("/names")
def add_name(
    request: Request, backend: TheBackend, project: TheProject, name: Field = "", parent: Field = "", alias: Field = ""
) -> Response:
    try:
        names = _name_list(backend, project)
        file = names.add_alias(name, alias) if alias else names.add_name(name, parent)
    except WebglossError as error:
        return _names(request, backend, project, 400, problem=str(error))
    return _names(request, backend, read_project(), done=f"{alias or name} is now in {file}.")


def troubles(backend: Backend) -> list[str]:
    """A sentence for each part of the watch that needs the user."""
    if not backend.settings.has_project:
        return []
    try:
        urls = [source.url for source in read_project().sources if not source.paused]
    except (WebglossError, OSError) as error:
        return [str(error)]
    healths, recipients = read_health(backend.workspace), read_recipients(backend.workspace)
    found = [f"{url}: {trouble.words}" for url in urls if url in healths and (trouble := healths[url].trouble())]
    return found + [f"The alert {each.alert} was not sent: {each.failure}." for each in recipients if each.failure]


def _after(edit: Callable[[], None], refused: Callable[[str], Response]) -> Response:
    try:
        edit()
    except WebglossError as error:
        return refused(str(error))
    return RedirectResponse("/watch", 303)


def _source(project: Project, url: str) -> Source:
    if not (found := next((source for source in project.sources if source.url == url), None)):
        raise HTTPException(404, f"{url} is no source of this watch")
    return found


def _sources(request: Request, backend: Backend, status: int = 200, **values: Any) -> Response:
    project, healths = read_project(), read_health(backend.workspace)
    rows = [(source, healths.get(source.url, Health())) for source in project.sources]
    return show(
        request,
        "watch.html",
        status,
        **{"problem": None, "done": None, "typed": ""} | values,
        rows=sorted(rows, key=lambda row: (row[0].paused, not (row[1].cause or row[1].trouble()))),
        alerts=project.alerts,
        recipients=read_recipients(backend.workspace),
        moment=lambda seconds: datetime.fromtimestamp(seconds, UTC),
    )


def _name_list(backend: Backend, project: Project) -> NameList:
    recipe = active_recipe(backend.workspace.storage)
    return NameList(project, recipe.sources.options if recipe else TaxonomyOptions())


def _names(request: Request, backend: Backend, project: Project, status: int = 200, **values: Any) -> Response:
    names = _name_list(backend, project)
    concepts = sorted(names.taxonomy.concepts.values(), key=lambda concept: concept.label.casefold())
    entries = [concept for concept in concepts if not concept.is_class]
    return show(
        request,
        "names.html",
        status,
        **{"problem": None, "done": None} | values,
        names=names,
        shown=entries[:_NAMES_SHOWN],
        total=len(entries),
        classes=[concept.label for concept in concepts if concept.iri in names.taxonomy.children][:_NAMES_SHOWN],
        in_use=backend.archive.taxonomy().concepts,
    )
