"""Where the log goes, and how much of it."""

import logging
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import click

from .errors import one_line_errors
from .output import printable

# A variable, so that it reaches the processes that a command starts.
_VERBOSE = "WEBGLOSS_VERBOSE"


class _Formatter(logging.Formatter):
    """Lines in UTC, in which a page's words cannot move the cursor."""

    converter = staticmethod(time.gmtime)

    def format(self, record: logging.LogRecord) -> str:
        return "\n    ".join(map(printable, super().format(record).rstrip().split("\n")))


def start_logging(role: str | None = None) -> None:
    """A command shows our warnings as remarks. A worker, which has a `role`, also says what it does."""
    verbose = os.environ.get(_VERBOSE, "0") not in ("", "0")
    prefix = (
        "%(asctime)s " * bool(role or verbose) + (f"{role} " if role else "") + "%(levelname)s %(name)s: " * verbose
    )
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Formatter(prefix + "%(message)s", "%Y-%m-%dT%H:%M:%SZ"))
    if not verbose:
        handler.addFilter(logging.Filter("webgloss"))
    logging.basicConfig(level=logging.INFO if verbose else logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("webgloss").setLevel(logging.DEBUG if verbose else logging.INFO if role else logging.WARNING)


@contextmanager
def as_worker(role: str) -> Iterator[None]:
    start_logging(role)
    with one_line_errors():
        yield


def _be_verbose(context: click.Context, option: click.Parameter, given: bool) -> None:
    if given:
        os.environ[_VERBOSE] = "1"
        start_logging()


verbose_option = click.Option(
    ["--verbose"], is_flag=True, expose_value=False, callback=_be_verbose, help="Log details, and what libraries log."
)
