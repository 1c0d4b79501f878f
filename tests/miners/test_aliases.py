import shlex

import pytest

from webgloss.miners.names import definitions_in, is_distinctive, names_in

WHO, IBM = "https://example.org/who", "https://example.org/ibm"
BASE = f"""@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
<{WHO}> skos:prefLabel "Pan American Health Organization" .
<{IBM}> skos:prefLabel "IBM" .
"""


def test_the_csv_loads_unedited_and_diff_shows_its_names(webgloss, ingest, prose):
    base = webgloss.folder / "base.ttl"
    base.write_text(BASE)
    pages = {
        "https://ibm.example/": ["IBM | Home", "Welcome to IBM, where we make computers."],
        "https://a.example/": ["=1+1", "So said the Pan American Health Organization (PAHO) on the day."],
        "https://c.example/": ["Later", "The next day, PAHO was silent."],
    }
    for n in range(3):
        pages[f"https://site-{n}.example/"] = [
            "Our Latest News",
            f'He left <a href="https://ibm.example/">Big Blue</a> for Zorblax Industries in March, {prose(30)}',
            'Whether or not Sarah knows of search engine optimization (SEO), <a href="//ibm.example">Read More</a>',
        ]
    pages |= {f"https://b.example/{n}": ["Blog", prose(20), "This site is run by Footer Holdings."] for n in range(5)}
    ingest(pages, base)

    rows = webgloss.lines("mine", "aliases", "--json")
    assert "Zorblax Industries in March" in next(row["example"] for row in rows if row["source"] == "name")
    assert {row["name"]: (row["iri"], row["label"], row["source"], row["pages"]) for row in rows} == {
        "PAHO": (WHO, "Pan American Health Organization", "acronym", 2),
        "Big Blue": (IBM, "IBM", "anchor", 3),
        "SEO": (None, "search engine optimization", "acronym", 3),
        "Zorblax Industries": (None, "Zorblax Industries", "name", 3),
    }

    advice = webgloss("mine", "aliases", "--output", "my additions.csv").stderr
    assert ",'=1+1 So said" in (webgloss.folder / "my additions.csv").read_text("utf-8")
    webgloss(*shlex.split(advice.splitlines()[-1])[1:], "--workers", 1)
    assert {(line["change"], line["text"], line["iri"]) for line in webgloss.lines("diff", "--json")} == {
        ("added", "PAHO", WHO),
        ("added", "Big Blue", IBM),
        ("added", "SEO", "urn:webgloss:concept:search_engine_optimization"),
        ("added", "search engine optimization", "urn:webgloss:concept:search_engine_optimization"),
        ("added", "Zorblax Industries", "urn:webgloss:concept:Zorblax_Industries"),
    }

    assert "part of the taxonomy" in webgloss.error("mine", "aliases", "--output", "my additions.csv")
    nothing_more = webgloss("mine", "aliases", "--csv", text=False).stdout
    assert len(nothing_more.splitlines()) == 1
    (webgloss.folder / "more.csv").write_bytes(nothing_more)
    webgloss(*shlex.split(advice.splitlines()[-1])[1:], "--taxonomy", "more.csv", "--workers", 1)


def test_variants_of_the_users_own_names_come_first(webgloss, ingest, prose):
    (webgloss.folder / "brands.csv").write_text("label\nGo\nTeams\nSalesforce\nSquare\n")
    own = "we use Golang and Microsoft Teams with Salesfroce at the Square Inc office near Times Square, and"
    pages = {
        f"https://site-{n}.example/": ["Notes", f"{own * (n < 2)} ask Zorblax about Salesforce Tower, {prose(30)}"]
        for n in range(3)
    }
    pages["https://more.example/"] = ["More", f"so we ask Zorblax again, {prose(30)}"]
    ingest(pages, webgloss.folder / "brands.csv")
    assert [(row["name"], row["iri"] and row["label"]) for row in webgloss.lines("mine", "aliases", "--json")] == [
        ("Golang", "Go"),
        ("Microsoft Teams", "Teams"),
        ("Salesfroce", "Salesforce"),
        ("Square Inc", "Square"),
        ("Salesforce Tower", None),
        ("Zorblax", None),
    ]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("ask the Food and Drug Administration (FDA) first", [("FDA", "Food and Drug Administration")]),
        ("we train large language models (LLMs)", [("LLM", "large language models")]),
        ("in HTML (HyperText Markup Language)", [("HTML", "HyperText Markup Language")]),
        ("a talk by Ann Lee (IBM) at noon (GMT)", []),
    ],
)
def test_acronym_definitions(line, expected):
    assert [(acronym, line[start:end]) for acronym, start, end in definitions_in(line)] == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("The Bank of Zembla's loan went to Marks & Spencer.", ["Bank of Zembla", "Marks & Spencer"]),
        ("I'm told that an iPad runs Node.js on Mondays.", ["iPad", "Node.js"]),
        ("it was an AI-powered car, said President Zorblax to the European press", ["Zorblax"]),
        ("Ten Ways To Cook With Zorblax", []),
    ],
)
def test_names(line, expected):
    found = (line[start:end] for start, end, _ in names_in(line, "en"))
    assert [name for name in found if is_distinctive(name, "en")] == expected
