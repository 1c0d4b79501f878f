"""The options in `webgloss.toml`, as the defaults of every command."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import click

from ..pipeline.watch.project import Project, expanded, listed, named_mistakes, nearest
from ..schemas.errors import WebglossError
from ..schemas.timestamps import parse_duration

_SETTING_COMMANDS = ("run", "worker")
"""Their options may stand at the top of the file. Any other goes in a table that is named after its command."""
_NOT_SETTINGS = ("once", "drop-annotator")
_OTHER_KEYS = ("source", "alert", "every", "ignore", "seeds")


def default_map(context: click.Context, project: Project) -> dict[str, Any]:
    """For each command the values of its parameters, all checked."""
    root = context.find_root().command
    assert isinstance(root, click.Group)
    settings = {
        flag: option
        for name in _SETTING_COMMANDS
        for flag, option in _flags(root.commands[name])
        if flag not in _NOT_SETTINGS
    }
    shared, tables = {}, {}
    for key, value in project.options.items():
        if isinstance(value, dict) and key in root.commands:
            flags = dict(_flags(root.commands[key]))
            tables[key] = dict(_setting(context, flags, f"[{key}] ", *each) for each in value.items())
        elif not nearest(key, settings)[1] and (owner := _command_with(root, key)):
            with named_mistakes(f"`{key}`"):
                raise WebglossError(f"it is an option of one command: put it under [{owner}], or in its own table")
        else:
            shared.update([_setting(context, settings, "", key, value)])

    def defaults(name: str, command: click.Command) -> dict[str, Any]:
        # `prune --host` erases a host, and has nothing to do with the bureau's.
        given = {key: value for key, value in shared.items() if (name, key) != ("prune", "host")}
        given |= tables.get(name, {})
        values = {str(option.name): given[flag] for flag, option in _flags(command) if flag in given}
        return values | {inner: defaults(name, each) for inner, each in getattr(command, "commands", {}).items()}

    found = {name: defaults(name, command) for name, command in root.commands.items()}
    found["taxonomy"] |= {"files": shared["taxonomy"]} if "taxonomy" in shared else {}
    return found


def _flags(command: click.Command) -> Iterator[tuple[str, click.Option]]:
    for option in command.params:
        if isinstance(option, click.Option):
            yield from ((flag.lstrip("-"), option) for flag in (*option.opts, *option.secondary_opts))
    for inner in getattr(command, "commands", {}).values():
        yield from _flags(inner)


def _command_with(root: click.Group, key: str) -> str | None:
    return next((name for name, each in root.commands.items() if key.replace("_", "-") in dict(_flags(each))), None)


def _setting(
    context: click.Context, flags: dict[str, click.Option], table: str, key: str, value: Any
) -> tuple[str, Any]:
    """An option's own flag, and its default. One with a variable is read only by a command that takes it."""
    flag, is_right = nearest(key, [*flags, *(() if table else _OTHER_KEYS)])
    with named_mistakes(f"{table}`{key}`"):
        if not is_right:
            raise WebglossError(f"there is no such key. The nearest is `{flag}`.")
    read = partial(_value, context, flags[flag], flag, f"{table}`{key}`", value)
    return flags[flag].opts[0].lstrip("-"), read if "${" in str(value) else read()


def _value(context: click.Context, option: click.Option, flag: str, place: str, value: Any) -> Any:
    """The value as it would be typed after the option."""
    with named_mistakes(place):
        if any(isinstance(each, dict | list) for each in listed(value)) or not (
            option.multiple or len(listed(value)) == 1
        ):
            raise WebglossError("it takes text or a number" + (", or a list of them" if option.multiple else ""))
        words = [expanded(str(each)) for each in listed(value)]
        if option.metavar in ("FILE", "DIR"):
            words = [str(Path(word).expanduser()) for word in words]
        if option.metavar == "SECONDS":
            with suppress(WebglossError):
                words = [str(parse_duration(words[0]))]
        typed = words if option.multiple else words[0]
        try:
            converted = option.type_cast_value(context, typed)
        except click.BadParameter as error:
            raise WebglossError(error.message) from None
        return converted != (f"--{flag}" in option.secondary_opts) if option.is_flag else typed
