import time

import pytest
from msgspec import structs

from support.commands import QUICK, wait_for
from support.sites import chain_of_pages
from webgloss.crawler.frontier.frontier import Frontier
from webgloss.crawler.frontier.steering import forget
from webgloss.crawler.frontier.upgrading import upgrade_frontier
from webgloss.pipeline.workspace import Workspace


def crawls(user, *arguments):
    return {line["host"]: line for line in user.lines("crawls", "--json", *arguments)}


def stay_quiet(sites):
    time.sleep(0.3)
    before = [len(site.hits) for site in sites]
    time.sleep(0.7)
    return [len(site.hits) for site in sites] == before


def test_orders_reach_a_crawl_in_another_process(webgloss, new_site):
    pause = 0.2
    paused, cancelled, erased = sites = [new_site(chain_of_pages(150, lambda: pause)) for _ in range(3)]
    crawl = webgloss.start("crawl", *(site.url for site in sites), "--delay", 0, *QUICK, forked=True)
    wait_for(lambda: all(len(site.paths) > 1 for site in sites))

    workspace = Workspace(webgloss.workspace)
    assert forget(workspace.storage, workspace.topics, [], [erased.url])
    [line] = crawls(webgloss, "--cancel", cancelled.host).values()
    assert (line["state"], line["queued"]) == ("cancelled", 0)
    listed = crawls(webgloss, "--pause", "127.0.0.1")
    assert {host: line["state"] for host, line in listed.items()} == {
        paused.host: "paused",
        cancelled.host: "cancelled",
    }
    assert listed[paused.host]["queued"] > 0
    assert stay_quiet(sites)
    assert crawl.poll() is None, "it waits to be resumed"

    pause, before = 0, (len(cancelled.hits), len(erased.hits))
    assert "is cancelled" in webgloss.error("crawls", "--resume", cancelled.host)
    webgloss("crawls", "--resume", paused.url)
    assert crawl.wait(90) == 0
    assert len(paused.paths) == len(set(paused.paths)) == 150
    assert (len(cancelled.hits), len(erased.hits)) == before
    assert Frontier(workspace.storage.database).urls(erased.host) == []
    assert crawls(webgloss)[paused.host] | {"crawl": ""} == {
        **{"crawl": "", "host": paused.host, "state": "idle"},
        **{"pages": 150, "queued": 0, "delay": 0, "blocked": None},
    }


def test_orders_hold_for_later_runs(webgloss, new_site):
    site = new_site(chain_of_pages(6))
    webgloss.crawl(site.url, "--max-pages", 2)
    assert "no crawl has the host 'example.org'" in webgloss.error("crawls", "--pause", "example.org")
    assert "paused" in webgloss("crawls", "--pause", site.host).stdout
    assert f"crawls --resume {site.host}" in webgloss.crawl(site.url).stderr
    webgloss("crawls", "--cancel", site.host)
    webgloss("recrawl", "--all")
    assert len(site.paths) == len(webgloss.view()) == 2
    webgloss.crawl(site.url)
    assert len(site.paths) == len(webgloss.view()) == 6


@pytest.mark.parametrize("format_1", [False, True])
def test_a_long_delay_is_undone_by_a_shorter_one(webgloss, new_site, format_1):
    site = new_site(chain_of_pages(3))
    webgloss.crawl(site.url, "--max-pages", 1)
    frontier = Frontier(Workspace(webgloss.workspace).storage.database)
    host = frontier.hosts[site.host]
    host.scope = structs.replace(host.scope, delay=86400)
    if format_1:
        host.last_request, host.not_before = 0, host.last_request + 86400
    frontier.save([host])
    if format_1:
        upgrade_frontier(Workspace(webgloss.workspace).storage)
    webgloss.crawl(site.url)
    assert len(webgloss.view()) == 3
