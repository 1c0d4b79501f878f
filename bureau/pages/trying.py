"""The try-it page: paste HTML or give a URL, see the rich snippet, copy the markup."""

from functools import lru_cache
from secrets import token_hex
from typing import Any, NamedTuple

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
from ...sinks.markup.choices import MeanRating, with_item, with_mean_rating
from ...sinks.markup.eligibility import eligibility
from ...sinks.markup.render import changed_scripts, render_source
from ...streams.stages.reviews.fields.item_types import FAMILIES
from ...streams.stages.reviews.find import stated_item
from ..backend import Backend, TheBackend
from ..messages import Fields
from ..rendering import show

router = APIRouter()

_STYLES = {"jsonld": "JSON-LD", "rdfa": "RDFa", "microdata": "Microdata"}


class _Form(NamedTuple):
    """What the user typed. `source` says which of `html` and `url` is the page, and `visit` names one fetch."""

    html: str = ""
    url: str = ""
    source: str = "html"
    visit: str = ""
    style: str = "jsonld"
    item: str = ""
    item_type: str = ""
    compute_rating: str = ""

    @property
    def page_digest(self) -> str:
        return digest(" ".join((self.html if self.source == "html" else self.url).split()).encode())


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
    """The form as it is meant. It comes back filled in, and what was said of the last page's item is not of this."""
    form = _Form(**{name: fields[name] for name in _Form._fields if name in fields})
    source = "html" if form.html.strip() and not (form.source == "url" and form.url.strip()) else "url"
    form = form._replace(url=form.url.strip(), source=source, visit=token_hex() if "anew" in fields else form.visit)
    is_new = form.page_digest != fields.get("last_page")
    return form._replace(
        **{n: "" for n in ("item", "item_type") if is_new and fields.get(n) == fields.get(f"last_{n}")}
    )


@lru_cache(4)
def _fetched(backend: Backend, url: str, visit: str) -> Page:
    """The page, which is kept so that a change of style or of the item does not fetch it again."""
    return backend.fetch(url)


def _result(backend: Backend, form: _Form) -> dict[str, Any]:
    if not (form.html.strip() or form.url):
        raise WebglossError("there is nothing to try: paste some HTML, or give an address")
    page = _pasted(backend, form) if form.source == "html" else _fetched(backend, form.url, form.visit or token_hex())
    result, document = backend.annotate(page), parse(page)
    rated_type, (name, item_type) = result.text.findings.rated_type, stated_item(document)
    record = with_item(result.annotation, name or form.item.strip(), item_type or form.item_type)
    record = with_mean_rating(record, rated_type) if form.compute_rating else record
    markup = render_source(document, result.text, record, form.style)
    return {
        "record": record,
        "verdict": eligibility(record, rated_type),
        "is_computed": isinstance(record.aggregate_rating, MeanRating),
        "stated": [own for own, typed in ((name, form.item), (item_type, form.item_type)) if own and typed],
        "entities": dict.fromkeys((mention.iri, mention.label) for mention in record.mentions),
        "markup": markup,
        "scripts": changed_scripts(document.source, markup) if form.style == "jsonld" else [],
    }


def _pasted(backend: Backend, form: _Form) -> Page:
    check_size(len(content := form.html.encode()), backend.settings.max_page_bytes)
    return Page.of(typed_url(form.url) if form.url else UNNAMED_URL, now(), content, "text/html; charset=utf-8")
