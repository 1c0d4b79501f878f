import csv
import gzip
import io
import json
import os
import resource
import shutil
import subprocess

import extruct
import pytest
from rdflib import RDF, Dataset, Graph, Literal, Namespace, URIRef

from support.archives import response, write_warc
from support.commands import EXAMPLES, IRI, QUICK, TAXONOMY, WEBGLOSS, Webgloss
from support.sites import html

SCHEMA, OA = Namespace("http://schema.org/"), Namespace("http://www.w3.org/ns/oa#")
PROV = Namespace("http://www.w3.org/ns/prov#")
DATED = '<meta property="article:published_time" content="2025-06-01">'


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    webgloss = Webgloss(tmp_path_factory.mktemp("exports"))
    archive = write_warc(
        webgloss.folder / "a.warc",
        response("https://example.org/a", html("Coventry, before."), "2026-01-01T00:00:00Z"),
        response("https://example.org/a", html("😀 We flew to Brazil, é, and Brazil again."), "2026-02-01T00:00:00Z"),
        response("https://example.org/a/b|c?x[]=%", html("=cmd() a Porsche", head=DATED).replace("A page", "@SUM(1)")),
        response("https://example.org/../../../escape", html("Nothing here.")),
    )
    webgloss("ingest", archive, *QUICK)
    return webgloss


def test_one_named_graph_for_each_version_and_model(stored):
    dataset = Dataset().parse(data=stored("export", "--format", "nquads", "--all-versions").stdout, format="nquads")
    graphs = [graph for graph in dataset.graphs() if len(graph)]
    assert len(graphs) == 4
    [graph] = [graph for graph in graphs if (None, SCHEMA.mentions, URIRef(f"{IRI}brazil")) in graph]
    record = stored.view()["https://example.org/a"]
    assert graph.value(graph.identifier, PROV.wasAttributedTo).endswith(record["model"])
    assert str(graph.value(graph.value(graph.identifier, PROV.wasDerivedFrom), PROV.generatedAtTime)).startswith(
        "2026-02-01"
    )
    selectors = graph.subjects(RDF.type, OA.TextPositionSelector)
    spans = [(graph.value(selector, OA.start).value, graph.value(selector, OA.end).value) for selector in selectors]
    assert [record["text"][start:end] for start, end in spans] == ["Brazil", "Brazil"]


def test_turtle_is_the_current_view(stored):
    graph = Graph().parse(data=stored("export", "--format", "turtle").stdout, format="turtle")
    assert set(graph.subject_objects(SCHEMA.mentions)) == {
        (URIRef("https://example.org/a"), URIRef(f"{IRI}brazil")),
        (URIRef("https://example.org/a/b%7Cc?x%5B%5D=%25"), URIRef(f"{IRI}porsche")),
    }


def test_csv_opens_safely_in_a_spreadsheet(stored):
    def rows(*options):
        content = stored("export", "--format", "csv", *options, text=False).stdout
        assert content.startswith(b"\xef\xbb\xbf")
        return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))

    [row] = rows("--until", "2025-06-01")
    assert list(row)[:8] == ["date", "site", "url", "title", "entity", "class", "context", "score"]
    assert (row["date"], row["site"], row["entity"], row["class"]) == (
        "2025-06-01",
        "example.org",
        "Porsche",
        "Car maker",
    )
    assert (row["title"], row["context"]) == ("'@SUM(1)", "'=cmd() a Porsche")
    assert [row["entity"] for row in rows("--since", "2026-02-01")] == ["Brazil", "Brazil"]
    assert "is not a time" in stored.error("export", "--format", "csv", "--since", "01/02/2026")


def test_a_failed_export_leaves_the_earlier_file(stored, tmp_path):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    file, link = tmp_path / "kept.jsonl", tmp_path / "link.jsonl"
    file.write_text("earlier")
    file.chmod(0o600)
    link.symlink_to(file)
    user = Webgloss(tmp_path / "user")
    user("ingest", write_warc(user.folder / "a.warc", response("https://example.org/", html("Word. " * 9000))), *QUICK)
    assert "disk is full" in user.error("export", "--format", "jsonl", "--output", link, preexec_fn=little_room)
    assert (file.read_text(), set(tmp_path.iterdir())) == ("earlier", {file, link, user.folder})

    stored("export", "--format", "jsonl", "--output", link)
    assert (link.is_symlink(), file.stat().st_mode & 0o777) == (True, 0o600)
    assert file.read_text("utf-8") == stored("export", "--format", "jsonl", "--output", "/dev/stdout").stdout


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("html", "--output", "-"), "--output FOLDER"),
        (("csv", "--output", "."), "Is a directory"),
        (("csv", "--reviews-only"), "--format html"),
        (("csv", "--since", "2026-01-02", "--until", "2026-01-01"), "swap"),
    ],
)
def test_options_that_do_not_fit_are_refused(stored, options, cause):
    assert cause in stored.error("export", "--format", *options)


def test_copies_of_pages_stay_inside_the_folder(stored, tmp_path):
    stored("export", "--format", "html", "--output", tmp_path / "a" / "b" / "out")
    files = list(tmp_path.rglob("*.html"))
    assert len(files) == 3
    assert all(file.is_relative_to(tmp_path / "a" / "b" / "out" / "example.org") for file in files)


def test_a_site_owners_whole_job(webgloss, tmp_path):
    site, output = tmp_path / "site", tmp_path / "out"
    shutil.copytree(EXAMPLES / "site", site)
    lodge = (site / "lodge.html").read_text().replace("utf-8", "windows-1252").replace("good food", "a good café")
    (site / "lodge.html").write_bytes(lodge.replace("\n", "\r\n").encode("cp1252"))
    webgloss("ingest", site, "--base-url", "https://example.org/", "--item-type", "Hotel", "--taxonomy", TAXONOMY)
    report = webgloss("export", "--format", "html", "--style", "jsonld", "--reviews-only", "--output", output).stdout

    assert "lodge.html: 2 reviews" in report
    changed = {file.name for file in site.iterdir() if file.read_bytes() != (output / file.name).read_bytes()}
    assert changed == {"lodge.html"}
    marked = (output / "lodge.html").read_bytes()
    start, end = marked.index(b"<script"), marked.index(b"</script>") + len(b"</script>")
    assert (marked[:start] + marked[end:]).split() == (site / "lodge.html").read_bytes().split()
    assert marked.count(b"\n") == marked.count(b"\r\n")
    found = json.dumps(extruct.extract(marked.decode("cp1252"), syntaxes=["json-ld"]), ensure_ascii=False)
    assert found.count('"Review"') == 2
    assert "a good café" in found
    assert "the folder that was ingested" in webgloss.error("export", "--format", "html", "--output", site)


def test_a_mirror_has_each_page_in_its_place_and_each_file_with_its_mode(webgloss):
    site, output = webgloss.folder / "site", webgloss.folder / "out"
    site.mkdir()
    lodge = (EXAMPLES / "site" / "lodge.html").read_bytes()
    for name, content in {"lodge": lodge, "old.html": lodge, "z.html.gz": gzip.compress(lodge), "a.cgi": b"#!"}.items():
        (site / name).write_bytes(content)
    (site / "a.cgi").chmod(0o750)
    webgloss("ingest", site, "--base-url", "https://example.org/", *QUICK)
    (site / "old.html").unlink()

    export = ("export", "--format", "html", "--style", "jsonld", "--reviews-only", "--output", output)
    gone, unread = os.pipe()
    os.close(gone)  # as `head` does
    result = subprocess.run([*WEBGLOSS, *export], cwd=webgloss.folder, stdout=unread, stderr=subprocess.PIPE, text=True)
    os.close(unread)
    assert "prune --url https://example.org/old.html" in result.stderr
    assert sorted(file.name for file in output.iterdir()) == ["a.cgi", "lodge", "old.html", "z.html.gz"]
    assert (output / "lodge").read_bytes().count(b'"Review"') == 2
    assert gzip.decompress((output / "z.html.gz").read_bytes()).count(b'"Review"') == 2
    assert (output / "a.cgi").stat().st_mode & 0o777 == 0o750

    (output / "lodge").unlink()
    (output / "lodge").symlink_to(site / "lodge")
    assert "remove the link" in webgloss.error(*export)
    assert (site / "lodge").read_bytes() == lodge


def test_annotate_keeps_no_state_and_writes_each_format(webgloss, new_site):
    page, options = html("We flew to Brazil."), QUICK[:4]
    [record] = webgloss.lines("annotate", f"{new_site({'/': page}).url}", *options, "--explain")
    assert [(m["start"], m["end"], m["label"]) for m in record["mentions"]] == [(11, 17, "Brazil")]
    assert len(record["spots"]) == 1
    assert f"{IRI}brazil" in webgloss("annotate", "-", "--format", "rdfa", *options, input=page).stdout
    nif = Graph().parse(
        data=webgloss("annotate", "-", "--format", "nif", *options, input="To Brazil.").stdout, format="turtle"
    )
    assert (
        None,
        URIRef("http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#anchorOf"),
        Literal("Brazil"),
    ) in nif
    assert list(webgloss.folder.iterdir()) == []


def test_the_default_taxonomy_is_places(webgloss):
    record = json.loads(webgloss("annotate", "-", input="We flew from Paris to Jordan in May.").stdout)
    assert [mention["iri"] for mention in record["mentions"]] == [
        "https://sws.geonames.org/2988507/",
        "https://sws.geonames.org/248816/",
    ]
