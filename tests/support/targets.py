"""Targets of `sync`, as fixtures. Each reads what it `holds`, and says what it `should_hold` for a view."""

import json
import re
import shutil
import subprocess
import tempfile
from datetime import datetime
from pathlib import Path
from uuid import uuid4

import duckdb
import msgspec
import pytest
import requests
from psycopg.rows import dict_row
from pyoxigraph import NamedNode, RdfFormat, Store, parse, serialize

from support.commands import ROOT
from support.servers import PASSWORD, OpenSearchServer, OxigraphServer, PostgresServer, S3Server
from webgloss.pipeline.syncing import Sync
from webgloss.pipeline.workspace import Workspace
from webgloss.schemas.records import Annotation
from webgloss.sinks.external.address import Address
from webgloss.sinks.external.graph_store import page_graph
from webgloss.sinks.rdf.triples import in_graph, page_statements


def sync(user, address, *, refill=False):
    """How many pages it wrote, and how many it removed."""
    run = Sync(Workspace(user.workspace), Address.parse(address), follow=False, refill=refill)
    run.run()
    return run.written, run.removed


def documented(name):
    """The block of SQL in the manual that starts with this comment."""
    return re.search(rf"```sql\n(-- {name}.*?)```", (ROOT / "docs" / "sync.md").read_text("utf-8"), re.DOTALL)[1]


def _essence(page, mentions):
    """All but the model: a record that differs only in that is not sent again."""
    return {
        **{name: page[name] for name in ("title", "published", "lang", "text", "annotators")},
        "fetched_at": datetime.fromisoformat(str(page["fetched_at"])),
        "mentions": sorted(mentions),
        "subjects": [(each["iri"], each["label"], each["score"]) for each in page["subjects"]],
        "reviews": [(each["author"], each["rating"], each["best"], each["body"]) for each in page["reviews"]],
    }


class _Tables:
    def holds(self):
        rows = self.rows()
        assert len(rows) == len({row["url"] for row in rows})
        names = ("start_offset", "end_offset", "iri", "label", "score")
        return {row["url"]: _essence(row, [tuple(map(m.get, names)) for m in row["mentions"]]) for row in rows}

    def should_hold(self, view):
        names = ("start", "end", "iri", "label", "score")
        return {url: _essence(page, [tuple(map(m.get, names)) for m in page["mentions"]]) for url, page in view.items()}


class PostgresTarget(_Tables):
    def __init__(self, server):
        self.server, self.database, self.env = server, f"t{uuid4().hex}", {}
        with server.connect() as connection:
            connection.execute(f"CREATE DATABASE {self.database}")
        self.address = f"postgresql://analyst:{PASSWORD}@127.0.0.1:{server.port}/{self.database}"

    def sql(self, statement):
        with self.server.connect(self.database) as connection:
            cursor = connection.cursor(row_factory=dict_row).execute(statement)
            return cursor.fetchall() if cursor.description is not None else None

    def rows(self):
        if not self.sql("SELECT to_regclass('webgloss.pages') AS name")[0]["name"]:
            return []
        parts = (
            f"ARRAY(SELECT to_jsonb(t) FROM webgloss.{table} t WHERE t.page_id = p.page_id AND t.url = p.url"
            f" ORDER BY {order}) AS {table}"
            for table, order in (("mentions", "start_offset"), ("subjects", "rank"), ("reviews", "number"))
        )
        return self.sql(f"SELECT p.*, {', '.join(parts)} FROM webgloss.pages p")

    def empty(self):
        self.sql("TRUNCATE webgloss.pages CASCADE")

    def dump(self):
        """Each target's `dump` returns what restores it."""
        tools, options = self.server.command[0].parent, {"env": {"PGPASSWORD": PASSWORD}, "check": True}
        where = ("-h", "127.0.0.1", "-p", str(self.server.port), "-U", "analyst", "-d", self.database)
        dump = subprocess.run([tools / "pg_dump", "-Fc", *where], stdout=subprocess.PIPE, **options).stdout
        return lambda: subprocess.run([tools / "pg_restore", "--clean", *where], input=dump, **options)


class ParquetTarget(_Tables):
    server = None

    def __init__(self, folder):
        self.folder, self.address, self.env = folder, str(folder), {}

    def rows(self):
        return parquet_rows(self.folder)

    def empty(self):
        for file in self.folder.glob("*.parquet"):
            file.unlink()

    def dump(self):
        backup = shutil.copytree(self.folder, self.folder.with_name(uuid4().hex))
        return lambda: (shutil.rmtree(self.folder), shutil.copytree(backup, self.folder))


class S3Target(_Tables):
    def __init__(self, server):
        self.server, self.env, self.path = server, server.env, f"bucket/{uuid4().hex}"
        self.address, self.files = f"s3://{self.path}", server.files()
        self.files.create_dir("bucket")

    def rows(self):
        from pyarrow import fs

        with tempfile.TemporaryDirectory() as copy:
            fs.copy_files(self.path, copy, source_filesystem=self.files)
            return parquet_rows(Path(copy))

    def empty(self):
        self.files.delete_dir(self.path)


def parquet_rows(folder):
    """By the manual's query."""
    if not any(folder.glob("*.parquet")):
        return []
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
        database.execute(documented("The current view").replace("'lake/", f"'{folder}/"))
        rows = database.sql("SELECT * FROM pages").to_arrow_table().to_pylist()
    return [row | {"annotators": json.loads(row["annotators"])} for row in rows]


class GraphTarget:
    def __init__(self, server):
        self.server, self.env = server, {}
        self.address = server.url.replace("://", f"://analyst:{PASSWORD}@") + "/store"
        self.empty()

    def quads(self):
        answer = requests.get(f"{self.server.url}/store", headers={"Accept": "application/n-quads"}, timeout=60)
        return list(parse(answer.content, RdfFormat.N_QUADS))

    def holds(self):
        return {quad for quad in self.quads() if not re.match("urn:webgloss:(sync|taxonomy)", quad.graph_name.value)}

    def should_hold(self, view):
        """Through a store, which spells numbers and times its own way."""
        store = Store()
        for url, record in view.items():
            store.extend(in_graph(page_statements(msgspec.convert(record, Annotation)), NamedNode(page_graph(url))))
        return set(store)

    def empty(self):
        requests.post(f"{self.server.url}/update", {"update": "DROP ALL"}, timeout=60).raise_for_status()

    def dump(self):
        body, headers = serialize(self.quads(), None, RdfFormat.N_QUADS), {"Content-Type": "application/n-quads"}
        return lambda: (self.empty(), requests.post(f"{self.server.url}/store", body, headers=headers, timeout=60))


class IndexTarget:
    def __init__(self, server):
        self.server, self.name = server, f"t{uuid4().hex}"
        self.address = f"opensearch+{server.url}/{self.name}"

    def ask(self, method, path="", body=None):
        """A path that starts with _ is the server's, and any other the index's."""
        url = f"{self.server.url}/{'' if path.startswith('_') else self.name}{path}"
        answer = requests.request(method, url, json=body, timeout=120)
        assert answer.ok, answer.text
        return answer.json()

    def holds(self, query=None):
        """Empty while the index is missing or is being made."""
        search = {"size": 10_000, "_source": {"excludes": "webgloss"}, **(query or {})}
        found = requests.post(f"{self.server.url}/{self.name}/_search", json=search, timeout=120).json()
        return {hit["_id"]: hit["_source"] for hit in found.get("hits", {}).get("hits", ())}

    def should_hold(self, user, *options):
        return {passage["id"]: passage for passage in user.lines("export", "--format", "passages", *options)}

    def empty(self):
        self.ask("POST", "/_delete_by_query?refresh&conflicts=proceed", {"query": {"match_all": {}}})

    def dump(self, indices):
        snapshot = f"_snapshot/backups/{uuid4().hex}"
        self.ask("PUT", "_snapshot/backups", {"type": "fs", "settings": {"location": "backups"}})
        self.ask("PUT", f"{snapshot}?wait_for_completion=true", {"indices": indices})

        def restore():
            requests.delete(f"{self.server.url}/{indices}", timeout=120).raise_for_status()
            self.ask("POST", f"{snapshot}/_restore?wait_for_completion=true")

        return restore


def _running(kind):
    server = kind()
    yield server.start()
    server.close()


@pytest.fixture(scope="session")
def postgres_server():
    yield from _running(PostgresServer)


@pytest.fixture(scope="session")
def oxigraph_server():
    yield from _running(OxigraphServer)


@pytest.fixture(scope="session")
def s3_server():
    yield from _running(S3Server)


@pytest.fixture(scope="session")
def opensearch_server():
    yield from _running(OpenSearchServer)


@pytest.fixture
def index(opensearch_server):
    return IndexTarget(opensearch_server)


@pytest.fixture
def postgres(postgres_server):
    return PostgresTarget(postgres_server)


@pytest.fixture
def graphs(oxigraph_server):
    return GraphTarget(oxigraph_server)


@pytest.fixture
def lake(tmp_path):
    return ParquetTarget(tmp_path / "lake")


@pytest.fixture
def bucket(s3_server):
    return S3Target(s3_server)
