"""What PostgreSQL, PgBouncer and Virtuoso ask of a client."""

from contextlib import closing
from uuid import uuid4

import pytest
import requests

from support.archives import many_pages
from support.commands import QUICK, wait_for
from support.servers import PASSWORD, PgBouncer, VirtuosoServer
from support.targets import sync
from webgloss.schemas.errors import WebglossError

pytestmark = pytest.mark.xdist_group("targets")

SITE = "https://example.org/"


def test_published_tables_are_written_and_refilled_by_one_who_does_not_own_them(webgloss, postgres, tmp_path):
    webgloss("ingest", many_pages(tmp_path / "a.warc", 3), *QUICK)
    sync(webgloss, postgres.address)
    # As release b86b9d5 leaves them.
    postgres.sql("ALTER TABLE webgloss.mentions DROP CONSTRAINT mentions_pkey")
    postgres.sql("DELETE FROM webgloss.notes WHERE name NOT IN ('filling', 'taxonomy')")
    postgres.sql("CREATE PUBLICATION everything FOR ALL TABLES")
    assert sync(webgloss, postgres.address) == (3, 0)

    role = f"r{uuid4().hex}"
    postgres.sql(
        f"CREATE ROLE {role} LOGIN PASSWORD '{PASSWORD}'; GRANT USAGE ON SCHEMA webgloss TO {role};"
        f"GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA webgloss TO {role}"
    )
    webgloss("prune", "--url", f"{SITE}0", "--yes")
    for refill, counts in ((False, (0, 1)), (True, (2, 1))):
        assert sync(webgloss, postgres.address.replace("analyst", role), refill=refill) == counts
        assert postgres.holds() == postgres.should_hold(webgloss.view())


def test_a_follower_waits_out_an_outage_behind_pgbouncer(webgloss, postgres, tmp_path):
    webgloss("ingest", many_pages(tmp_path / "a.warc", 1), *QUICK)
    with closing(PgBouncer(postgres.server).start()) as pooler:
        address = postgres.address.replace(f":{postgres.server.port}/", f":{pooler.port}/")
        for wrong in (address.replace(PASSWORD, "x"), address.replace("analyst", "nobody"), f"{address}x"):
            with pytest.raises(WebglossError, match="does not let us in"):
                sync(webgloss, wrong)
        follower = webgloss.start("sync", address, "--follow")
        wait_for(postgres.holds)
        postgres.server.stop()
        try:
            webgloss("ingest", many_pages(tmp_path / "b.warc", 2))
            # A new pooler has never met the server, so it reports the outage at the login.
            pooler.stop()
            (log := pooler.folder / "log").write_text("")
            pooler.start()
            wait_for(lambda: log.read_text().count("pooler error") > 1, 40)
        finally:
            postgres.server.start()
        wait_for(lambda: len(postgres.holds()) == 2 or follower.poll() is not None)
        assert follower.poll() is None, follower.log.read_text()


def test_virtuoso_is_written_with_digest_authentication(webgloss, tmp_path):
    def pages():
        query = {"query": "SELECT ?g { GRAPH ?g { ?g a <http://schema.org/WebPage> } }", "format": "json"}
        answer = requests.get(f"http://127.0.0.1:{server.port}/sparql", query, timeout=60).json()
        return sorted(row["g"]["value"].removeprefix(SITE) for row in answer["results"]["bindings"])

    with closing(VirtuosoServer().start()) as server:
        address = f"http://dba:dba@127.0.0.1:{server.port}/sparql-graph-crud-auth"
        webgloss("ingest", many_pages(tmp_path / "a.warc", 3), *QUICK)
        with pytest.raises(WebglossError, match="check the user and the password"):
            sync(webgloss, address.replace(":dba", ":wrong"))
        assert sync(webgloss, address) == (3, 0)
        assert pages() == ["0", "1", "2"]
        webgloss("prune", "--url", f"{SITE}0", "--yes")
        assert sync(webgloss, address) == (0, 1)
        assert pages() == ["1", "2"]
        assert sync(webgloss, address, refill=True) == (2, 1)
