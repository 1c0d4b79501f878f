from datetime import UTC, datetime
from functools import partial
from unicodedata import normalize

from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from webgloss.schemas.linking import LinkOptions
from webgloss.schemas.records import Spots, Text
from webgloss.streams.stages.edits import TaxonomyEdit
from webgloss.streams.stages.stages import link_spots
from webgloss.streams.stages.subjects.ranking import SubjectRanker
from webgloss.streams.stages.tagging.spotting.forms import Vocabulary
from webgloss.streams.stages.tagging.spotting.spotter import Spotter
from webgloss.streams.stages.tagging.tagger import Tagger
from webgloss.taxonomy.taxonomy import Concept, Label, Taxonomy

NAMES = ["Zorblax", "Ada Lovelace", "Jaguar", "Paris", "Texas", "Acme Inc.", "WHO", "person", "city"]
TERMS = ["state aid", "heat pumps", "embryonic stem cell", "aid", "pump price"]
PAGES = [
    Text(
        url=f"https://example.org/{number}",
        fetched_at=datetime(2026, 1, 1, tzinfo=UTC),
        model="",
        filter_id="",
        text=text,
    )
    for number, text in enumerate(
        [
            "Zorblax builds a heat pump. Zorblax says that the price of a pump will fall.",
            "Lovelace drove her Jaguar to Paris, Texas, and the Jaguar broke down in Paris.",
            "The aid that the State granted to Acme was large, so Acme grew.",
            "We grew embryonic stem (ES) cells. The WHO said that ES cells are safe.",
            "Nothing of note is said on this page.",
        ]
    )
]
# Enough for popularity to have ranks, and for terms to stay in the vocabulary whatever the edit.
REST = [Concept(f"urn:rest:{n}", f"Qx{n}", popularity=n) for n in range(420)]
REST.append(Concept("urn:rest:term", "rock art", matched=(Label("rock art", "en", True, True),)))


@st.composite
def concepts(draw, number):
    label = draw(st.sampled_from(NAMES + TERMS))
    return Concept(
        f"urn:{number}",
        label,
        parents=tuple(f"urn:{n}" for n in sorted(draw(st.sets(st.integers(0, number - 1), max_size=2))))
        if number
        else (),
        popularity=draw(st.sampled_from([None, 0, 3, 200, 1000])),
        description=draw(st.sampled_from(["", "a car that broke"])),
        is_class=label in ("person", "city"),
        matched=(Label(label, "en", True, True),) if label in TERMS else (),
    )


def results(taxonomy):
    tagger = Tagger(taxonomy, LinkOptions(), None)
    ranker = SubjectRanker(tagger)
    spotted = [
        Spots(url=p.url, fetched_at=p.fetched_at, model="", filter_id="", text=p.text, spots=tagger.spot(p.text))
        for p in PAGES
    ]
    return [(spots, link_spots(spots, tagger, ranker)) for spots in spotted]


@settings(max_examples=80, deadline=None)
@given(st.tuples(*map(concepts, range(8))), st.integers(0, 8).flatmap(concepts))
def test_a_page_that_an_edit_does_not_affect_keeps_its_result(listed, edited):
    old, new = Taxonomy([*REST, *listed], language="en"), Taxonomy([*REST, *listed, edited], language="en")
    for before, after in ((old, new), (new, old)):
        edit = TaxonomyEdit(before, after)
        for page, was, now in zip(PAGES, results(before), results(after), strict=True):
            assert was == now or edit.affects(page)


def test_one_more_label_affects_only_the_pages_that_have_it():
    old = Taxonomy(REST, language="en")
    term = Concept("urn:1", "state aid", matched=(Label("state aid", "en", True, True),))
    for added, expected in ((Concept("urn:1", "Zorblax"), PAGES[0]), (term, PAGES[2])):
        edit = TaxonomyEdit(old, Taxonomy([*REST, added], language="en"))
        assert list(filter(edit.affects, PAGES)) == [expected]


def test_terms_in_another_language_make_an_edit_global():
    french = replace(REST[-1], iri="urn:1", matched=(Label("art rupestre", "fr", True, True),))
    assert TaxonomyEdit(Taxonomy(REST, language="en"), Taxonomy([*REST, french], language="en")).is_global


SPELLINGS = st.text("aAeEsSfiI é́Éßﬁ`Ａøİ-’\u00ad\u200b™_1東京", min_size=1, max_size=6)


@given(SPELLINGS, SPELLINGS, st.sampled_from([str, str.upper, str.title, partial(normalize, "NFKD")]))
def test_a_name_affects_a_page_however_the_spotter_finds_it_written(label, around, written):
    new = Taxonomy([Concept("urn:old", "Zorblax"), Concept("urn:new", label)], language="en")
    old = Taxonomy([Concept("urn:old", "Zorblax")], language="en")
    page = replace(PAGES[0], text=f"{around} {written(label)}.")
    assert TaxonomyEdit(old, new).affects(page) == bool(Spotter(Vocabulary(new)).spot(page.text, None))
