import re
import shutil
from contextlib import closing
from datetime import UTC, date, datetime, time, timedelta
from html import escape

import pytest

from support.commands import wait_for
from support.mailing import Mailbox, Webhook, feed, source, write_project
from support.sites import Answer, html, redirect
from webgloss.pipeline.watch.alerts import Alerts, next_time
from webgloss.pipeline.watch.project import Alert, Source
from webgloss.pipeline.watch.sending import Address
from webgloss.pipeline.watch.sources import Health, crawl_requests, read_health
from webgloss.pipeline.workspace import Workspace
from webgloss.schemas.crawling import DAY, Scope

STORY = (
    "Zorvex has agreed to buy Tessaly, a maker of pumps, the two firms said after weeks of talks. The price was not "
    "given, but people close to the matter put it well above last year's sales. The works in the north will stay open, "
    "and its staff are to keep their terms for at least three years, according to a letter that the union has seen."
)


@pytest.fixture
def mailbox():
    with closing(Mailbox()) as mailbox:
        yield mailbox


@pytest.fixture
def hook():
    with closing(Webhook()) as hook:
        yield hook


def test_some_days_of_a_watch(webgloss, new_webgloss, new_site, mailbox, hook, monkeypatch):
    site, wire = new_site(), new_site()
    site.pages |= {
        "/feed": feed("/old"),
        "/old": html("Quillon opened an office."),
        "/pricing": redirect("/plans", 302),
        "/plans": html("Quillon Pro costs 40 euros a month.", "/unwatched", title="Plans"),
        "/blog": html("Our blog.", "/post"),
        "/post": html("Brightmoor has ten shops.", "/too-deep"),
    }
    sources = source(f"{site.url}/feed") + source(f"{site.url}/pricing") + source(f"{site.url}/blog", "depth = 1")
    alerts = '[[alert]]\nname = "all"\nto = ["${MAIL}", "${HOOK}"]\n'
    alerts += '[[alert]]\nname = "customers"\nquery = "class:customer"\nto = "${MAIL}"\n'
    monkeypatch.setenv("MAIL", mailbox.address)
    monkeypatch.setenv("HOOK", hook.address)
    write_project(webgloss, sources + alerts)
    webgloss("run", "--once")
    assert sorted(site.paths) == ["/blog", "/feed", "/old", "/plans", "/post", "/pricing"]
    (subject, text, _), (other, _, _) = mailbox.take()
    assert (subject, other) == ("[all] now watching 3 sources", "[customers] now watching 1 source")
    assert "found 4 pages" in text and "opened an office" not in text
    assert hook.take() == [(subject, text)]

    site.pages |= {
        "/feed": feed("/old", "/deal", f"{wire.url}/copy"),
        "/deal": html(STORY, title="Pumps &lt;img src=x&gt; @everyone"),
        "/plans": html("Quillon Pro costs 30 euros a month.", title="Plans"),
    }
    wire.pages["/copy"] = html(f"{STORY} From the wire.", title="Pumps")
    hook.status = 500
    failed = webgloss("run", "--once", "--verbose", check=False)
    assert failed.returncode == 1 and "its news is kept" in failed.stderr and "s3cr3t" not in failed.stderr
    [(subject, text, markup)] = mailbox.take()
    assert subject == "[all] Quillon, Zorvex: 1 new, 1 changed"
    assert (
        "Quillon\n---\nChanged: Plans\nBefore: Quillon Pro costs 40 euros a month.\nAfter: Quillon Pro costs 30" in text
    )
    assert text.count("Zorvex has agreed to buy") == 1 and f"{site.url}/deal" in text and f"{wire.url}/copy" in text
    assert "<img" not in markup and "@everyone" not in text

    # The folder is copied, the address corrected and the list edited. A late copy is no news.
    colleague = new_webgloss()
    shutil.copytree(webgloss.folder, colleague.folder, dirs_exist_ok=True)
    with (colleague.folder / "names.csv").open("a") as names:
        names.write("Tessaly,customer,\n")
    site.pages["/feed"], wire.pages["/late"] = feed(f"{wire.url}/late"), html(STORY, title="Pumps")
    hook.status = 200
    write_project(colleague, sources + alerts.replace("${HOOK}", "${HOOK}?version=2"))
    assert "Replayed" in colleague("run", "--once").stderr
    assert [title for title, _ in hook.take()] == ["[all] Quillon, Zorvex: 1 new, 1 changed"]
    assert mailbox.take() == []
    assert colleague.lines("search", "entity:Tessaly", "--json")
    assert not any(b"s3cr3t" in file.read_bytes() for file in colleague.workspace.glob("log.sqlite*"))

    # One source is removed, one paused, and the far end of the third fails.
    write_project(colleague, source(f"{site.url}/pricing") + source(f"{site.url}/blog", "paused = true") + alerts)
    plans, site.pages["/plans"] = site.pages["/plans"], Answer(status=403)
    site.hits.clear()
    heard = []
    for _ in range(4):
        colleague("run", "--once")
        heard.append([text for _, text in hook.take()])
    assert list(map(len, heard)) == [0, 0, 1, 0] and "failed 3 times running" in heard[2][0]
    assert set(site.paths) == {"/pricing", "/plans"}

    mailbox.take()
    site.pages |= {"/plans": plans, "/post": html("Brightmoor has twelve shops.")}
    write_project(colleague, source(f"{site.url}/pricing") + source(f"{site.url}/blog", "depth = 1") + alerts)
    colleague("run", "--once")
    assert [subject for subject, _, _ in mailbox.take()] == [
        f"[{name}] Brightmoor: 1 changed; 1 source back" for name in ("all", "customers")
    ]


def test_select_and_ignore_decide_what_is_news(webgloss, new_site, hook):
    site, rounds = new_site(), iter(range(100))

    def heard(options, price, part="plans"):
        n = next(rounds)
        plans = f'At {n}h <span id="{part}">Zorvex costs {price}<br>Ticket {n}</span> or so'
        site.pages["/"] = html(f"Our motto is {'very ' * n}short.", title=f"Plans {n}", footer=plans)
        site.pages["/status"] = html(f"All is well.</p>{'<p>Ticket 7' * n}<p>See Ticket {n}.", title=f"Ticket {n}")
        tables = source(site.url, options) + source(f"{site.url}/status") + f'[[alert]]\nto = "{hook.address}"\n'
        write_project(webgloss, tables, "ignore = 'Ticket \\d+'\n")
        webgloss("run", "--once")
        return "".join(text for _, text in hook.take())

    assert "Now watching" in heard("", 40)
    assert heard('select = "#plans"', 40) == heard('select = "#plans"', 40) == ""
    told = heard('select = "#plans"', 30)
    assert "Before: Zorvex costs 40\nAfter: Zorvex costs 30\n" in told and "Ticket" not in told
    assert "The selector #plans matches no text" in heard('select = "#plans"', 20, "offers")
    assert webgloss.view()[f"{site.url}/"]["text"] == "Zorvex costs 30\nTicket 3"
    webgloss("export", "--format", "html", "--output", "marked")
    assert any(">Zorvex</" in file.read_text() for file in (webgloss.folder / "marked").rglob("*.html"))
    told = heard('select = "#offers"', 20, "offers")
    assert "After: Zorvex costs 20" in told and "It is back" in told


def test_old_pages_are_no_news_and_an_edit_hides_none(webgloss, new_site, hook):
    site = new_site({f"/{name}": html(f"Zorvex {name}.", title=name) for name in ("one", "two", "old", "new", "newer")})

    def heard(options, *entries):
        site.pages["/feed"] = feed("/one", "/two", "/old", *entries)
        tables = source(f"{site.url}/feed", options) + f'[[alert]]\nto = "{hook.address}"\n'
        write_project(webgloss, tables, "" if entries else "max-pages = 1\n")
        webgloss("run", "--once", check=hook.status == 200)
        return [subject.removeprefix("[alert 1] ") for subject, _ in hook.take()]

    assert heard('exclude = "old"') == ["now watching 1 source"]
    hook.status = 500
    assert heard('exclude = "old"', "/new") == []
    assert heard("", "/new") == []
    hook.status = 200
    assert heard('exclude = "ads"', "/new", "/newer") == ["Zorvex: 2 new; now watching 1 source"]
    assert len(webgloss.view()) == 5


def test_what_lies_behind_a_page_that_was_left_for_later_is_no_news(webgloss, new_site, hook):
    links = {"/": ["/range"], "/range": ["/z"], "/pumps": ["/parts"], "/parts": [], "/launch": ["/specs"], "/specs": []}
    site = new_site({path: html(f"Zorvex {path}.", *links[path], title=path) for path in links})
    site.pages["/z"] = redirect("/pumps")

    def heard(budget=""):
        write_project(webgloss, source(f"{site.url}/", "depth = 3") + f'[[alert]]\nto = "{hook.address}"\n', budget)
        webgloss("run", "--once")
        return [subject.removeprefix("[alert 1] ") for subject, _ in hook.take()]

    assert heard("max-pages = 1\n") == ["now watching 1 source"]
    site.pages["/"] = html("Zorvex /.", "/range", "/launch", title="/")
    assert heard() == ["Zorvex: 2 new; now watching 1 source"]
    site.pages["/range"] = html("Zorvex /range.", "/z", "/valves", title="/range")
    site.pages["/valves"] = html("Zorvex makes valves.", title="Valves")
    assert heard() == ["Zorvex: 1 new"]


def test_run_goes_on_as_it_was_after_a_mistake(webgloss, new_site, hook):
    site = new_site({"/": html("Zorvex costs 40 euros."), "/more": html("Quillon is here.")})
    tables = f'[[source]]\nurl = "{site.url}"\n[[alert]]\nto = "{hook.address}"\n'
    (seeds := webgloss.folder / "seeds.txt").write_text(site.url)
    write_project(webgloss, tables, 'seeds = "seeds.txt"\n')
    run, project = webgloss.start("run", "--port", 0), webgloss.folder / "webgloss.toml"
    wait_for(lambda: hook.messages)

    def save(file, text):
        (draft := webgloss.folder / "draft").write_text(text)
        draft.replace(file)

    good = project.read_text()
    for old, new, cause in (("names.csv", "${NO_LIST}", "NO_LIST is not set"), ("json:", "nosuch:", "Apprise knows")):
        save(project, good.replace(old, new))
        wait_for(lambda cause=cause: re.search(f"goes on as it was.*{cause}", run.log.read_text()))
    save(project, good)
    save(seeds, f"{site.url}/more")
    [(subject, text)] = wait_for(lambda: hook.messages[1:])
    assert (subject, f"{site.url}/more" in text) == ("[alert 1] now watching 1 source", True)


def test_alerts_without_names_keep_their_places_when_one_is_put_first(tmp_path):
    def groups(*addresses):
        alerts = [Alert((f"json://127.0.0.1/{each}",), f"alert {n}") for n, each in enumerate(addresses, 1)]
        return [recipient.group for recipient in Alerts(Workspace(tmp_path, create=True), alerts).recipients]

    before, (new, *after) = groups("a", "b"), groups("c", "a", "b")
    assert after == before and new not in before


def test_a_pages_words_call_nobody_in_a_chat(hook, mailbox):
    words = "<!channel> <@U1> <#C1> <at>Ann</at> <users/all> <https://a.example|b> @Everyone @all @room"
    markup = f'<p>{escape(words)} 1 &lt; 2 <a href="https://a.example/@hereford">x</a>'
    for address in (hook.address, mailbox.address):
        Address(Alert((address,), "team"), address).send("News", markup)
    [(_, text)], [(_, _, mail)] = hook.take(), mailbox.take()
    assert text.replace("\u2060", "").startswith(f"{words} 1 < 2")
    assert [word for word in words.split() if word in text] == []
    assert 'href="https://a.example/@hereford"' in mail


def test_a_kill_while_sending_loses_nothing_and_a_source_waits_its_turn(webgloss, new_site, hook):
    site, started = new_site({"/": html("Zorvex is here.")}), []
    write_project(webgloss, f'[[source]]\nurl = "{site.url}"\nevery = "1w"\n[[alert]]\nto = "{hook.address}"\n')
    hook.pages["/hook/s3cr3t-t0ken"] = lambda handler: wait_for(lambda: started)[0].kill()
    started.append(webgloss.start("run", "--once"))
    assert started[0].wait(120) == -9
    hook.pages.clear()
    webgloss("run", "--once")
    assert len(hook.take()) == 1 and site.paths == ["/"]


def test_a_source_from_a_form_reaches_no_private_address(webgloss, new_site):
    trusted, private = new_site({"/": html("Zorvex is here.")}), new_site({"/": html("A secret.")})
    write_project(webgloss, source(trusted.url) + source(private.url, "public-only = true"))
    webgloss("run", "--once")
    assert (trusted.paths, private.hits) == (["/"], [])
    assert "private" in read_health(Workspace(webgloss.workspace))[f"{private.url}/"].cause


@pytest.mark.parametrize(("gap", "silence", "is_quiet"), [(1, 6, False), (1, 9, True), (7, 30, False), (7, 40, True)])
def test_a_feed_is_quiet_by_its_own_pace(gap, silence, is_quiet):
    last = datetime(2026, 3, 1, tzinfo=UTC)
    days = [date(2026, 3, 1) - timedelta(gap * n) for n in range(5, -1, -1)]
    trouble = Health(succeeded_at=last.timestamp() + silence * DAY, days=days).trouble()
    assert (trouble and trouble.kind) == ("quiet" if is_quiet else None)


def test_a_daily_job_finds_a_daily_source_due():
    daily = Source("http://localhost/", every="1d")
    [request] = crawl_requests([daily], Scope(crawl="")).values()
    health = Health(request, tried_at=1000)
    assert [health.is_due(daily, request, 1000 + part * DAY) for part in (0.5, 0.999)] == [False, True]


def test_a_daily_alert_holds_its_news(tmp_path, hook):
    later = (datetime.now() + timedelta(hours=12)).time()
    alerts = Alerts(Workspace(tmp_path, create=True), [Alert((hook.address,), "daily", at=later)])
    assert alerts.send({"http://localhost/": Health(failures=3, cause="it is down")})
    assert not alerts.send({"http://localhost/": Health()})
    alerts.recipients[0].served_at -= timedelta(days=1)
    assert alerts.send({"http://localhost/": Health()}) == ["[daily] 1 source back (JSON)"]


def test_a_daily_alert_waits_for_its_time():
    alert = Alert(("json://localhost",), "morning", at=time(7))
    times = [next_time(alert, datetime(2026, 6, 10, hour).astimezone()) for hour in (6, 7, 23)]
    assert [(each.day, each.hour) for each in times] == [(10, 7), (11, 7), (11, 7)]
