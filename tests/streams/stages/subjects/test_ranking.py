import gzip
import json

import pytest

from webgloss.schemas.linking import Judgment, LinkOptions
from webgloss.streams.stages.learning import learn
from webgloss.streams.stages.subjects.evaluation import SubjectScores, linked, score
from webgloss.streams.stages.subjects.ranking import SubjectRanker
from webgloss.streams.stages.tagging.learning.evaluation import GoldDocument
from webgloss.streams.stages.tagging.tagger import Tagger
from webgloss.taxonomy.loading import compile_taxonomy
from webgloss.taxonomy.taxonomy import Taxonomy

THESAURUS = """@prefix : <urn:t:> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
:aid skos:prefLabel "state aid"@en, "valtion tuki"@fi, "statligt stöd"@sv .
:bee skos:prefLabel "bees"@en, "mehiläiset"@fi, "honungsbin"@sv; skos:related :honey .
:honey skos:prefLabel "honey"@en, "hunaja"@fi, "honung"@sv .
:wheat skos:prefLabel "wheat"@en, "vehnä"@fi, "vete"@sv .
:barley skos:prefLabel "barley"@en .
:market skos:prefLabel "markets"@en . :marketing skos:prefLabel "marketing"@en .
:zorblax skos:prefLabel "Zorblax Industries"@en .
"""
FILLER = "Nothing much else happened during that long and quiet week. " * 10


@pytest.fixture(scope="module")
def thesaurus(tmp_path_factory):
    file = tmp_path_factory.mktemp("subjects") / "t.ttl"
    file.write_text(THESAURUS, "utf-8")
    return file


@pytest.fixture(scope="module")
def taxonomy(thesaurus):
    return Taxonomy.from_bytes(compile_taxonomy([str(thesaurus)]).content)


@pytest.fixture(scope="module")
def tagger(taxonomy):
    return Tagger(taxonomy, LinkOptions(), None)


def subjects(tagger, text, title=None):
    page = linked(tagger, GoldDocument(text, title=title))
    return [subject.iri.removeprefix("urn:t:") for subject in SubjectRanker(tagger).rank(page)]


def test_count_position_and_title_rank_a_concept(tagger):
    assert subjects(tagger, f"We grow wheat. {FILLER} We grow barley.") == ["wheat", "barley"]
    assert subjects(tagger, f"We grow barley. {FILLER} We grow wheat.") == ["barley", "wheat"]
    assert subjects(tagger, "We grow barley and wheat. We mill wheat. We sell wheat.")[0] == "wheat"
    assert subjects(tagger, "We grow barley and wheat. We sell wheat.", "All about barley")[0] == "barley"


def test_related_concepts_support_each_other(tagger):
    def support(text):
        return SubjectRanker(tagger).signals(linked(tagger, GoldDocument(text)))["urn:t:honey"]["neighbours"]

    assert support("We sell honey from our bees.") > support("We sell honey and wheat.") == 0


def test_a_name_in_passing_is_no_subject(tagger):
    aside = f"{FILLER} We drove past Zorblax Industries. {FILLER}"
    assert subjects(tagger, aside) == []
    assert subjects(tagger, aside, "Zorblax Industries grows") == subjects(tagger, aside * 2) == ["zorblax"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The aid that the State grants must be notified before it is paid.", ["aid"]),
        ("The State was silent. No aid was granted to anyone that year.", []),
        ("All of this is a question of marketing, and of nothing else.", ["marketing"]),
        ("Valtio maksaa tuen viljelijöille, jotka kasvattavat vehnää. Vehnän hinta on noussut.", ["wheat", "aid"]),
        ("Stödet till bönderna är statligt, och det betalas ut varje år till dem som odlar vete.", ["aid", "wheat"]),
    ],
)
def test_a_terms_words_may_stand_apart_in_one_sentence(tagger, text, expected):
    assert sorted(subjects(tagger, text)) == sorted(expected)


def test_learn_lowers_what_every_page_has_and_says_what_would_move(taxonomy, tagger):
    text = "We grow wheat and some barley."
    sample = [linked(tagger, GoldDocument(each)) for each in [text, *["There is a lot of wheat here."] * 30]]
    learned, moves = learn(taxonomy, LinkOptions(), sample.__iter__, [])
    assert (subjects(Tagger(taxonomy, LinkOptions(), learned), text), moves) == (["barley", "wheat"], [])

    wrong = Judgment("urn:t:barley", "We grow wheat and some", "barley", ".", False)
    learned, [move] = learn(taxonomy, LinkOptions(), sample.__iter__, [wrong])
    assert (move.label, move.links, move.gained, move.lost) == ("barley", 1, 0, 1)
    assert subjects(Tagger(taxonomy, LinkOptions(), learned), text) == ["wheat"]


def test_scores_are_means_over_documents():
    assert score([({"a", "b"}, ["x", "a"]), ({"a"}, [])]) == SubjectScores(0.25, 0.25, 0.25, 0.1934, 2)


def test_evaluate_scores_subjects(webgloss, thesaurus):
    gold = {"text": "We sell honey from our bees.", "subjects": ["urn:t:honey", "urn:t:wax"]}
    (webgloss.folder / "gold.jsonl.gz").write_bytes(gzip.compress(json.dumps(gold).encode()))
    result = webgloss("evaluate", "gold.jsonl.gz", "--taxonomy", thesaurus, "--json")
    assert json.loads(result.stdout)["subjects"]["f1_at_5"] == 0.5
    assert "lacks 1 of" in result.stderr
