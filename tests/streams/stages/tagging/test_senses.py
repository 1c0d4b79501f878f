import pytest

from support.texts import text_record
from webgloss.schemas.linking import LinkOptions
from webgloss.schemas.records import Annotation
from webgloss.streams.stages.edits import TaxonomyEdit
from webgloss.streams.stages.subjects.ranking import SubjectRanker
from webgloss.streams.stages.tagging.senses.meanings import meanings
from webgloss.streams.stages.tagging.tagger import Tagger

THESAURUS = """id,label@en,label@fr,label@de,parent
transport,water transport,transport maritime,Schifffahrt,
port,ports,port,Hafen,transport
ship,ships,navire,Schiff,transport
cargo,cargo,cargaison,Fracht,transport
dock,docks,quai,Kai,port
animal,wild animals,animal sauvage,Wildtier,
mouse,mice,souris,Maus,animal
rat,rats,rat,Ratte,animal
squirrel,squirrels,écureuil,Eichhörnchen,animal
rabbit,rabbits,lapin,Kaninchen,animal
"""
AT_SEA = (
    "The tanker left the port at dawn, after the crew had loaded grain and timber for the long voyage across the ocean."
    " Tugs towed the vessel past the lighthouse, and the captain set a course along the coast towards the islands."
)
AT_DESK = (
    "The server listens on a port that you choose in the configuration file, and the firewall must allow each network"
    " connection to it. Restart the daemon after you install the software, then check the log for errors in the protocol."
)


@pytest.fixture(scope="module")
def tagger(tagger_of):
    return tagger_of(THESAURUS)


@pytest.mark.parametrize(
    ("word", "meant", "other"),
    [
        ("port", AT_SEA, AT_DESK),
        (
            "souris",
            "La souris vit dans les champs et les forêts, où elle mange des graines et des insectes. Le renard, le hibou et le chat chassent ce petit rongeur, qui creuse un terrier pour protéger ses petits pendant l'hiver.",
            "Branchez la souris et le clavier sur l'ordinateur, puis cliquez sur l'icône du logiciel pour ouvrir la fenêtre. Le pilote installe le curseur sur l'écran, et le menu permet de régler chaque bouton avant de redémarrer le système.",
        ),
        (
            "Maus",
            "Die Maus lebt auf Feldern und in Wäldern, wo sie Samen und Insekten frisst. Fuchs, Eule und Katze jagen das kleine Nagetier, das einen Bau gräbt, um seine Jungen im kalten Winter vor Feinden zu schützen.",
            "Schließen Sie die Maus und die Tastatur an den Rechner an und klicken Sie auf das Symbol der Software, um das Fenster zu öffnen. Der Treiber zeigt den Zeiger auf dem Bildschirm, und im Menü lässt sich jede Taste einstellen, bevor das System startet.",
        ),
    ],
)
def test_a_term_is_linked_only_in_its_sense(tagger, names, word, meant, other):
    assert word in names(tagger, meant)
    assert word not in names(tagger, other)


@pytest.mark.parametrize(
    "table", ["label\nports\nships\nmice", "label,parent\nports,Topics\nviolins,Topics\ncheese,Topics"]
)
def test_a_list_that_says_nothing_of_its_terms_links_them_anywhere(tagger_of, names, table):
    assert names(tagger_of(table), AT_DESK) == ["port"]


def test_a_short_text_a_phrase_and_a_rare_word_are_not_doubted(tagger, tagger_of, names):
    assert names(tagger, "Open the port in your firewall.") == ["port"]
    assert names(tagger, f"{AT_DESK} It needs no water transport.") == ["water transport"]
    assert names(tagger_of(THESAURUS + "x,wharfingers,,,port"), f"{AT_DESK} Ask a wharfinger.") == ["wharfinger"]


def test_explain_names_the_words_that_decided(tagger):
    [kept], [dropped] = (tagger.explain(text, tagger.spot(text)) for text in (AT_SEA, AT_DESK))
    assert kept.kept and "tanker" in "".join(kept.candidates[0].reasons)
    assert not dropped.kept and "another sense" in dropped.why and "server" in dropped.why


def test_a_rule_comes_before_the_sense(tagger_of, names):
    table = "\n".join(
        f"{row},{'requires' if number == 0 else 'server' * row.startswith('port')}"
        for number, row in enumerate(THESAURUS.splitlines())
    )
    assert names(tagger_of(table), AT_DESK) == ["port"]


def test_a_word_in_another_sense_is_no_subject(tagger):
    def subjects(text):
        record = text_record(text * 9)
        page = Annotation(
            url=record.url,
            fetched_at=record.fetched_at,
            text=record.text,
            mentions=tagger.link(record.text, tagger.spot(record.text)),
        )
        return [subject.label for subject in SubjectRanker(tagger).rank(page)]

    assert (subjects(AT_SEA + " "), subjects(AT_DESK + " ")) == (["ports"], [])


@pytest.mark.parametrize(
    ("old", "new"), [("cargo,cargo,", "cargo,network protocols,"), ("dock,docks,", "dock,firewalls servers,")]
)
def test_an_edit_to_a_neighbour_affects_the_pages_of_a_term(taxonomy_of, old, new):
    before, after = taxonomy_of(THESAURUS), taxonomy_of(THESAURUS.replace(old, new))
    scores = {
        Tagger(each, LinkOptions(min_score=0), None)
        .link(AT_SEA, Tagger(each, LinkOptions(), None).spot(AT_SEA))[0]
        .score
        for each in (before, after)
    }
    assert len(scores) == 2
    assert TaxonomyEdit(before, after).affects(text_record(AT_SEA))


@pytest.mark.parametrize(
    "table", ["label,parent\nSolaris,Films", "label,description\nSolaris,a 1972 film directed by Tarkovsky"]
)
def test_a_title_is_not_linked_in_another_medium(tagger_of, names, table):
    tagger = tagger_of(table)
    assert names(tagger, "The director shot Solaris in a studio, with actors whom he had cast before.") == ["Solaris"]
    assert names(tagger, "The author wrote the novel Solaris, and published the book with three stories.") == []
    assert names(tagger, "We talked of Solaris all evening.") == ["Solaris"]


def test_a_maker_of_works_has_no_medium(tagger_of, names):
    assert names(
        tagger_of("label,parent\nZorvex,Film studio"), "The novel that Zorvex published is a book by a poet."
    ) == ["Zorvex"]


@pytest.mark.parametrize(
    ("language", "word"),
    [("de", "Schiff"), ("es", "barco"), ("fi", "laiva"), ("pl", "statek"), ("ru", "корабль")],
)
def test_languages_share_one_space(language, word):
    ship, english = meanings(language).meaning(word), meanings("en")
    assert ship @ english.meaning("ship") > 0.3 > ship @ english.meaning("cheese")


def test_a_language_without_vectors_links_its_terms(tagger_of, names):
    text = "Goizero okindegira joaten gara eta ogia erosten dugu, gero etxean lasai gosaltzeko familiarekin. " * 4
    assert names(tagger_of("id,label@eu,parent\nfood,janaria,\nbread,ogia,food"), text, lang="eu") == ["ogia"] * 4
