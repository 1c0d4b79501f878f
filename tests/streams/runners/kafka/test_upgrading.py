"""Topics and workspaces that the releases wrote, which tests/project/make_cluster.py has kept."""

import json
import tarfile

import pytest

from support.archives import many_pages
from support.clusters import restore_topics
from support.commands import QUICK, ROOT, modelless, typed, upserted, wait_for
from support.erasing import topics_with
from support.workers import QUICK_SESSION, STAGES, wait_for_no_lag, wait_for_view
from webgloss import consume
from webgloss.streams.storage.storage import WORKSPACE_FORMAT

pytestmark = pytest.mark.xdist_group("kafka")


@pytest.mark.parametrize("number", range(1, WORKSPACE_FORMAT + 1))
def test_a_released_cluster_is_upgraded_as_the_docs_say(new_webgloss, broker, tmp_path, number):
    user, stranger = new_webgloss(), new_webgloss()
    with tarfile.open(ROOT / "tests" / "project" / "clusters" / f"format-{number}.tar.xz") as packed:
        packed.extractall(user.folder, filter="data")
    before, dumped = (json.loads((user.folder / name).read_text()) for name in ("expected.json", "topics.json"))
    restore_topics(broker, dumped)

    def current():
        return list(consume("current", workspace=stranger.workspace))

    # Two partitions are not the default, and only the topics say so to a new workspace.
    kafka = "--broker", broker.address, "--topic-prefix", f"format-{number}."
    view = stranger.start("worker", "view", *kafka, *QUICK_SESSION)
    wait_for(lambda: "Running" in view.log.read_text())
    wait_for(lambda: upserted(current()).keys() == before.keys() and not stranger.status()["lag"]["view"])
    assert typed(upserted(current())) == typed(modelless(before))
    assert len(current()) == len(before) == 3, "nothing is repeated"
    for command in (["diff"], ["retry"], ["replay", "--dry-run"], ["history", min(before)]):
        assert "no copy of the results" in stranger.error(*command)
    assert {line["records"] for line in stranger.lines("models", "--json")} == {None}
    view.terminate()
    assert [site["pages"] for site in user.lines("crawls", "--json", *kafka)] == [1]
    assert typed(user.view()) == typed(before)

    user("replay", "--min-score", 0.4, "--no-wait")
    user("ingest", many_pages(tmp_path / "b.warc", 3))
    wait_for_view(user, 4, user.start("worker", *STAGES, "sinks", *QUICK_SESSION))
    old = {record["model"] for record in before.values()}
    wait_for(lambda: old.isdisjoint(record["model"] for record in user.view().values()))
    wait_for(lambda: typed(upserted(current())) == typed(modelless(user.view())))
    assert wait_for_no_lag(user)["problems"] == []
    assert "Jaguar,hunts,no" in stranger("judge", "--export").stdout

    if number == 2:
        move_to_new_topics(user, new_webgloss(), broker, tmp_path)


def move_to_new_topics(old, new, broker, folder):
    """The steps in docs/erasing.md, for topics from which Kafka cannot drop a record."""
    erased, kafka = "https://example.org/0", ("--broker", broker.address, "--topic-prefix", "moved.")
    assert "format-2.pages" in old("prune", "--url", erased, "--yes").stdout
    wait_for(lambda: erased not in old.view())
    old("export", "--format", "warc", "--all-versions", "--output", folder / "pages.warc.gz")
    (folder / "judgments.csv").write_text(old("judge", "--export").stdout)
    for order in old.lines("erasures", "--json"):
        new("prune", "--url", order["url"], "--yes", *kafka)
    new("ingest", folder / "pages.warc.gz", *QUICK)
    new("judge", "--import", folder / "judgments.csv")
    wait_for_view(new, 3, new.start("worker", *STAGES, "sinks", *QUICK_SESSION))
    assert {url: page["text"] for url, page in new.view().items()} == {
        url: page["text"] for url, page in old.view().items()
    }
    assert "Jaguar,hunts,no" in new("judge", "--export").stdout
    assert "1 erased" in new("ingest", folder / "b.warc").stderr
    assert ("pages" in topics_with(broker, "moved.", ["Entry 1:"]), topics_with(broker, "moved.", ["Entry 0:"])) == (
        True,
        set(),
    )
