import json

import pytest

from webgloss.schemas.errors import WebglossError
from webgloss.schemas.linking import Judgment, LinkOptions
from webgloss.schemas.records import Annotation
from webgloss.schemas.timestamps import now
from webgloss.streams.stages.tagging.learning.evaluation import evaluate, read_gold
from webgloss.streams.stages.tagging.learning.judging import read_judgments
from webgloss.streams.stages.tagging.learning.learned import ROOT, Learned, Measurement
from webgloss.streams.stages.tagging.learning.learning import learn
from webgloss.streams.stages.tagging.learning.questions import questions
from webgloss.streams.stages.tagging.learning.tbd import VARIANTS, Tbd
from webgloss.streams.stages.tagging.tagger import Tagger

ID = "urn:webgloss:concept:"
TABLE = "id,label,parent\ncat,Jaguar,animal\nocelot,Ocelot,animal\ncar,Jaguar,company\nvolvo,Volvo,company\n"
TEXTS = [("the Ocelot has spotted fur and sharp claws", "en"), ("the Volvo has heated seats and a turbo", "en")] * 20


def pages(*texts):
    return [Annotation(url=f"urn:page:{n}", fetched_at=now(), text=text) for n, text in enumerate(texts)]


@pytest.fixture(scope="module")
def taxonomy(taxonomy_of):
    return taxonomy_of(TABLE)


@pytest.mark.parametrize("linker", [*VARIANTS, "tbd", "default"])
def test_vectors_learned_from_other_concepts_choose_the_sense(taxonomy, links, linker):
    tagger = Tagger(taxonomy, LinkOptions(linker), learn(taxonomy, TEXTS, []))
    assert links(tagger, "one Jaguar with spotted fur") == [("Jaguar", "cat")]
    assert links(tagger, "one Jaguar with heated seats") == [("Jaguar", "car")]


@pytest.mark.parametrize("linker", VARIANTS)
def test_tbd_drops_a_spot_that_the_root_fits_best(taxonomy, links, linker):
    tagger = Tagger(taxonomy, LinkOptions(linker), learn(taxonomy, TEXTS, []))
    assert links(tagger, "one Ocelot with heated seats") == []


@pytest.mark.parametrize(
    ("on_topic", "sim_right", "expected"),
    [(0.9, 0.6, [True, True]), (0.1, 0.6, [False, False]), (0.6, 0.9, [True, False]), (0.6, 0.1, [False, True])],
)
def test_tbd_trusts_the_stronger_measurement_of_the_nearest_ancestor(taxonomy, on_topic, sim_right, expected):
    measured = {ROOT: Measurement(0.0, 0.5), ID + "animal": Measurement(on_topic, sim_right)}
    vectors = Learned.from_bytes(learn(taxonomy, TEXTS, [])).vectors
    tbd = Tbd(taxonomy, Learned(vectors=vectors, measurements={"tbd-prob-cosine": measured}), "tbd-prob-cosine")
    assert [tbd.decide([word], ID + "ocelot").score > 0 for word in ("fur", "turbo")] == expected


def test_judgments_become_measurements(taxonomy):
    judgments = [Judgment(ID + "ocelot", f"case {n} of", "Ocelot", "fur", n < 8) for n in range(10)]
    measured = Learned.from_bytes(learn(taxonomy, TEXTS, judgments)).measurements["tbd-tfidf-cosine"]
    assert measured == {ROOT: Measurement(0.8, 0.8), ID + "animal": Measurement(0.8, 0.8)}


def test_learning_ignores_order_and_survives_an_edit(taxonomy, taxonomy_of, links):
    judgments = [Judgment(ID + "volvo", "a", "Volvo", "b", True), Judgment(ID + "cat", "c", "Jaguar", "d", False)]
    learned = learn(taxonomy, TEXTS, judgments)
    assert learned == learn(taxonomy, reversed(TEXTS), judgments[::-1])
    edited = taxonomy_of("id,label,parent\nlynx,Lynx,animal")
    assert links(Tagger(edited, LinkOptions(), learned), "one Lynx with spotted fur") == [("Lynx", "lynx")]
    assert Learned.from_bytes(learn(edited, [], judgments)).judgments == judgments[::-1]


@pytest.mark.parametrize("linker", ["default", "tbd-tfidf-cosine"])
@pytest.mark.parametrize("correct", [True, False])
def test_a_judged_spot_comes_out_as_judged(taxonomy, links, linker, correct):
    text = "They saw one Jaguar, then left."
    (question,) = questions(Tagger(taxonomy, LinkOptions(), None), pages(text), [], 5)
    tagger = Tagger(taxonomy, LinkOptions(linker), learn(taxonomy, TEXTS, [question.answer(correct)]))
    assert (("Jaguar", question.iri.removeprefix(ID)) in links(tagger, text)) == correct


def test_a_judgment_typed_with_a_short_context_finds_its_spot(taxonomy):
    tagger = Tagger(
        taxonomy, LinkOptions(), learn(taxonomy, [], [Judgment(ID + "volvo", "my dog", "Volvo", "ran", False)])
    )
    texts = ["On Monday my dog Volvo ran far away.", "On Monday my car Volvo ran far away."]
    assert ["judged wrong" in tagger.explain(text, tagger.spot(text))[0].why for text in texts] == [True, False]


def test_judgments_carry_over_to_similar_spots_only(taxonomy_of, names):
    taxonomy = taxonomy_of("label\nMars\nNvidia")
    judgments = [
        Judgment(ID + "Mars", f"the {craft} will orbit", "Mars", "soon", False) for craft in ("probe", "rover")
    ]
    judgments.append(Judgment(ID + "Mars", "chocolate from", "Mars", "sells", True))
    tagger = Tagger(taxonomy, LinkOptions(), learn(taxonomy, [], judgments))
    assert names(tagger, "A rover with Nvidia chips is in orbit around Mars now.") == ["Nvidia"]
    assert names(tagger, "We buy our chocolate at Mars now.") == ["Mars"]


def test_a_few_judgments_move_the_phrase_and_many_varied_ones_the_label(taxonomy_of, names):
    taxonomy = taxonomy_of("label\nGoogle")
    maps, cited = "We found the hotel with Google Maps.", "Miller 2021 [CrossRef] [Google Scholar] Davis"

    def linked(judgments):
        tagger = Tagger(taxonomy, LinkOptions(), learn(taxonomy, [], judgments))
        return [bool(names(tagger, text)) for text in (maps, cited)]

    citations = [Judgment(ID + "Google", f"Smith {n} [DOI] [", "Google", f"Scholar] {n}", False) for n in range(40)]
    assert linked([]) == [True, True]
    assert linked(citations[:1]) == linked(citations) == [True, False]
    words = [first + second for first in ("Ab", "Cor", "Del", "Fin", "Gal") for second in ("ax", "ex", "ix", "ox")]
    varied = [Judgment(ID + "Google", "", "Google", word, False) for word in words]
    assert linked(varied[:4]) == [True, True]
    assert linked(varied) == [False, False]


def test_one_mistaken_yes_stays_where_it_is(taxonomy_of, names):
    taxonomy = taxonomy_of("label\nNext")
    mistake = Judgment(ID + "Next", "Stir the sauce.", "Next", ", add the cream", True)
    tagger = Tagger(taxonomy, LinkOptions(), learn(taxonomy, [], [mistake]))
    assert names(tagger, "Open the lid. Next, remove the screws. Read The Next Chapter.") == []


def test_questions_start_with_doubt_and_never_repeat(tagger_of):
    tagger = tagger_of(TABLE)
    texts = pages(*[f"we saw {name} {n} times" for n in range(3) for name in ("Volvo", "Jaguar")] * 2)
    asked = questions(tagger, texts, [], 10)
    assert (len(asked), asked[0].label) == (6, "Jaguar")
    assert set(questions(tagger, texts, [asked[0].answer(True)], 10)) == set(asked[1:])


@pytest.mark.parametrize(
    "content",
    [
        b"iri,before,label,after,correct\ncat,one,Jaguar,ran,no\ncar,,Jaguar,,\n",
        "My answers\r\n\r\nEntity;Left;Mention;Right;Answer\r\n;;;;\r\ncat;one;Jaguar;ran;FALSE\r\n".encode(
            "utf-8-sig"
        ),
        "IRI\tContext\tLabel\tCorrect?\ncat\tone Jaguar ran\tJaguar\t0\n".encode("utf-16"),
        b"iri,context,label,correct\ncat,one Jaguar ran,jaguar,FALSCH\ncar,a Jaguar,Jaguar,unsure\n",
        b'{"iri": "cat", "before": "one", "label": "Jaguar", "after": "ran", "correct": false}\r\n',
    ],
)
def test_judgment_files_as_people_save_them(tmp_path, content):
    (tmp_path / "answers").write_bytes(content)
    assert read_judgments(tmp_path / "answers") == [Judgment(ID + "cat", "one", "Jaguar", "ran", False)]


def test_a_judged_label_is_found_as_a_whole_word(tmp_path):
    (tmp_path / "answers").write_text("iri,context,label,correct\nshell,Shellfish near the Shell rig,Shell,yes")
    assert read_judgments(tmp_path / "answers") == [Judgment(ID + "shell", "Shellfish near the", "Shell", "rig", True)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("iri,label,correct\ncat,Jaguar,yes\ncat,Jaguar,yse", "line 3: 'yse' is neither"),
        ("iri,label,correct\n,Jaguar,yes", "line 2: the iri is missing"),
        ("cat,Jaguar,yes", "no column is headed 'iri'"),
        ("iri,label,rating\ncat,Jaguar,yes", "no column is headed 'correct'"),
        ('{"iri": "cat", "label": "Jaguar", "correct": true}\n{"iri"', "line 2"),
    ],
)
def test_a_bad_judgment_names_its_line(tmp_path, content, message):
    (tmp_path / "answers").write_text(content)
    with pytest.raises(WebglossError, match=message):
        read_judgments(tmp_path / "answers")


def test_evaluate_counts_hits_misses_and_ignored_spans(tagger_of, tmp_path):
    mentions = [{"start": 0, "end": 5, "iri": ID + "volvo"}, {"start": 28, "end": 32, "iri": ID + "saab"}]
    document = {"text": "Volvo met Volvo, Ocelot and Saab, then Volvo.", "mentions": mentions, "ignore": [[10, 15]]}
    (tmp_path / "cars.jsonl").write_text(json.dumps(document))
    result = evaluate(tagger_of(TABLE), read_gold(tmp_path))
    assert (result.overall.precision, result.overall.recall, result.overall.f1) == (0.3333, 0.5, 0.4)
    assert result.benchmarks == {"cars": result.overall}
    assert result.sweep[0][1].predicted > result.sweep[-1][1].predicted
    (tmp_path / "cars.jsonl").write_text('\n{"text": "x"}')
    with pytest.raises(WebglossError, match="line 2"):
        read_gold(tmp_path)
