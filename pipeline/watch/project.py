"""The project file, `webgloss.toml`: its sources and alerts, and the options that it gives to the commands."""

import difflib
import logging
import os
import re
import tomllib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import time
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Struct

from ...crawler.frontier.seeds import read_seeds, typed_url
from ...document.selection import check_selector
from ...schemas.crawling import checked_pattern
from ...schemas.errors import WebglossError
from ...schemas.limits import PROJECT_FILE
from ...schemas.timestamps import parse_duration
from ...taxonomy.decoding import decode

T = TypeVar("T", bound=Struct)

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_LISTS = ("ignore", "include", "exclude", "to")
_SHARED = ("every", "ignore")
"""The keys of a source that are no option of a command, and may yet stand at the top for all sources."""

logger = logging.getLogger(__name__)


class Source(Struct, frozen=True, rename="kebab"):
    """A `[[source]]`. What it leaves out is taken from the options."""

    url: str
    depth: int | None = None
    every: str = "6h"
    select: str | None = None
    ignore: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    render: str | None = None
    delay: Annotated[float, msgspec.Meta(ge=0, le=86400)] | None = None
    paused: bool = False
    allow_private: bool = False
    public_only: bool = False

    @property
    def seconds(self) -> float:
        return parse_duration(self.every)


class Alert(Struct, frozen=True):
    """An `[[alert]]`. Its addresses are as written, with their variables."""

    to: tuple[str, ...]
    name: str
    query: str | None = None
    at: time | None = None


class Project(Struct, frozen=True):
    """What the file says. `seeds` and the other keys, in `options`, are as written. The command line checks those."""

    options: dict[str, Any]
    sources: list[Source]
    alerts: list[Alert]
    seeds: list[Any]

    def option(self, name: str) -> Any:
        return next((value for key, value in self.options.items() if nearest(key, [name])[1]), None)

    @property
    def taxonomy(self) -> list[str]:
        return [str(_path(file)) for file in listed(self.option("taxonomy") or [])]

    def stamps(self) -> list[int]:
        """When the file and those that it names were last saved."""
        stamps = []
        for file in (PROJECT_FILE, *listed(self.option("taxonomy") or []), *self.seeds):
            with suppress(OSError, WebglossError):  # an editor may be replacing it, or its variable is not set
                stamps.append(_path(file).stat().st_mtime_ns)
        return stamps


def read_project() -> Project:
    """The project in the current folder."""
    return parse_project(decode(Path(PROJECT_FILE).read_bytes(), PROJECT_FILE, logger.warning))


def parse_project(text: str) -> Project:
    options = _toml(text)

    def take(name: str) -> list[Any]:
        values = [options.pop(key) for key in list(options) if nearest(key, [name])[1]]
        return [each for value in values for each in listed(value)]

    shared = {name: values if name in _LISTS else values[0] for name in _SHARED if (values := take(name))}
    _table(Source, {"url": "localhost", **shared}, "")
    tables, files = take("source"), take("seeds")
    with named_mistakes("`seeds`"):
        seeds = [url for file in files for url in read_seeds(_path(file))]
    sources = [_table(Source, each, f"source {n}, ", shared) for n, each in enumerate(tables, 1)]
    alerts = [_table(Alert, each, f"alert {n}, ", {"name": f"alert {n}"}) for n, each in enumerate(take("alert"), 1)]
    for kind, key, names in (
        ("sources", "url", [s.url for s in sources]),
        ("alerts", "name", [a.name for a in alerts]),
    ):
        if len(set(names)) < len(names):
            raise WebglossError(f"{PROJECT_FILE}: two {kind} have the `{key}` {max(names, key=names.count)}: keep one")
    others = dict.fromkeys(url for url in seeds if all(source.url != url for source in sources))
    return Project(options, sources + [_table(Source, {"url": url}, "", shared) for url in others], alerts, files)


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def nearest(key: str, names: Collection[str]) -> tuple[str, bool]:
    """The name most like a key, and whether the key spells it: in any case, with `_` or `-`, singular or plural."""

    def plain(word: str) -> str:
        return re.sub(r"ies$", "y", re.sub(r"[-_ ]", "", word.lower())).removesuffix("s")

    by_spelling = {plain(name): name for name in names}
    [closest] = difflib.get_close_matches(plain(key), by_spelling, 1, 0)
    return by_spelling[closest], closest == plain(key)


def expanded(text: str) -> str:
    """The text with each `${NAME}` read from the environment."""
    if unset := [name for name in _VARIABLE.findall(text) if not os.environ.get(name)]:
        raise WebglossError(f"the environment variable {unset[0]} is not set")
    return _VARIABLE.sub(lambda found: os.environ[found[1]], text)


@contextmanager
def named_mistakes(place: str) -> Iterator[None]:
    """Say where in the file an error arose."""
    try:
        yield
    except (WebglossError, ValueError, OSError, msgspec.ValidationError) as error:
        raise WebglossError(f"{PROJECT_FILE}, {place}: {error}") from None


def _path(written: Any) -> Path:
    return Path(expanded(str(written))).expanduser()


def _toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        line = (found := re.search(r"line (\d+)", str(error))) and text.split("\n")[int(found[1]) - 1]
        cures = {
            "\xa0": "it has a no-break space, so type its spaces again",
            "```": "remove the lines with ```",
            "\r.": "save the file with Unix or Windows line ends",
            "Unescaped|hex value": "put text that has a backslash in 'single quotes'",
            "Invalid value": 'put text in plain "quotes", and write true and false in lower case',
            "twice|overwrite": "give a key once, and start each source with [[source]] and each alert with [[alert]]",
        }
        cure = next((cure for sign, cure in cures.items() if re.search(sign, f"{error} {line}")), "correct that line")
        raise WebglossError(f"{PROJECT_FILE}: {error}: {cure}") from None


def _table(kind: type[T], table: Any, place: str, defaults: dict[str, Any] | None = None) -> T:
    fields, values = {field.encode_name: field for field in msgspec.structs.fields(kind)}, {}
    if not isinstance(table, dict):
        raise WebglossError(f"{PROJECT_FILE}, {place}is no table: start it with [[{kind.__name__.lower()}]]")
    for key, value in [*(defaults or {}).items(), *table.items()]:
        name, is_right = nearest(key, fields)
        with named_mistakes(f"{place}`{key}`"):
            if not is_right:
                raise WebglossError(
                    f"there is no such key here. The nearest is `{name}`; an option for the whole project"
                    " goes above the first table."
                )
            value = _CHECKS.get(name, lambda value: value)(listed(value) if name in _LISTS else value)
            values[fields[name].name] = msgspec.convert(value, fields[name].type, strict=False)
    if missing := [name for name, field in fields.items() if field.required and not values.get(name)]:
        raise WebglossError(f"{PROJECT_FILE}, {place}`{missing[0]}`: it is missing or empty")
    return kind(**values)


def _every(value: Any) -> str:
    if not parse_duration(str(value)):
        raise WebglossError("it must be more than nothing, such as 6h")
    return value


def _depth(value: Any) -> int:
    if not str(value).isdecimal():
        raise WebglossError(f"{value!r} is no number of links: write 0 for the page alone, or more")
    return int(value)


def _render(value: Any) -> str:
    if value not in ("auto", "always", "never"):
        raise WebglossError('write "auto", "always" or "never"')
    return value


def _time_of_day(value: Any) -> time:
    if not (found := re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)(?::00)?", str(value).strip())):
        raise WebglossError(f'{value!r} is no time of day: write it as "07:30"')
    return time(int(found[1]), int(found[2]))


_CHECKS: dict[str, Callable[[Any], Any]] = {
    "url": lambda value: typed_url(str(value)),
    "depth": _depth,
    "every": _every,
    "select": lambda value: check_selector(str(value)) if value else None,
    "render": _render,
    "at": _time_of_day,
    **dict.fromkeys(("ignore", "include", "exclude"), lambda values: [checked_pattern(str(v)) for v in values]),
}
