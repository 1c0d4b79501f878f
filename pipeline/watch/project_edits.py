"""Edits to `webgloss.toml`. They go by whole statements, since tomlkit reorders sources that stand among alerts."""

import json
import re
import tomllib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...crawler.fetching.addresses import is_private_name
from ...crawler.frontier.seeds import typed_url
from ...crawler.urls import hostname_of
from ...schemas.errors import WebglossError
from ...schemas.limits import PROJECT_FILE
from ...schemas.urls import site_of
from .project import nearest, parse_project, read_project
from .rewriting import ended, newline_of, rewrite


def add_source(typed: str, depth: int, every: str, *, allow_private: bool) -> str:
    """Add a source that came through a form, and return its URL. It gets no trust that its host has not already."""
    url, project = typed_url(typed), read_project()
    is_trusted = any(site_of(each.url) == site_of(url) and not each.public_only for each in project.sources)
    allow_private = allow_private or project.option("allow-private") is True
    if not (is_trusted or allow_private) and is_private_name(hostname_of(site_of(url))):
        raise WebglossError(f"{site_of(url)} has a private address, which only {PROJECT_FILE} itself may name")
    if any(each.url == url for each in project.sources):
        raise WebglossError(f"{url} is a source already")
    values = {"url": url, "depth": depth, "every": every} | ({} if is_trusted else {"public-only": True})
    lines = ["", "[[source]]", *(f"{key} = {_written(value)}" for key, value in values.items())]
    _edit(lambda statements, newline: statements.extend(line + newline for line in lines))
    return url


def remove_source(url: str) -> None:
    """Its lines go. The comments that have a line of their own stay, since they may be about what follows."""

    def remove(statements: list[str], newline: str) -> None:
        places = _source(statements, url)
        has_gap = places[0] and not statements[places[0] - 1].strip()
        is_last = not "".join(statements[places[-1] + 1 : places[-1] + 2]).strip()
        for place in reversed([places[0] - 1] * bool(has_gap and is_last) + places):
            del statements[place]

    _edit(remove)


def set_in_source(url: str, key: str, value: Any, *, was: Any) -> None:
    """Set a key, or with None remove it. `was` is the value that the user has seen."""

    def change(statements: list[str], newline: str) -> None:
        places = _source(statements, url)
        found = _with_key(statements, places[1:], key)
        if (_value(statements[found]) or None if found else None) not in (was, value):
            raise WebglossError(f"the `{key}` of {url} was edited meanwhile, and is left as it is: look at it again")
        indent = re.sub(r"\S.*", "", statements[places[1]], flags=re.S)
        line = "" if value is None else f"{indent}{key} = {_written(value)}"
        if found:
            rest = _split(statements[found])[1]
            statements[found] = line + rest if line or rest.strip() else ""
        elif line:
            statements.insert(places[-1] + 1, line + newline)

    _edit(change)


def add_taxonomy(file: str) -> None:
    def add(statements: list[str], newline: str) -> None:
        place = _with_key(statements, list(range(len(statements))), "taxonomy")
        assert place is not None
        code, rest = _split(statements[place])
        start = code[:-1] if code.endswith("]") else re.sub(r"=\s*", r"\g<0>[", code, count=1)
        statements[place] = next(filter(_parses, (f"{start}{comma}{_written(file)}]" for comma in (", ", "")))) + rest

    _edit(add)


def _edit(change: Callable[[list[str], str], None]) -> None:
    def edit(text: str, encode: Callable[[str], bytes]) -> bytes:
        parse_project(text)
        statements = [""]
        for line in re.findall(r".*\n", ended(text)):
            statements[-1] += line
            statements += [""] if _parses(statements[-1]) else []
        change(statements := statements[:-1], newline_of(text))
        parse_project(edited := "".join(statements))
        return encode(edited)

    rewrite(Path(PROJECT_FILE), edit)


def _source(statements: list[str], url: str) -> list[int]:
    """The places of a source's heading and keys."""
    tables: list[list[int]] = [[]]
    for place, statement in enumerate(statements):
        tables += [[]] if statement.lstrip().startswith("[") else []
        tables[-1] += [place] if tomllib.loads(statement) else []
    for places in tables[1:]:
        found = _with_key(statements, places[:1], "source") is not None and _with_key(statements, places[1:], "url")
        if found and typed_url(_value(statements[found])) == url:
            return places
    raise WebglossError(f"{PROJECT_FILE} has no [[source]] with the url {url}: edit the file that lists it")


def _with_key(statements: list[str], places: list[int], name: str) -> int | None:
    return next((n for n in places if any(nearest(key, [name])[1] for key in tomllib.loads(statements[n]))), None)


def _value(statement: str) -> Any:
    return next(iter(tomllib.loads(statement).values()))


def _split(statement: str) -> tuple[str, str]:
    """A statement's key with its value, and then its comment and the end of its line."""
    cuts = (found.start() for found in re.finditer(r"[ \t]*(?:#|\r?\n)", statement))
    cut = next(cut for cut in cuts if _parses(statement[:cut]))
    return statement[:cut], statement[cut:]


def _parses(text: str) -> bool:
    with suppress(tomllib.TOMLDecodeError):
        return tomllib.loads(text) is not None
    return False


def _written(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
