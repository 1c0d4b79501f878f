"""What was stored and scripted with this release goes on working in one whose stages give other results."""

import json
import re
import urllib.parse
import urllib.request

import pytest

from support.commands import EXAMPLES, IRI, QUICK, entities, wait_for

COUPE, LODGE = EXAMPLES / "site" / "coupe.html", EXAMPLES / "site" / "lodge.html"


def models(webgloss):
    return webgloss.lines("models", "--json")


def test_ingest_replays_first_and_keeps_the_users_choices(webgloss, later_release):
    webgloss("ingest", COUPE, *QUICK, "--min-score", 0.3)
    webgloss("learn")
    [before] = webgloss.view().values()

    webgloss.env = later_release
    assert "differ" not in webgloss("export", "--format", "csv").stderr
    assert "replayed first" in webgloss("ingest", LODGE).stderr
    [active] = [model for model in models(webgloss) if model["state"] == "active"]
    assert (active["spec"]["link"]["min_score"], active["spec"]["learned"]) == (0.3, None)
    assert [record["model"] for record in webgloss.view().values()] == [active["model"]] * 2 != [before["model"]] * 2
    assert webgloss.view()[before["url"]]["mentions"] == before["mentions"]
    assert "replayed first" not in webgloss("ingest", LODGE).stderr

    webgloss("replay")
    assert [model["spec"]["learned"] is not None for model in models(webgloss) if model["state"]] == [True]
    webgloss("models", "--rollback", before["model"])
    assert webgloss.status()["model"] == active["model"]

    webgloss.env = {}
    assert "needs stage code" in webgloss.error("ingest", LODGE)


@pytest.mark.parametrize("command", ["retry", "replay"])
def test_other_commands_that_run_the_stages(webgloss, later_release, command):
    webgloss("ingest", COUPE, *QUICK)
    webgloss.env = later_release
    webgloss(command)
    assert [model["state"] for model in models(webgloss)] == [None, "active"]


def test_commands_that_store_nothing_need_no_replay(webgloss, later_release):
    webgloss("ingest", COUPE, *QUICK)
    webgloss.env = later_release
    assert "porsche" in entities(json.loads(webgloss("annotate", COUPE, "--workspace", webgloss.workspace).stdout))
    assert "Is this" in webgloss("judge", input="q\n").stderr
    bureau = webgloss.start("serve", "--port", 0)
    address = wait_for(lambda: re.search(r"http://[\d.:]+", bureau.log.read_text()))[0]
    query = urllib.parse.urlencode({"text": "A Porsche sports car."})
    with urllib.request.urlopen(f"{address}/rest/annotate?{query}") as answer:
        assert f"{IRI}porsche" in answer.read().decode()
    assert len(models(webgloss)) == 1
