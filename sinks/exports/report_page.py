"""A report as a web page, with its charts drawn in SVG. It has no script and loads nothing."""

from collections import Counter
from typing import BinaryIO, NamedTuple

from ...schemas.timestamps import now
from ..templates import templates_of
from .report import Report

_MOST_PERIODS = {"day": 60, "week": 52, "month": 24}
_FEWEST_PERIODS = 4
_SERIES = 6
_MOST_SERIES = 10
_ROWS = 15
_ROWS_WITH_STORIES = 50
_AXIS_LABELS = 6

_TEMPLATES = templates_of("webgloss.sinks.exports")


class _Window(NamedTuple):
    """The periods that are drawn, the keys that get a colour, and the pages that are dated outside."""

    periods: range
    series: list[str]
    has_others: bool
    earlier: int
    later: int


def write_report_page(report: Report, output: BinaryIO) -> None:
    page = _TEMPLATES.get_template("report.html").render(body=report_body(report), report=report)
    output.write(page.encode())


def report_style() -> str:
    return _TEMPLATES.get_template("report.css").render()


def report_body(report: Report) -> str:
    """HTML in which all text is escaped, for a page that has the style."""
    today = now().date()
    window = _window(report, report.unit.number_of(today), _MOST_SERIES if report.compared else _SERIES)
    periods = window.periods
    step = -(-len(periods) // _AXIS_LABELS) or 1
    return _TEMPLATES.get_template("report_body.html").render(
        report=report,
        unit=report.unit,
        today=today,
        window=window,
        labelled=periods[step // 2 : len(periods) - step // 3 : step],
        highest=max((report.of(period, key).mentions for period in periods for key in window.series), default=0),
        labels=report.labels,
        told=_ROWS_WITH_STORIES,
        rows=_ROWS,
    )


def _window(report: Report, present: int, most_series: int) -> _Window:
    """The periods to draw. They end with the last that has begun, so a page dated 2099 cannot empty the chart."""
    begun = [period for period in report.dated if period <= present]
    recent = [period for period in begun if period > begun[-1] - _MOST_PERIODS[report.unit.name]]
    periods = range(min(recent[0], recent[-1] - _FEWEST_PERIODS + 1), recent[-1] + 1) if recent else range(0)
    mentions = Counter[str]()
    for period in recent:
        mentions.update({key: share.mentions for key, share in report.table(period).rows.items()})
    series = sorted(+mentions, key=lambda key: (-mentions[key], key))
    earlier = sum(report.pages[period] for period in begun if period not in periods)
    later = sum(report.pages[period] for period in report.dated if period > present)
    return _Window(periods, series[:most_series], len(series) > most_series, earlier, later)
