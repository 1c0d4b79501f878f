import pytest

from webgloss.schemas.errors import WebglossError
from webgloss.schemas.linking import LinkOptions
from webgloss.streams.stages.tagging.tagger import Tagger
from webgloss.taxonomy.loading import DEFAULT_SOURCE, compile_taxonomy
from webgloss.taxonomy.taxonomy import Taxonomy

FLAT = (
    "label\nShell\nTarget\nSlack\nApple\nParis\nJordan\nNvidia\nIBM\nadidas\nAcme Corp\nBest Buy\nFord\nAlice\nZorblax"
)
JAGUARS = """id,label,parent,description
cat,Jaguar,Animals,large wild cat that hunts in the rainforest of South America
car,Jaguar,Car makers,British maker of luxury cars and engines
"""


@pytest.fixture(scope="module")
def places():
    return Tagger(Taxonomy.from_bytes(compile_taxonomy([DEFAULT_SOURCE]).content), LinkOptions(), None)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Paris is lovely.", ["Paris"]),
        ("Paris", ["Paris"]),
        ("We flew to Jordan in May.", ["Jordan"]),
        ("Jordan", ["Jordan"]),
        ("Shell reported higher profits.", ["Shell"]),
        ("Slack is down again.", ["Slack"]),
        ("Apple makes phones.", ["Apple"]),
        ("We moved from Slack to email, and shop at Target.", ["Slack", "Target"]),
        ("Target, Nvidia and IBM all rose.", ["Target", "Nvidia", "IBM"]),
        ("NVIDIA and Adidas hired Acme.", ["NVIDIA", "Adidas", "Acme"]),
        ("Best Buy opened a store.", ["Best Buy"]),
        ("Alice met Ford and Zorblax.", ["Alice", "Ford", "Zorblax"]),
        ("Review Of The New Zorblax Phone", ["Zorblax"]),
        ("Cut me some slack: the shell missed its target.", []),
        ("Target the right readers.", []),
        ("How To Find Your Target Audience", []),
        ("Michael Jordan scored. Later, Jordan rested.", []),
        ("A film with Harrison Ford.", []),
        ("See docs.Nvidia.com for more.", []),
    ],
)
def test_a_flat_table_of_names(tagger_of, names, text, expected):
    assert names(tagger_of(FLAT), text) == expected


@pytest.mark.parametrize(
    ("label", "written"),
    [
        ("Procter & Gamble", "Procter and Gamble"),
        ("Marks and Spencer", "Marks & Spencer"),
        ("Macy’s", "Macys"),
        ("The Home Depot", "Home Depot"),
        ("J.P. Morgan", "JP Morgan"),
        ("Dr Pepper", "Dr. Pepper"),
        ("COVID-19", "COVID19"),
        ("Intel Core", "Intel® Core"),
    ],
)
def test_names_as_people_spell_them(tagger_of, names, label, written):
    assert names(tagger_of(f"label\n{label}"), f"We bought it from {written} today.") == [written]


@pytest.mark.parametrize(
    "table",
    [
        "label,parent\nenergy,\nsolar power,energy\nclimate change,\ninflation,",
        "label,parent\nEnergy,\nSolar power,Energy\nClimate change,\nInflation,",
        "label,parent\nEnergy,\nSolar Power,Energy\nClimate Change,\nInflation,",
    ],
)
def test_thesaurus_terms_link_in_any_case_broader_ones_too(tagger_of, names, table):
    text = "Climate change drives inflation, so cheap energy from solar power matters."
    assert names(tagger_of(table), text) == ["Climate change", "inflation", "energy", "solar power"]


@pytest.mark.parametrize(
    ("text", "sense"),
    [
        ("The Jaguar hunts at night in the rainforest.", "cat"),
        ("A jaguar is a wild animal.", "cat"),
        ("The jaguar hunted by the river.", "cat"),
        ("Jaguar unveiled a car with a new engine.", "car"),
        ("Luxury sells, and so Jaguar grew.", "car"),
        ("We saw a Jaguar on the motorway.", "car"),
        ("We saw a Jaguar at the dealership.", "car"),
        ("We saw a Jaguar stalk its prey.", "cat"),
        ("We saw a Jaguar in the zoo.", "cat"),
    ],
)
def test_descriptions_and_parents_choose_between_namesakes(tagger_of, links, text, sense):
    assert [iri for _, iri in links(tagger_of(JAGUARS), text)] == [sense]


def test_a_name_keeps_its_sense_across_a_page(tagger_of, links):
    text = "Jaguar builds luxury cars. " + "So it goes. " * 10 + "We like Jaguar."
    assert links(tagger_of(JAGUARS), text) == [("Jaguar", "car")] * 2


def test_short_names_and_acronyms_follow_the_full_name(tagger_of, links):
    tagger = tagger_of("id,label,parent\nada,Ada Lovelace,person\nwho,World Health Organization,body")
    text = "Ada Lovelace wrote to the World Health Organization (WHO). WHO thanked Lovelace, not Linda Lovelace."
    assert [iri for _, iri in links(tagger, text)] == ["ada", "who", "who", "who", "ada"]
    assert links(tagger, "WHO thanked Lovelace.") == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The Nigerian Foreign Minister met two Iraqis.", ["Nigerian", "Iraqis"]),
        ("Trade on the Iraq-Nigeria route grew.", ["Iraq", "Nigeria"]),
        ("So said Ann Mori of Zorblax Corp today.", ["Zorblax"]),
        ("They wrote to the W.H.O. and the World Health Organisation.", ["W.H.O.", "World Health Organisation"]),
        ("The Dayton Flyers lost, and then the Flyers won.", ["Dayton Flyers", "Flyers"]),
        ("He signed for Zorbia last year.", ["Zorbia"]),
        ("This was fun.", []),
    ],
)
def test_names_as_news_writes_them(tagger_of, names, text, expected):
    table = """label,aliases,parent
Nigeria,Nigerian,country
Iraq,Iraqi,country
Zorblax,,company
World Health Organization,WHO,body
Dayton Flyers,,sports team
FC Zorbia,,sports team
This Was,,album
"""
    assert names(tagger_of(table), text) == expected


def test_a_label_outranks_a_slightly_more_popular_nickname(tagger_of, links):
    tagger = tagger_of("id,label,aliases,popularity\nnew,Zorbia,,90\nold,Grand Union,Zorbia,100")
    assert links(tagger, "They left Zorbia.") == [("Zorbia", "new")]


def test_a_low_minimum_reaches_spots_with_next_to_no_chance(tagger_of, names):
    table, text = "label\nThe\nZorblax", "The end came."
    assert [names(tagger_of(table, min_score=cut), text) for cut in (0, None)] == [["The"], []]


def test_requires_and_excludes_are_final(tagger_of, names):
    tagger = tagger_of("label,requires,excludes\nShell,oil|natural gas,\nApple,,pie")
    assert names(tagger, "Shell Natural Gas and Apple are big.") == ["Shell", "Apple"]
    assert names(tagger, "We saw Shell and Apple bake pies in the soil.") == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Paris is lovely.", ["Paris, France"]),
        ("We flew to Jordan in May.", ["Jordan, country"]),
        ("She lives in Paris, Texas.", ["Paris, Texas", "Texas, US state"]),
        ("An office in Portland, ME.", ["Portland, Maine", "Maine, US state"]),
        ("Atlanta is the capital of Georgia.", ["Atlanta, Georgia", "Georgia, US state"]),
        ("We met in New York and Singapore.", ["New York City, New York", "Singapore, country"]),
        ("The best hotels in Asia are cheap.", []),
        ("Turkey borders Greece.", ["Turkey, country", "Greece, country"]),
        ("We drove from Reading to Nice.", ["Reading, United Kingdom", "Nice, France"]),
        ("Nice work. Reading is fun in March, says George Washington. Buy an SD card OR two.", []),
    ],
)
def test_the_default_taxonomy(places, text, expected):
    taxonomy = places.taxonomy
    found = [taxonomy.concepts[mention.iri] for mention in places.link(text, places.spot(text))]
    parents = [c.parents[0] if c.description else c.parents[-1] for c in found]
    assert [f"{c.label}, {taxonomy.label(p)}" for c, p in zip(found, parents, strict=True)] == expected


def test_the_language_decides_what_is_an_ordinary_word(places, names):
    text = "Das Essen in Berlin war gut."
    assert names(places, text, lang="de-AT") == ["Berlin"]
    assert names(places, "They moved Essen up the list.", lang="en") == ["Essen"]


def test_explain_agrees_with_link_and_says_why(tagger_of):
    tagger, text = tagger_of(FLAT), "Michael Jordan flew to Paris."
    dropped, kept = tagger.explain(text, tagger.spot(text))
    assert (dropped.text, dropped.kept, kept.kept) == ("Jordan", False, True)
    assert "part of a person's name" in dropped.why
    assert [mention.score for mention in tagger.link(text, tagger.spot(text))] == [kept.candidates[0].score]


def test_min_score_moves_the_cut(tagger_of, names):
    text = "Target the readers of Nvidia."
    assert [names(tagger_of(FLAT, min_score=cut), text) for cut in (0, None, 1)] == [
        ["Target", "Nvidia"],
        ["Nvidia"],
        [],
    ]


@pytest.mark.parametrize(
    ("options", "cure"),
    [
        ({"linker": "magic"}, "choose from default"),
        ({"linker": "tbd-prob-bayes"}, "learn"),
        ({"min_score": 50}, "0 and 1"),
    ],
)
def test_bad_options_name_the_cure(tagger_of, options, cure):
    with pytest.raises(WebglossError, match=cure):
        tagger_of(FLAT, **options)
