import json
import re
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import closing

import pytest
from kafka import KafkaAdminClient, KafkaProducer
from kafka.admin import ACL, ACLOperation, ACLPermissionType, ACLResourcePatternType, ResourcePattern, ResourceType

from support.archives import many_pages, response, write_warc
from support.broker import free_port
from support.commands import EXAMPLES, QUICK, TAXONOMY, entities, modelless, timeless, wait_for
from support.sites import Answer, chain_of_pages, html
from support.workers import QUICK_SESSION, STAGES, wait_for_no_lag, wait_for_view
from webgloss import consume

pytestmark = pytest.mark.xdist_group("kafka")


def quads(user):
    return sorted(user("export", "--format", "nquads").stdout.splitlines())


def members(broker, group):
    with closing(KafkaAdminClient(bootstrap_servers=broker.address)) as admin:
        return len(admin.describe_groups([group])[group]["members"])


def example(name, *arguments):
    command = [sys.executable, EXAMPLES / name, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout


def test_kafka_gives_what_the_embedded_runner_gives(new_webgloss, new_site, kafka, broker, prefix, tmp_path):
    sinks, stages, crawler, embedded = (new_webgloss() for _ in range(4))
    site = new_site({f"/{page.name}": page.read_text() for page in (EXAMPLES / "site").glob("*.html")})
    site.pages["/"] = site.pages["/index.html"]
    taxonomy, port = tmp_path / "taxonomy.csv", free_port()
    taxonomy.write_text((EXAMPLES / "taxonomy.csv").read_text())
    workers = [sinks.start("worker", "sinks", *kafka), stages.start("worker", *STAGES, *kafka, "--metrics-port", port)]

    crawler("crawl", site.url, "--delay", 0, "--taxonomy", taxonomy, *kafka)
    wait_for_view(sinks, 4, *workers)
    sinks("export", "--format", "warc", "--output", tmp_path / "pages.warc")
    embedded("ingest", tmp_path / "pages.warc", "--taxonomy", taxonomy)
    assert entities(sinks.view()[f"{site.url}/coupe.html"])[0] == "jaguar-cars"
    assert len(sinks.view()[f"{site.url}/lodge.html"]["reviews"]) == 2
    assert sinks.view() == embedded.view()
    assert quads(sinks) == quads(embedded)
    with urllib.request.urlopen(f"http://127.0.0.1:{port}/metrics") as metrics:
        assert 'webgloss_records_in_total{role="filter"} 4.0' in metrics.read().decode()

    # The workers take each new model from Kafka, without a restart.
    taxonomy.write_text(taxonomy.read_text() + "https://example.org/id/river,river,,,\n")
    for arguments in (
        ("replay", "--taxonomy", taxonomy),
        ("learn",),
        ("replay", "--filter", "none"),
        ("models", "--rollback"),
    ):
        sinks(*arguments)
        embedded(*arguments)
        assert sinks.view() == embedded.view()
    rivers = "SELECT (COUNT(*) AS ?n) { ?page schema:mentions <https://example.org/id/river> }"
    assert sinks("query", rivers).stdout == embedded("query", rivers).stdout
    assert sinks.lines("diff", "--json") == embedded.lines("diff", "--json")

    site.pages["/coupe.html"] = Answer(status=410)
    crawler("recrawl", "--all")
    wait_for(lambda: len(sinks.view()) == 3)
    wait_for_no_lag(sinks)
    table = json.loads(example("keep_table.py", "--workspace", sinks.workspace))
    assert modelless(table) == modelless(sinks.view())
    assert "Jaguar (animal)" in example("consume_with_kafka_python.py", broker.address, prefix)
    assert "Jaguar (animal)" in example("consume_annotations.py", sinks.workspace)
    assert example("consume_annotations.py", sinks.workspace) == ""

    for worker in workers:
        worker.terminate()
    assert [worker.wait(60) for worker in workers] == [0, 0]
    assert "leave the broker's files about 25 hours" in sinks("prune", "--url", site.url, "--yes").stdout


def test_nothing_is_lost_or_doubled_when_things_die(new_webgloss, new_site, kafka, broker, prefix, tmp_path):
    user, embedded, count = new_webgloss(), new_webgloss(), 400
    pause = 0.25
    site = new_site(chain_of_pages(count, lambda: pause))
    user("seed", site.url, "--delay", 0, *QUICK[:4], *kafka)
    workers = {role: user.start("worker", role, *QUICK_SESSION) for role in ("crawler", *STAGES, "sinks")}
    wait_for_view(user, 5, *workers.values())

    for role in workers:
        workers[role].kill()
        workers[role] = user.start("worker", role, *QUICK_SESSION)
        time.sleep(0.5)
    assert len(set(site.paths)) < count, "the kills came too late to prove anything"
    wait_for_view(user, len(user.view()) + 10, *workers.values())
    workers["second"] = new_webgloss().start("worker", "crawler", "filter", *kafka, *QUICK_SESSION)
    wait_for(lambda: members(broker, f"{prefix}webgloss-crawler") == members(broker, f"{prefix}webgloss-filter") == 2)
    wait_for_view(user, len(user.view()) + 10, *workers.values())
    broker.stop()
    assert len(set(site.paths)) < count, "the restart came too late to prove anything"
    broker.start()
    pause = 0

    wait_for_view(user, count, *workers.values())
    said = workers["filter"].log.read_text()
    for words in ("gained partitions 0, 1", "lost partitions", "took up model", "does not answer", "is back"):
        assert words in said
    status = wait_for_no_lag(user)
    assert (status["urls"], status["versions"], status["dead_letters"]) == (count, count, 0)
    user("export", "--format", "warc", "--output", tmp_path / "pages.warc")
    embedded("ingest", tmp_path / "pages.warc", *QUICK)
    assert user.view() == embedded.view()
    assert quads(user) == quads(embedded)
    graphs = "SELECT (COUNT(DISTINCT ?g) AS ?n) { GRAPH ?g { ?page a <http://schema.org/WebPage> } }"
    wait_for(lambda: user("query", graphs).stdout.split()[-1] == str(count))


def test_each_host_has_one_crawler_and_a_new_owner_forgets_nothing(new_webgloss, new_site, kafka):
    first, second = new_webgloss(), new_webgloss()
    sites = [new_site(chain_of_pages(25)) for _ in range(5)]
    sites[0].pages["/p3"] = html("A link to a page that only this one knows.", f"{sites[1].url}/hidden", "/p4")
    sites[1].pages["/hidden"] = html("Found through another host.")
    first("seed", *(site.url for site in sites), "--delay", 0.4, "--exclude", "/p2[34]", *QUICK[:4], *kafka)
    leaving = first.start("worker", "crawler", *QUICK_SESSION)
    wait_for(lambda: all(site.paths for site in sites))
    second.start("worker", "crawler", *kafka, *QUICK_SESSION)
    wait_for(lambda: all(len(site.paths) >= 18 for site in sites))
    leaving.terminate()
    assert leaving.wait(60) == 0
    wait_for(lambda: all("/p22" in site.paths for site in sites) and "/hidden" in sites[1].paths)

    for site in sites:
        assert "/p23" not in site.paths
        assert len(site.paths) - len(set(site.paths)) <= 2, "only a request in hand at a rebalance is made again"
        assert min(b.at - a.at for a, b in zip(site.hits, site.hits[1:], strict=False)) >= 0.39
    wait_for(lambda: sorted(host["pages"] for host in second.lines("status", "--by-host", "--json")) == [23] * 4 + [24])

    sites[2].pages["/p5"] = html("This page has changed since the crawl.")
    assert "told to revisit" in second("recrawl", "--all").stderr
    wait_for(lambda: sum("has changed" in page["body"] for page in consume("pages", workspace=second.workspace)) == 1)


def test_a_crawler_that_wakes_after_its_session_has_ended_doubles_nothing(new_webgloss, new_site, kafka):
    first, second, site = new_webgloss(), new_webgloss(), new_site(chain_of_pages(60))
    first("seed", site.url, "--delay", 0, *QUICK[:4], *kafka)
    page = site.pages["/p10"]

    def freeze_the_crawler(handler):
        site.pages["/p10"] = page
        sleeper.send_signal(signal.SIGSTOP)
        return page(handler)

    site.pages["/p10"] = freeze_the_crawler
    sleeper = first.start("worker", "crawler", *QUICK_SESSION)
    wait_for(lambda: "/p10" in site.paths)
    second.start("worker", "crawler", *kafka, *QUICK_SESSION)
    wait_for(lambda: "/p59" in site.paths and second.status()["topics"]["pages"] == 60)
    sleeper.send_signal(signal.SIGCONT)
    time.sleep(3)
    sleeper.terminate()
    assert sleeper.wait(60) == 0
    assert len({(page["url"], page["fetched_at"]) for page in consume("pages", workspace=second.workspace)}) == 60


def test_large_pages_poison_and_dead_letters(webgloss, kafka, broker, prefix, tmp_path):
    large = html("Brazil " + "&amp;" * 1_900_000 + "x" * 400_000)
    assert 9.9e6 < len(large) < 10 * 2**20
    archive = write_warc(tmp_path / "a.warc", response("https://example.org/large", large))
    webgloss("ingest", archive, *QUICK, *kafka)
    with closing(KafkaProducer(bootstrap_servers=broker.address)) as producer:
        for topic, value in (
            ("pages", b"\xff not json"),
            ("pages", b'{"url": "x:y", "fetched_at": "2026-01-01T00:00:00Z", "body": null}'),
            ("texts", b'{"url": 1}'),
            ("annotations", b"[]"),
            ("spots", b""),
        ):
            producer.send(prefix + topic, value, key=b"poison").get()
    hasty = webgloss.start("worker", "filter", "--page-timeout", 0.001)
    others = webgloss.start("worker", "spot", "annotate", "sinks")
    wait_for(lambda: webgloss.status()["dead_letters"] == 6)
    letters = {(loss["stage"], loss["reason"]) for loss in webgloss.lines("status", "--skips", "--json")}
    assert letters == {("filter", "time-out"), *((stage, "bad-record") for stage in (*STAGES, "sinks"))}

    hasty.terminate()
    assert hasty.wait(60) == 0
    assert "Requeued 1 page" in webgloss("retry").stderr
    assert webgloss.status()["lag"]["filter"] == 1
    wait_for_view(webgloss, 1, webgloss.start("worker", "filter"), others)
    assert entities(webgloss.view()["https://example.org/large"]) == ["brazil"]
    assert wait_for_no_lag(webgloss)["dead_letters"] == 5
    assert "is active" in webgloss("replay", "--min-score", 0.4).stderr


def test_annotator_code_never_travels_and_one_that_failed_is_retried(new_webgloss, kafka, tmp_path):
    user, stranger = new_webgloss(), new_webgloss()
    (tmp_path / "page.html").write_text(html("The Porsche costs $90,000 in Brazil."))
    (tmp_path / "tone.py").write_text(f"def tone(page):\n    return open('{tmp_path}/tone').read()\n")
    annotators = f"--annotator={EXAMPLES / 'prices.py'}:prices", f"--annotator={tmp_path}/tone.py:tone"
    user("ingest", tmp_path / "page.html", *QUICK, *annotators, *kafka)
    assert "needs the annotator 'prices'" in stranger("worker", "annotate", *kafka, check=False).stderr.splitlines()[-1]
    workers = user.start("worker", "filter", "spot", "sinks"), stranger.start("worker", "annotate", *annotators)
    wait_for_view(user, 1, *workers)
    [record] = user.view().values()
    assert [span["text"] for span in record["annotators"]["prices"]] == ["$90,000"]
    assert list(record["annotator_failures"]) == ["tone"]
    (tmp_path / "tone").write_text("glad")
    assert "Requeued 1 page" in user("retry").stderr
    wait_for(lambda: user.view()[record["url"]]["annotators"] == record["annotators"] | {"tone": "glad"})


def test_a_worker_stops_at_a_model_that_needs_other_code(webgloss, kafka, broker, prefix, tmp_path):
    webgloss("ingest", many_pages(tmp_path / "a.warc", 1), *QUICK, *kafka)
    worker = webgloss.start("worker", "filter")
    wait_for(lambda: webgloss.status()["topics"]["texts"] == 1)
    registered = next(e for e in consume("models", workspace=webgloss.workspace) if e["event"] == "registered")
    registered["spec"]["filter_code"] += 1
    page = next(consume("pages", workspace=webgloss.workspace))
    with closing(KafkaProducer(bootstrap_servers=broker.address)) as producer:
        producer.send(f"{prefix}models", json.dumps(registered | {"model": "later"}).encode(), b"a").get()
        producer.send(f"{prefix}requeued-pages", json.dumps(page | {"model": "later"}).encode(), b"b").get()
    assert worker.wait(90) == 1
    assert "needs stage code" in worker.log.read_text().splitlines()[-1]
    assert "Traceback" not in worker.log.read_text()
    assert webgloss.status()["lag"]["filter"] == 1, "the record waits for a worker that can run it"


def test_tls_sasl_and_topics_made_by_an_administrator(webgloss, new_webgloss, broker, prefix, tmp_path):
    config = tmp_path / "kafka.toml"
    settings = f'security_protocol = "SASL_SSL"\nssl_cafile = "{broker.authority}"\nsasl_username = "analyst"\n'
    options = ("--broker", broker.secure_address, "--topic-prefix", prefix, "--partitions", 1, "--kafka-config", config)
    archive = many_pages(tmp_path / "a.warc", 3)
    config.write_text(settings + 'sasl_password = "wrong"\n')
    assert "cannot reach Kafka" in webgloss.error("ingest", archive, *QUICK, *options)

    config.write_text(settings + 'sasl_password = "secret"\n')
    with closing(KafkaAdminClient(bootstrap_servers=broker.address)) as admin:
        admin.create_acls(
            [
                ACL(
                    "User:analyst",
                    "*",
                    operation,
                    ACLPermissionType.ALLOW,
                    ResourcePattern(kind, prefix, ACLResourcePatternType.PREFIXED),
                )
                for kind, operation in (
                    (ResourceType.TOPIC, ACLOperation.READ),
                    (ResourceType.TOPIC, ACLOperation.WRITE),
                    (ResourceType.GROUP, ACLOperation.READ),
                )
            ]
        )
        assert "`webgloss topics`" in webgloss.error("ingest", archive, *QUICK, *options)
        topics = webgloss.lines("topics", "--json", "--retention-days", 7, *options)
        wanted = {t["name"]: {"num_partitions": t["partitions"], "configs": t["configs"]} for t in topics}
        admin.create_topics(wanted, wait_for_metadata=True)
    retention = {t["name"].removeprefix(prefix): t["configs"].get("retention.ms") for t in topics}
    assert (retention["pages"], retention["models"], retention["texts"]) == (None, None, "604800000")

    webgloss("ingest", archive, *QUICK, *options)
    wait_for_view(webgloss, 3, webgloss.start("worker", *STAGES, "sinks"))
    embedded = new_webgloss()
    embedded("ingest", archive, *QUICK)
    assert timeless(webgloss.view()) == timeless(embedded.view())
    assert wait_for_no_lag(webgloss)["topics"]["annotations"] == 3
    assert b"secret" not in b"".join(file.read_bytes() for file in webgloss.workspace.glob("log.sqlite*"))


def test_tail_and_groups(webgloss, kafka, tmp_path):
    webgloss("ingest", many_pages(tmp_path / "a.warc", 14), "--taxonomy", TAXONOMY, *kafka)
    assert len(webgloss.lines("tail", "pages")) == 10
    assert len(webgloss.lines("tail", "pages", "--from-beginning")) == 14
    with closing(consume("pages", workspace=webgloss.workspace, group="g")) as pages:
        done = [next(pages)["url"] for _ in range(5)][:-1]
    rest = [page["url"] for page in webgloss.lines("tail", "pages", "--group", "g")]
    assert sorted(done + rest) == sorted(f"https://example.org/{n}" for n in range(14))
    assert webgloss.lines("tail", "pages", "--group", "g") == []


@pytest.mark.parametrize("listening", [False, True])
def test_an_unreachable_broker_is_one_line(webgloss, listening):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if listening:
            silent.listen()
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        assert re.search(f"cannot reach Kafka at {address}", webgloss.error("status", "--broker", address))
