"""The items of Wikidata's JSON, as RDF: an answer of its API or of Special:EntityData, or a piece of its dump."""

from collections.abc import Iterator
from typing import Any

import msgspec
from pyoxigraph import Literal, NamedNode, Quad

from ...schemas.errors import WebglossError
from ..languages import primary_language

_ENTITY, _PROPERTY = "http://www.wikidata.org/entity/", "http://www.wikidata.org/prop/direct/"
_TEXTS = {
    "labels": NamedNode("http://www.w3.org/2004/02/skos/core#prefLabel"),
    "aliases": NamedNode("http://www.w3.org/2004/02/skos/core#altLabel"),
    "descriptions": NamedNode("http://schema.org/description"),
}
_SITELINKS = NamedNode("http://wikiba.se/ontology#sitelinks")


def wikidata_quads(text: str, name: str) -> Iterator[Quad]:
    try:
        for entity in _entities(text):
            if entity.get("type") == "item":
                yield from _quads(entity)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise WebglossError(f"{name} is not whole Wikidata JSON ({error}): download it again.") from error


def _entities(text: str) -> Iterator[dict[str, Any]]:
    try:
        values = [msgspec.json.decode(text)]
    except msgspec.DecodeError:  # lines cut from a dump, which has an entity on each
        values = (msgspec.json.decode(entity) for line in text.split("\n") if (entity := line.strip("[], \r")))
    for value in values:
        yield from value if isinstance(value, list) else value["entities"].values() if "entities" in value else [value]


def _quads(item: dict[str, Any]) -> Iterator[Quad]:
    subject = NamedNode(_ENTITY + item["id"])
    for field, predicate in _TEXTS.items():
        for language, texts in (item.get(field) or {}).items():
            for text in texts if isinstance(texts, list) else [texts]:
                yield Quad(subject, predicate, Literal(text["value"], language=primary_language(language) or None))
    for relation in ("P31", "P279"):
        for claim in (item.get("claims") or {}).get(relation, ()):
            if claim.get("rank") != "deprecated" and (value := claim["mainsnak"].get("datavalue")):
                yield Quad(subject, NamedNode(_PROPERTY + relation), NamedNode(_ENTITY + value["value"]["id"]))
    if "sitelinks" in item:
        yield Quad(subject, _SITELINKS, Literal(len(item["sitelinks"])))
