# ruff: noqa: F811
from contextlib import closing

import pytest
from kafka import KafkaAdminClient
from kafka.admin import ConfigResource
from pyarrow import parquet

from support.commands import QUICK, upserted, wait_for
from support.erasing import WORD, Secret, topics_with, traces
from support.targets import graphs, lake, oxigraph_server, postgres, postgres_server  # noqa: F401
from support.workers import QUICK_SESSION, STAGES, wait_for_no_lag, wait_for_view
from webgloss import consume
from webgloss.pipeline.workspace import Workspace
from webgloss.schemas.topics import RECORD_TYPES

pytestmark = pytest.mark.xdist_group("kafka")


def hurry_compaction(broker, prefix):
    soon = {"segment.ms": "1000", "max.compaction.lag.ms": "1000", "file.delete.delay.ms": "0"}
    with closing(KafkaAdminClient(bootstrap_servers=broker.address)) as admin:
        names = [name for name in admin.list_topics() if name.startswith(prefix)]
        admin.alter_configs([ConfigResource("TOPIC", name, dict(soon)) for name in names])


def test_an_erased_page_leaves_every_reader_and_file(
    new_webgloss, new_site, kafka, broker, prefix, postgres, graphs, lake, tmp_path
):
    def synced():
        for target in (postgres, graphs, lake):
            user("sync", target.address)
        files = [parquet.read_table(file).to_pylist() for file in lake.folder.glob("*.parquet")]
        return [WORD in str(held) for held in (postgres.rows(), graphs.quads(), files)]

    user, stranger, officer, late = (new_webgloss() for _ in range(4))
    secret = Secret(new_site, tmp_path)
    user.crawl(secret.site.url, *kafka)
    stranger("ingest", secret.archive, *kafka)
    hurry_compaction(broker, prefix)
    worker = user.start("worker", *STAGES, "sinks", *QUICK_SESSION)
    wait_for_view(user, 4, worker)
    user("judge", "--import", secret.judgments)
    user("learn")
    registry = Workspace(user.workspace).registry()
    words = WORD, f'"part":"{registry.spec(registry.newest).learned}"'
    holding = {"pages", "texts", "spots", "annotations", "current", "changes", "judgments", "models"}
    wait_for(lambda: topics_with(broker, prefix, words) == holding)
    assert synced() == [True] * 3

    assert "1 learned model, with the 1 judgment" in officer("prune", "--url", secret.url, "--yes", *kafka).stdout
    for topic in RECORD_TYPES:
        assert WORD not in str(list(consume(topic, broker=broker.address, topic_prefix=prefix)))
    assert WORD not in officer("tail", "pages").stdout
    secret.try_to_bring_back(user, stranger)
    wait_for(lambda: not topics_with(broker, prefix, words))
    wait_for_no_lag(user)
    assert set(user.view()) == set(upserted(consume("current", workspace=user.workspace))) == secret.kept
    assert [traces(each.workspace) for each in (user, stranger, officer)] == [set()] * 3
    assert synced() == [False] * 3

    # The page that comes after a lifting stays, also for workers that read the topics from the beginning.
    worker.terminate()
    assert worker.wait(60) == 0, worker.log.read_text()
    officer("erasures", "--lift", secret.url)
    assert "1 new, 1 erased" in stranger("ingest", secret.archive).stderr
    wait_for_view(late, 3, late.start("worker", *STAGES, "sinks", *kafka, *QUICK_SESSION))
    late("replay")
    assert wait_for_no_lag(late)["dead_letters"] == 0
    assert set(late.view()) == set(upserted(consume("current", workspace=late.workspace))) == {secret.url, *secret.kept}


def test_a_stage_commits_across_what_compaction_has_dropped(webgloss, new_site, kafka, broker, prefix, tmp_path):
    secret = Secret(new_site, tmp_path)
    webgloss("crawl", f"{secret.site.url}/", "--depth", 0, *QUICK, *kafka, "--partitions", 1)
    webgloss("ingest", secret.archive)
    hurry_compaction(broker, prefix)
    webgloss("prune", "--url", secret.url, "--yes")
    webgloss.start("worker", "view", *QUICK_SESSION)
    wait_for(lambda: not topics_with(broker, prefix, [WORD]))
    wait_for(lambda: webgloss.status()["topics"]["pages"] == 1)
    webgloss.start("worker", "filter", *QUICK_SESSION)
    wait_for(lambda: webgloss.status()["lag"]["filter"] == 0, 40)
