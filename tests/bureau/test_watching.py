from contextlib import closing

from playwright.sync_api import expect

from support.browsing import Bureau
from support.commands import wait_for
from support.mailing import NAMES, Webhook, write_project
from support.sites import html
from webgloss.pipeline.watch.sources import read_health
from webgloss.pipeline.workspace import Workspace


def test_an_analyst_runs_the_watch_from_the_browser(webgloss, new_site, open_tab):
    site, private = new_site(), new_site()
    site.pages |= {
        "/": html("Zorvex has bought Tessaly.", title="Deal"),
        "/plans": html('Plans</p><p id="pro">40 euros'),
    }
    with closing(Webhook()) as hook:
        tables = f'# Ours\n[[source]]\nurl = "{site.url}"\n\n[[alert]]\nname = "team"\nto = "{hook.address}"\n'
        write_project(webgloss, tables)
        project = webgloss.folder / "webgloss.toml"
        written, bureau = project.read_text(), Bureau(webgloss, command="run")
        tab = open_tab(bureau, viewport={"width": 390, "height": 800})
        wait_for(lambda: hook.messages)
        tab.goto("/")
        expect(tab.locator("#news section")).to_contain_text(["Zorvex has bought Tessaly."])

        tab.get_by_role("link", name="Watch").click()
        tab.get_by_role("button", name="Send a test").click()
        expect(tab.get_by_role("status")).to_have_text("A test was sent to team.")
        assert hook.messages[-1][0] == "[team] A test" and "s3cr3t" not in tab.content()
        for address in (private.url, f"{site.url}/plans"):
            tab.get_by_label("Address").fill(address)
            tab.get_by_role("button", name="Add source").click()
            expect(tab.get_by_role("alert")).to_have_count(int(address == private.url))
        wait_for(lambda: read_health(Workspace(webgloss.workspace)).get(f"{site.url}/plans"))
        tab.reload()
        expect(tab.locator("#sources .badge")).to_have_text(["ok", "ok"])
        assert tab.evaluate("document.documentElement.scrollWidth") == 390

        plans = tab.locator("#sources article", has_text="/plans")
        plans.get_by_text("Try a selector").click()
        tab.get_by_label("Selector").fill("#pro")
        tab.keyboard.press("Enter")
        expect(tab.locator("#selected .prose p")).to_have_text(["40 euros"])
        tab.get_by_role("button", name="Watch only this part").click()
        plans.get_by_role("button", name="Pause").click()
        expect(plans.locator(".badge")).to_have_text("paused")
        assert project.read_text().endswith('select = "#pro"\npaused = true\n')
        tab.on("dialog", lambda dialog: dialog.accept())
        plans.get_by_role("button", name="Remove").click()
        expect(plans).to_have_count(0)
        assert project.read_text() == written

        tab.get_by_role("link", name="Names").click()
        tab.get_by_label("A name on the list").fill("Quillon")
        tab.get_by_label("Its other name").fill("Tessaly")
        tab.get_by_role("button", name="Add alias").click()
        expect(tab.get_by_role("status")).to_have_text("Tessaly is now in names.csv.")
        tab.get_by_label("A new name").fill("Orrin")
        tab.get_by_role("button", name="Add name").click()
        expect(tab.locator("#names")).to_contain_text("Orrin")
        edited = NAMES.replace("Quillon,competitor,", "Quillon,competitor,Tessaly") + "Orrin,,\n"
        assert (webgloss.folder / "names.csv").read_text() == edited
        wait_for(lambda: len(Workspace(webgloss.workspace).archive.current(f"{site.url}/").mentions) == 2)

        foreign = bureau.post("/watch/change", {"url": f"{site.url}/", "action": "remove"}, {"Origin": private.url})
        assert (foreign.status_code, private.hits) == (403, [])
        bureau.process.terminate()
        assert bureau.process.wait(60) == 0
        assert "Traceback" not in bureau.process.log.read_text()
