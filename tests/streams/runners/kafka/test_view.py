import json
import shutil
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest
from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, TopicPartition
from kafka.admin import ConfigResource

from support.archives import many_pages, response, write_warc
from support.commands import IRI, QUICK, TAXONOMY, entities, modelless, upserted, wait_for
from support.sites import html
from support.story import CHANGES, SENT, story, told
from support.workers import QUICK_SESSION, STAGES, wait_for_no_lag, wait_for_view
from webgloss import consume
from webgloss.pipeline.status import read_status
from webgloss.pipeline.workspace import Workspace

pytestmark = pytest.mark.xdist_group("kafka")

# A reader who comes after the erasure hears only of that.
TOLD = [change for change in CHANGES if change[3] != "Quux"]


@pytest.fixture
def admin(broker):
    with closing(KafkaAdminClient(bootstrap_servers=broker.address)) as admin:
        yield admin


def read(user, topic, **options):
    return list(consume(topic, workspace=user.workspace, **options))


def drop_offsets(admin, groups):
    wait_for(lambda: admin.delete_groups(groups) and not any(admin.list_group_offsets(groups).values()))


def wait_for_current(user, expected, *workers):
    def arrived():
        for worker in workers:
            assert worker.poll() is None, worker.log.read_text()
        view = upserted(read(user, "current"))
        return view == modelless(expected) if isinstance(expected, dict) else len(view) == expected

    wait_for(arrived, 180)


def test_the_view_needs_no_sinks_and_says_what_the_embedded_one_says(new_webgloss, kafka, broker, prefix, tmp_path):
    user, embedded, first, second, sinks = (new_webgloss() for _ in range(5))
    workers = [
        first.start("worker", *STAGES, "view", *kafka, *QUICK_SESSION),
        second.start("worker", "view", *kafka, *QUICK_SESSION),
    ]
    sent = [0]
    for command in story(tmp_path):
        embedded(*command)
        # Only `ingest` keeps pages, so the other commands come from a machine that has none.
        (user if command[0] == "ingest" else second)(*command, *kafka)
        wait_for_current(user, embedded.view(), *workers)
        sent.append(len(read(user, "current")) - sum(sent))
    assert (told(read(user, "changes")), sent[1:]) == (TOLD, SENT)

    status = second.status()
    assert (status["current"], status["workers"]["view"], status["workers"]["sinks"]) == (None, 2, 0)
    shown = second("status").stdout
    assert "unknown" in shown
    assert "No live worker  crawler, sinks" in shown
    with closing(
        KafkaConsumer(
            f"{prefix}current",
            f"{prefix}annotations",
            bootstrap_servers=broker.address,
            auto_offset_reset="earliest",
            consumer_timeout_ms=1500,
        )
    ) as plain:
        records = [record for record in plain if record.value]
    assert {record.topic for record in records} == {f"{prefix}current", f"{prefix}annotations"}
    assert all(dict(record.headers)["model"].decode() == json.loads(record.value)["model"] for record in records)

    # A view and sinks that are made anew from Kafka repeat nothing, and bring no erased page back.
    for worker in workers:
        worker.kill()
    restored = sinks.start("worker", "sinks", *kafka, *QUICK_SESSION)
    wait_for_view(sinks, 3, restored)
    wait_for(lambda: sinks.status()["workers"]["view"] == 1 and (sinks.workspace / "view" / "1").exists())
    sinks("replay", "--all-versions", "--taxonomy", TAXONOMY)
    assert (sinks.view(), told(read(user, "changes")), len(read(user, "current"))) == (
        embedded.view(),
        TOLD,
        sum(SENT),
    )
    assert "private.example" not in sinks("export", "--format", "warc", "--all-versions").stdout

    # Beside running sinks, `prune` returns when they have obeyed.
    sinks("prune", "--url", "https://example.org/river", "--yes")
    assert (len(sinks.view()), sinks("search", "otter").stdout) == (2, "")
    wait_for_current(user, sinks.view(), restored)
    assert (
        "1 erased"
        in user(
            "ingest",
            write_warc(
                tmp_path / "again.warc", response("https://private.example/b", html("Old."), "2026-01-01T00:00:00Z")
            ),
        ).stderr
    )


def test_after_one_rare_label_the_stages_see_only_the_pages_that_have_it(new_webgloss, kafka, tmp_path):
    user, fresh, taxonomy = new_webgloss(), new_webgloss(), tmp_path / "taxonomy.csv"
    river = response("https://example.org/river", html("We saw a heron in Brazil."))
    archives = many_pages(tmp_path / "a.warc", 20), write_warc(tmp_path / "b.warc", river)
    user("ingest", *archives, *QUICK, *kafka)
    worker = user.start("worker", *STAGES, "view", *QUICK_SESSION)
    wait_for_current(user, 21, worker)
    taxonomy.write_text(Path(TAXONOMY).read_text() + f"{IRI}heron,heron,,{IRI}animal,\n")
    user("replay", "--taxonomy", taxonomy)
    fresh("ingest", *archives, "--taxonomy", taxonomy, "--filter", "none")
    expected, model = fresh.view(), fresh.status()["model"]
    wait_for_current(user, expected, worker)

    def under_the_new_model(topic):
        return {record["url"]: record for record in read(user, topic) if record["model"] == model}

    assert list(under_the_new_model("texts")) == list(under_the_new_model("spots")) == ["https://example.org/river"]
    assert under_the_new_model("annotations") == expected


def test_live_pages_do_not_wait_behind_a_replay(webgloss, kafka, tmp_path):
    (tmp_path / "slow.py").write_text("import time\n\ndef slow(page):\n    time.sleep(0.25)\n")
    webgloss("ingest", many_pages(tmp_path / "a.warc", 300), *QUICK, *kafka)
    worker = webgloss.start("worker", *STAGES, "view", *QUICK_SESSION)
    wait_for_current(webgloss, 300, worker)
    webgloss("replay", "--annotator", f"{tmp_path / 'slow.py'}:slow", "--no-wait")
    workspace = Workspace(webgloss.workspace)
    wait_for(lambda: (read_status(workspace).replay.remaining or 300) < 280)
    webgloss("ingest", write_warc(tmp_path / "b.warc", response("https://example.org/live", html("News from Brazil."))))
    wait_for_current(webgloss, 301, worker)
    assert read_status(workspace).replay.remaining > 0
    assert {str(record["annotators"]) for record in read(webgloss, "current")} == {"{}"}


def test_expired_results_are_made_again_and_each_workspace_has_its_own_lag(
    new_webgloss, kafka, admin, prefix, tmp_path
):
    first, second, stages = (new_webgloss() for _ in range(3))
    stages("ingest", many_pages(tmp_path / "a.warc", 6), *QUICK, *kafka, "--retention-days", 1)
    workers = [stages.start("worker", *STAGES, *QUICK_SESSION), first.start("worker", "sinks", *kafka, *QUICK_SESSION)]
    wait_for_view(first, 6, *workers)
    wait_for_no_lag(first)
    workers.pop().kill()
    partitions = [TopicPartition(prefix + topic, n) for topic in ("texts", "annotations") for n in (0, 1)]
    admin.delete_records(
        {partition: at.offset for partition, at in admin.list_partition_offsets(dict.fromkeys(partitions, -1)).items()}
    )

    workers.append(second.start("worker", "sinks", *kafka, *QUICK_SESSION))
    wait_for_view(second, 6, *workers)
    assert second.view() == first.view()
    assert "expired before they were read" in workers[-1].log.read_text()
    assert "is active" in second("replay", "--min-score", 0.4).stderr
    wait_for_no_lag(second)
    status = wait_for(lambda: (status := first.status())["workers"]["sinks"] == 0 and status)
    assert status["lag"]["sinks"] > 0
    assert stages.status()["lag"]["sinks"] == status["lag"]["sinks"]


def test_a_worker_that_is_told_to_stop_again_and_again_still_saves_its_checkpoint(
    webgloss, kafka, admin, prefix, tmp_path
):
    webgloss("ingest", many_pages(tmp_path / "a.warc", 2), *QUICK, *kafka)
    worker = webgloss.start("worker", "filter", *QUICK_SESSION)
    wait_for(lambda: len(read(webgloss, "texts")) == 2)
    webgloss("ingest", many_pages(tmp_path / "b.warc", 6), *QUICK, *kafka)
    wait_for(lambda: len(read(webgloss, "texts")) == 6)
    while worker.poll() is None:
        worker.terminate()
        time.sleep(0.002)

    drop_offsets(admin, [prefix + "webgloss-filter"])
    assert webgloss.status()["lag"]["filter"] == 0


def test_groups_outlast_their_offsets_and_added_partitions_are_read(webgloss, kafka, admin, broker, prefix, tmp_path):
    webgloss("ingest", many_pages(tmp_path / "a.warc", 5), *QUICK, *kafka)
    worker = webgloss.start("worker", *STAGES, "view", *QUICK_SESSION)
    wait_for_current(webgloss, 5, worker)
    assert len(read(webgloss, "current", group="mine")) == 5
    names = ("pages", "texts", "spots", "annotations", "current", "seeds")
    admin.create_partitions({prefix + name: 5 for name in names})
    assert worker.wait(90) == 1
    complaints = [line for line in worker.log.read_text().splitlines() if line.startswith("webgloss:")]
    assert complaints
    assert all("partitions were added to" in line for line in complaints)

    drop_offsets(admin, [prefix + name for name in ("webgloss-filter", "mine")])
    page = read(webgloss, "pages")[0] | {"fetched_at": "2026-06-01T00:00:00Z", "body": html("Moved to Coventry.")}
    with closing(KafkaProducer(bootstrap_servers=broker.address)) as producer:
        producer.send(f"{prefix}pages", json.dumps(page).encode(), page["url"].encode(), partition=4).get()
    webgloss.start("worker", *STAGES, "view", *QUICK_SESSION)
    wait_for(lambda: len(read(webgloss, "current")) == 6)
    assert [entities(record) for record in read(webgloss, "current", group="mine")] == [["coventry"]]
    assert Counter(text["url"] for text in read(webgloss, "texts")).most_common(2)[1][1] == 1, "no page was done again"
    configs = admin.describe_configs([ConfigResource("TOPIC", f"{prefix}current")])["topic"][f"{prefix}current"]
    assert (configs["cleanup.policy"]["value"], configs["segment.ms"]["value"]) == ("compact", "3600000")


@pytest.mark.parametrize("follow", [False, True])
def test_a_slow_reader_commits_as_it_goes(webgloss, kafka, admin, prefix, tmp_path, follow):
    webgloss("ingest", many_pages(tmp_path / "a.warc", 9), *QUICK, *kafka)
    with closing(consume("pages", workspace=webgloss.workspace, group="slow", follow=follow)) as pages:
        for _ in range(3):
            next(pages)
            time.sleep(1.1)
        assert sum(at.offset for at in admin.list_group_offsets([f"{prefix}slow"])[f"{prefix}slow"].values()) == 2


def test_a_second_team_annotates_the_first_ones_pages(new_webgloss, kafka, broker, prefix, tmp_path):
    first, second = new_webgloss(), new_webgloss()
    pages = (response(f"https://example.org/{name}", html(f"An otter in {name}.")) for name in ("Brazil", "Coventry"))
    first("ingest", archive := write_warc(tmp_path / "a.warc", *pages), *QUICK, *kafka)
    (tmp_path / "animals.csv").write_text(f"iri,label\n{IRI}otter,otter\n")
    theirs = "--broker", broker.address, "--topic-prefix", f"{prefix}second.", "--pages-from"
    assert "no topic nobody.pages" in new_webgloss().error("status", *theirs, "nobody.")
    worker = second.start("worker", *STAGES, "view", *theirs, prefix, "--taxonomy", tmp_path / "animals.csv")
    wait_for(lambda: "Running" in worker.log.read_text())
    wait_for_current(second, 2, worker)
    assert [entities(record) for record in read(second, "current")] == [["otter"]] * 2
    second("replay", "--filter", "none")
    assert (first.status()["topics"], read(first, "current")) == (
        {"pages": 2, "texts": 0, "spots": 0, "annotations": 0},
        [],
    )
    assert "another team's pages" in second.error("ingest", archive)
    answers = "".join(f"{IRI}otter,An,otter,in {name},yes\n" for name in ("Brazil", "Coventry"))
    (judgments := tmp_path / "judgments.csv").write_text(f"iri,before,label,after,correct\n{answers}")
    second("judge", "--import", judgments)
    first("prune", "--url", "https://example.org/Brazil", "--yes")
    wait_for_current(second, 1, worker)
    wait_for(lambda: any(each.quotations for each in Workspace(second.workspace).topics.erased().erasures))
    assert "quote an erased page: 1" in second("judge", "--import", judgments).stderr
    assert "Brazil" not in second("judge", "--export").stdout
    assert "Coventry" in second("judge", "--export").stdout


def test_judgments_outlast_their_workspace(new_webgloss, kafka, tmp_path):
    first, second = new_webgloss(), new_webgloss()
    (tmp_path / "judgments.csv").write_text(f"iri,before,label,after,correct\n{IRI}jaguar-cat,a,Jaguar,hunts,no\n")
    first("judge", "--import", tmp_path / "judgments.csv", *kafka)
    shutil.rmtree(first.workspace)
    assert f"{IRI}jaguar-cat,a,Jaguar,hunts,no" in second("judge", "--export", *kafka).stdout
