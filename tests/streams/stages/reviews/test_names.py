import subprocess
import sys
from importlib.util import find_spec

import pytest

from support.needs import require
from support.reviewing import findings_of, html_page
from webgloss.schemas.errors import WebglossError
from webgloss.schemas.linking import LinkOptions
from webgloss.schemas.reviews import Name
from webgloss.streams.stages.reviews.fields.names import require_ner, with_taxonomy_names
from webgloss.streams.stages.tagging.tagger import Tagger
from webgloss.taxonomy.taxonomy import Concept, Taxonomy

PAGE = html_page("""<h2>Reviews</h2>
<div><p>★★★★☆ by Ann Lee</p><p>We met Barack Obama at breakfast here in Amman.</p></div>
<div><p>★★★☆☆ by Anonymous</p><p>I came for a meeting with Microsoft and slept well.</p></div>""")
EVERYONE = (Name("Ann Lee", "Person", 0), Name("Barack Obama", "Person", 0), Name("Microsoft", "Organization", 1))


def test_without_a_model_bylines_serve():
    assert findings_of(PAGE).names == EVERYONE[:1]


def test_the_taxonomy_adds_its_people_and_organizations():
    classes = [Concept(f"urn:{name}", name, is_class=True) for name in ("Person", "Companies", "City")]
    entities = {"Barack Obama": "Person", "Microsoft": "Companies", "Amman": "City"}
    concepts = [Concept(f"urn:{at}", name, (f"urn:{kind}",)) for at, (name, kind) in enumerate(entities.items())]
    tagger = Tagger(Taxonomy(classes + concepts, language="en"), LinkOptions(), None)
    assert with_taxonomy_names(findings_of(PAGE), tagger) == EVERYONE


def test_spacy_tags_the_bodies():
    require(find_spec("spacy") and find_spec("en_core_web_sm"), "spaCy and its model en_core_web_sm")
    assert findings_of(PAGE, ner="en_core_web_sm").names == EVERYONE


def test_a_missing_model_is_named_with_its_cure():
    require(find_spec("spacy"), "spaCy")
    with pytest.raises(WebglossError, match="python -m spacy download xx_no_such_model"):
        require_ner("xx_no_such_model")


def test_missing_spacy_is_named_with_its_cure():
    code = "import sys; sys.modules['spacy'] = None; from webgloss.streams.stages.reviews.fields.names import *; require_ner('any')"
    assert "pip install '.[ner]'" in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
