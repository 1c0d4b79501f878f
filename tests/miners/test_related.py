from support.commands import IRI
from webgloss.pipeline.workspace import Workspace
from webgloss.sinks.view import mined


def test_chance_boilerplate_and_mirrors_relate_nothing(webgloss, ingest, prose):
    footer = "We are the Porsche dealer of Coventry."
    copied = f"A capybara sat in a Porsche {prose(100)}"
    pages = {f"https://a.example/{n}": ["News", f"We flew to Brazil and {prose(20)}", footer] for n in range(30)}
    pages |= {f"https://b.example/{n}": ["Trip", f"A capybara of the Pantanal, Brazil {prose(20)}"] for n in range(5)}
    pages |= {f"https://copy-{n}.example/": ["Odd", f"{copied} {n}"] for n in range(8)}
    pages |= {f"https://c.example/{n}": ["Far", f"In Coventry {prose(300)} a Porsche"] for n in range(5)}
    ingest(pages)

    (row,) = webgloss.lines("mine", "related", "--json")
    assert (row["label"], row["other_label"], row["pages"], row["sites"]) == ("capybara", "Pantanal", 5, 1)
    assert row["lift"] == round(5 * 41 / (6 * 5), 1)
    assert webgloss.lines("mine", "related", "--json", "--entity", "porsche") == []
    assert mined.related(Workspace(webgloss.workspace).archive, IRI + "pantanal", 10) == [
        (IRI + "capybara", "capybara", 6.8)
    ]
    assert "no concept called 'Narnia'" in webgloss.error("mine", "related", "--entity", "Narnia")


def test_every_miner_takes_a_workspace_with_no_pages(webgloss):
    assert "no workspace" in webgloss.error("mine", "rank")
    Workspace(webgloss.workspace, create=True)
    for miner in ("mirrors", "rank", "related", "aliases"):
        assert webgloss("mine", miner).stdout == ""
