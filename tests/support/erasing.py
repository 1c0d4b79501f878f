"""A page that is erased, every way by which it could come back, and a search of a workspace for its words."""

import sqlite3
from contextlib import closing, suppress
from datetime import timedelta

import zstandard
from kafka.record import MemoryRecords

from support.archives import response, write_warc
from support.commands import IRI
from support.sites import Answer, html
from webgloss.pipeline.workspace import Workspace
from webgloss.schemas.timestamps import iso, now
from webgloss.streams.models.registry import read_part
from webgloss.streams.stages.tagging.learning.learned import Learned

WORD = "anzibarquux"
TEXT = (
    "Last spring the Zanzibarquux family moved to Brazil and kept an otter in the garden of their house by the river."
)


class Secret:
    """A site with the page, a copy of it, and another page that only names it as canonical."""

    def __init__(self, new_site, folder):
        self.folder, self.site = folder, new_site({"/robots.txt": Answer(status=404)})
        self.url, head = f"{self.site.url}/secret", '<link rel="canonical" href="/secret">'
        self.page, self.copy = (html(TEXT, head=each, title="Zanzibarquux") for each in ("", head))
        self.site.pages |= {
            "/": html("We drove to Coventry last week.", "/secret", "/print", "/other"),
            "/secret": self.page,
            "/print": self.copy,
            "/other": html("This page is about a trip to Coventry.", head=head, title="Other"),
        }
        self.kept = {f"{self.site.url}/", f"{self.site.url}/other"}
        self.archive = write_warc(
            folder / "secret.warc", response(self.url, self.page), response(f"{self.site.url}/amp", self.copy)
        )
        self.link = f'Content-Type: text/html\r\nLink: <{self.url}>; rel="canonical"'
        self.judgments = folder / "judgments.csv"
        self.judgments.write_text(
            "iri,before,label,after,correct\n"
            f"{IRI}brazil,the zanzibarquux family moved to,Brazil,and kept,yes\n"
            f"{IRI}coventry,We drove to,Coventry,last week,yes\n"
        )

    def try_to_bring_back(self, user, stranger):
        self.site.pages |= {"/": html("We drove to Coventry again.", "/secret", "/print", "/new"), "/new": self.copy}
        asked = self.site.paths.count("/secret")
        user("recrawl", "--all")
        assert f"webgloss erasures --lift {self.url}" in user.error("crawl", self.url)
        assert ("/new" in self.site.paths, self.site.paths.count("/secret")) == (True, asked)
        later = write_warc(
            self.folder / "later.warc",
            response(self.url, self.page, iso(now() + timedelta(minutes=3))),
            response(f"{self.url}?utm_source=mail", self.page, iso(now())),
            response(f"{self.site.url}/mobile", self.copy),
            response(f"{self.site.url}/text", self.page, headers=self.link),
        )
        assert "0 new, 6 erased" in stranger("ingest", self.archive, later).stderr
        assert "quote an erased page: 1" in stranger("judge", "--import", self.judgments).stderr
        exported = stranger("judge", "--export").stdout
        assert (WORD in exported, "last week" in exported) == (False, True)


def traces(workspace):
    """Where the workspace has the word: in a file, in a compressed value of a log, or in a model."""
    found = [file.name for file in workspace.rglob("*") if file.is_file() and WORD.encode() in file.read_bytes()]
    for file in workspace.rglob("log.sqlite"):
        with closing(sqlite3.connect(file)) as log:
            for table in ("records", "events", "contents"):
                for (value,) in log.execute(f"SELECT value FROM {table}"):
                    with suppress(zstandard.ZstdError):
                        found += [table] * (WORD.encode() in zstandard.decompress(value))
    opened = Workspace(workspace)
    for part in {event.spec.learned for event in opened.registry().models.values()} - {None}:
        found += ["model"] * (WORD in str(Learned.from_bytes(read_part(opened.log, part))))
        found += ["old part"] * (
            bool(opened.log.events("models", f"part:{part}")) and part in opened.topics.erased().parts
        )
    return set(found)


def topics_with(broker, prefix, words):
    """By the broker's own files, whose batches are compressed."""
    while True:
        with suppress(FileNotFoundError):  # it is compacting
            return {
                file.parent.name.removeprefix(prefix).rpartition("-")[0]
                for file in broker.folder.glob(f"data/{prefix}*/*.log*")
                for batch in MemoryRecords(file.read_bytes())
                for record in batch
                if any(word.encode() in (record.value or b"") for word in words)
            }
