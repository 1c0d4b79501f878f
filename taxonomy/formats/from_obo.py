"""The terms of an OBO file, as RDF.

A strict parser refuses published ontologies for flaws in tags that we have no use for, so we read just our own few.
"""

import re
from collections.abc import Iterator

from pyoxigraph import Literal, NamedNode, Quad

from ...schemas.errors import WebglossError
from ..identifiers import concept_iri
from .from_rdf import REPLACED_BY

_SKOS = "http://www.w3.org/2004/02/skos/core#"
_PREDICATES = {
    "name": NamedNode(_SKOS + "prefLabel"),
    "synonym": NamedNode(_SKOS + "altLabel"),
    "exact_synonym": NamedNode(_SKOS + "altLabel"),
    "def": NamedNode(_SKOS + "definition"),
    "is_a": NamedNode(_SKOS + "broader"),
    "is_obsolete": NamedNode("http://www.w3.org/2002/07/owl#deprecated"),
    "replaced_by": NamedNode(REPLACED_BY),
}
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"\s*(.*)')
_TRAILER = re.compile(r"\s+(?:\{\w+=.*|!.*)$")  # modifiers and comments
_IDSPACE = re.compile(r"^[ \t]*idspace:[ \t]*([^\s:]+)[ \t]+(\S+)", re.MULTILINE)
_ESCAPE = re.compile(r"\\(.)")


def obo_quads(text: str, name: str) -> Iterator[Quad]:
    """Of synonyms, only exact ones."""
    is_term, subject, spaces = False, None, dict(_IDSPACE.findall(text))
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        tag, _, value = map(str.strip, line.partition(":"))
        if line.startswith("["):
            is_term, subject = line.startswith(("[Term]", "[Instance]")), None
        elif is_term and tag == "id":
            subject = _node(_TRAILER.sub("", value), spaces)
        elif is_term and tag in _PREDICATES:
            if subject is None:
                raise WebglossError(f"{name}, line {number}: the term has no id. Put one on its first line.")
            if quoted := _QUOTED.match(value):
                if tag != "synonym" or quoted[2].startswith("EXACT"):
                    yield Quad(subject, _PREDICATES[tag], _literal(quoted[1]))
            else:
                value = _TRAILER.sub("", value)
                is_link = tag in ("is_a", "replaced_by")
                yield Quad(subject, _PREDICATES[tag], _node(value, spaces) if is_link else _literal(value))


def _literal(escaped: str) -> Literal:
    return Literal(_ESCAPE.sub(lambda escape: " " if escape[1] in "ntW" else escape[1], escaped))


def _node(identifier: str, spaces: dict[str, str]) -> NamedNode:
    """The IRI that the ontology's OWL edition has: CL:0000540 is obo:CL_0000540, unless `spaces` has CL."""
    prefix, colon, local = identifier.partition(":")
    if colon and prefix in spaces:
        identifier = _ESCAPE.sub(r"\1", spaces[prefix] + local)
    elif prefixed := re.fullmatch(r"(\w+):([\w.-]+)", identifier):
        identifier = f"http://purl.obolibrary.org/obo/{prefixed[1]}_{prefixed[2]}"
    return NamedNode(concept_iri(identifier))
