"""Stopped at any moment and run again, a command gives the result of a clean run."""

import os
import random
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support.archives import many_pages, response, write_warc
from support.commands import IRI, QUICK, TAXONOMY, Webgloss, timeless, wait_for
from support.needs import require
from support.sites import chain_of_pages, html

PAGES = 900
TRIPLES = "SELECT (COUNT(*) AS ?n) { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } }"


def results(user):
    return user.view(), user.status(), user("query", TRIPLES).stdout, len(user.lines("search", "otter 17", "--json"))


def stop_then_finish(user, command, topic, thresholds):
    """The stops come shortly after the topic has grown by each threshold, by kill -9 and Ctrl-C in turn."""
    start, moments = user.count(topic), random.Random(1)
    for number, threshold in enumerate(thresholds):
        process = user.start(*command)
        wait_for(lambda: user.count(topic) >= start + threshold or process.poll() is not None)  # noqa: B023
        time.sleep(moments.random() / 20)
        said = process.log.read_text()
        if number % 2:
            os.killpg(process.pid, signal.SIGINT)
        else:
            process.kill()
        assert process.wait(60) != 0 or number, "the first stop came too late to prove anything"
        # After kill -9, Python itself complains in a child that had not yet been told what to run.
        assert "Traceback" not in (process.log.read_text() if number % 2 else said)
        wait_for(lambda: not group_is_alive(process.pid), 20)  # noqa: B023
    user(*command)


def group_is_alive(group):
    states = subprocess.run(["ps", "-A", "-o", "pgid=,stat="], capture_output=True, text=True, check=True).stdout
    return any(line.split()[0] == str(group) and "Z" not in line for line in states.splitlines())


def test_ingest_learn_and_replay(new_webgloss, tmp_path):
    clean, shaken, archive = new_webgloss(), new_webgloss(), many_pages(tmp_path / "a.warc.gz", PAGES)
    edited = tmp_path / "edited.csv"

    edited.write_text(f"{Path(TAXONOMY).read_text()}{IRI}otter,otter,,,\n")
    for command, topic, thresholds in (
        (("ingest", archive, *QUICK), "annotations", (0, 1, 300, 600, PAGES)),
        (("learn", "--taxonomy", edited), "models", (0, 1)),
        (("replay",), "annotations", (1, 400, PAGES)),
    ):
        clean(*command)
        stop_then_finish(shaken, command, topic, thresholds)
        assert results(shaken) == results(clean)
    assert all(len(record["mentions"]) == 3 for record in shaken.view().values())


def test_crawl(new_webgloss, new_site):
    clean, shaken, site = new_webgloss(), new_webgloss(), new_site(chain_of_pages(400))
    command = ("crawl", site.url, "--delay", 0, "--max-pages", 350, *QUICK)
    clean(*command)
    site.hits.clear()
    stop_then_finish(shaken, command, "pages", (1, 80, 160, 240, 320))
    assert timeless(shaken.view()) == timeless(clean.view())
    assert shaken.status() == clean.status()
    assert len(site.paths) <= 350 + 5


def test_a_full_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()

    def mount(*options):
        return subprocess.run(["mount", *options, disk], capture_output=True, check=False).returncode == 0

    if not mount("-t", "tmpfs", "-o", "size=3m", "tmpfs"):
        pytest.skip("this test needs the right to mount a small tmpfs")
    try:
        user = Webgloss(disk)
        pages = (
            response(f"https://example.org/{n}", html(f"Brazil {os.urandom(20_000).hex(' ', 4)}")) for n in range(120)
        )
        command = ("ingest", write_warc(tmp_path / "a.warc", *pages), *QUICK)
        assert "disk is full" in user.error(*command)
        assert mount("-o", "remount,size=200m")
        assert user.status()["current"] < 120
        user(*command)
        assert (len(user.view()), user.status()["versions"]) == (120, 120)
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)


def test_pages_past_each_limit_under_a_cap_on_memory_and_time(webgloss, tmp_path):
    require(hasattr(resource, "RLIMIT_DATA"), "resource limits")

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2 * 2**30, 2 * 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (120, 120))

    pages = {
        "nested": "<div>" * 100_000 + "We flew to Brazil.",
        "siblings": "<p>We flew to Brazil.</p>" + "<i></i>" * 1_000_000,
        "word": f"<p>We flew to Brazil.</p><p>{'x' * 9_000_000}</p>",
        "large": "<p>" + "x" * 10 * 2**20,
    }
    archive = write_warc(
        tmp_path / "a.warc.gz", *(response(f"https://example.org/{n}", page) for n, page in pages.items())
    )
    webgloss("ingest", archive, *QUICK, "--page-timeout", 100, preexec_fn=cap)
    assert {url[20:]: len(record["mentions"]) for url, record in webgloss.view().items()} == {
        "nested": 1,
        "siblings": 1,
        "word": 1,
    }
    assert webgloss.status()["skips"] == {"too-large": 1}
    webgloss("replay", "--max-nesting", 100, "--page-timeout", 100, preexec_fn=cap)
    assert webgloss.status()["skips"] == {"too-large": 1, "too-deep": 1}
