"""SPARQL over a snapshot of the store. Oxigraph cannot cancel a query, so each has a process that we can kill."""

import multiprocessing
import os
import resource
import tempfile
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from pyoxigraph import DefaultGraph, NamedNode, Store

from ...schemas.errors import WebglossError
from ...schemas.vocabulary import PREFIXES, TAXONOMY_GRAPH
from ...streams.runners.killable import KillableProcess, ProcessLost
from ...streams.storage.storage import Storage
from ..stamps import StoreState, reading, store_error, store_state
from ..view.archive import Archive
from . import sparql_rules
from .past import add_past_view
from .sparql_results import CSV, TURTLE, Answer, written
from .store import FOLDER, snapshot

_MEMORY_BYTES = 4 * 2**30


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
    state = store_state(storage := Storage(workspace))
    with snapshot(storage) as folder, closing(KillableProcess(limits.seconds, context)) as process:
        try:
            return process.call(_answer_in_child, _Source(workspace, folder, state), question, limits.rows)
        except ProcessLost as lost:
            if lost.timed_out:
                raise QueryTimeout(
                    f"the query took more than {limits.seconds:g} s: narrow it, or raise --query-timeout"
                ) from None
            raise WebglossError("the query needs too much memory, or nests too deeply: simplify it") from None


def _answer_in_child(source: _Source, question: Question, max_rows: int) -> Answer:
    if resource.getrlimit(resource.RLIMIT_DATA)[0] == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # Rust reports its own death, and the parent says it better
    try:
        return _answer(source, question, max_rows)
    except WebglossError:
        raise
    except SyntaxError as error:
        raise WebglossError(f"the query is not SPARQL ({_shortened(error)}): correct it there") from None
    except Exception as error:
        if isinstance(error, OSError) or "corrupt" in str(error).lower():
            raise store_error(source.workspace / FOLDER, f"is damaged ({_shortened(error)})") from None
        raise WebglossError(f"the query failed ({_shortened(error)}): check it") from None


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
    """Open the snapshot for writing. Its files are links, so all but RocksDB's unchanging tables are copied."""
    for file in [file for file in folder.iterdir() if file.suffix != ".sst"]:
        content = file.read_bytes()
        file.unlink()
        file.write_bytes(content)
    return Store(folder)


def _shortened(error: Exception) -> str:
    """The error on one line, less Oxigraph's list of every character that could have come next."""
    message = " ".join(str(error).split())
    if "Prefix not found" in message:
        return f"{message.partition(': ')[0]}: a prefix that has no PREFIX line"
    return message if len(message) < 160 else message.partition(": expected one of")[0][:160]
