"""Telling the user what to run next."""

import shlex
from dataclasses import fields

from ..streams.consuming import DEFAULT_WORKSPACE
from ..streams.recipes import Changes, needs_replay, prepare_model
from ..streams.workspace import Workspace
from .output import say


def command_line(workspace: Workspace, command: str, changes: Changes | None = None) -> str:
    """A command that the user can paste."""
    words = ["webgloss", *command.split()]
    for field in fields(changes) if changes else ():
        value = getattr(changes, field.name)
        for each in value if isinstance(value, tuple) else () if value is None else (value,):
            words += [f"--{field.name.replace('_', '-')}", str(each)]
    if str(workspace.path) != DEFAULT_WORKSPACE:
        words += ["--workspace", str(workspace.path)]
    return shlex.join(words)


def settle_model(workspace: Workspace, changes: Changes) -> None:
    prepare_model(workspace, changes)
    notice_edits(workspace, changes)


def notice_edits(workspace: Workspace, changes: Changes | None = None) -> None:
    if needs_replay(workspace, changes or Changes()):
        say("The taxonomy, annotators or options differ from the active model's. Carrying on with the active model.")
        say(f"To switch, run: {command_line(workspace, 'replay', changes)}")
