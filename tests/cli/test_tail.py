import json
import os
import pty
import subprocess
from contextlib import closing, suppress

from support.archives import many_pages
from support.commands import QUICK, WEBGLOSS, wait_for
from webgloss import consume


def test_tail_and_groups(webgloss, tmp_path):
    webgloss("ingest", many_pages(tmp_path / "a.warc", 14), *QUICK)
    everything = webgloss.lines("tail", "annotations", "--from-beginning")
    assert len(everything) == 14
    assert webgloss.lines("tail", "annotations") == everything[-10:]
    with closing(consume(workspace=webgloss.workspace, group="g")) as records:
        assert [next(records) for _ in range(5)] == everything[:5]
    assert webgloss.lines("tail", "annotations", "--group", "g") == everything[4:], "the one in hand comes again"

    follower = webgloss.start("tail", "annotations", "--group", "g", "--follow")
    webgloss("ingest", many_pages(tmp_path / "b.warc", 15))
    assert json.loads(wait_for(follower.log.read_text))["url"] == "https://example.org/14"


def test_a_terminal_gets_a_progress_bar(webgloss, tmp_path):
    ours, theirs = pty.openpty()
    command = [*WEBGLOSS, "ingest", many_pages(tmp_path / "a.warc", 30), *QUICK]
    with subprocess.Popen(command, cwd=webgloss.folder, stderr=theirs, env=os.environ | {"TERM": "xterm"}):
        os.close(theirs)
        screen = b""
        with suppress(OSError):
            while more := os.read(ours, 4096):
                screen += more
    os.close(ours)
    assert b"Annotating" in screen
    assert b"30/30" in screen
