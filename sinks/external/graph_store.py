"""The sink that writes any RDF store, by the SPARQL 1.1 Graph Store HTTP Protocol."""

import time
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from urllib.parse import quote

import requests
from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, parse, serialize
from requests.auth import AuthBase, HTTPBasicAuth, HTTPDigestAuth
from urllib3 import Retry

from ...schemas.errors import WebglossError
from ...schemas.records import Annotation
from ...schemas.urls import as_iri
from ...schemas.vocabulary import TAXONOMY_GRAPH
from ...taxonomy.taxonomy import Taxonomy
from ..rdf.triples import concept_triples, page_statements, term
from .address import Address
from .sessions import ANSWER_SECONDS, CONNECT_SECONDS, CURES, may_pass, open_session, reaching
from .target import FILLING, NO_NOTES, Notes, TargetDown, check_notes

_NOTES = "urn:webgloss:sync:"
# The protocol cannot list graphs, so we do. It cannot take one name out of a list either, so there are many short ones.
_LISTS = [f"{_NOTES}pages-{number}" for number in range(64)]
_CHECK_SECONDS = 1
_REQUESTS_AT_ONCE = 4
_LEAST_BYTES_A_SECOND = 20_000
_WRONG_ADDRESS = "give the address of its Graph Store, such as /store in Oxigraph or /DATASET/data in Fuseki"


def page_graph(url: str) -> str:
    """The name of a page's graph: its URL, where that is an IRI. Escaping would give `a|b` and `a%7Cb` one graph."""
    return url if as_iri(url) == url else "urn:webgloss:page:" + quote(url, safe="")


class GraphStore:
    """A named graph for each page, which one request replaces. The store's other graphs are left alone."""

    needs_taxonomy = False

    def __init__(self, address: Address) -> None:
        self._address = address
        self._http = open_session(Retry(1, respect_retry_after_header=False))  # every request may be repeated
        self._checked_at = 0.0
        self._graphs: dict[str, bytes | None] = {}

    def put(self, annotation: Annotation) -> None:
        triples = (Triple(*statement) for statement in page_statements(annotation))
        self._graphs[page_graph(annotation.url)] = serialize(triples, None, RdfFormat.N_TRIPLES)

    def remove(self, url: str) -> None:
        self._graphs[page_graph(url)] = None

    def change_taxonomy(self, old: Taxonomy | None, new: Taxonomy) -> None:
        self._replace(TAXONOMY_GRAPH, concept_triples(new.concepts.values()).encode())

    def commit(self, notes: Notes = NO_NOTES, held: Notes = NO_NOTES) -> None:
        self._check(held, has_written=False)
        lists: dict[str, list[str]] = defaultdict(list)
        for graph in self._graphs:
            lists[_LISTS[zlib.crc32(graph.encode()) % len(_LISTS)]].append(graph)
        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
            list(pool.map(partial(self._write_listed, held), lists, lists.values()))
        if self._graphs:
            self._check(held, has_written=True)
        self._graphs = {}
        for name, value in notes.items():
            self._replace(_NOTES + name, _as_values(_NOTES + name, [value] if value else []))

    def _write_listed(self, held: Notes, name: str, graphs: list[str]) -> None:
        """Write the graphs of one list, in which each stands for as long as it may exist."""
        if added := _as_values(name, (graph for graph in graphs if self._graphs[graph])):
            self._request("POST", name, added)
        for graph in graphs:
            # The protocol has no condition on a write. This way a process that was frozen looks before it goes on.
            if time.time() - self._checked_at > _CHECK_SECONDS:
                self._check(held, has_written=True)
            self._replace(graph, self._graphs[graph])
        if (removed := {graph for graph in graphs if not self._graphs[graph]}) and removed & (
            old := self._values(name)
        ):
            self._replace(name, _as_values(name, old - removed))

    def _check(self, held: Notes, *, has_written: bool) -> None:
        started = time.time()
        check_notes(self, held, has_written=has_written)
        self._checked_at = started

    def notes(self, names: Collection[str]) -> Notes:
        return {name: min(self._values(_NOTES + name), default="") for name in names}

    def clear(self) -> None:
        self._replace(_NOTES + FILLING, None)
        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
            list(pool.map(self._clear_listed, _LISTS))

    def _clear_listed(self, name: str) -> None:
        for graph in (*self._values(name), name):
            self._replace(graph, None)

    def tidy(self, *, leaving: bool) -> None:
        """Nothing to do: the store tidies itself."""

    def close(self) -> None:
        self._http.close()

    def _replace(self, graph: str, triples: bytes | None) -> None:
        self._request("DELETE" if triples is None else "PUT", graph, triples)

    def _values(self, graph: str) -> set[str]:
        try:
            quads = list(parse(self._request("GET", graph), RdfFormat.TURTLE))
        except SyntaxError:
            raise WebglossError(f"{self._address} does not answer with a graph: {_WRONG_ADDRESS}") from None
        values = (quad.object for quad in quads if quad.subject == NamedNode(graph))
        return {value.value for value in values if isinstance(value, Literal)}

    def _login(self, answer: requests.Response) -> AuthBase | None:
        """The login with which to ask again. The first request has none, since Basic would show a password to a
        store that wants Digest.
        """
        user, password = self._address.user, self._address.password or ""
        sent = str(answer.request.headers.get("Authorization"))
        if user and answer.status_code == 401 and "digest" in answer.headers.get("WWW-Authenticate", "").lower():
            return None if sent.startswith("Digest") else HTTPDigestAuth(user, password)
        return HTTPBasicAuth(user.encode(), password.encode()) if user and not self._http.auth else None

    def _request(self, method: str, graph: str, body: bytes | None = None) -> bytes:
        """The body of the store's answer about a graph. A graph that is not there is an empty one."""
        address = self._address
        url = f"{address.url}{'&' if '?' in address.url else '?'}graph={quote(graph, safe='')}"
        # What we send is N-Triples, which is also Turtle, the one syntax that every store reads.
        headers = {"Content-Type": "text/turtle; charset=utf-8"} if body is not None else {}
        headers["Accept"] = "text/turtle" if method == "GET" else "*/*"  # Virtuoso answers a write in HTML
        # The time to connect also bounds the sending, and a store reads a large graph only as fast as it loads it.
        loading = len(body or b"") / _LEAST_BYTES_A_SECOND
        timeout = CONNECT_SECONDS + loading, ANSWER_SECONDS + loading
        # A redirect is not followed: it would take the password elsewhere.
        send = partial(self._http.request, method, url, data=body, headers=headers, timeout=timeout)
        with reaching(address, _WRONG_ADDRESS):
            if login := self._login(answer := send(allow_redirects=False)):
                self._http.auth = login
                answer = send(allow_redirects=False)
        if (status := answer.status_code) < 300:
            return answer.content
        if status in (404, 410) and body is None:
            return b""
        plain = answer.text if "text/plain" in answer.headers.get("Content-Type", "") else ""
        cause = address.quoting(f"{status} {plain or answer.reason}")
        if may_pass(status):
            raise TargetDown(cause)
        cure = CURES.get(status, _WRONG_ADDRESS if graph.startswith(_NOTES) else "see the store's log")
        raise WebglossError(f"{address} refused {method} of the graph {graph[:200]} ({cause}): {cure}")


def _as_values(graph: str, values: Iterable[str]) -> bytes | None:
    return "".join(f"<{graph}> {term('rdf:value')} {Literal(value)} .\n" for value in values).encode() or None
