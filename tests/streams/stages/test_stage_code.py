"""A stage's results may change only together with its code number, which is what makes workspaces replay."""

import json
from datetime import UTC, datetime
from pathlib import Path

import msgspec
import pytest

from webgloss.schemas.models import FILTER_CODE, TAGGING_CODE, digest
from webgloss.schemas.records import Page
from webgloss.streams.models.recipes import ModelOverrides, make_recipe
from webgloss.streams.stages.engine import Engine

HERE = Path(__file__).parent
PAGES = [
    Page.of(
        f"https://example.org/{file.name}",
        datetime(2026, 6, 1, tzinfo=UTC),
        file.read_bytes(),
        "text/plain" if file.suffix == ".txt" else "text/html",
    )
    for file in sorted((HERE / "corpus").iterdir())
]


def engine(filter):
    return Engine(make_recipe(ModelOverrides(taxonomy=(str(HERE / "vocabulary.csv"),), filter=filter)).bundle)


def check(name, records):
    """A model's id follows from the code numbers, so it is left out."""
    plain = [msgspec.to_builtins(record) | {"model": None, "filter_id": None} for record in records]
    found = digest(msgspec.json.encode(plain))[:16]
    assert json.loads((HERE / "digests.json").read_text()).get(name) == found, (
        f"These are not the results of {name}. If a release has that code, raise the number in schemas/models.py."
        f" Then enter {found} in digests.json."
    )


@pytest.mark.parametrize("filter", ["auto", "trafilatura", "fast", "none"])
def test_the_filter_gives_the_results_of_its_code_number(filter):
    texts = list(map(engine(filter).filter, PAGES))
    assert sum(len(text.findings.reviews) for text in texts) >= 5
    check(f"filter {FILTER_CODE} ({filter})", texts)


def test_tagging_gives_the_results_of_its_code_number():
    stages = engine("none")
    spots = [stages.spot(stages.filter(page)) for page in PAGES]
    annotations = list(map(stages.annotate, spots))
    assert sum(len(annotation.mentions) for annotation in annotations) >= 50
    check(f"tagging {TAGGING_CODE} after filter {FILTER_CODE}", [*spots, *annotations])
