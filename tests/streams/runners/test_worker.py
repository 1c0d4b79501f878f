import msgspec

from support.commands import TAXONOMY
from support.sites import html
from webgloss.schemas.records import Page
from webgloss.schemas.timestamps import now
from webgloss.streams.models.recipes import ModelOverrides, make_recipe
from webgloss.streams.runners.jobs import STAGES, Job
from webgloss.streams.runners.worker import run_here
from webgloss.streams.stages.engine import Engine


class FaultyEngine(Engine):
    def spot(self, text):
        raise KeyError("a long story " * 100)


def test_a_dead_letter_keeps_its_whole_traceback():
    engine = FaultyEngine(make_recipe(ModelOverrides(taxonomy=(TAXONOMY,))).bundle)
    page = Page.of("https://example.org/", now(), b"<p>Brazil")
    [message] = run_here(engine, [Job(msgspec.json.encode(page), engine.model.id, STAGES)])
    letter = msgspec.json.decode(message.value)
    assert (message.topic, letter["stage"], len(letter["detail"])) == ("dead-letters", "spot", 300)
    assert "test_worker.py" in letter["traceback"]
    assert "a long story " * 100 in letter["traceback"]


def test_annotate_is_under_the_time_limit_and_verbose_says_more(webgloss):
    (webgloss.folder / "slow.html").write_text(html("Brazil " * 100_000))
    command = "annotate", "slow.html", "--taxonomy", TAXONOMY, "--page-timeout", 0.01
    assert "time-out" in webgloss.error(*command)
    assert "retrying filter on file:" in webgloss(*command, "--verbose", check=False).stderr
