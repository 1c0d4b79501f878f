"""A librarian goes from a thesaurus to an extended one, as in docs/growing.md."""

from playwright.sync_api import expect
from rdflib import SKOS, Graph

from support.browsing import Bureau

T = "https://example.org/t/"
TREE = {
    "computers": ["computer networks", "computer software", "storage devices"],
    "computer networks": ["routers", "network protocols"],
    "animals": ["mice", "rodents", "cats"],
    "farming": ["tractors", "ploughs"],
}
LINES = [
    "On day {} we put a firewall between the routers and the rest of the computer network.",
    "The firewalls of site {} drop the packets that no network protocol asked for, as the firewall should.",
    "In week {} we moved the swap partition to a new disk, since the swap partition was full.",
    "Team {} wrote down the gizmotron in its notes, and then forgot about the gizmotron.",
    "Le pare-feu numéro {} protège les ordinateurs de notre réseau, et nous avons besoin des pare-feux pour cela."
    " Il faut donc que chaque machine soit placée derrière un pare-feu avant que nous ne la mettions en service ici.",
]


def thesaurus():
    def iri(label):
        return f"<{T}{label.replace(' ', '-')}>"

    labels = {*TREE, *(child for children in TREE.values() for child in children)}
    statements = [f'{iri(label)} a <{SKOS.Concept}> ; <{SKOS.prefLabel}> "{label}"@en .' for label in sorted(labels)]
    statements += [f"{iri(child)} <{SKOS.broader}> {iri(parent)} ." for parent in TREE for child in TREE[parent]]
    return "\n".join(statements)


def test_suggestions_are_decided_by_keyboard_and_given_back(webgloss, open_tab):
    (webgloss.folder / "thesaurus.ttl").write_text(thesaurus())
    (pages := webgloss.folder / "pages").mkdir()
    for number in range(4):
        words = [f"{number}{place}" for place in range(len(LINES))]
        filler = " ".join(f"n{number}x{n}" for n in range(150))
        (pages / f"{number}.txt").write_text("\n".join([*map(str.format, LINES, words), filler]))
    webgloss("ingest", pages, "--taxonomy", "thesaurus.ttl", "--workers", 1)
    rows = {row["name"]: row for row in webgloss.lines("mine", "aliases", "--json")}
    assert (rows["firewall"]["mentions"], rows["firewall"]["language"], rows["pare-feu"]["language"]) == (
        12,
        "en",
        "fr",
    )
    assert "computer networks" in [parent["label"] for parent in rows["firewall"]["parents"]]
    assert "a firewall between" in rows["firewall"]["example"]
    assert not {"firewalls", "swap", "routers", "wrote", "forgot"} & rows.keys()

    tab = open_tab(Bureau(webgloss), viewport={"width": 390, "height": 800})

    def decide(name, *keys):
        tab.goto(f"/suggestions?at={list(rows).index(name)}")
        expect(tab.locator("[name=suggested]")).to_have_value(name)
        assert tab.evaluate("document.documentElement.scrollWidth") <= 390
        for key in keys:
            tab.keyboard.press(key)

    def decided(name):
        expect(tab.locator("#last")).to_contain_text(name)

    decide("firewall", "r")
    decided("firewall")
    tab.wait_for_load_state()
    tab.keyboard.press("z")
    expect(tab.locator("[name=suggested]")).to_have_value("firewall")
    decide("firewall", "p", *"nothing", "Enter")
    expect(tab.get_by_role("alert")).to_contain_text("No concept is called 'nothing'")
    for name, keys in {
        "firewall": ["p", *"computer networks", "Enter"],
        "swap partition": ["e", "End", "s", "Escape", "0", "a"],
        "pare-feu": ["p", *"firewall", "Escape", "o"],
        "gizmotron": ["e", *"widget", "Enter"],
    }.items():
        decide(name, *keys)
        decided(name)
    expect(tab.locator("#waiting")).to_contain_text("webgloss replay")

    webgloss("replay", "--workers", 1)
    tab.goto("/diff")
    expect(tab.locator("#gained")).to_contain_text("swap partitions")
    assert {line["label"] for line in webgloss.lines("diff", "--json") if line["text"] == "pare-feu"} == {"firewall"}
    assert ",widget,gizmotron," in (webgloss.folder / "thesaurus-additions.csv").read_text("utf-8-sig")
    offered = {row["name"] for row in webgloss.lines("mine", "aliases", "--json")}
    assert not offered & {"firewall", "swap partition", "pare-feu", "gizmotron"}
    assert (webgloss.folder / "thesaurus.ttl").read_text() == thesaurus()
    graph = Graph().parse(data=webgloss("export", "--format", "skos").stdout, format="turtle")
    [firewall] = (each for each, label in graph.subject_objects(SKOS.prefLabel) if str(label) == "firewall")
    assert [str(each) for each in graph.objects(firewall, SKOS.broader)] == [f"{T}computer-networks"]
    assert [(str(each), each.language) for each in graph.objects(firewall, SKOS.altLabel)] == [("pare-feu", "fr")]
