import json
import tarfile
from pathlib import Path

import jsonschema
import pytest

from support.commands import EXAMPLES, IRI, ROOT
from webgloss.schemas.json_schemas import json_schema
from webgloss.schemas.topics import RECORD_TYPES

WORKSPACES = sorted((Path(__file__).parent / "workspaces").glob("*.tar.xz"))


def unpack(archive, webgloss):
    with tarfile.open(archive) as packed:
        packed.extractall(webgloss.folder, filter="data")
    return json.loads((webgloss.folder / "expected.json").read_text("utf-8"))


def has_all_of(found, expected):
    """Later releases may add fields."""
    if isinstance(expected, dict):
        return all(name in found and has_all_of(found[name], value) for name, value in expected.items())
    if isinstance(expected, list):
        return len(found) == len(expected) and all(map(has_all_of, found, expected))
    return found == expected


def test_there_is_a_workspace_of_every_format():
    from webgloss.streams.storage.storage import WORKSPACE_FORMAT

    assert [archive.name for archive in WORKSPACES] == [f"format-{n}.tar.xz" for n in range(1, WORKSPACE_FORMAT + 1)]


@pytest.mark.parametrize("archive", WORKSPACES, ids=lambda archive: archive.name)
def test_a_released_workspace_opens_whole(archive, webgloss, tmp_path):
    """`make_workspace.py` made each one, and noted what its own release answered."""
    for command, lines in unpack(archive, webgloss):
        assert lines
        assert has_all_of(webgloss.lines(*command), lines), command
    assert f"{IRI}jaguar-cat" in webgloss("judge", "--export").stdout
    assert f"{IRI}porsche" in webgloss("query", "SELECT ?e { ?page <http://schema.org/mentions> ?e }").stdout
    webgloss("export", "--format", "html", "--output", tmp_path / "pages")
    assert f"{IRI}porsche" in next((tmp_path / "pages").rglob("coupe.html")).read_text("utf-8")

    webgloss("replay", "--min-score", 0.4)
    webgloss("ingest", EXAMPLES / "site" / "lodge.html")
    assert [record["annotators"] for record in webgloss.view().values()] == [{"prices": []}] * 5


def test_the_published_schemas_are_current_and_fit_the_records(webgloss):
    unpack(WORKSPACES[-1], webgloss)
    for topic in RECORD_TYPES:
        published = (ROOT / "schemas" / "data" / f"{topic}.schema.json").read_bytes()
        assert json.loads(published) == json.loads(json_schema(topic)), "run `make schemas`"
        records = webgloss.lines("tail", topic, "--from-beginning")
        assert records
        for record in records:
            jsonschema.validate(record, json.loads(published))
