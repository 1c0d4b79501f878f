from datetime import UTC, datetime

import pytest

from support.archives import response, write_warc
from support.commands import QUICK
from support.sites import html
from webgloss.pipeline.workspace import Workspace
from webgloss.sinks.rdf.sparql import Limits, Question, ask

MENTIONS = "SELECT ?page ?label { ?page schema:mentions/skos:prefLabel ?label }"


@pytest.mark.parametrize("unchanged", [0, 20], ids=["most pages differ", "few pages differ"])
def test_the_view_at_a_time_is_the_exported_one(webgloss, unchanged):
    records = [response(f"https://example.org/{n}", html("We flew to Brazil.")) for n in range(unchanged)]
    for name, then, later in (
        ("changed", "Brazil", "Coventry"),
        ("new", None, "Brazil"),
        ("gone", "Coventry", None),
        ("a|b", "Brazil", "Coventry"),
    ):
        url = f"https://example.org/{name}"
        records += [response(url, html(f"We flew to {then}."))] if then else []
        records += [
            response(url, html(f"We flew to {later}."), "2026-03-01T00:00:00Z", "200 OK" if later else "410 Gone")
        ]
    webgloss("ingest", write_warc(webgloss.folder / "a.warc", *records), *QUICK)
    for month in (2, 4):
        at = datetime(2026, month, 1, tzinfo=UTC)
        pages = Workspace(webgloss.workspace).archive.view(at)
        expected = {f"{page.url.replace('|', '%7C')},{mention.label}" for page in pages for mention in page.mentions}
        assert len(expected) == unchanged + 3
        assert (
            set(ask(webgloss.workspace, Question(MENTIONS, at), Limits(60, 100)).content.decode().split()[1:])
            == expected
        )
