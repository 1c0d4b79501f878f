"""The annotations and the hierarchy of an ontology in OWL/XML, which is Protégé's default syntax, as RDF."""

from collections.abc import Iterator
from urllib.parse import urljoin
from xml.etree import ElementTree

from pyoxigraph import Literal, NamedNode, Quad

from ..identifiers import concept_iri
from ..languages import primary_language
from .from_rdf import BASE_IRI

_XML = "{http://www.w3.org/XML/1998/namespace}"
_OWL = "http://www.w3.org/2002/07/owl#"
_RDFS = "http://www.w3.org/2000/01/rdf-schema#"
_TYPE = NamedNode("http://www.w3.org/1999/02/22-rdf-syntax-ns#type")


def owl_xml_quads(text: str) -> Iterator[Quad]:
    """`text` has passed `checked_xml`."""
    root = ElementTree.fromstring(text)
    base = root.get(_XML + "base") or root.get("ontologyIRI") or BASE_IRI
    prefixes = {"rdfs": _RDFS, "owl": _OWL} | {p.get("name"): p.get("IRI", "") for p in root.iterfind("{*}Prefix")}

    def term(element: ElementTree.Element) -> NamedNode | Literal | None:
        """None for a class expression or an anonymous individual."""
        kind, content = _kind(element), (element.text or "").strip()
        if kind == "Literal":
            return Literal(content, language=primary_language(element.get(_XML + "lang")) or None)
        if short := content if kind == "AbbreviatedIRI" else element.get("abbreviatedIRI"):
            prefix, _, rest = short.partition(":")
            return NamedNode(concept_iri(prefixes.get(prefix, prefix + ":") + rest))
        iri = content if kind == "IRI" else element.get("IRI")
        return NamedNode(concept_iri(base.rstrip("#") + iri if iri[0] == "#" else urljoin(base, iri))) if iri else None

    for axiom in root:
        parts = [part for part in axiom if _kind(part) != "Annotation"]
        match _kind(axiom), [term(part) for part in parts]:
            case "AnnotationAssertion", [NamedNode() as predicate, NamedNode() as subject, value] if value:
                yield Quad(subject, predicate, value)
            case "SubClassOf", [NamedNode() as child, NamedNode() as parent]:
                yield Quad(child, NamedNode(_RDFS + "subClassOf"), parent)
            case "ClassAssertion", [NamedNode() as kind, NamedNode() as instance]:
                yield Quad(instance, _TYPE, kind)
            case "Declaration", [NamedNode() as entity]:
                yield Quad(entity, _TYPE, NamedNode(_OWL + _kind(parts[0])))


def _kind(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]
