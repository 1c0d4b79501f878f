"""The RDF vocabularies that we write, and the IRIs that we mint."""

from datetime import datetime
from functools import lru_cache
from urllib.parse import quote, unquote

from .timestamps import iso

PREFIXES = {
    "schema": "http://schema.org/",
    "oa": "http://www.w3.org/ns/oa#",
    "prov": "http://www.w3.org/ns/prov#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "nif": "http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#",
    "itsrdf": "http://www.w3.org/2005/11/its/rdf#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}

TAXONOMY_GRAPH = "urn:webgloss:taxonomy"
VERSION_PREFIX = "urn:webgloss:version:"


@lru_cache(1)  # the statements of a record ask for it several times
def version_iri(url: str, fetched_at: datetime) -> str:
    return f"{VERSION_PREFIX}{iso(fetched_at)}:{quote(url, safe=':/')}"


def url_of_version(iri: str) -> str:
    return unquote(iri.partition("Z:")[2])


@lru_cache(1)
def graph_iri(url: str, fetched_at: datetime, model: str) -> str:
    return f"urn:webgloss:graph:{quote(model)}:{iso(fetched_at)}:{quote(url, safe=':/')}"


def model_iri(model: str) -> str:
    return f"urn:webgloss:model:{quote(model)}"
