import pytest
from msgspec.structs import replace

from support.commands import QUICK
from webgloss.miners.aliases import Suggestion
from webgloss.pipeline.additions import Additions
from webgloss.pipeline.workspace import Workspace
from webgloss.schemas.errors import WebglossError

CELL = Suggestion("cell", None, "cell", "term", 3, 1, 3, 1.0, "a cell", "https://example.org/", "en")


def test_decisions_are_rows_that_hold_and_can_be_taken_back(webgloss, monkeypatch):
    monkeypatch.chdir(webgloss.folder)
    (webgloss.folder / "list.csv").write_text("label\nbiology\n")
    (webgloss.folder / "a.txt").write_text("A cell, in biology.")
    webgloss("ingest", "a.txt", "--taxonomy", "list.csv", *QUICK[2:])
    workspace, file = Workspace(webgloss.workspace), webgloss.folder / "list-additions.csv"

    def additions():
        return Additions(workspace)

    with pytest.raises(WebglossError, match=r"no concept is called 'biolgy'.* such as 'biology'"):
        additions().accept(CELL, "cell", "biolgy", is_alias=False)
    additions().refuse(CELL)
    assert not additions().is_open(replace(CELL, name="cells"))
    additions().undo("cell")
    assert additions().is_open(CELL)

    additions().accept(CELL, "stem cell", "Biology", is_alias=False)
    additions().accept(replace(CELL, name="iPSC", label="iPSC"), "induced cell", "stem cell", is_alias=False)
    rows = [
        ",stem cell,,urn:webgloss:concept:biology,en,term,,,cell,under biology",
        ",induced cell,iPSC,urn:webgloss:concept:stem_cell,en,,,,,under stem cell",
    ]
    with pytest.raises(WebglossError, match="no longer ends with 'cell'"):
        additions().undo("cell")
    assert file.read_text("utf-8-sig").splitlines()[1:] == rows

    file.write_bytes(saved := "label,refused\ncrème brûlée,\ncafé au lait,\n".encode("cp1252"))
    with pytest.raises(WebglossError, match="save it as UTF-8"):
        additions().refuse(replace(CELL, name="клетка"))
    assert file.read_bytes() == saved
