from contextlib import closing

import pytest

from support.mailing import Mailbox, source, write_project
from support.sites import html

pytestmark = pytest.mark.xdist_group("kafka")


def test_a_watch_starts_its_workers_replays_and_sends(webgloss, new_site, broker, prefix):
    site = new_site({"/": html("Zorvex Pro costs 40 euros at Orrin.")})
    with closing(Mailbox()) as mailbox:
        options = f'broker = "{broker.address}"\ntopic-prefix = "{prefix}"\npartitions = 1\n'
        write_project(webgloss, source(site.url) + f'[[alert]]\nname = "team"\nto = "{mailbox.address}"\n', options)
        webgloss("run", "--once")
        assert [subject for subject, _, _ in mailbox.take()] == ["[team] now watching 1 source"]
        (webgloss.folder / "names.csv").write_text("name\nOrrin\n")
        site.pages["/"] = html("Zorvex Pro costs 30 euros at Orrin.")
        webgloss("run", "--once")
        [(subject, text, _)] = mailbox.take()
    assert subject == "[team] Orrin: 1 changed"
    assert "After: Zorvex Pro costs 30 euros" in text
    assert webgloss.status()["broker"] == broker.address
