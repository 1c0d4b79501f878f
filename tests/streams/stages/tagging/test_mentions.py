"""What counts as a mention: headlines do, and page furniture and parts of other words do not."""

import pytest
from msgspec.structs import replace

from support.texts import text_record
from webgloss.schemas.linking import Mention
from webgloss.schemas.records import Annotation
from webgloss.streams.stages.comparison import Comparison
from webgloss.streams.stages.edits import TaxonomyEdit
from webgloss.streams.stages.tagging.spotting.headlines import headline_of

NETWORKS = "label\nInstagram\nFacebook\nLinkedIn\nZorvex"


@pytest.mark.parametrize(
    "text",
    [
        "Follow us on Instagram!",
        "For more recipes, follow me on Bluesky, Instagram and Facebook.",
        "Share on Facebook Share on LinkedIn",
        "Share this:\nFacebook\nLinkedIn\nMore",
        "Facebook | Twitter | LinkedIn | Email",
        "Watch it on our Facebook page.",
        "Folgen Sie uns auf Instagram und Facebook.",
        "Suivez-nous sur Instagram.",
    ],
)
def test_an_invitation_to_follow_or_share_is_no_mention(tagger_of, names, text):
    assert names(tagger_of(NETWORKS), text) == []


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Instagram changed how people follow friends on Facebook.", ["Instagram", "Facebook"]),
        ("Teenagers share photos on Instagram.", ["Instagram"]),
        ("Its market share on Facebook fell.", ["Facebook"]),
        ("Facebook, Instagram and LinkedIn were down.", ["Facebook", "Instagram", "LinkedIn"]),
        ("Follow Zorvex on Instagram. Facebook was fined.", ["Zorvex", "Facebook"]),
    ],
)
def test_a_story_about_a_network_mentions_it(tagger_of, names, text, found):
    assert names(tagger_of(NETWORKS), text) == found


@pytest.mark.parametrize("head", ["Zorvex annual report | {}", "Zorvex [Page {}]", "\f\nZorvex handbook"])
def test_a_running_head_is_no_mention(tagger_of, names, head):
    body = "The committee met and agreed on the plan. " * 10
    text = "\n".join(f"{head.format(page)}\n{body}" for page in (1, 2, 3)) + "\nThen Zorvex paid."
    assert names(tagger_of(NETWORKS), text) == ["Zorvex"]


@pytest.mark.parametrize(
    ("title", "host", "headline"),
    [
        ("Zorvex buys a rival | Daily Trade", "news.example", "Zorvex buys a rival"),
        ("Daily Trade | Zorvex buys a rival", "news.example", "Zorvex buys a rival"),
        ("BBC News - Zorvex Buys Rival", "www.bbc.example", "Zorvex Buys Rival"),
        ("Shares fall - Zorvex warns of losses", "news.example", "Shares fall - Zorvex warns of losses"),
        ("Pricing | Zorvex | Zorvex", "zorvex.example", "Pricing"),
        ("Zorvex", "zorvex.example", ""),
        (None, "zorvex.example", ""),
    ],
)
def test_a_headline_lacks_the_name_of_its_site(title, host, headline):
    assert headline_of(title, f"https://{host}/a") == headline


def test_a_new_name_affects_a_page_that_has_it_only_in_its_title(taxonomy_of):
    edit = TaxonomyEdit(taxonomy_of("label\nQuillan"), taxonomy_of("label\nQuillan\nZorvex"))
    assert [edit.affects(text_record("It grew.", title)) for title in ("Zorvex grows", "Growth")] == [True, False]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("新しいタイヤとネクタイを東京都で買い、ウインドウを開いた。", []),
        ("タイ料理とインドの茶を京都府で出す。", ["タイ", "インド", "京都"]),
        ("发展中国家的产品很好。", []),
        ("發展中國家的產品很好。", []),
        ("中国经济和上海市的发展。", ["中国", "上海"]),
        ("인도네시아에서 확인도 했다.", []),
        ("인도에서 왔다.", ["인도"]),
    ],
)
def test_a_label_without_spaces_must_be_a_word_of_its_own(tagger_of, names, text, found):
    assert names(tagger_of("label\nタイ\nインド\n京都\n中国\n中國\n上海\n인도"), text) == found


@pytest.mark.parametrize(
    ("language", "label", "text", "found"),
    [
        (
            "de",
            "Solarstrom",
            "Die neue Solarstromanlage steht seit dem Frühjahr auf dem Dach der Schule.",
            ["Solarstromanlage"],
        ),
        (
            "de",
            "Heizung",
            "Wir haben die Heizungsrohre und die Fußbodenheizungen im Haus erneuert.",
            ["Heizungsrohre", "Fußbodenheizungen"],
        ),
        ("de", "Daten", "Die Soldaten und die Kandidaten kamen erst am späten Abend in die Stadt.", []),
        ("de", "Wissen", "Die Wissenschaften haben sich in diesem Jahrhundert sehr stark verändert.", []),
        (
            "nl",
            "warmtepomp",
            "De gemeente geeft dit jaar een warmtepompsubsidie aan alle inwoners van de stad.",
            ["warmtepompsubsidie"],
        ),
    ],
)
def test_a_term_is_found_in_a_compound(tagger_of, names, language, label, text, found):
    assert names(tagger_of(f"label@{language},kind\n{label},term"), text, lang=language) == found


@pytest.mark.parametrize(
    "label",
    ["Zorvex Inc. (Class A)", "Zorvex Company (The)", "Zorvex Holdings, Inc. Class B Common Stock", "Zorvex plc - ADR"],
)
def test_a_name_as_lists_of_stocks_write_it(tagger_of, names, label):
    assert names(tagger_of(f'label\n"{label}"'), "Shares in Zorvex rose on Monday.") == ["Zorvex"]


@pytest.mark.parametrize(
    ("labels", "terms"),
    [
        (["Tractor", "Paris", "Soldier", "Kitchen", "Orchestra", "Anemia, Sideroblastic"], 5),
        (["Shell", "Slack", "Outlook", "Microsoft", "Baker, Tom"], 0),
        (["The Chain", "Just Friends", "What Now", "Night Visions"], 0),
    ],
)
def test_which_capitalised_labels_are_terms(taxonomy_of, labels, terms):
    concepts = taxonomy_of("label\n" + "\n".join(f'"{label}"' for label in labels)).concepts.values()
    assert sum(concept.is_term for concept in concepts) == terms


def test_a_headline_that_a_new_model_adds_to_the_text_is_no_edit():
    page = text_record("It grew.", "Zorvex grows")
    old = Annotation(url=page.url, fetched_at=page.fetched_at, title=page.title, text=page.text)
    new = replace(old, model="later", text="It grew.\nZorvex grows", mentions=(Mention(9, 15, "urn:z", "Zorvex", 0.9),))
    comparison = Comparison(old, new)
    assert (comparison.passages, comparison.fields) == ([], [])
    assert [(mark.change, mark.text) for mark in comparison.marks()] == [("added", "Zorvex")]
