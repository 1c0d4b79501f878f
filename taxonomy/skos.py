"""A taxonomy as SKOS: every statement of its SKOS files, and what the other files add."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from msgspec import structs
from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, serialize

from ..schemas.errors import WebglossError
from .formats.containers import suffix
from .formats.formats import parts_of
from .identifiers import MINTED
from .loading import DEFAULT_SOURCE, compile_taxonomy
from .options import TaxonomyOptions
from .taxonomy import Concept, Taxonomy

_PREFIXES = {
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "skosxl": "http://www.w3.org/2008/05/skos-xl#",
    "dct": "http://purl.org/dc/terms/",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}
_TYPE = NamedNode("http://www.w3.org/1999/02/22-rdf-syntax-ns#type")
_OWN_SCHEME = NamedNode(MINTED.replace("concept:", "scheme"))


def write_skos(files: Sequence[str], options: TaxonomyOptions, name: str, output: BinaryIO) -> None:
    """From the files as they are now, and in all their languages."""
    if missing := [file for file in files if file != DEFAULT_SOURCE and not Path(file).exists()]:
        raise WebglossError(
            f"{missing[0]} is gone, and the workspace keeps only the part of it that is matched: put it back, or name "
            "its new place with `webgloss replay --taxonomy FILE`"
        )
    given = {file: triples for file in files if (triples := _skos_statements(file, options))}
    statements = [triple for triples in given.values() for triple in triples]
    language = options.languages[0] if options.languages else ""
    options = structs.replace(options, languages=(), display_language=None, popularity=None)
    known = _compiled(list(given), structs.replace(options, branches=())).concepts if given else {}
    taxonomy = _compiled(files, options)
    spoken = Counter(label.language for each in taxonomy.concepts.values() for label in taxonomy.labels(each))
    language = language or taxonomy.language or next((tag for tag, _ in spoken.most_common() if tag), "")
    schemes = Counter(triple.object for triple in statements if triple.predicate == _skos("inScheme"))
    schemes.update(triple.subject for triple in statements if triple.object == _skos("ConceptScheme"))
    scheme = next((each for each, _ in schemes.most_common() if isinstance(each, NamedNode)), _OWN_SCHEME)
    added = [
        triple
        for concept in taxonomy.concepts.values()
        if concept.iri not in taxonomy.collections
        for triple in _news(taxonomy, concept, known.get(concept.iri), scheme, language)
    ]
    if scheme == _OWN_SCHEME and added:
        title = Literal(name, language=language or None)
        added += [Triple(scheme, _TYPE, _skos("ConceptScheme")), Triple(scheme, _skos("prefLabel"), title)]
    in_order = sorted(dict.fromkeys([*statements, *added]), key=lambda triple: str(triple.subject))
    output.write(serialize(in_order, format=RdfFormat.TURTLE, prefixes=_PREFIXES) or b"")


def _compiled(files: Sequence[str], options: TaxonomyOptions) -> Taxonomy:
    return Taxonomy.from_bytes(compile_taxonomy(files, options).content)


def _skos(name: str) -> NamedNode:
    return NamedNode(_PREFIXES["skos"] + name)


def _skos_statements(file: str, options: TaxonomyOptions) -> list[Triple]:
    """All that the file says, if it is SKOS. What we read of an OBO file only looks like that."""
    if file == DEFAULT_SOURCE or suffix(file) == ".obo":
        return []
    parts = parts_of(Path(file).read_bytes(), Path(file).name, options, [])
    triples = [quad.triple for _, part in parts if not isinstance(part, str) for quad in part]
    marks = {_skos("Concept"), _skos("ConceptScheme"), _skos("inScheme")}
    is_skos = any(triple.object in marks or triple.predicate in marks for triple in triples)
    return triples if is_skos else []


def _news(
    taxonomy: Taxonomy, concept: Concept, known: Concept | None, scheme: NamedNode, language: str
) -> Iterator[Triple]:
    """What the SKOS files do not say of a concept. It has one preferred label in each language."""
    node, old_labels = NamedNode(concept.iri), known.labels if known else ()
    has_preferred = {label.language for label in taxonomy.labels(known) if label.is_preferred} if known else set()
    labels = [(label.text, label.language, label.is_preferred) for label in taxonomy.labels(concept)]
    labels += [(concept.label, "", True)] * all(text != concept.label for text, _, _ in labels)
    said = set()
    for text, tag, is_preferred in labels:
        if text not in old_labels and (text, tag := tag or language) not in said:
            kind = "hiddenLabel" if text in concept.hidden else "altLabel"
            if is_preferred and tag not in has_preferred:
                kind, has_preferred = "prefLabel", has_preferred | {tag}
            said.add((text, tag))
            yield Triple(node, _skos(kind), Literal(text, language=tag or None))
    for parent in concept.parents:
        if not known or parent not in known.parents:
            yield Triple(node, _skos("broader"), NamedNode(parent))
            yield Triple(NamedNode(parent), _skos("narrower"), node)
    if concept.description and (not known or concept.description != known.description):
        yield Triple(node, _skos("definition"), Literal(concept.description, language=language or None))
    if not known:
        yield Triple(node, _TYPE, _skos("Concept"))
        yield Triple(node, _skos("inScheme"), scheme)
        if not concept.parents:
            yield Triple(node, _skos("topConceptOf"), scheme)
            yield Triple(scheme, _skos("hasTopConcept"), node)
