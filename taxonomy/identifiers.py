"""From what a user writes as an id to an IRI that every RDF format accepts."""

import re
from urllib.parse import quote

from pyoxigraph import NamedNode

from .drafts import tidy

MINTED = "urn:webgloss:concept:"

_IRI = re.compile(r"<?((?:urn:|tag:|[a-z][a-z0-9+.-]*://)\S.*?)>?", re.IGNORECASE)
# pandas writes whole numbers so, in a column that has gaps.
_WHOLE_NUMBER = re.compile(r"^(\d+)\.0$")
_NOT_IN_IRI = re.compile(r'[ <>"{}|\\^`\[\]\ue000-\uf8ff]|%(?![0-9A-Fa-f]{2})|#(?=.*#)')


def concept_iri(identifier: str) -> str:
    identifier = _WHOLE_NUMBER.sub(r"\1", tidy(identifier))
    if re.fullmatch(r"wd:Q\d+", identifier):
        return "http://www.wikidata.org/entity/" + identifier[3:]
    if written := _IRI.fullmatch(identifier):
        for iri in (written[1], _NOT_IN_IRI.sub(lambda unsafe: quote(unsafe[0]), written[1])):
            if _is_iri(iri):
                return iri
    return MINTED + quote(identifier.replace(" ", "_"), safe="")


def _is_iri(text: str) -> bool:
    try:
        NamedNode(text)
    except ValueError:
        return False
    return True
