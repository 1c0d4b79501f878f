"""Running a command in a process of its own that starts with its modules loaded, which is most of a small command.

The processes that the command starts are forked from the same server.
"""

import atexit
import ctypes
import gc
import multiprocessing
import os
import sys
import warnings
from functools import cache
from multiprocessing import forkserver
from multiprocessing.context import ForkServerContext, ForkServerProcess
from pathlib import Path
from unittest.mock import patch


def start(folder, arguments, stdout, stderr, before=None):
    """Its output is added to those two files. `before` is called in the process first."""
    process = _Process(target=_run, args=(folder, list(map(str, arguments)), _server(), before))
    process.outputs = stdout, stderr
    process.start()
    return process


def read_from(file):
    sys.stdin = file.open(encoding="utf-8")


class _Process(ForkServerProcess):
    """It has its parent's environment and outputs, as a spawned process has, and not the server's."""

    def poll(self):
        return self.exitcode

    def wait(self, seconds=240):
        """The exit status."""
        self.join(seconds)
        if self.exitcode is None:
            self.kill()
            raise TimeoutError(f"the command took more than {seconds} s")
        return self.exitcode

    def start(self):
        self.environment = dict(os.environ)
        self.outputs = getattr(self, "outputs", None) or multiprocessing.current_process().outputs
        super().start()

    def run(self):
        os.environ.clear()
        os.environ.update(self.environment)
        if os.environ.get("PYTHONWARNINGS") == "ignore":
            warnings.simplefilter("ignore")
        for number, file in enumerate(self.outputs, 1):
            os.dup2(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_APPEND), number)
        super().run()


class _Context(ForkServerContext):
    Process = _Process


@cache
def _server():
    """Start the server, and return what another process needs to reach it."""
    forkserver._forkserver._stop()  # a SPARQL query in this process may have started one with other modules
    forkserver.set_forkserver_preload(["support.preloading"])
    path = os.pathsep.join(filter(None, [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH")]))
    with patch.dict(os.environ, PYTHONPATH=path, OPENBLAS_NUM_THREADS="1"):
        forkserver.ensure_running()
    # multiprocessing would wait for a command that a test has left running.
    atexit.register(lambda: [child.kill() for child in multiprocessing.active_children()])
    return {name: each for name, each in vars(forkserver._forkserver).items() if name.endswith(("address", "authkey"))}


def _run(folder, arguments, server, before):
    assert "support.preloading" in sys.modules, "the server passes over an ImportError"
    from webgloss.cli.main import main

    gc.freeze()  # or else the shutdown would copy and visit all that was loaded
    vars(forkserver._forkserver).update(server, ensure_running=lambda: None)
    multiprocessing.get_context = lambda method=None: _Context()
    os.chdir(folder)
    if before:
        before()
    sys.argv = ["webgloss", *arguments]
    try:
        main()
    except SystemExit as exit:
        status = exit.code or 0
    else:
        status = 0
    # multiprocessing would end us without the interpreter's shutdown, in which the log is closed.
    ctypes.pythonapi.Py_Exit(status)
