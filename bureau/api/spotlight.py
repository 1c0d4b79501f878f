"""DBpedia Spotlight's REST API, answered from the user's taxonomy."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Annotated, Any
from xml.etree import ElementTree

from fastapi import APIRouter, Depends, Request, Response
from msgspec import structs

from ...schemas.errors import WebglossError
from ...schemas.linking import Candidate, Explanation
from ...sinks.rdf.sparql_results import fit_for_xml
from ...taxonomy.taxonomy import Taxonomy
from ...taxonomy.words import skeleton
from ..backend import TheBackend
from ..messages import JSON, VARY, Fields, json_reply, preferred
from .openapi import in_body, in_query, replies

_XML = ("text/xml", "application/xml")

router = APIRouter(prefix="/rest", tags=["DBpedia Spotlight"], responses=replies(dict, _XML))

_SOURCES = {"text": "Plain text.", "url": "In place of `text`: a page whose main text is taken."}
_FIELDS = _SOURCES | {
    "confidence": "The least score, from 0 to 1.",
    "support": "The least popularity.",
    "types": "Classes, between commas: IRIs, labels, or names such as DBpedia:Place.",
    "policy": "`whitelist` keeps only those types, and `blacklist` drops them.",
}
_MARKED_EXAMPLE = '<annotation text="To Brazil"><surfaceForm name="Brazil" offset="3"/></annotation>'
_MARKED_FIELDS = {name: words for name, words in _FIELDS.items() if name != "url"} | {"text": f"`{_MARKED_EXAMPLE}`"}
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")

Node = dict[str, Any]


@dataclass(frozen=True)
class SpotlightRequest:
    """A client's text, and its filters on the candidates."""

    text: str
    confidence: float
    support: int
    types: str
    policy: str

    def admits(self, candidate: Candidate, taxonomy: Taxonomy) -> bool:
        popularity = taxonomy.concepts[candidate.iri].popularity
        if candidate.score < self.confidence or (popularity is not None and popularity < self.support):
            return False
        wanted = [name.strip() for name in self.types.split(",") if name.strip()]
        classes = taxonomy.ancestors(candidate.iri)
        labels = {skeleton(taxonomy.label(iri)) for iri in classes}
        has_type = any(name in classes or skeleton(name.rpartition(":")[2]) in labels for name in wanted)
        return not wanted or has_type == (self.policy == "whitelist")


def _read_request(backend: TheBackend, fields: Fields) -> SpotlightRequest:
    text, url = fields.get("text"), fields.get("url")
    if text is None and not url:
        raise WebglossError("there is no text: send it in the field `text`, or a page's address in `url`")
    if fields.get("sparql"):
        raise WebglossError("the `sparql` filter is not supported: filter with `types`")
    if (policy := (fields.get("policy") or "whitelist").lower()) not in ("whitelist", "blacklist"):
        raise WebglossError(f"there is no policy {policy!r}: write whitelist or blacklist")
    try:
        confidence, support = float(fields.get("confidence") or 0), int(fields.get("support") or 0)
    except ValueError:
        raise WebglossError("`confidence` takes a number from 0 to 1, and `support` a whole number") from None
    if url and not text:
        text = backend.annotate(backend.fetch(url)).text.text
    return SpotlightRequest(text or "", confidence, support, fields.get("types") or "", policy)


Asked = Annotated[SpotlightRequest, Depends(_read_request)]


@router.post("/annotate", summary="Link a text", openapi_extra=in_body(_FIELDS))
@router.get("/annotate", summary="Link a text", openapi_extra=in_query(_FIELDS))
def annotate(request: Request, backend: TheBackend, asked: Asked) -> Response:
    """The text's mentions. `confidence` can raise the model's minimum score, but not lower it."""
    taxonomy, _, spots = backend.spot(asked.text)
    return _annotation(request, asked, taxonomy, [spot for spot in spots if spot.kept])


@router.post("/disambiguate", summary="Link marked spots", openapi_extra=in_body(_MARKED_FIELDS))
@router.get("/disambiguate", summary="Link marked spots", openapi_extra=in_query(_MARKED_FIELDS))
def disambiguate(request: Request, backend: TheBackend, asked: Asked) -> Response:
    """The best entity for each spot that the client has marked. That it names one is taken as given."""
    text, spans = _marked_spans(asked.text)
    taxonomy, _, spots = backend.spot(text)
    found = {(spot.start, spot.end): spot for spot in spots}
    # A label that the client has marked within a longer one is looked up by itself.
    others = [span for span in spans if span not in found]
    names = [text[start:end] for start, end in others]
    _, _, listed = backend.spot(" ;\n".join(dict.fromkeys(names)))
    alone = {spot.text: spot for spot in listed}
    for (start, end), name in zip(others, names, strict=True):
        if name in alone:
            found[start, end] = structs.replace(alone[name], start=start, end=end)
    marked = [found[span] for span in spans if span in found and found[span].candidates]
    return _annotation(request, replace(asked, text=text), taxonomy, marked)


def _marked_spans(markup: str) -> tuple[str, list[tuple[int, int]]]:
    try:
        if "<!DOCTYPE" in markup:
            raise ValueError
        root = ElementTree.fromstring(markup.strip())
        text = root.attrib["text"]
        forms = [(int(form.attrib["offset"]), form.attrib["name"]) for form in root.iter("surfaceForm")]
    except (ElementTree.ParseError, KeyError, ValueError):
        raise WebglossError(f"`text` must mark its spots, as in {_MARKED_EXAMPLE}") from None
    doubles = [match.start() + before for before, match in enumerate(_ASTRAL.finditer(text))]
    starts = [(offset - bisect_left(doubles, offset), name) for offset, name in forms]
    return text, sorted({(start, start + len(name)) for start, name in starts if 0 <= start < len(text)})


def _annotation(request: Request, asked: SpotlightRequest, taxonomy: Taxonomy, spots: list[Explanation]) -> Response:
    offset = _java_offsets(asked.text)
    resources = [
        {
            "@URI": best.iri,
            **_standing(best, taxonomy),
            "@surfaceForm": spot.text,
            "@offset": offset(spot.start),
            "@similarityScore": str(best.score),
            "@percentageOfSecondRank": _next_rank(spot, 0),
        }
        for spot in spots
        if asked.admits(best := spot.candidates[0], taxonomy)
    ]
    answer: Node = {f"@{name}": str(value) for name, value in vars(asked).items()} | {"@sparql": ""}
    if _wants_xml(request):
        return _xml_reply("Annotation", answer | ({"Resources": {"Resource": resources}} if resources else {}))
    return json_reply(answer | ({"Resources": resources} if resources else {}))


@router.post("/spot", summary="Spot labels", openapi_extra=in_body(_SOURCES))
@router.get("/spot", summary="Spot labels", openapi_extra=in_query(_SOURCES))
def spot(request: Request, backend: TheBackend, asked: Asked) -> Response:
    """Every place where a label of the taxonomy stands, before any is linked or dropped."""
    text, offset = asked.text, _java_offsets(asked.text)
    forms = [{"@name": text[each.start : each.end], "@offset": offset(each.start)} for each in backend.spot(text).spots]
    return _surface_forms(request, text, forms)


@router.post("/candidates", summary="List candidates", openapi_extra=in_body(_FIELDS))
@router.get("/candidates", summary="List candidates", openapi_extra=in_query(_FIELDS))
def candidates(request: Request, backend: TheBackend, asked: Asked) -> Response:
    """Each spot with the entities that it may name, best first, also where the model keeps none."""
    taxonomy, _, spots = backend.spot(asked.text)
    offset, forms = _java_offsets(asked.text), []
    for each in spots:
        if resources := list(_candidates(each, asked, taxonomy)):
            # Spotlight writes a lone candidate as an object, and its clients expect that.
            resource = resources[0] if len(resources) == 1 else resources
            forms.append({"@name": each.text, "@offset": offset(each.start), "resource": resource})
    return _surface_forms(request, asked.text, forms)


def _candidates(spot: Explanation, asked: SpotlightRequest, taxonomy: Taxonomy) -> Iterator[Node]:
    popularities = [taxonomy.concepts[candidate.iri].popularity or 1 for candidate in spot.candidates]
    for rank, candidate in enumerate(spot.candidates):
        if asked.admits(candidate, taxonomy):
            yield {
                "@label": candidate.label,
                "@uri": candidate.iri,
                "@contextualScore": str(candidate.score),
                "@percentageOfSecondRank": _next_rank(spot, rank),
                "@priorScore": str(round(popularities[rank] / sum(popularities), 3)),
                "@finalScore": str(candidate.score),
                **_standing(candidate, taxonomy),
            }


def _standing(candidate: Candidate, taxonomy: Taxonomy) -> Node:
    types = ",".join(iri.replace(",", "%2C") for iri in taxonomy.ancestors(candidate.iri))
    return {"@support": str(round(taxonomy.concepts[candidate.iri].popularity or 0)), "@types": types}


def _next_rank(spot: Explanation, rank: int) -> str:
    own, following, *_ = [*(candidate.score for candidate in spot.candidates[rank:]), 0.0]
    return str(round(following / own, 3) if own else 0.0)


def _java_offsets(text: str) -> Callable[[int], str]:
    """A function from our offsets to Spotlight's, which count in UTF-16, where an emoji is two."""
    doubles = [match.start() for match in _ASTRAL.finditer(text)]
    return lambda offset: str(offset + bisect_left(doubles, offset))


def _surface_forms(request: Request, text: str, forms: list[Node]) -> Response:
    answer = {"@text": text} | ({"surfaceForm": forms} if forms else {})
    return _xml_reply("annotation", answer) if _wants_xml(request) else json_reply({"annotation": answer})


def _wants_xml(request: Request) -> bool:
    return preferred(request, (JSON, *_XML)) in _XML


def _xml_reply(name: str, node: Node) -> Response:
    content = ElementTree.tostring(_element(name, node), "utf-8", xml_declaration=True)
    return Response(content, media_type=_XML[0], headers=VARY)


def _element(name: str, node: Node) -> ElementTree.Element:
    element = ElementTree.Element(name)
    for key, value in node.items():
        if key.startswith("@"):
            element.set(key[1:], fit_for_xml(value))
        else:
            element.extend([_element(key, child) for child in (value if isinstance(value, list) else [value])])
    return element
