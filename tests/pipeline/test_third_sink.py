"""A sink that is added as docs/architecture.md says follows every command."""

import json
import logging

import pytest
from click.testing import CliRunner

from support.commands import IRI
from support.story import story
from webgloss import open_workspace
from webgloss.cli.main import webgloss as commands
from webgloss.pipeline.running.stores import SINKS


class JsonFile:
    """Keeps the view and the taxonomy's IRIs in one file."""

    def __init__(self, folder, archive, position):
        self.file = folder / "view.json"
        self.held = {"pages": {}, "concepts": []} if position is None else json.loads(self.file.read_text())

    def put(self, annotation):
        self.held["pages"][annotation.url] = {
            "title": annotation.title,
            "entities": [mention.iri for mention in annotation.mentions],
        }

    def remove(self, url):
        self.held["pages"].pop(url, None)

    def change_taxonomy(self, old, new):
        self.held["concepts"] = sorted(new.concepts)

    def commit(self):
        self.file.write_text(json.dumps(self.held))

    def close(self):
        pass


@pytest.fixture
def run(monkeypatch, tmp_path):
    """Runs a command in this process, where the sink is known, and returns what the sink then holds."""
    monkeypatch.setitem(SINKS, "json", JsonFile)
    monkeypatch.setattr(logging.getLogger("webgloss"), "handlers", [])
    workspace = tmp_path / "workspace"

    def run(*arguments):
        result = CliRunner().invoke(commands, [*map(str, arguments), "--workspace", str(workspace)])
        assert result.exit_code == 0, (result.output, result.exception)
        held = json.loads((workspace / "json" / "view.json").read_text())
        assert held["pages"] == {
            record["url"]: {"title": record["title"], "entities": [mention["iri"] for mention in record["mentions"]]}
            for record in open_workspace(workspace).records()
        }
        return held

    return run


def test_it_follows_ingest_replay_prune_and_rebuild(run, tmp_path):
    states = [run(*command) for command in story(tmp_path)]
    assert [len(held["pages"]) for held in states] == [5, 4, 4, 4, 3]
    assert [f"{IRI}otter" in held["concepts"] for held in states] == [False, False, True, False, False]

    file = tmp_path / "workspace" / "json" / "view.json"
    file.write_text(json.dumps({"pages": {"https://example.org/stray": {}}, "concepts": []}))
    assert run("rebuild") == states[-1]
    file.write_text("damaged")
    assert run("ingest", tmp_path / "second.warc") == states[-1]
    assert run("prune", "--keep", 1, "--old-models", "--yes") == states[-1]
