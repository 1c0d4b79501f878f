import json
from contextlib import closing

from support.archives import many_pages
from support.commands import QUICK, wait_for
from support.shell import on_a_terminal
from webgloss import consume


def test_tail_and_groups(webgloss, tmp_path):
    webgloss("ingest", many_pages(tmp_path / "a.warc", 14), *QUICK)
    everything = webgloss.lines("tail", "annotations", "--from-beginning")
    assert len(everything) == 14
    assert webgloss.lines("tail", "annotations") == everything[-10:]
    with closing(consume(workspace=webgloss.workspace, group="g")) as records:
        assert [next(records) for _ in range(5)] == everything[:5]
    assert webgloss.lines("tail", "annotations", "--group", "g") == everything[4:], "the one in hand comes again"

    follower = webgloss.start("tail", "annotations", "--group", "g", "--follow", forked=True)
    webgloss("ingest", many_pages(tmp_path / "b.warc", 15))
    assert json.loads(wait_for(follower.log.read_text))["url"] == "https://example.org/14"


def test_a_terminal_gets_a_progress_bar(webgloss, tmp_path, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    screen = on_a_terminal(webgloss, "ingest", many_pages(tmp_path / "a.warc", 30), *QUICK, stream="stderr")
    assert "Annotating" in screen
    assert "30/30" in screen
