import threading
import time
import urllib.request
from contextlib import closing

import pytest
from kafka import KafkaProducer

from support.broker import free_port
from support.commands import QUICK, wait_for
from support.sites import chain_of_pages, html
from support.workers import QUICK_SESSION
from webgloss import consume
from webgloss.crawler.frontier.hosts import crawl_statuses
from webgloss.crawler.frontier.steering import forget
from webgloss.pipeline.workspace import Workspace
from webgloss.streams.runners.kafka.cluster import records_until

pytestmark = pytest.mark.xdist_group("kafka")


def crawls(workspace):
    statuses = crawl_statuses(workspace.storage.database, workspace.topics)
    return {status.host: (status.state, status.pages, status.queued) for status in statuses}


def live_keys(workspace, topic):
    cluster = workspace.kafka.cluster
    with closing(cluster.consumer()) as consumer:
        consumer.assign(partitions := cluster.partitions_of(topic))
        newest = {record.key.decode(): record.value for record in records_until(consumer, cluster.offsets(partitions))}
    return {key for key, value in newest.items() if value}


def test_orders_and_unreadable_records_outlast_a_crawler(webgloss, new_site, kafka, broker, prefix):
    paused, cancelled, erased = sites = [new_site(chain_of_pages(8)) for _ in range(3)]
    seed = ("seed", "--delay", 0, *QUICK[:4], *kafka)
    webgloss(*seed, *(site.url for site in sites), "--max-pages-per-host", 3)
    assert "3 seeds, links or orders that wait" in webgloss("crawls").stderr
    port, workspace = free_port(), Workspace(webgloss.workspace)
    crawler = webgloss.start("worker", "crawler", *QUICK_SESSION, "--metrics-port", port)
    wait_for(lambda: crawls(workspace) == {site.host: ("active", 3, 2) for site in sites})
    with urllib.request.urlopen(f"http://127.0.0.1:{port}/metrics") as answer:
        metrics = answer.read().decode()
    for line in ("frontier_urls 6.0", 'responses_total{status="200"} 9.0', 'responses_total{status="404"} 3.0'):
        assert line in metrics

    assert [line["state"] for line in webgloss.lines("crawls", "--json", "--pause", paused.host)] == ["paused"]
    assert [line["queued"] for line in webgloss.lines("crawls", "--json", "--cancel", cancelled.host)] == [0]
    assert forget(workspace.storage, workspace.topics, [f"{paused.url}/p1"], [erased.host])
    assert live_keys(workspace, "hosts") == {paused.host, cancelled.host}
    assert not {key for key in live_keys(workspace, "frontier") if erased.url in key or key == f"{paused.url}/p1"}

    crawler.kill()
    bad_pattern = b'{"site": "a", "scope": {"crawl": "b", "exclude": ["("]}}'
    with closing(KafkaProducer(bootstrap_servers=broker.address)) as producer:
        for topic, value in (
            ("frontier", b"\xff not json"),
            ("frontier", b'{"link": {"url": "x"}, "state": "queued"}'),
            ("hosts", b"[]"),
            ("hosts", bad_pattern),
        ):
            producer.send(prefix + topic, value, key=paused.host.encode()).get()
    assert len(webgloss.lines("status", "--by-host", "--json")) == 2
    webgloss(*seed, paused.url)
    webgloss("recrawl", "--all")
    webgloss.start("worker", "crawler", *QUICK_SESSION)
    wait_for(lambda: not workspace.topics.lag()["crawler"])
    time.sleep(1)
    assert [len(site.paths) for site in sites] == [3, 3, 3]
    assert crawls(workspace) == {paused.host: ("paused", 2, 2), cancelled.host: ("cancelled", 3, 0)}
    # Delivery is at least once: a crawler that loses its session reports them again.
    letters = {letter["url"]: letter["reason"] for letter in consume("dead-letters", workspace=workspace.path)}
    assert list(letters.values()) == ["bad-record"] * 4

    webgloss("crawls", "--resume", "127.0.0.1")
    wait_for(lambda: "/p7" in paused.paths)
    assert [len(site.paths) for site in (cancelled, erased)] == [3, 3]


def test_a_new_seed_changes_the_scope_of_what_is_in_hand(webgloss, new_site, kafka):
    released = threading.Event()
    slow = new_site(chain_of_pages(2))
    site = new_site({"/": html("Home.", "/private"), "/private/more": html("More.")})
    site.pages["/private"] = lambda handler: released.wait(60) and html("Private.", "/private/more")
    seed = ("seed", "--revisit", "1s", *QUICK[:4], *kafka)
    webgloss(*seed, site.url, "--delay", 0)
    webgloss(*seed, slow.url, "--delay", 86400)
    webgloss.start("worker", "crawler", *QUICK_SESSION)
    wait_for(lambda: "/private" in site.paths and slow.hits)

    webgloss(*seed, site.url, slow.url, "--delay", 0, "--exclude", "/private")
    workspace = Workspace(webgloss.workspace)
    wait_for(lambda: not workspace.topics.lag()["crawler"])
    released.set()
    wait_for(lambda: site.paths.count("/") >= 4 and "/p1" in slow.paths)
    assert [path for path in site.paths if path != "/"] == ["/private"]
