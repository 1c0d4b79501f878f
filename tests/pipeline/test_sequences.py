"""A workspace, driven through random commands, kills and lost stores, against a simple model of what it should hold.

For a long run: WEBGLOSS_KILLS=300 WEBGLOSS_SEED=1 pytest -s tests/pipeline/test_sequences.py
"""

import io
import json
import os
import random
import shutil
import signal
import time
from collections import Counter
from datetime import date, timedelta

from support import killing
from support.archives import response, write_warc
from support.commands import IRI, upserted
from support.sites import Answer, html
from support.targets import parquet_rows
from webgloss import consume, open_workspace
from webgloss.pipeline.workspace import Workspace
from webgloss.sinks.exports.formats import Selection, write_export
from webgloss.sinks.rdf.sparql import Limits, Question, ask
from webgloss.sinks.stamps import StoreError

KILLS = int(os.environ.get("WEBGLOSS_KILLS", 6))
SEED = int(os.environ.get("WEBGLOSS_SEED", 0))
PLACES = ["Brazil", "Portugal", "Coventry", "Uruguay"]
ARCHIVED = [f"https://{host}.example/{number}" for host in "ab" for number in range(4)]
FACTS = "SELECT ?page ?title ?entity { ?page a schema:WebPage; schema:name ?title OPTIONAL { ?page schema:mentions ?entity } }"


class Run:
    """The model is `pages`, each URL's newest title and places, and `known`, the places of the active taxonomy."""

    def __init__(self, user, site):
        self.user, self.site, self.chance = user, site, random.Random(SEED)
        self.pages, self.known, self.models = {}, None, {}
        self.served, self.consumed = {}, []
        self.versions, self.counts, self.seconds = 0, Counter(), {}
        self.lost, self.erased = set(), set()

    def expected(self):
        return {url: (title, places & self.known) for url, (title, places) in self.pages.items()}

    def new_version(self):
        """Its title is a word that no other version has, and its text differs in more than numbers."""
        self.versions += 1
        word = "zq" + "".join(chr(ord("a") + int(digit)) for digit in str(self.versions))
        places = frozenset(self.chance.sample(PLACES, self.chance.randint(0, 3)))
        text = f"This is the diary called {word}. " + " ".join(f"We flew to {place}." for place in sorted(places))
        return (word, places), html(text, title=word)

    def taxonomy(self):
        self.known = frozenset(self.chance.sample(PLACES, self.chance.randint(1, 4)))
        rows = "".join(f"{IRI}{place},{place}\n" for place in sorted(self.known))
        (self.user.folder / "places.csv").write_text(f"iri,label\n{rows}")
        return "--taxonomy", "places.csv"

    # Each step changes the model, and gives the command that should do the same to the workspace.

    def ingest(self):
        records = []
        for url in self.chance.sample(ARCHIVED, 3):
            page, content = self.new_version()
            at = f"{date(2020, 1, 1) + timedelta(self.versions)}T00:00:00Z"
            is_gone = url in self.pages and self.chance.random() < 0.2
            records.append(response(url, b"", at, "410 Gone") if is_gone else response(url, content, at))
            if url not in self.erased:
                self.pages.pop(url) if is_gone else self.pages.update({url: page})
        return "ingest", write_warc(self.user.folder / "pages.warc", *records), "--workers", 1

    def recrawl(self):
        """A URL whose erasure was lifted has left the frontier, so it is seeded again."""
        paths = [path for path in ("/one", "/two") if self.site.url + path not in self.erased]
        if unknown := [path for path in paths if self.site.url + path not in self.served]:
            for path in unknown:
                self.serve(path)
            return "crawl", *(self.site.url + path for path in unknown), "--delay", 0, "--workers", 1
        for path in self.chance.sample(paths, min(1, len(paths))):
            self.serve(path)
        return ("recrawl", "--all", "--workers", 1) if paths else ("rebuild",)

    def serve(self, path):
        url = self.site.url + path
        self.served[url], self.site.pages[path] = self.new_version()
        self.pages[url] = self.served[url]

    def replay(self):
        return "replay", *self.taxonomy(), "--workers", 1

    def rollback(self):
        model = self.chance.choice(list(self.models))
        self.known = self.models[model]
        return "models", "--rollback", model, "--workers", 1

    def prune(self):
        if not self.pages or self.chance.random() < 0.3:
            return "prune", "--keep", 1, "--yes"
        url = self.chance.choice(sorted(self.pages))
        del self.pages[url]
        self.erased.add(url)
        self.served.pop(url, None)
        return "prune", "--url", url, "--yes"

    def lift(self):
        if self.erased:
            self.erased.remove(url := self.chance.choice(sorted(self.erased)))
            assert killing.run(self.user.folder, "erasures", "--lift", url)[0] == 0
        assert {order["url"] for order in self.user.lines("erasures", "--json")} == self.erased

    def rebuild(self):
        return ("rebuild",)

    def sync(self):
        """Now and then the target is first restored from a backup."""
        lake, backup = self.user.folder / "lake", self.user.folder / "backup"
        if lake.exists() and self.chance.random() < 0.5:
            source, copy = (backup, lake) if backup.exists() and self.chance.random() < 0.5 else (lake, backup)
            shutil.rmtree(copy, ignore_errors=True)
            shutil.copytree(source, copy)
        return "sync", lake

    # What each reader says, in the model's terms.

    def exported(self):
        write_export(Workspace(self.user.workspace).archive, Selection(), "jsonl", output := io.BytesIO(), gzip=False)
        return facts(map(json.loads, output.getvalue().splitlines()))

    def current(self):
        self.consumed += consume("current", workspace=self.user.workspace, group="follower")
        assert upserted(self.consumed) == upserted(consume("current", workspace=self.user.workspace))
        return facts(upserted(self.consumed).values())

    def searched(self):
        search = open_workspace(self.user.workspace).search
        known = Workspace(self.user.workspace).archive.taxonomy().concepts
        hits = {place: {hit["url"] for hit in search(f"entity:{place}")} for place in PLACES if IRI + place in known}
        return {
            hit["url"]: (hit["title"], {place for place in hits if hit["url"] in hits[place]})
            for hit in search("diary")
        }

    def queried(self):
        found = {}
        for line in ask(self.user.workspace, Question(FACTS), Limits(60, 1000)).content.decode().split()[1:]:
            url, title, entity = line.split(",")
            assert found.setdefault(url, (title, set()))[0] == title
            found[url][1].update([entity.removeprefix(IRI)] if entity else [])
        return found

    def step(self, name, *options):
        before, command = self.known and self.expected(), (*getattr(self, name)(), *options)
        self.counts[name] += 1
        if name in self.seconds and self.chance.random() < 0.8:
            self.kill(name, command, before)
        started = time.monotonic()
        status, said = killing.run(self.user.folder, *command)
        assert status == 0, (command, said)
        self.seconds[name] = max(time.monotonic() - started, 0.8 * self.seconds.get(name, 0))
        self.models[Workspace(self.user.workspace).registry().active] = self.known
        if name != "sync":
            self.lost = set()
        for reader in (self.exported, self.current, self.searched, self.queried):
            assert self.read(reader) in (self.expected(), None), (command, reader.__name__)
        if name == "sync":
            assert facts(parquet_rows(self.user.folder / "lake")) == self.expected()
            names = [file.name for file in (self.user.folder / "lake").iterdir()]
            assert all(name.startswith(("pages-", "_")) for name in names), "no batch or draft keeps an old row"

    def kill(self, name, command, before):
        """Half the time before some lasting step, and otherwise at some moment, which may be inside a library."""
        by_step = self.chance.random() < 0.5
        process = killing.start(self.user.folder, command, at_step=self.chance.randint(1, 30) if by_step else None)
        process.join(240 if by_step else self.chance.uniform(0.2, 1) * self.seconds[name])
        process.kill()
        process.join()
        if process.exitcode != -signal.SIGKILL:
            return
        self.counts["kills"] += 1
        self.counts[f"kills of {name}"] += 1
        after = self.expected()
        for reader in (self.exported, self.current, self.queried):
            if (found := self.read(reader)) is None:
                continue
            if name in ("ingest", "recrawl"):  # which go a page at a time
                assert all(found.get(url) in (before.get(url), after.get(url)) for url in {*found, *before, *after}), (
                    command
                )
            else:
                assert found in (before, after), (command, reader.__name__)
        # Search finds pages by the index and shows them by the view, which may be a step ahead of it.
        if (found := self.read(self.searched)) is not None:
            assert before.keys() & after.keys() <= found.keys() <= before.keys() | after.keys(), command

    def read(self, reader):
        """None if it refuses, which it may only do for a store that was deleted."""
        try:
            return reader()
        except StoreError as error:
            assert reader.__name__ in self.lost, error
            self.counts["refusals"] += 1
            return None

    def delete_a_store(self):
        folder, reader = self.chance.choice([("rdf", self.queried), ("index", self.searched)])
        shutil.rmtree(self.user.workspace / folder, ignore_errors=True)
        self.lost.add(reader.__name__)
        self.counts["deletions"] += 1
        assert self.read(reader) is None


def facts(records):
    return {r["url"]: (r["title"], {mention["iri"].removeprefix(IRI) for mention in r["mentions"]}) for r in records}


def test_every_reader_agrees_with_the_model(webgloss, new_site):
    run = Run(webgloss, new_site({"/robots.txt": Answer(status=404)}))
    run.step("ingest", *run.taxonomy(), "--filter", "none")
    steps = ["ingest", "recrawl", "replay", "rollback", "prune", "rebuild", "sync"]
    for name in steps[1:]:
        run.step(name)
    while run.counts["kills"] < KILLS:
        if run.chance.random() < 0.2:
            run.delete_a_store()
        if run.chance.random() < 0.2:
            run.lift()
        run.step(run.chance.choice([*steps, "ingest", "prune"]))
    print(dict(run.counts))
