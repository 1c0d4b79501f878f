import math

import numpy as np
import pytest

from support.commands import IRI
from webgloss.miners.related import binomial_tail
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
    assert "nothing called Narnia" in webgloss.error("mine", "related", "--entity", "Narnia")


def test_every_miner_takes_a_workspace_with_no_pages(webgloss):
    assert "no workspace" in webgloss.error("mine", "rank")
    Workspace(webgloss.workspace, create=True)
    for miner in ("mirrors", "rank", "related", "aliases"):
        assert webgloss("mine", miner).stdout == ""


def test_the_binomial_tail_is_the_sum_of_its_terms():
    cases = [(3, 3, 0.5), (4, 10, 0.1), (130, 600, 0.2), (40, 50, 0.01)]
    exact = [sum(math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(least, n + 1)) for least, n, p in cases]
    assert binomial_tail(*map(np.array, zip(*cases, strict=True))) == pytest.approx(exact, abs=1e-9)
