"""Data goes to standard output; progress and remarks go to standard error."""

import codecs
import io
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, BinaryIO, TypeVar, cast

import click
import msgspec

from ..schemas.plurals import counted

T = TypeVar("T")

TABLE_ROWS = 50

# A page's words must not move the cursor or recolour the terminal.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def printable(text: object) -> str:
    return _CONTROL.sub(" ", str(text))


def highlighted(text: str, ranges: Sequence[tuple[int, int]], colour: str) -> str:
    text = printable(text)
    for start, end in reversed(ranges):
        text = text[:start] + click.style(text[start:end], bold=True, fg=colour) + text[end:]
    return text


def show(line: str = "") -> None:
    click.echo(printable(line))


def say(line: str = "") -> None:
    click.echo(printable(line), err=True)


class _Terminal(io.RawIOBase):
    """A terminal, to which control characters are written as JSON and Turtle escape them."""

    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")("backslashreplace")

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        text = self._decoder.decode(bytes(data)).replace("\r\n", "\n")
        escaped = _CONTROL.sub(lambda match: match[0] if match[0] in "\n\t" else f"\\u{ord(match[0]):04x}", text)
        sys.stdout.buffer.write(escaped.encode())
        sys.stdout.buffer.flush()
        return len(data)


def data_output() -> BinaryIO:
    """Standard output, for bytes that hold a page's words. A file or a pipe gets them exactly."""
    return cast(BinaryIO, _Terminal()) if sys.stdout.isatty() else sys.stdout.buffer


def show_json(value: Any, *, indent: bool = False) -> None:
    line = msgspec.json.encode(value)
    data_output().write((msgspec.json.format(line) if indent else line) + b"\n")


def table(header: Sequence[str], rows: Iterable[Sequence[object]], write: Callable[[str], None] = show) -> None:
    """Print aligned columns, with numbers to the right and nothing cut or wrapped."""
    body = list(rows)
    numeric = [any(isinstance(row[n], int | float) for row in body) for n in range(len(header))]
    cells = [list(header), *([_cell(value) for value in row] for row in body)]
    widths = [max(len(row[n]) for row in cells) for n in range(len(header))]
    for row in cells if any(header) else cells[1:]:
        aligned = (
            cell.rjust(w) if right else cell.ljust(w) for cell, w, right in zip(row, widths, numeric, strict=True)
        )
        write("  ".join(aligned).rstrip())


def show_rows(
    rows: Iterable[T], as_json: bool, header: Sequence[str], cells: Callable[[T], Sequence[object]], none: str = ""
) -> None:
    """Print JSON lines or a table. In place of a table without rows, it says `none`."""
    if as_json:
        for row in rows:
            show_json(row)
    elif body := list(map(cells, rows)):
        table(header, body)
    elif none:
        say(none)


def show_top(
    rows: Sequence[T], limit: int | None, as_json: bool, header: Sequence[str], cells: Callable[[T], Sequence[object]]
) -> None:
    """As `show_rows`, for a ranking. A table without a `limit` has one of its own."""
    show_rows(shown := rows[: limit or (None if as_json else TABLE_ROWS)], as_json, header, cells)
    if len(shown) < len(rows) and not as_json:
        say(f"… and {len(rows) - len(shown):,} more: give a higher --limit.")


def page_counts(tally: Mapping[str, int]) -> str:
    kinds = ("new", "changed", "unchanged", "retired", "already stored", "erased")
    return ", ".join(f"{tally[kind]:,} {kind}" for kind in kinds if tally[kind] or kind == "new")


def view_counts(pages: int, mentions: int, reviews: int) -> str:
    return f"{counted(pages, 'page')}, {counted(mentions, 'mention')}, {counted(reviews, 'review')}"


def listed(counts: Iterable[tuple[str, int]]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts)


@contextmanager
def progress_bar(doing: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function to call with the pages done and those remaining. Silent unless someone is watching."""
    if not sys.stderr.isatty():
        yield lambda done, remaining: None
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.SpinnerColumn(),
        doing,
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(doing, total=None)
        yield lambda done, remaining: bar.update(task, completed=done, total=done + remaining or None)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return "-" if value is None else f"{value:,}" if isinstance(value, int) else printable(value)
