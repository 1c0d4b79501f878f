"""SPARQL over a snapshot of the store. Oxigraph cannot cancel a query, so each has a process that we can kill."""

import multiprocessing
import os
import resource
import signal
import tempfile
from dataclasses import dataclass
from datetime import datetime
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from pyoxigraph import DefaultGraph, NamedNode, Store

from ...schemas.errors import WebglossError
from ...schemas.vocabulary import PREFIXES, TAXONOMY_GRAPH
from ...streams.runners.worker_process import exit_with_parent
from ...streams.storage.storage import Storage
from ..stamps import StoreState, reading, store_error, store_state
from ..view.archive import Archive
from . import sparql_rules
from .past import add_past_view
from .sparql_results import CSV, TURTLE, Answer, written
from .store import FOLDER, snapshot

_MEMORY_BYTES = 4 * 2**30
_START_SECONDS = 120


class QueryTimeout(WebglossError):
    pass


@dataclass(frozen=True)
class Limits:
    """The most that one query may take and give."""

    seconds: float
    rows: int


@dataclass(frozen=True)
class Question:
    """A query. `table_type` is the media type for SELECT and ASK; `graph_type` for CONSTRUCT and DESCRIBE."""

    query: str
    at: datetime | None = None
    table_type: str = CSV
    graph_type: str = TURTLE
    default_graphs: tuple[str, ...] = ()
    named_graphs: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Source:
    """A workspace, the query's own links to its snapshot, and what the stores held just before those were made."""

    workspace: Path
    folder: Path | None
    state: StoreState | None


def ask(workspace: Path, question: Question, limits: Limits) -> Answer:
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__])
    ours, theirs = context.Pipe(duplex=False)
    state = store_state(storage := Storage(workspace))
    with snapshot(storage) as folder, ours:
        source = _Source(workspace, folder, state)
        process = context.Process(target=_serve, args=(theirs, source, question, limits.rows), daemon=True)
        process.start()
        theirs.close()
        try:
            # The first message says that the process is up: starting it is not the query's time.
            if not (ours.poll(_START_SECONDS) and ours.recv() and ours.poll(limits.seconds)):
                raise QueryTimeout(
                    f"the query took more than {limits.seconds:g} s: narrow it, or raise --query-timeout"
                )
            answer = ours.recv()
        except EOFError:
            raise WebglossError("the query needs too much memory, or nests too deeply: simplify it") from None
        finally:
            process.kill()
            process.join()
    if isinstance(answer, WebglossError):
        raise answer
    return answer


def _serve(parent: Connection, source: _Source, question: Question, max_rows: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    exit_with_parent()
    if resource.getrlimit(resource.RLIMIT_DATA)[0] == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # Rust reports its own death, and the parent says it better
    parent.send(True)
    try:
        parent.send(_answer(source, question, max_rows))
    except WebglossError as error:
        parent.send(error)
    except SyntaxError as error:
        parent.send(WebglossError(f"the query is not SPARQL ({_shortened(error)}): correct it there"))
    except Exception as error:
        if isinstance(error, OSError) or "corrupt" in str(error).lower():
            parent.send(store_error(source.workspace / FOLDER, f"is damaged ({_shortened(error)})"))
        else:
            parent.send(WebglossError(f"the query failed ({_shortened(error)}): check it"))


def _answer(source: _Source, question: Question, max_rows: int) -> Answer:
    workspace, folder = source.workspace, source.folder
    query, taxonomy = question.query.removeprefix("\ufeff"), NamedNode(TAXONOMY_GRAPH)
    has_from = sparql_rules.check(query)
    for iri in (*question.default_graphs, *question.named_graphs):
        sparql_rules.check_graph(iri)
    dataset: dict[str, Any] = {"default_graph": [DefaultGraph(), taxonomy]}
    if folder and question.at:
        tempfile.tempdir = str(folder.parent)  # we will be killed, and the parent clears this away
        with reading(workspace / FOLDER):
            store = _writable(folder)
        view, graphs = add_past_view(store, source.state, Archive(Storage(workspace)), question.at)
        dataset = {"default_graph": [view, taxonomy], "named_graphs": [*graphs, taxonomy]}
    else:
        with reading(workspace / FOLDER):
            store = Store.read_only(str(folder)) if folder else Store()
    if question.default_graphs or question.named_graphs:
        dataset["default_graph"] = [NamedNode(iri) for iri in question.default_graphs]
        dataset["named_graphs"] = [NamedNode(iri) for iri in question.named_graphs]
    elif has_from:
        dataset = {}
    results = store.query(query, prefixes=PREFIXES, **dataset)
    return written(results, question.table_type, question.graph_type, max_rows)


def _writable(folder: Path) -> Store:
    """Our snapshot is links. RocksDB never changes a table file, so only its few small files need copying."""
    for file in [file for file in folder.iterdir() if file.suffix != ".sst"]:
        content = file.read_bytes()
        file.unlink()
        file.write_bytes(content)
    return Store(folder)


def _shortened(error: Exception) -> str:
    """Oxigraph goes on to list every character that could have come next."""
    message = " ".join(str(error).split())
    if "Prefix not found" in message:
        return f"{message.partition(': ')[0]}: a prefix that has no PREFIX line"
    return message if len(message) < 160 else message.partition(": expected one of")[0][:160]
