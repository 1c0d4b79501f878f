"""Cue words and patterns, merged from the language files in `data/`."""

import re
import tomllib
from functools import cache
from pathlib import Path


@cache
def _languages() -> list[dict[str, list[str]]]:
    files = sorted((Path(__file__).parent / "data").glob("*.toml"))
    return [tomllib.loads(file.read_text("utf-8")) for file in files]


def _either(patterns: list[str]) -> str:
    """A group of the patterns, longest first, so that "out of" wins over "of"."""
    ordered = sorted(set(patterns), key=lambda pattern: (-len(pattern), pattern))
    return f"(?:{'|'.join(ordered)})".replace(" ", r"\s")


def _words(key: str) -> str:
    """One group that matches any language's entries under `key`."""
    return _either([entry for language in _languages() for entry in language.get(key, [])])


@cache
def pattern(template: str, exact: bool = False) -> re.Pattern[str]:
    """Compile `template` on first use, with each `<key>` standing for the words under that key.

    An `exact` pattern is several times faster, and is for `lowered` text.
    """
    expression = re.sub(r"(?<!\(\?P)<(\w+)>", lambda key: _words(key[1]), template)
    return re.compile(expression, re.NOFLAG if exact else re.IGNORECASE)


def lowered(text: str) -> str:
    """The text in lower case, with every character at its old offset."""
    return text.lower() if text.isascii() else text.replace("İ", "I").lower()


@cache
def _ordered(key: str) -> re.Pattern[str]:
    columns = zip(*(language[key] for language in _languages() if key in language), strict=True)
    return re.compile("|".join(f"({_either(list(column))})" for column in columns), re.IGNORECASE)


def position(key: str, word: str) -> int | None:
    """Where `word` stands, from 1, in an ordered list such as the months."""
    found = _ordered(key).fullmatch(word)
    return found.lastindex if found else None


def says(key: str, text: str) -> bool:
    """Whether `text` holds one of the entries under `key`, starting and ending on a word's edge."""
    return _entry(key).search(lowered(text)) is not None


@cache
def _entry(key: str) -> re.Pattern[str]:
    return pattern(rf"(?<!\w)<{key}>(?![^\W\d])", exact=True)
