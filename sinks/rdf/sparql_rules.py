"""What a SPARQL query may not do: write, or reach for anything outside the workspace."""

import re

from pyoxigraph import Store

from ...schemas.errors import WebglossError
from ...schemas.vocabulary import PREFIXES

_OURS = "urn:webgloss:"
# SPARQL lets any letter be written as an escape.
_SERVICE = re.compile(
    "".join(rf"(?:{c}|\\u(?:0000)?00(?:{ord(c):x}|{ord(c.upper()):x}))" for c in "service") + r"(?P<silent>\s*silent)?",
    re.IGNORECASE,
)
_TOKEN = re.compile(
    r"""#[^\n\r]*|"{3}(?:\\.|"{0,2}[^"\\])*+"{0,3}|'{3}(?:\\.|'{0,2}[^'\\])*+'{0,3}"""
    r"""|"(?:\\.|[^"\\])*+"?|'(?:\\.|[^'\\])*+'?|<[^<>"{}|^`\s]*+>|[?$@]?[\w:][\w:.%-]*+""",
    re.DOTALL,
)
_UPDATES = {"LOAD", "INSERT", "DELETE", "CLEAR", "DROP", "CREATE", "ADD", "MOVE", "COPY", "WITH"}


def check(query: str) -> bool:
    """Raises unless the query is safe to run. True if it chooses its own graphs, with FROM."""
    tokens = [token for token in _TOKEN.findall(query) if not token.startswith("#")]
    prefixes, chooses = {f"{name}:": iri for name, iri in PREFIXES.items()}, False
    for number, token in enumerate(tokens):
        keyword, (following, then, *_) = token.upper(), [*tokens[number + 1 : number + 3], "", ""]
        if keyword in _UPDATES:
            raise WebglossError(
                f"{keyword} is refused, since the store is read-only: ask with SELECT, ASK or CONSTRUCT"
            )
        if keyword == "PREFIX":
            prefixes[following] = then.strip("<>")
        elif keyword == "FROM":
            graph = then if following.upper() == "NAMED" else following
            prefix, colon, local = graph.partition(":")
            check_graph(prefixes[prefix + colon] + local if prefix + colon in prefixes else graph.strip("<>"))
            chooses = True
    _refuse_service(query)
    return chooses


def check_graph(iri: str) -> None:
    if not iri.startswith(_OURS):
        raise WebglossError(f"FROM <{iri}> is refused, since nothing is fetched: name a graph under {_OURS}, or none")


def _refuse_service(query: str) -> None:
    """Raise if the query has SERVICE. Oxigraph has no switch for it, and another parser might disagree with it.

    So Oxigraph itself is asked. Misspelling the word harms no name, string or comment: only the keyword.
    """
    if not _SERVICE.search(query):
        return
    try:
        Store().query(_SERVICE.sub(lambda word: "serqice" + (word["silent"] or ""), query), prefixes=PREFIXES)
    except SyntaxError as error:
        try:
            Store().query(_SERVICE.sub("GRAPH", query), prefixes=PREFIXES)
        except SyntaxError:
            raise error from None
        raise WebglossError("SERVICE is refused, since a query may not use the network: take it out") from None
