"""The try-it page: paste HTML or give a URL, see the rich snippet, copy the markup."""

import re
from statistics import fmean
from typing import Any

from fastapi import APIRouter, Request, Response

from ..crawler.admission import check_size
from ..crawler.seeds import typed_url
from ..document.parsing import parse
from ..pipeline.annotating import UNNAMED_URL
from ..schemas.errors import Refusal, WebglossError
from ..schemas.records import Annotation, Page
from ..schemas.reviews import AggregateRating
from ..schemas.timestamps import now
from ..sinks.markup.eligibility import missing_for_google
from ..sinks.markup.render import render
from .backend import Backend, TheBackend
from .messages import Fields
from .rendering import show

router = APIRouter()

_STYLES = {"jsonld": "JSON-LD", "rdfa": "RDFa", "microdata": "Microdata"}
_SCRIPT = re.compile(r'<script type="application/ld\+json">\n[^<]*+</script>')


@router.get("/try")
def blank(request: Request) -> Response:
    return _form(request, 200)


@router.post("/try")
def attempt(request: Request, backend: TheBackend, fields: Fields) -> Response:
    html, url, style = fields.get("html", ""), fields.get("url", "").strip(), fields.get("style", "jsonld")
    typed = {"html": html, "url": url, "style": style}
    try:
        if not (html.strip() or url):
            raise WebglossError("there is nothing to try: paste some HTML, or give an address")
        page = _pasted(backend, html, url) if html.strip() else backend.fetch(url)
        result = backend.annotate(page)
        text, record = result.text, result.annotation
        document = parse(page)
        marked = render(page, text, record, style, in_place=document.tree is not None)
    except (WebglossError, Refusal) as error:
        return _form(request, 400, **typed, problem=str(error))
    markup = marked.decode(document.encoding if document.tree is not None else "utf-8", errors="replace")
    markup = markup.replace("\r\n", "\n")  # as in `document.source`; a form always sends CRLF
    added = [script for script in _SCRIPT.findall(markup) if script not in document.source]
    return _form(
        request,
        200,
        **typed,
        record=record,
        rating=_rating(record),
        lacking=list(dict.fromkeys(name for review in record.reviews for name in missing_for_google(review))),
        entities=dict.fromkeys((mention.iri, mention.label) for mention in record.mentions),
        markup=markup,
        script=added[0] if added else None,
    )


def _form(request: Request, status: int, **values: Any) -> Response:
    empty = {"html": "", "url": "", "style": "jsonld", "problem": None, "record": None}
    return show(request, "try.html", status, styles=_STYLES, **empty | values)


def _pasted(backend: Backend, html: str, url: str) -> Page:
    check_size(len(content := html.encode()), backend.settings.max_page_bytes)
    return Page.of(typed_url(url) if url else UNNAMED_URL, now(), content, "text/html; charset=utf-8")


def _rating(record: Annotation) -> AggregateRating | None:
    """For the preview alone: the page's overall rating, or else its reviews' mean on the first one's scale."""
    if record.aggregate_rating:
        return record.aggregate_rating
    rated = [(review.rating, review.best or 5) for review in record.reviews if review.rating is not None]
    if not rated:
        return None
    best = rated[0][1]
    return AggregateRating(round(best * fmean(rating / scale for rating, scale in rated), 1), best, len(rated))
