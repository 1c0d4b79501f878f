"""The page that compares entities, classes or sites over time."""

from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response

from ...schemas.errors import WebglossError
from ...sinks.exports.report import By, make_report, write_report_csv
from ...sinks.exports.report_page import report_body, report_style, write_report_page
from ...sinks.stamps import StoreError
from ...sinks.view.namesakes import DistinctLabels
from ...sinks.view.periods import UNITS
from ..backend import TheBackend
from ..messages import CSV, download
from ..rendering import show

router = APIRouter()


@router.get("/report")
def report(
    request: Request,
    backend: TheBackend,
    by: By = "entity",
    period: Literal["day", "week", "month"] = "month",
    q: str = "",
    compare: Annotated[tuple[str, ...], Query()] = (),
    format: Literal["csv", "html"] | None = None,
) -> Response:
    names = list(dict.fromkeys(filter(None, map(str.strip, compare))))
    form = {"by": by, "period": period, "q": q, "compare": names, "labels": DistinctLabels(backend.archive.taxonomy())}
    try:
        made = make_report(backend.archive, by, UNITS[period], backend.read(q), names)
    except WebglossError as error:
        if format:
            raise
        return show(request, "report.html", 503 if isinstance(error, StoreError) else 400, **form, problem=str(error))
    if format:
        write, media = (write_report_csv, CSV) if format == "csv" else (write_report_page, "text/html")
        return download(partial(write, made), f"report.{format}", media)
    return show(request, "report.html", **form, problem=None, body=report_body(made))


@router.get("/report.css")
def style() -> Response:
    return Response(report_style(), media_type="text/css")
