"""The sink that writes any RDF store, by the SPARQL 1.1 Graph Store HTTP Protocol."""

from concurrent.futures import ThreadPoolExecutor
from typing import get_args
from urllib.parse import quote

import urllib3
from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, parse, serialize

from ...schemas.errors import WebglossError
from ...schemas.records import Annotation
from ...schemas.urls import as_iri
from ...schemas.vocabulary import TAXONOMY_GRAPH
from ...taxonomy.taxonomy import Taxonomy
from ..rdf.triples import concept_triples, page_statements, term
from .address import Address
from .target import Note, TargetDown

_NOTES = "urn:webgloss:sync:"
_REQUESTS_AT_ONCE = 4
_CONNECT_SECONDS, _ANSWER_SECONDS = 10, 240
_LEAST_BYTES_A_SECOND = 20_000
_CURES = {401: "check the user and the password", 403: "check the user's rights", 413: "raise its limit on a request"}
_WRONG_ADDRESS = "give the address of its Graph Store, such as /store in Oxigraph or /DATASET/data in Fuseki"


def page_graph(url: str) -> str:
    """The name of a page's graph: its URL, where that is an IRI. Escaping would give `a|b` and `a%7Cb` one graph."""
    return url if as_iri(url) == url else "urn:webgloss:page:" + quote(url, safe="")


class GraphStore:
    """A named graph for each page, which one request replaces. The store's other graphs are left alone."""

    def __init__(self, address: Address) -> None:
        self._address = address
        login = f"{address.user}:{address.password or ''}" if address.user else None
        # What we send is N-Triples, which is also Turtle, the one syntax that every store reads.
        self._headers = {"Accept": "text/turtle", **urllib3.make_headers(basic_auth=login, basic_auth_encoding="utf-8")}
        # Every request may be repeated. A redirect is not followed: it would take the password elsewhere.
        retries = urllib3.Retry(1, redirect=False, respect_retry_after_header=False)
        self._http = urllib3.PoolManager(maxsize=_REQUESTS_AT_ONCE, retries=retries)
        self._graphs: dict[str, bytes | None] = {}

    def put(self, annotation: Annotation) -> None:
        triples = (Triple(*statement) for statement in page_statements(annotation))
        self._graphs[page_graph(annotation.url)] = serialize(triples, None, RdfFormat.N_TRIPLES)

    def remove(self, url: str) -> None:
        self._graphs[page_graph(url)] = None

    def change_taxonomy(self, old: Taxonomy | None, new: Taxonomy) -> None:
        self._replace(TAXONOMY_GRAPH, concept_triples(new.concepts.values()).encode())

    def commit(self) -> None:
        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
            list(pool.map(self._replace, self._graphs, self._graphs.values()))
        self._graphs = {}

    def note(self, name: Note) -> str | None:
        try:
            quads = list(parse(self._request("GET", _NOTES + name), RdfFormat.TURTLE))
        except SyntaxError:
            raise WebglossError(f"{self._address} does not answer with a graph: {_WRONG_ADDRESS}") from None
        values = (quad.object for quad in quads if quad.subject == NamedNode(_NOTES + name))
        return next((value.value for value in values if isinstance(value, Literal)), None)

    def set_note(self, name: Note, value: str) -> None:
        self._replace(_NOTES + name, f"<{_NOTES}{name}> {term('rdf:value')} {Literal(value)} .\n".encode())

    def clear(self) -> None:
        """Remove our notes. The protocol cannot list graphs, so each page stays until it is replaced or removed."""
        for name in get_args(Note):
            self._replace(_NOTES + name, None)

    def tidy(self, *, leaving: bool) -> None:
        """Nothing to do: the store tidies itself."""

    def close(self) -> None:
        self._http.clear()

    def _replace(self, graph: str, triples: bytes | None) -> None:
        self._request("DELETE" if triples is None else "PUT", graph, triples)

    def _request(self, method: str, graph: str, body: bytes | None = None) -> bytes:
        """The body of the store's answer about a graph. A graph that is not there is an empty one."""
        address = self._address
        url = f"{address.url}{'&' if '?' in address.url else '?'}graph={quote(graph, safe='')}"
        headers = self._headers | ({} if body is None else {"Content-Type": "text/turtle; charset=utf-8"})
        # The time to connect also bounds the sending, and a store reads a large graph only as fast as it loads it.
        loading = len(body or b"") / _LEAST_BYTES_A_SECOND
        timeout = urllib3.Timeout(connect=_CONNECT_SECONDS + loading, read=_ANSWER_SECONDS + loading)
        try:
            answer = self._http.request(method, url, body=body, headers=headers, redirect=False, timeout=timeout)
        except urllib3.exceptions.MaxRetryError as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error.reason):
                raise WebglossError(f"the certificate of {address} is not trusted: see SSL_CERT_FILE") from None
            raise TargetDown(address.quoting(error.reason and (error.reason.__cause__ or error.reason))) from None
        except urllib3.exceptions.LocationValueError:
            raise WebglossError(f"{address} has no valid host: {_WRONG_ADDRESS}") from None
        except urllib3.exceptions.HTTPError as error:
            raise TargetDown(address.quoting(error)) from None
        if answer.status < 300:
            return answer.data
        if answer.status in (404, 410) and method != "PUT":
            return b""
        plain = answer.data.decode(errors="replace") if "text/plain" in answer.headers.get("Content-Type", "") else ""
        cause = address.quoting(f"{answer.status} {plain or answer.reason}")
        if answer.status in (408, 409, 429) or (answer.status >= 500 and answer.status != 501):
            raise TargetDown(cause)
        cure = _CURES.get(answer.status, _WRONG_ADDRESS if graph.startswith(_NOTES) else "see the store's log")
        raise WebglossError(f"{address} refused {method} of the graph {graph[:200]} ({cause}): {cure}")
