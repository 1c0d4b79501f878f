import csv
import io
import re
from datetime import date

import pytest

from support.archives import response, write_warc
from support.commands import QUICK, Webgloss
from support.sites import html
from webgloss.pipeline.workspace import Workspace
from webgloss.schemas.errors import WebglossError
from webgloss.sinks.exports.formats import Selection, write_export
from webgloss.sinks.exports.report import make_report, write_report_csv
from webgloss.sinks.search.searcher import Searcher
from webgloss.sinks.view.periods import MONTH, WEEK

PAGES = {
    "a.example/1": ("2025-01-10", "We flew to Brazil. Then we drove to Coventry."),
    "a.example/2": ("2025-02-03", "We flew to Brazil, and stayed in Brazil."),
    "www.b.example/3": ("2025-02-09", "We flew to Brazil, and drove a Porsche sports car."),
    "www.b.example/4": (None, "We drove to Coventry."),
    "www.b.example/5": ("2025-02-20", "We drove home. =Nothing happened."),
}


@pytest.fixture(scope="module")
def user(tmp_path_factory, private_cache):
    user = Webgloss(tmp_path_factory.mktemp("reports"))
    meta = '<meta property="article:published_time" content="{}">'.format
    pages = (response(f"http://{url}", html(text, head=meta(day) if day else "")) for url, (day, text) in PAGES.items())
    earlier = response("http://a.example/2", html("We drove to Coventry."), "2025-12-01T00:00:00Z")
    user("ingest", write_warc(user.folder / "pages.warc", earlier, *pages), *QUICK)
    return user


@pytest.fixture(scope="module")
def archive(user):
    return Workspace(user.workspace).archive


def written(write, *columns):
    write(output := io.BytesIO())
    rows = csv.DictReader(io.StringIO(output.getvalue().decode("utf-8-sig")))
    return [" ".join(row[column] for column in columns).strip() for row in rows]


def report(archive, by, *columns, unit=MONTH, query=None, compare=()):
    made = make_report(archive, by, unit, query and Searcher(archive).read(query), compare)
    return written(lambda output: write_report_csv(made, output), "period", by, *columns)


def test_each_period_stands_against_the_one_before_and_undated_pages_apart(archive):
    assert report(archive, "entity", "pages", "mentions", "share", "previous_mentions", "change_in_share") == [
        "2025-01 Brazil 1 1 0.5 0 0.5",
        "2025-01 Coventry 1 1 0.5 0 0.5",
        "2025-02 Brazil 2 3 0.75 1 0.25",
        "2025-02 Porsche 1 1 0.25 0 0.25",
        "2025-02 Coventry 0 0 0 1 -0.5",
        "undated Coventry 1 1 1.0",
    ]


def test_by_site_and_class_with_a_search_or_names(archive):
    assert report(archive, "site", "pages", "mentions", query="drove", compare=["b.example"]) == [
        "2025-02 b.example 2 2",
        "undated b.example 1 1",
    ]
    assert report(archive, "class", "pages", "share", query="date:2025-02", compare=["Car maker"]) == [
        "2025-02 Car maker 1 1.0"
    ]
    assert report(archive, "entity", "period_start", "pages", unit=WEEK, compare=["brazil"]) == [
        "2025-W02 Brazil 2025-01-06 1",
        "2025-W06 Brazil 2025-02-03 2",
    ]
    with pytest.raises(WebglossError, match="nothing called Atlantis"):
        report(archive, "entity", compare=["Atlantis"])


def test_a_week_belongs_to_its_iso_year():
    assert WEEK.label(WEEK.number_of(date(2024, 12, 31))) == "2025-W01"


def test_the_html_file_stands_alone(user):
    user("report", "--query", '-"<script>"', "--output", "report.html")
    page = (user.folder / "report.html").read_text("utf-8")
    assert "2025-02 against 2025-01" in page
    assert "Undated: 1 page" in page
    assert page.count('<svg class="plot"') == 2
    assert "<strong>Brazil</strong> has the largest share: 4 of 7 mentions" in page
    assert not re.search(r"<script|<link|\bsrc=|url\(", page)
    stories = page.partition('id="stories"')[2].split("<h3>")[1:]
    assert [story.split()[0] for story in stories] == ["Brazil", "Coventry", "Porsche"]
    assert re.findall('href="(.*?)"', stories[0])[0] == "http://a.example/2"
    assert "stayed in Brazil" in stories[0]


def test_a_searchs_hits_are_exported_whole(archive):
    def export(kind, *columns, **options):
        selection = Selection(search=Searcher(archive).read("drove -porsche"), **options)
        return written(lambda output: write_export(archive, selection, kind, output, gzip=False), *columns)

    assert sorted(export("hits", "url", "fetched_at", "sentence")) == [
        "http://a.example/1 2026-01-01T00:00:00Z Then we drove to Coventry.",
        "http://www.b.example/4 2026-01-01T00:00:00Z We drove to Coventry.",
        "http://www.b.example/5 2026-01-01T00:00:00Z We drove home.",
    ]
    assert export("csv", "url", "sentence") == [
        "http://a.example/1 We flew to Brazil.",
        "http://a.example/1 Then we drove to Coventry.",
        "http://www.b.example/4 We drove to Coventry.",
        "http://www.b.example/5",
    ]
    assert "http://a.example/2 2025-12-01T00:00:00Z" in export("csv", "url", "fetched_at", all_versions=True)
