"""Which filter a model gets, and keeps."""

import msgspec

from support.commands import TAXONOMY
from webgloss import load
from webgloss.schemas.models import FilterOptions, Model
from webgloss.streams.models.recipes import ModelOverrides, make_recipe

POST = (
    "<article><h1>Rivers</h1>"
    + "<p>We followed the river for most of a long, hot afternoon, and made camp where it turns to the north." * 6
    + "</article><div id=comments><p class=comment>It is even better in Brazil, where I live.</div>"
)


def test_a_new_model_gets_auto_and_a_changed_one_keeps_its_options():
    assert make_recipe(ModelOverrides(taxonomy=(str(TAXONOMY),))).bundle.model.filter == FilterOptions("auto")
    old = make_recipe(ModelOverrides(taxonomy=(str(TAXONOMY),), filter="trafilatura", comments=True))
    assert make_recipe(ModelOverrides(min_score=0.4), old).bundle.model.filter == old.bundle.model.filter
    assert make_recipe(ModelOverrides(comments=False), old).bundle.model.filter == FilterOptions("trafilatura")


def test_a_model_of_the_first_release_keeps_its_filter_and_its_id():
    model = msgspec.json.decode(b'{"filter_code": 1, "tagging_code": 1, "taxonomy": "abc"}', type=Model)
    assert (model.upgraded().filter.name, model.id) == ("trafilatura", "6861647a9cea")


def test_comments_reach_the_record():
    assert "Brazil" not in load(TAXONOMY).annotate(POST)["text"]
    assert [mention["label"] for mention in load(TAXONOMY, comments=True).annotate(POST)["mentions"]] == ["Brazil"]
