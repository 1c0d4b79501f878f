"""Running a command in a process that is killed, or held, at a chosen point."""

import os
import signal
import sys
from contextlib import contextmanager
from functools import partial
from importlib import import_module

from . import forking


def start(folder, arguments, *, after=None, at_step=None, stop=signal.SIGKILL):
    """It gets the signal when the method `after` (module, class, name) returns, or else before its nth lasting step."""
    (said := folder / "said.txt").write_text("")
    return forking.start(folder, arguments, said, said, partial(_prepare, after, at_step, stop))


def run(folder, *arguments, **options):
    """The exit status, and what it said."""
    return start(folder, arguments, **options).wait(), (folder / "said.txt").read_text()


def _prepare(after, at_step, stop):
    if after:
        _signal_after(getattr(import_module(f"webgloss.{after[0]}"), after[1]), after[2], stop)
    if at_step:
        _signal_at_step(at_step, stop)


def _signal_after(kind, name, stop):
    method = getattr(kind, name)

    def then_signal(*arguments, **options):
        result = method(*arguments, **options)
        setattr(kind, name, method)
        os.kill(os.getpid(), stop)
        return result

    setattr(kind, name, then_signal)


def _signal_at_step(number, stop):
    """A step is the end of a transaction, or a file or folder that is made, renamed or cleared away."""
    from webgloss.streams.storage.database import Database

    left, transaction = [number], Database.transaction

    def step():
        left[0] -= 1
        if not left[0]:
            os.kill(os.getpid(), stop)

    @contextmanager
    def counted(self):
        with transaction(self) as connection:
            yield connection
        step()

    Database.transaction = counted
    sys.addaudithook(lambda event, _: step() if event in ("os.rename", "os.mkdir", "shutil.rmtree") else None)
