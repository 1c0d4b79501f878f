"""What each step of the stages costs, in one process. `throughput.py` calls this."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from webgloss.document.parsing import parse
from webgloss.schemas.records import Page
from webgloss.streams.models.recipes import ModelOverrides, make_recipe
from webgloss.streams.stages.engine import Engine
from webgloss.streams.stages.filtering.extract import extract
from webgloss.streams.stages.reviews.find import find_reviews

T = TypeVar("T")


def report_stages(pages: Sequence[Page], taxonomy: Path, report: Callable[[str, float, str], None]) -> None:
    engine = Engine(make_recipe(ModelOverrides(taxonomy=(str(taxonomy),))).bundle)
    tagger, seconds, characters, windows = engine.tagger, Counter[str](), 0, 0

    def timed(step: str, work: Callable[..., T], *arguments: object) -> T:
        started = time.thread_time()  # the idle threads of numpy spin, and the commands have none
        result = work(*arguments)
        seconds[step] += time.thread_time() - started
        return result

    for page in pages:
        timed("filter: trafilatura", extract, parse(page), "trafilatura")
        timed("filter: auto", extract, parse(page), "auto")
        document = timed("decode and parse", parse, page)
        text = timed("filter: fast", extract, document, "fast").text
        timed("reviews", find_reviews, document, engine.model.filter)
        spots = timed("spot", tagger.spot, text)
        timed("link", tagger.link, text, spots)
        characters, windows = characters + len(text.encode()), windows + len(spots)
    for step, total in seconds.items():
        report(f"{step}, ms a page", 1000 * total / len(pages), "")
    report("spotting, MB of text a second", characters / seconds["spot"] / 1e6, "")
    report("tagging, thousand windows a second", windows / seconds["link"] / 1000, f"{windows / len(pages):.0f} a page")
