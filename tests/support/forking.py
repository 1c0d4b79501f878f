"""Running a command in a process of its own that starts with its modules loaded, which is most of a small command."""

import ctypes
import gc
import multiprocessing
import os
import sys

_CONTEXT = multiprocessing.get_context("forkserver")
_MODULES = "cli.main crawler.ingest.importing crawler.local pipeline.intake pipeline.prune sinks.exports.formats sinks.rdf.sparql"


def start(folder, arguments, stdout, stderr, before=None):
    """Its output is added to those two files. `before` is called in the process first."""
    _CONTEXT.set_forkserver_preload([f"webgloss.{name}" for name in _MODULES.split()])
    process = _CONTEXT.Process(
        target=_run, args=(folder, list(map(str, arguments)), dict(os.environ), stdout, stderr, before)
    )
    process.start()
    return process


def wait(process, seconds):
    """The exit status."""
    process.join(seconds)
    if process.exitcode is None:
        process.kill()
        raise TimeoutError(f"the command took more than {seconds} s")
    return process.exitcode


def _run(folder, arguments, environment, stdout, stderr, before):
    from webgloss.cli.main import main

    gc.freeze()  # or else the shutdown would copy and visit all that was loaded
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for number, file in ((1, stdout), (2, stderr)):
        os.dup2(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_APPEND), number)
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
