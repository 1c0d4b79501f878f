"""Running a worker's roles, each in a process of its own."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import cast

from ...schemas.errors import WebglossError
from ...streams.runners.kafka.cluster import WORKER_PATIENCE_SECONDS
from ...streams.runners.kafka.metrics import serve_metrics
from ...streams.runners.kafka.watching import watching
from ...streams.runners.killable import exit_with_parent
from ..workspace import Workspace

Surround = Callable[[str], AbstractContextManager[None]]
"""Given a role's name, sets up its process: where its log goes, and what becomes of an error."""


@dataclass(frozen=True)
class Role:
    """One process of `webgloss worker`, with its options."""

    name: str
    workspace: Path
    page_seconds: float
    session_seconds: float
    metrics_host: str
    metrics_port: int | None


def processes_for(names: Sequence[str], workers: int, options: Role) -> list[Role]:
    """Each process that `worker` runs for those roles. Each takes the next port for its metrics."""
    names = [name for name in dict.fromkeys(names) for _ in range(1 if name in ("crawler", "sinks") else workers)]
    port = options.metrics_port
    roles = [replace(options, name=name, metrics_port=port and port + n) for n, name in enumerate(names)]
    # The view worker that `sinks` brings along was not asked for, so it takes no port.
    if "sinks" in names and "view" not in names:
        roles.append(replace(options, name="view", metrics_port=None))
    return roles


def run_roles(roles: list[Role], surround: Surround) -> None:
    """Run the roles until one ends, and then stop the others, so that a supervisor restarts them all."""
    if len(roles) == 1:
        with surround(roles[0].name):
            return _run(roles[0])
    stopping = threading.Event()
    _stop_on_signals(stopping)
    processes = [multiprocessing.get_context("spawn").Process(target=_child, args=(role, surround)) for role in roles]
    for process in processes:
        process.start()
    # A process still counts as alive for a moment after its sentinel is ready.
    by_sentinel = {process.sentinel: (role, process) for role, process in zip(roles, processes, strict=True)}
    while not (ended := wait(by_sentinel, 0.2)) and not stopping.is_set():
        pass
    for process in processes:
        process.terminate()
    for process in processes:
        process.join()
    if not stopping.is_set():
        role, process = by_sentinel[cast(int, ended[0])]
        sys.exit(process.exitcode if (process.exitcode or 0) > 0 else f"webgloss: the {role.name} worker was killed")
    return None


@contextmanager
def lent_roles(options: Role) -> Iterator[Callable[[str], None]]:
    """Gives a function that sees to it that a role runs, until the block ends."""
    processes: dict[str, BaseProcess] = {}

    def start(name: str) -> None:
        if name not in processes:
            arguments = replace(options, name=name), nullcontext
            processes[name] = multiprocessing.get_context("spawn").Process(target=_child, args=arguments)
            processes[name].start()
        elif not processes[name].is_alive():
            raise WebglossError(f"the {name} worker has stopped: run `webgloss worker {name}` to see why")

    try:
        yield start
    finally:
        for process in processes.values():
            process.terminate()
        for process in processes.values():
            process.join()


def _child(role: Role, surround: Surround) -> None:
    # Ctrl-C is for the parent, which passes it on once.
    os.setpgrp()
    exit_with_parent()
    with surround(role.name):
        _run(role)


def _run(role: Role) -> None:
    if role.metrics_port:
        serve_metrics(role.metrics_host, role.metrics_port)
    workspace = Workspace(role.workspace)
    kafka = workspace.kafka
    kafka.cluster.patience = WORKER_PATIENCE_SECONDS
    stopping = threading.Event()
    with watching(kafka, role.name, stopping, measure_lag=bool(role.metrics_port)):
        _stop_on_signals(stopping)
        if role.name == "sinks":
            from .sinks_worker import run_sinks

            run_sinks(workspace, stopping, role.session_seconds)
        elif role.name == "crawler":
            from ...crawler.cluster import run_cluster_crawler

            run_cluster_crawler(kafka, stopping, role.session_seconds)
        elif role.name == "view":
            from ...streams.runners.kafka.view_worker import run_view
            from ..erasing import answer_orders

            run_view(kafka, stopping, role.page_seconds, role.session_seconds, partial(answer_orders, workspace))
        else:
            from ...streams.runners.kafka.stage_worker import run_stage

            run_stage(kafka, role.name, stopping, role.page_seconds, role.session_seconds)


def _stop_on_signals(stopping: threading.Event) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
