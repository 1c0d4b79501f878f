"""A replay that carries records over gives exactly what a fresh ingest gives."""

import random
import re

import pytest

from support import killing
from support.commands import ROOT
from webgloss import consume, open_workspace

STAGES = ROOT / "tests" / "streams" / "stages"
NEW_LABELS = ["ferry", "Heron Lodge", "rivers", "Ines Calder", "Zennorby", "electric saloon", "Mercury"]


def edited(rows, chance):
    """One concept added, removed, renamed, given an alias, moved or described."""
    rows, number, label = [list(row) for row in rows], chance.randrange(1, len(rows)), chance.choice(NEW_LABELS)
    kind = chance.choice(["add", "remove", "label", "alias", "parent", "description"])
    if kind == "add":
        rows.append([f"https://example.org/id/new{len(rows)}", label, "", rows[number][3], ""])
    elif kind == "remove":
        del rows[number]
    else:
        column = ["label", "alias", "parent", "description"].index(kind) + 1
        rows[number][column] = rows[1][0] if kind == "parent" and number > 1 else "" if kind == "parent" else label
    return rows


@pytest.mark.parametrize("seed", range(2))
def test_a_replay_equals_a_fresh_ingest(new_webgloss, tmp_path, seed):
    chance, taxonomy, user, carried = random.Random(seed), tmp_path / "taxonomy.csv", new_webgloss(), []
    rows = [line.split(",") for line in (STAGES / "vocabulary.csv").read_text("utf-8").splitlines()]
    ingest = "ingest", STAGES / "corpus", "--taxonomy", taxonomy, "--filter", "none", "--workers", 1

    def run(someone, *command):
        taxonomy.write_text("".join(",".join(row) + "\n" for row in rows), "utf-8")
        status, said = killing.run(someone.folder, *command)
        assert status == 0, said
        return said

    def records(someone, topic, model):
        found = (record for record in consume(topic, workspace=someone.workspace) if record["model"] == model)
        return sorted(found, key=lambda record: record["url"])

    run(user, *ingest)
    for _ in range(3):
        rows, fresh = edited(rows, chance), new_webgloss()
        carried += map(int, re.findall(r"carried (\d+) of", run(user, "replay", "--workers", 1, "--verbose")))
        run(fresh, *ingest)
        expected = list(open_workspace(fresh.workspace).records())
        assert list(open_workspace(user.workspace).records()) == expected
        for topic in ("spots", "annotations"):
            assert records(user, topic, expected[0]["model"]) == records(fresh, topic, expected[0]["model"])
    assert max(carried) > len(expected) / 2
