from support.commands import QUICK, ROOT
from support.shell import on_a_terminal
from support.sites import html

TITLE = "Caf\u00e9\x1b[2J\x9b31m\x07\u202e"


def test_a_pages_control_characters_do_not_reach_a_terminal(webgloss):
    (webgloss.folder / "a.html").write_text(html("We flew to Brazil.", title=TITLE, head='<meta charset="utf-8">'))
    webgloss("ingest", "a.html", *QUICK)
    assert "\x9b31m" in webgloss("export", "--format", "csv").stdout, "a file gets the text as it is"
    for command in (
        ("query", "SELECT ?title { ?page schema:name ?title }"),
        ("export", "--format", "csv"),
        ("export", "--format", "turtle"),
        ("tail", "current"),
        ("annotate", "a.html", "--explain", *QUICK[:4]),
        ("search", "Brazil", "--json"),
    ):
        shown = on_a_terminal(webgloss, *command)
        assert "Caf\u00e9" in shown
        assert "\\u009b31m" in shown.lower()
        assert set(shown).isdisjoint("\x1b\x9b\x07\u202e")


def test_every_command_writes_through_that_guard():
    writing = {file.name for file in (ROOT / "cli").glob("*.py") if "stdout.buffer" in file.read_text("utf-8")}
    assert writing == {"output.py"}
