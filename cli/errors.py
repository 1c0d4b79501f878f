"""Whatever stops a command becomes one line, with no traceback."""

import errno
import os
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from ..schemas.errors import Refusal, WebglossError, is_disk_full
from .output import say


@contextmanager
def one_line_errors() -> Iterator[None]:
    try:
        yield
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "webgloss"
        _stop(f"{error.format_message()} See `{command} --help`.", 2)
    except (click.Abort, KeyboardInterrupt):
        _stop("interrupted: the same command goes on from here", 130)
    except (WebglossError, Refusal, click.ClickException) as error:
        _stop(str(error))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        if os.environ.get("WEBGLOSS_DEBUG"):
            raise
        _stop(_explain(error))


def _explain(error: Exception) -> str:
    if is_disk_full(error):
        return "the disk is full: free some space and run the command again; what was stored is safe"
    if "readonly database" in str(error):
        return "the workspace is read-only: copy it, or use another --workspace"
    if isinstance(error, sqlite3.Error):
        return f"cannot use the workspace ({error}): check whether its disk is full, and its permissions"
    if isinstance(error, OSError) and error.errno == errno.EMFILE:
        return "too many files are open: raise the limit with `ulimit -n 4096`, and run the command again"
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}: check the path"
    if type(error).__module__.startswith(("kafka.", "aiokafka.")):
        return f"Kafka failed ({error}): check the broker, then run the command again; nothing is lost"
    return f"{type(error).__name__}: {error}: set WEBGLOSS_DEBUG=1 to see where this arose"


def _stop(message: str, status: int = 1) -> None:
    say(f"webgloss: {' '.join(message.split())}")
    sys.exit(status)
