"""The try-it page: paste HTML or give a URL, see the rich snippet, copy the markup."""

import re
from dataclasses import dataclass, replace
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response

from ...crawler.admission import check_size
from ...crawler.frontier.seeds import typed_url
from ...document.parsing import parse
from ...pipeline.annotating import UNNAMED_URL
from ...pipeline.causes import in_words
from ...schemas.errors import Refusal, WebglossError
from ...schemas.models import digest
from ...schemas.records import Page
from ...schemas.timestamps import now
from ...sinks.markup.choices import MeanRating, with_item_type, with_mean_rating
from ...sinks.markup.eligibility import eligibility
from ...sinks.markup.render import render_source
from ...streams.stages.reviews.fields.item_types import FAMILIES
from ...streams.stages.reviews.find import stated_item_type
from ..backend import Backend, TheBackend
from ..messages import Fields
from ..rendering import show

router = APIRouter()

_STYLES = {"jsonld": "JSON-LD", "rdfa": "RDFa", "microdata": "Microdata"}
_SCRIPT = re.compile(r"<script[^<>]{0,200}ld\+json[^<>]{0,200}>(?:[^<]++|<(?!/script))*+(?:</script>)?", re.IGNORECASE)
_IDENTIFIED = re.compile(r'\s(?:itemid|resource)="[^"]*#reviewed-item"')


@dataclass(frozen=True)
class _Form:
    """What the user typed."""

    html: str = ""
    url: str = ""
    style: str = "jsonld"
    item_type: str = ""
    compute_rating: bool = False

    @property
    def html_digest(self) -> str:
        return digest(" ".join(self.html.split()).encode()) if self.html.strip() else ""


@router.get("/try")
def blank(request: Request) -> Response:
    return _show(request, 200, _Form())


@router.post("/try")
def attempt(request: Request, backend: TheBackend, fields: Fields) -> Response:
    form = _latest(fields)
    try:
        return _show(request, 200, form, **_result(backend, form))
    except (WebglossError, Refusal) as error:
        return _show(request, 400, form, problem=in_words(error))
    except HTTPException as error:
        return _show(request, error.status_code, form, problem=error.detail)


def _show(request: Request, status: int, form: _Form, **values: Any) -> Response:
    empty = {"problem": None, "record": None}
    return show(request, "try.html", status, form=form, styles=_STYLES, item_types=FAMILIES, **empty | values)


def _latest(fields: Fields) -> _Form:
    """The form as it is meant: it comes back filled in, so a new address replaces old HTML, and the reverse."""
    form = _Form(
        fields.get("html", ""),
        fields.get("url", "").strip(),
        fields.get("style", "jsonld"),
        fields.get("item_type", "").strip(),
        bool(fields.get("compute_rating")),
    )
    has_new_html, has_new_url = form.html_digest != fields.get("last_html", ""), form.url != fields.get("last_url", "")
    if form.url and has_new_url and not has_new_html:
        return replace(form, html="")
    if form.html.strip() and has_new_html and not has_new_url:
        return replace(form, url="")
    return form


def _result(backend: Backend, form: _Form) -> dict[str, Any]:
    if not (form.html.strip() or form.url):
        raise WebglossError("there is nothing to try: paste some HTML, or give an address")
    page = _pasted(backend, form) if form.html.strip() else backend.fetch(form.url)
    result, document = backend.annotate(page), parse(page)
    rated_type, stated_type = result.text.findings.rated_type, stated_item_type(document)
    record = with_item_type(result.annotation, stated_type or form.item_type)
    record = with_mean_rating(record, rated_type) if form.compute_rating else record
    markup = render_source(document, result.text, record, form.style)
    return {
        "record": record,
        "verdict": eligibility(record, rated_type),
        "is_computed": isinstance(record.aggregate_rating, MeanRating),
        "stated_type": stated_type,
        "entities": dict.fromkeys((mention.iri, mention.label) for mention in record.mentions),
        "markup": markup,
        "scripts": _changed_scripts(document.source, markup) if form.style == "jsonld" else [],
    }


def _pasted(backend: Backend, form: _Form) -> Page:
    check_size(len(content := form.html.encode()), backend.settings.max_page_bytes)
    return Page.of(typed_url(form.url) if form.url else UNNAMED_URL, now(), content, "text/html; charset=utf-8")


def _changed_scripts(source: str, markup: str) -> list[str]:
    """The JSON-LD scripts to paste: ours, and the page's own if we changed it. None if we changed a tag."""
    if len(_IDENTIFIED.findall(markup)) > len(_IDENTIFIED.findall(source)):
        return []
    own = set(_SCRIPT.findall(source))
    return [script for script in _SCRIPT.findall(markup) if script not in own]
