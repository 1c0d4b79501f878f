from support.archives import response, write_warc
from support.commands import QUICK
from support.sites import html

URL = "https://example.org/a"


def test_a_version_that_is_a_dead_letter_has_its_line(webgloss, tmp_path):
    bodies = [html("Brazil."), bytes(range(256)), html("Brazil and a Porsche.")]
    captures = (response(URL, body, f"2026-01-0{day}T00:00:00Z") for day, body in enumerate(bodies, 1))
    webgloss("ingest", write_warc(tmp_path / "a.warc", *captures), *QUICK)
    assert [" ".join(line.split()) for line in webgloss("history", URL).stdout.splitlines()] == [
        "2026-01-01T00:00:00Z 1 mention +Brazil",
        "2026-01-02T00:00:00Z dead letter undecodable",
        "2026-01-03T00:00:00Z 2 mentions +Porsche",
    ]
