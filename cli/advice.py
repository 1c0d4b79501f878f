"""Hints on what to run next, and warnings about the model."""

import shlex
from collections.abc import Sequence
from dataclasses import fields

from ..pipeline.dominance import dominant_concept
from ..pipeline.models import needs_replay, prepare_model
from ..pipeline.workspace import Workspace
from ..schemas.crawling import CrawlRequest
from ..schemas.errors import WebglossError
from ..schemas.limits import DEFAULT_WORKSPACE
from ..streams.models.recipes import ModelOverrides
from .output import say


def command_line(workspace: Workspace, command: str, overrides: ModelOverrides | None = None) -> str:
    """A command that the user can paste."""
    words = ["webgloss", *command.split()]
    for field in fields(overrides) if overrides else ():
        value = getattr(overrides, field.name)
        for each in value if isinstance(value, tuple) else () if value is None else (value,):
            words += [f"--{field.name.replace('_', '-')}", str(each)]
    if str(workspace.path) != DEFAULT_WORKSPACE:
        words += ["--workspace", str(workspace.path)]
    return shlex.join(words)


def unerased(workspace: Workspace, requests: Sequence[CrawlRequest]) -> list[CrawlRequest]:
    """The seeds that may be crawled. It tells of each other one, and fails if none is left."""
    erased, kept, notes = workspace.topics.erased(refresh=True), [], []
    for request in requests:
        if order := erased.standing(request.link.url):
            lifting = command_line(workspace, f"erasures --lift {order.address}")
            notes.append(f"{request.link.url} is erased, and is not crawled. To let it in again, run: {lifting}")
        else:
            kept.append(request)
    for note in notes if kept else notes[:-1]:
        say(note)
    if not kept:
        raise WebglossError(notes[-1])
    return kept


def settle_model(workspace: Workspace, overrides: ModelOverrides) -> None:
    prepare_model(workspace, overrides)
    notice_edits(workspace, overrides)


def warn_of_dominance(workspace: Workspace) -> None:
    if dominant := dominant_concept(workspace.archive):
        say(
            f"Warning   {dominant.label!r} has {dominant.share:.0%} of all links. If the pages are not about it, one of"
            " its labels means something else: `webgloss taxonomy FILE` lists the everyday words."
        )


def notice_edits(workspace: Workspace, overrides: ModelOverrides | None = None) -> None:
    if needs_replay(workspace, overrides or ModelOverrides()):
        say("The taxonomy, annotators or options differ from the active model's. Carrying on with the active model.")
        say(f"To switch, run: {command_line(workspace, 'replay', overrides)}")
