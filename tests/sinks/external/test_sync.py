import sys
from datetime import UTC, datetime

import duckdb
import msgspec
import pyarrow.parquet as pq
import pytest

from support.archives import many_pages, response, write_warc
from support.broker import free_port
from support.commands import EXAMPLES, IRI, QUICK, wait_for
from support.servers import PASSWORD
from support.sites import Answer, html
from support.targets import documented, sync
from webgloss.pipeline import syncing
from webgloss.schemas.errors import WebglossError
from webgloss.schemas.linking import Mention
from webgloss.schemas.records import Annotation
from webgloss.schemas.reviews import AggregateRating, Review
from webgloss.sinks.external.address import Address
from webgloss.sinks.external.opening import open_target

pytestmark = pytest.mark.xdist_group("targets")

SITE = "https://example.org/"


@pytest.fixture
def targets(postgres, graphs, lake, bucket, monkeypatch):
    for name, value in bucket.env.items():
        monkeypatch.setenv(name, value)
    return postgres, graphs, lake, bucket


def test_each_target_follows_the_view(webgloss, new_webgloss, targets, tmp_path):
    postgres, graphs, lake, _ = targets

    def in_step(user=webgloss, **options):
        view, counts = user.view(), {sync(user, target.address, **options) for target in targets}
        for target in targets:
            assert target.holds() == target.should_hold(view)
        [same] = counts
        return same

    taxonomy = tmp_path / "taxonomy.csv"
    taxonomy.write_text(original := (EXAMPLES / "taxonomy.csv").read_text())
    annotator = ("--annotator", f"{EXAMPLES / 'prices.py'}:prices")
    webgloss("ingest", EXAMPLES / "site", "--base-url", SITE, "--taxonomy", taxonomy, *annotator, *QUICK[2:])
    assert in_step() == (4, 0)
    assert in_step() == (0, 0)
    assert len(postgres.sql("SELECT FROM webgloss.reviews WHERE rating > 0")) == 2
    [mention, *_] = postgres.sql(f"SELECT * FROM webgloss.mentions WHERE iri = '{IRI}capybara'")
    assert mention["text"] in mention["context"] != mention["text"]
    assert f"{SITE}wetlands.html" in [row["url"] for row in postgres.sql(documented("The pages that mention"))]
    with duckdb.connect() as database:
        database.execute(documented("The current view").replace("'lake/", f"'{lake.folder}/"))
        assert dict(database.execute(documented("The most mentioned")).fetchall())["Brazil"] > 0

    later = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S.%f}Z"
    changed = response(f"{SITE}index.html", html("Now about a Porsche by the river in Brazil. " * 5), later)
    webgloss("ingest", write_warc(tmp_path / "b.warc", changed, response(f"{SITE}coupe.html", "", later, "410 Gone")))
    assert in_step() == (1, 1)

    taxonomy.write_text(f"{original}{IRI}river,river,,{IRI}brazil,\n{IRI}unseen,Xyzzyland,,{IRI}river,\n")
    webgloss("replay", "--taxonomy", taxonomy)
    assert in_step()[0]
    above = postgres.sql(f"SELECT ancestor FROM webgloss.ancestors WHERE iri = '{IRI}unseen' ORDER BY steps")
    assert [row["ancestor"].removeprefix(IRI) for row in above] == ["unseen", "river", "brazil", "place"]

    taxonomy.write_text(taxonomy.read_text().replace("Xyzzyland", "Plughland"))
    webgloss("replay", "--taxonomy", taxonomy)
    assert in_step() == (0, 0), "the taxonomy follows although no record has changed"
    assert postgres.sql(f"SELECT label FROM webgloss.concepts WHERE iri = '{IRI}unseen'") == [{"label": "Plughland"}]
    assert {"Plughland", "Xyzzyland"} & {quad.object.value for quad in graphs.quads()} == {"Plughland"}

    webgloss("prune", "--url", f"{SITE}lodge.html", "--yes")
    assert in_step() == (0, 1)
    assert sorted(pq.read_table(lake.folder)["url"].to_pylist()) == sorted(webgloss.view())
    assert not postgres.sql("SELECT FROM webgloss.reviews")

    for target in targets:
        target.empty()
    assert in_step()[0] == 2
    postgres.sql("DROP SCHEMA webgloss CASCADE")
    assert sync(webgloss, postgres.address)[0] == 2
    assert not [file for file in webgloss.workspace.glob("*.*") if PASSWORD.encode() in file.read_bytes()]

    (other := new_webgloss())("ingest", many_pages(tmp_path / "c.warc", 1), *QUICK)
    for target in targets:
        with pytest.raises(WebglossError, match="another workspace"):
            sync(other, target.address)
    assert in_step(other, refill=True) == (1, 0)


def test_odd_records_are_stored(targets, postgres):
    noise = "".join(f"{n * 7919 % 65521:x}" for n in range(900))
    pages = [
        Annotation(
            url=url,
            fetched_at=datetime(2026, 1, 1, tzinfo=UTC),
            title="'); DROP TABLE x; --\\.\t\"",
            published="2026",
            text="\0 😀 Brazil\n\\N",
            mentions=(Mention(4, 10, f"{IRI}brazil", "Brazil", 1.0),),
            reviews=(Review("Fine\0", rating=4),),
            aggregate_rating=AggregateRating(4, count=2**63),
            annotators={"a": {"key\0": ["\0"]}},
        )
        for url in (f"{SITE}a|b", f"{SITE}a%7Cb", f"{SITE}{noise}", "urn:webgloss:taxonomy", f"{SITE}?a=1&graph=é#x")
    ]
    for target in targets:
        sink = open_target(Address.parse(target.address))
        sink.clear()
        for page in pages:
            sink.put(page)
        sink.commit()
        sink.remove(pages[0].url)
        sink.remove(f"{SITE}never-there")
        sink.commit()
        sink.close()
        view = msgspec.json.encode({page.url: page for page in pages[1:]})
        view = msgspec.json.decode(view.replace(b"\\u0000", b"\\ufffd") if target is postgres else view)
        assert target.holds() == target.should_hold(view)


def test_followers_wait_out_a_target_and_fill_one_that_is_emptied(webgloss, postgres, graphs, lake, tmp_path):
    def in_step():
        view = webgloss.view()
        wait_for(lambda: all(target.holds() == target.should_hold(view) for target in (postgres, graphs)))

    webgloss("ingest", many_pages(tmp_path / "a.warc", 2), *QUICK)
    followers = [webgloss.start("sync", target.address, "--follow", "--verbose") for target in (postgres, graphs, lake)]
    in_step()
    assert "another sync" in webgloss.error("sync", postgres.address)
    for target in (postgres, graphs):
        target.server.stop()
    try:
        webgloss("ingest", many_pages(tmp_path / "b.warc", 5))
        webgloss("prune", "--url", f"{SITE}0", "--yes")
        wait_for(lambda: all("Waiting for" in follower.log.read_text() for follower in followers[:2]))
    finally:
        for target in (postgres, graphs):
            target.server.start()
    in_step()
    for target in (postgres, graphs):
        target.empty()
    in_step()
    wait_for(lambda: not any(lake.folder.glob("batch-*")))
    assert sorted(pq.read_table(lake.folder)["url"].to_pylist()) == [f"{SITE}{n}" for n in range(1, 5)]
    for follower in followers:
        follower.terminate()
        assert follower.wait(30) == 0
        assert "s3cret" not in follower.log.read_text()
    assert "Wrote 0 pages" in webgloss("sync", postgres.address).stderr


def test_what_cannot_work_says_why(webgloss, targets, new_site, monkeypatch, tmp_path):
    postgres, graphs, _, bucket = targets
    webgloss("ingest", many_pages(tmp_path / "a.warc", 1), *QUICK)
    monkeypatch.setattr(syncing, "_PATIENCE_AT_FIRST", 0.1)
    guarded, web_site = new_site(fallback=Answer(status=401)), new_site(fallback=html("Welcome"))
    nowhere = f"analyst:{PASSWORD}@127.0.0.1:{free_port()}"
    for address, cause in (
        (postgres.address.replace(PASSWORD, f"{PASSWORD}x"), "password authentication failed"),
        (f"{postgres.address}x", "does not exist"),
        (f"{postgres.address}?password=s3cret&s3cret", "has a parameter"),
        (f"postgresql://{nowhere}/web", "gave up on postgresql://127.0.0.1.*refused"),
        (f"http://{nowhere}/store?token=s3cret", "gave up on http://127.0.0.1.*refused"),
        (graphs.address.replace("/store", "/query"), "address of its Graph Store"),
        (graphs.address.replace("/store", "/data"), "address of its Graph Store"),
        (web_site.url, "address of its Graph Store"),
        (guarded.url.replace("://", "://ann:s3cret@"), "check the user and the password"),
        (f"s3://analyst:s3cret@{bucket.path}", "credentials"),
        (str(tmp_path / "a.warc"), "check the path"),
    ):
        with pytest.raises(WebglossError, match=cause) as error:
            sync(webgloss, address)
        assert "s3cret" not in str(error.value)
    assert [hit.headers.get("authorization") for hit in guarded.hits] == [None, "Basic YW5uOnMzY3JldA=="]

    for module, address, extra in (("psycopg", postgres.address, "postgres"), ("pyarrow", "lake", "parquet")):
        monkeypatch.setitem(sys.modules, module, None)
        with pytest.raises(WebglossError, match=rf"pip install '\.\[{extra}\]'"):
            sync(webgloss, address)


def test_export_writes_the_same_rows(webgloss, lake, tmp_path):
    webgloss("ingest", EXAMPLES / "site", "--base-url", SITE, *QUICK)
    webgloss("sync", lake.address)
    assert lake.holds() == lake.should_hold(webgloss.view())
    (tmp_path / "pages.parquet").write_bytes(webgloss("export", "--format", "parquet", text=False).stdout)
    synced = pq.read_table(lake.folder).drop_columns("sequence").sort_by("url")
    assert pq.read_table(tmp_path / "pages.parquet") == synced
