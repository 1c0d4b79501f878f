import weakref

from support.commands import TAXONOMY
from webgloss.streams.models.recipes import ModelOverrides, make_recipe
from webgloss.streams.stages.engine import Engine


def test_a_model_that_is_let_go_is_freed_when_the_next_one_loads():
    bundle = make_recipe(ModelOverrides(taxonomy=(TAXONOMY,))).bundle
    first = weakref.ref(Engine(bundle).tagger.taxonomy)
    second = Engine(bundle).tagger.taxonomy
    assert first() is None
    assert second.concepts
