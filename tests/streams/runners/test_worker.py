import msgspec

from support.archives import many_pages
from support.commands import QUICK, TAXONOMY
from support.sites import html
from webgloss.schemas.records import Page
from webgloss.schemas.timestamps import now
from webgloss.streams.models.recipes import ModelOverrides, make_recipe
from webgloss.streams.runners.jobs import Job
from webgloss.streams.runners.worker import run_here
from webgloss.streams.stages.engine import Engine


class FaultyEngine(Engine):
    def spot(self, text):
        raise KeyError("a long story " * 100)


def test_a_dead_letter_keeps_its_whole_traceback():
    engine = FaultyEngine(make_recipe(ModelOverrides(taxonomy=(TAXONOMY,))).bundle)
    page = Page.of("https://example.org/", now(), b"<p>Brazil")
    [message] = run_here(engine, [Job(msgspec.json.encode(page), engine.model.id)])
    letter = msgspec.json.decode(message.value)
    assert (message.topic, letter["stage"], len(letter["detail"])) == ("dead-letters", "spot", 300)
    assert "test_worker.py" in letter["traceback"]
    assert "a long story " * 100 in letter["traceback"]


def test_annotate_is_under_the_time_limit_and_verbose_says_more(webgloss):
    (webgloss.folder / "slow.html").write_text(html("Brazil " * 100_000))
    command = "annotate", "slow.html", "--taxonomy", TAXONOMY, "--page-timeout", 0.01
    assert "it took too long" in webgloss.error(*command)
    assert "retrying filter on file:" in webgloss(*command, "--verbose", check=False).stderr


def test_loading_is_off_the_clock_and_the_work_around_it_is_not(webgloss):
    (webgloss.folder / "mine.py").write_text(
        "import time\nfrom webgloss.schemas.loading import loading\n\n"
        "def loads(page):\n    with loading():\n        time.sleep(2)\n    return 'loaded'\n\n"
        "def hangs(page):\n    with loading():\n        pass\n    time.sleep(60)\n"
    )
    options = "--annotator", "mine.py:loads", "--annotator", "mine.py:hangs", "--page-timeout", 1
    record = msgspec.json.decode(webgloss("annotate", "-", "--taxonomy", TAXONOMY, *options, input="Brazil").stdout)
    assert (record["annotators"], list(record["annotator_failures"])) == ({"loads": "loaded"}, ["hangs"])


def test_a_second_worker_joins_a_small_job_that_is_slow(webgloss):
    (webgloss.folder / "mine.py").write_text(
        "import os, time\n\ndef meets(page):\n    open(f'met/{os.getpid()}', 'w').close()\n"
        "    while len(os.listdir('met')) < 2:\n        time.sleep(0.05)\n    return os.getpid()\n"
    )
    (webgloss.folder / "met").mkdir()
    archive = many_pages(webgloss.folder / "a.warc.gz", 2)
    webgloss("ingest", archive, *QUICK[:4], "--annotator", "mine.py:meets", "--workers", 2, "--page-timeout", 100)
    assert len({record["annotators"]["meets"] for record in webgloss.view().values()}) == 2
