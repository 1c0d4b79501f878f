"""The loop in the browser: judge, undo, mark wrong, learn, replay, compare."""

import re

import pytest
from playwright.sync_api import expect

from webgloss.pipeline import judging
from webgloss.pipeline.learning import judgments, withdraw_judgments
from webgloss.pipeline.models import request
from webgloss.pipeline.workspace import Workspace
from webgloss.streams.models.recipes import active_recipe
from webgloss.streams.stages.engine import Engine
from webgloss.streams.storage.lock import writer_lock

SITE = "https://example.org/"
TABLE = "id,label,parent,popularity\ncat,Jaguar,Animal,{}\ncar,Jaguar,Car maker,{}\nzorblax,Zorblax,,\n"
PAGES = {
    "zoo": "<title>At the zoo</title><p>We saw a Jaguar asleep.",
    "deal": "<title>The deal</title><p>They sold Zorblax in May. Nobody at all had thought that Zorblax would go.",
}


@pytest.fixture
def workspace(webgloss):
    (webgloss.folder / "t.csv").write_text(TABLE.format(1000, 1))
    (webgloss.folder / "site").mkdir()
    for name, page in PAGES.items():
        (webgloss.folder / "site" / f"{name}.html").write_text(page)
    webgloss("ingest", "site", "--base-url", SITE, "--taxonomy", "t.csv", "--filter", "none", "--workers", 1)
    return Workspace(webgloss.workspace)


@pytest.fixture
def tab(workspace, open_tab, new_bureau):
    return open_tab(new_bureau())


def press(tab, key):
    tab.wait_for_load_state()  # a click returns before the new page's script listens
    expect(tab.locator(f"[aria-keyshortcuts={key}]")).to_be_enabled()
    with tab.expect_navigation():
        tab.keyboard.press(key)


def answers(workspace):
    return [(judgment.label, judgment.correct) for judgment in judgments(workspace)]


def test_answers_can_be_undone_changed_and_never_go_astray(tab, workspace):
    tab.goto("/judge")
    expect(tab.locator("#source a")).to_have_text(["The deal", SITE + "deal.html"])
    press(tab, "y")
    press(tab, "n")
    assert [correct for _, correct in answers(workspace)] == [True, False]
    press(tab, "z")
    press(tab, "z")
    expect(tab.locator("blockquote mark")).to_have_text("Zorblax")
    assert answers(workspace) == []

    # A second key, once while the answer is on its way and once as soon as the next spot is there.
    key = "document.body.dispatchEvent(new KeyboardEvent('keydown', {key: '%s', bubbles: true}));"
    tab.add_init_script(
        f"addEventListener('DOMContentLoaded', () => {{ if (location.search.includes('last=')) {key % 'n'} }})"
    )
    with tab.expect_navigation():
        tab.evaluate(f"() => {{ {key % 'y'} {key % 'n'} }}")
    expect(tab.get_by_role("button", name="Yes")).to_be_enabled()
    assert answers(workspace) == [("Zorblax", True)]

    tab.go_back()
    expect(tab.locator("#given")).to_have_text("You said yes")
    press(tab, "n")
    assert answers(workspace) == [("Zorblax", False)]
    press(tab, "z")
    assert answers(workspace) == [("Zorblax", True)]

    tab.goto("/judge?concept=Animl")
    expect(tab.get_by_role("alert")).to_contain_text("nothing called Animl")
    tab.get_by_role("link", name="Animal").click()
    press(tab, "x")
    assert answers(workspace)[1:] == [("Jaguar", False)] * 2
    expect(tab.locator(".empty")).to_contain_text("Each spot of Animal on 2 pages has its answer")
    press(tab, "z")
    tab.get_by_role("button", name="No N").click()
    expect(tab.locator("#judged")).to_have_text("2 judgments stored")

    tab.locator("#judged").click()
    tab.get_by_role("button", name="Change to no").click()
    expect(tab.locator("#answers h3")).to_have_text([re.compile(r"no\s+Jaguar"), re.compile(r"no\s+Zorblax")])
    expect(tab.locator(".hit:has(:target)")).to_contain_text("Zorblax")
    tab.get_by_role("button", name="Withdraw").last.click()
    expect(tab.locator("#answers h3")).to_have_count(1)


def test_the_page_is_true_to_the_workspace(tab, webgloss, workspace):
    tab.goto("/entity?iri=Zorblax")
    tab.get_by_text("Judge its spots").click()
    press(tab, "y")
    press(tab, "u")
    expect(tab.locator("h2")).to_have_text("Only the 1 spot that you passed is left")
    tab.get_by_text("Ask again").click()
    press(tab, "y")
    expect(tab.locator(".empty")).to_contain_text("Each spot of Zorblax on 2 pages has its answer")

    tab.get_by_text("Judge all concepts").click()
    expect(tab.locator("blockquote")).to_contain_text("asleep")
    webgloss("prune", "--url", SITE + "zoo.html", "--yes")
    press(tab, "y")
    expect(tab.get_by_role("alert")).to_contain_text("erased")
    tab.go_back()
    expect(tab.locator("h2")).to_have_text("That page has been erased")
    tab.get_by_text("Go on").click()
    expect(tab.locator("h2")).to_have_text("There is no spot left to judge")
    assert answers(workspace) == [("Zorblax", True)] * 2

    webgloss("prune", "--url", SITE + "deal.html", "--yes")
    tab.reload()
    expect(tab.locator("h2")).to_have_text("There are no pages to judge yet")
    assert answers(workspace) == []


def test_questions_reach_every_page(workspace, monkeypatch):
    monkeypatch.setattr(judging, "_PAGES_AT_ONCE", 1)
    monkeypatch.setattr(judging, "_MOST_BATCHES", 1)
    queue = judging.QuestionQueue(workspace, Engine(active_recipe(workspace.storage).bundle).tagger, None, set())
    unread = []
    while unread[-1:] != [0]:
        if isinstance(question := queue.next(), judging.NoQuestion):
            unread.append(question.unread)
        else:
            judging.answer(workspace, question, True)
    assert (unread, len(judgments(workspace))) == ([1, 0], 3)
    withdraw_judgments(workspace, judgments(workspace))
    assert not isinstance(queue.next(), judging.NoQuestion)


def test_from_a_wrong_mention_to_a_rollback(tab, webgloss, workspace):
    tab.goto(f"/page?url={SITE}deal.html")
    expect(tab.locator("#waiting")).to_have_count(0)
    tab.get_by_label("Mark wrong").first.click()
    expect(tab.locator(".mention.wrong")).to_have_count(1)
    expect(tab.locator("#waiting")).to_contain_text("1 change to your judgments waits for webgloss learn")
    tab.goto("/entity?iri=Zorblax")
    tab.get_by_role("button", name="Wrong").click()
    expect(tab.get_by_text("judged wrong")).to_have_count(2)
    tab.get_by_role("button", name="Undo").last.click()
    expect(tab.get_by_text("judged wrong")).to_have_count(1)

    webgloss("learn")
    tab.goto("/diff")
    expect(tab.locator("#waiting")).to_have_text("A new model waits for webgloss replay.")
    request(workspace, workspace.registry().newest, "current")
    tab.reload()
    expect(tab.locator("#replay")).to_contain_text("was stopped, with 2 versions to go")
    with writer_lock(workspace.path):
        tab.reload()
        expect(tab.locator("#replay")).to_contain_text("is under way")
    webgloss("replay", "--workers", 1)
    tab.reload()
    expect(tab.locator("#waiting, #replay")).to_have_count(0)
    removed = tab.locator("#changes tr", has_text="They sold").first
    removed.get_by_role("button", name="Undo").click()
    removed.get_by_role("button", name="Right").click()
    expect(removed).to_contain_text("removal judged right")
    assert answers(workspace) == [("Zorblax", False)]

    (webgloss.folder / "t.csv").write_text(TABLE.format(1, 1000))
    tab.reload()
    expect(tab.locator("#waiting")).to_contain_text("Edits to the taxonomy")
    webgloss("replay", "--workers", 1)
    tab.reload()
    expect(tab.locator("#changes .name")).to_have_text("Jaguar (Animal) → Jaguar (Car maker)")
    expect(tab.locator("[name=new] option")).to_contain_text(
        ["1: taxonomy", "2: learned from 1 judgment", "3 (active)"]
    )
    tab.get_by_role("button", name="Wrong").click()
    expect(tab.locator("#changes")).to_contain_text("judged wrong")
    assert judgments(workspace)[-1].iri.endswith(":car")
    expect(tab.locator("#changes")).to_contain_text("May now name Jaguar (Animal)")
    tab.get_by_role("button", name="None of these").click()
    expect(tab.get_by_role("button", name="None of these")).to_have_count(0)
    assert answers(workspace)[1:] == [("Jaguar", False)] * 2

    webgloss("models", "--rollback")
    tab.goto("/diff")
    expect(tab.locator("#rollback")).to_contain_text("from model 3 to model 2")
    expect(tab.locator("#rolled-back")).to_contain_text("would bring back any rolled-back edit")
