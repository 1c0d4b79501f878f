import msgspec
import pytest

from webgloss.schemas.linking import LinkOptions
from webgloss.streams.stages.tagging.tagger import Tagger
from webgloss.taxonomy.packing import pack
from webgloss.taxonomy.stored import stored_taxonomy

FOOD = "id,label@en,label@fr,label@de\ntea,Tea,Thé,Tee\ngold,Gold,Or,Gold\nbread,Bread,Pain,Brot\npoison,Poisons,Poison,Gift\ncats,Cats,Chat,Katze\nfair,Trade fairs,Foire,Messe\nrain,Acid rain,Pluie acide,Saurer Regen\nde,Germany,Allemagne,Deutschland"
ENGLISH = "After a chat about the back pain that she had in Deutschland, we gave her a gift or some bread."
FRENCH = "Le chat de la voisine mange du pain et boit du thé quand il rentre à la maison le soir."


@pytest.mark.parametrize("declared", [None, "en", "fr", "de-AT"])
def test_a_term_matches_in_the_language_of_the_text_and_a_name_in_any(tagger_of, names, declared):
    assert names(tagger_of(FOOD), ENGLISH, lang=declared) == ["Deutschland", "bread"]
    assert names(tagger_of(FOOD), FRENCH, lang=declared) == ["chat", "pain", "thé"]


def test_each_paragraph_has_its_own_language(tagger_of, names):
    assert names(tagger_of(FOOD), f"{FRENCH}\n{ENGLISH}\n{FRENCH}") == [
        *("chat", "pain", "thé", "Deutschland", "bread", "chat", "pain", "thé")
    ]


@pytest.mark.parametrize(
    "heading", ["Bread recipes: simple, quick, delicious", "Bread: delicious, simple, authentic cuisine"]
)
def test_a_heading_whose_letters_look_foreign_keeps_the_pages_language(tagger_of, names, heading):
    assert names(tagger_of(FOOD), f"{heading}\n{ENGLISH}")[0].lower() == "bread"


@pytest.mark.parametrize("declared", [None, "en"])
def test_nonsense_is_no_foreign_language(tagger_of, names, declared):
    text = "Bread: mukadi zavuro nemaku rivako gudani kurema vakomu rutoka zinake mafuro kakuro makura"
    assert names(tagger_of(FOOD), text, lang=declared) == ["Bread"]


def test_a_declared_language_that_the_detector_lacks_is_believed(tagger_of, names):
    tagger = tagger_of("id,label@eu,label@en\nbread,ogia,bread")
    basque = "Goizero okindegira joaten gara eta ogia erosten dugu, gero etxean lasai gosaltzeko familiarekin."
    assert [names(tagger, text, lang="eu") for text in (basque, ENGLISH)] == [["ogia"], ["bread"]]


def test_the_declared_language_decides_a_short_text(tagger_of, names):
    assert [names(tagger_of(FOOD), "pain", lang=lang) for lang in ("fr", "en")] == [["pain"], []]


def test_an_untagged_term_has_the_language_of_its_list(tagger_of, names):
    tagger = tagger_of("label\nchat\npain\nkitchen\nbread")
    assert [names(tagger, text) for text in (ENGLISH, FRENCH)] == [["chat", "pain", "bread"], []]


def test_a_german_noun_without_a_translation_may_be_a_name(tagger_of, names):
    tagger = tagger_of("label@de\nBundestag\nGift\nKlimawandel")
    assert names(tagger, "They say that the Bundestag has a Gift Shop, which is open every day.") == ["Bundestag"]


@pytest.mark.parametrize(
    ("language", "label", "written"),
    [
        ("en", "Tractors", "tractor"),
        ("en", "Batteries", "battery"),
        ("en", "mouse", "mice"),
        ("en", "spermatogonium", "spermatogonia"),
        ("en", "genome", "genomic"),
        ("en", "T cell", "T-cells"),
        ("en", "alpha helix", "α-helix"),
        ("en", "QTL", "QTLs"),
        ("en", "Dystrophy, Myotonic", "myotonic dystrophy"),
        ("en", "Huntington Disease", "Huntington’s disease"),
        ("en", "start_codon", "start codons"),
        ("en", "Labour organisations", "labor organization"),
        ("en", "tumor", "tumours"),
        ("en", "Anemia", "anaemia"),
        ("en", "non-coding region", "noncoding regions"),
        ("en", "Stress (psychology)", "stress"),
        ("de", "Erneuerbare Energie", "erneuerbaren Energien"),
        ("de", "Windrad", "Windrädern"),
        ("de", "Staatsanleihen", "Staatsanleihe"),
        ("de", "Nevada", "Nevadas"),
        ("fr", "Travaux publics", "travail public"),
        ("fr", "Énergie", "ENERGIE"),
        ("es", "Canciones", "canción"),
    ],
)
def test_a_heading_is_found_as_text_has_it(tagger_of, names, language, label, written):
    tagger = tagger_of(f'label@{language},kind\n"{label}",term')
    assert names(tagger, f"1, {written}, 2", lang=language) == [written]


@pytest.mark.parametrize(
    ("language", "label", "text"),
    [
        ("en", "Goods", "It was a good day."),
        ("en", "Wills", "It will rain."),
        ("en", "Needs", "We need rain."),
        ("en", "Uses", "It was used."),
        ("en", "Aid", "He has AIDS."),
        ("en", "AIDS", "It aids digestion."),
        ("en", "Vitamin A", "Take one vitamin a day."),
        ("en", "Rays", "An X-ray was taken."),
        ("en", "Health", "Ask the World Health Assembly about it."),
        ("fr", "Mères", "La mer est calme."),
        ("fr", "Côte", "De ce côté."),
        ("de", "Leben", "Wir leben hier."),
    ],
)
def test_a_word_that_only_resembles_a_term_is_not_linked(tagger_of, names, language, label, text):
    assert names(tagger_of(f"label@{language},kind\n{label},term"), text, lang=language) == []


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("Slack\nZoom\nTeams\nShell", []),
        ("Inflation\nUnemployment\nClimate change\nTeams\nFrance\nGermany\nSpain\nItaly", ["team", "inflation"]),
        ("Machine Learning\nSupply Chain", ["machine learning", "supply chain"]),
        ("Microsoft\nApple\nShell\nMachine Learning\nInflation\nclimate change", ["machine learning", "inflation"]),
        ("Myotonic Dystrophy\nNvidia", ["myotonic dystrophy"]),
        ("Cisplatin\nHaloperidol\nZorblax", ["cisplatin"]),
        ("SUPPLY CHAINS\nINFLATION\nMONETARY POLICY", ["supply chain", "inflation"]),
    ],
)
def test_name_or_term_is_decided_for_each_label(tagger_of, names, labels, expected):
    text = "On cisplatin, our team, with an apple and a shell, puts machine learning to the supply chain, inflation and myotonic dystrophy."
    assert names(tagger_of(f"label\n{labels}"), text) == expected


def test_classes_and_the_kind_column_decide_between_name_and_term(tagger_of, names):
    tagger = tagger_of("label,parent,kind\nShell,company,\nTea,topic,\nSlack,,term\nInflation,,name")
    assert names(tagger, "Over tea we spoke of the shell, the slack and inflation.") == ["tea", "slack"]


def test_a_descriptor_beats_a_node_of_a_classification_and_a_label_an_alias(tagger_of, links):
    tagger = tagger_of(
        "id,label,aliases\nnode,P.04.01 Renewable energy,\ndescriptor,Renewable energy,\nlone,P.04.02 Nuclear power,"
        "\nwages,Wages,\nincome,Personal income,Wages"
    )
    found = links(tagger, "Wages rise in renewable energy and in nuclear power.")
    assert [iri for _, iri in found] == ["wages", "descriptor", "lone"]


def test_a_catalogued_name_is_found_in_its_natural_order(tagger_of, names):
    tagger = tagger_of('label\n"Lindqvist, Marta"\n"Okonedo, Tobias, 1921-1988"')
    assert names(tagger, "By Marta Lindqvist and Tobias Okonedo.") == ["Marta Lindqvist", "Tobias Okonedo"]


def test_an_abbreviation_means_what_its_page_says(tagger_of, links):
    tagger = tagger_of("id,label,aliases\nmd,myotonic dystrophy,\nsugar,diabetes mellitus,DM\nes,embryonic stem cell,")
    assert links(tagger, "In myotonic dystrophy (DM), muscles waste. DM is rare.") == [
        *(("myotonic dystrophy", "md"), ("DM", "md"), ("DM", "md"))
    ]
    assert links(tagger, "We grew embryonic stem (ES) cells. The ES cells lived.") == [
        *(("embryonic stem (ES) cells", "es"), ("ES cells", "es"))
    ]
    assert links(tagger, "Send a direct message (DM). A DM is private.") == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The clinic bought an X-ray machine. Our R&D budget rose. Meta-analyses agree. It is 32H X 15W.", []),
        ("You get weekly Email/Slack reports.", ["Slack"]),
        ("I ordered the kettle from Amazon.com last week.", ["Amazon"]),
        ("It is in /opt/Slack and at example.org/Amazon today.", []),
        ("We use a Slack-based bot from an Amazon-owned firm.", ["Slack", "Amazon"]),
    ],
)
def test_fragments_are_no_names_and_prose_is_no_code(tagger_of, names, text, expected):
    assert names(tagger_of("label\nX\nR\nMeta\nAmazon\nMicrosoft\nSlack"), text) == expected


def test_a_taxonomy_of_format_1_still_links_its_terms(names):
    concepts = [["urn:1", "Interest rates"], ["urn:2", "Inflation"], ["urn:3", "France"]]
    taxonomy = stored_taxonomy(pack(msgspec.msgpack.encode(concepts), "taxonomy", 1))
    text = "In France the interest rate follows inflation."
    assert names(Tagger(taxonomy, LinkOptions(), None), text) == ["France", "interest rate", "inflation"]
