"""Running a command in a process that is killed, or held, at a chosen point. It starts with the libraries loaded."""

import multiprocessing
import os
import signal
import sys
from contextlib import contextmanager
from importlib import import_module

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    [f"webgloss.{name}" for name in ("cli.main", "pipeline.intake", "pipeline.prune", "sinks.rdf.sparql")]
)


def start(folder, arguments, *, after=None, at_step=None, stop=signal.SIGKILL):
    """It gets the signal when the method `after` (module, class, name) returns, or else before its nth lasting step."""
    environment = {name: value for name, value in os.environ.items() if name.startswith(("WEBGLOSS", "AWS"))}
    process = _CONTEXT.Process(target=_run, args=(folder, list(map(str, arguments)), environment, after, at_step, stop))
    process.start()
    return process


def run(folder, *arguments, **options):
    """The exit status, and what it said."""
    process = start(folder, arguments, **options)
    process.join(240)
    return process.exitcode, (folder / "said.txt").read_text()


def _run(folder, arguments, environment, after, at_step, stop):
    from webgloss.cli.main import main

    os.chdir(folder)
    os.environ.update(environment)
    said = os.open("said.txt", os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
    os.dup2(said, 1)
    os.dup2(said, 2)
    if after:
        _signal_after(getattr(import_module(f"webgloss.{after[0]}"), after[1]), after[2], stop)
    if at_step:
        _signal_at_step(at_step, stop)
    sys.argv = ["webgloss", *arguments]
    main()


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
