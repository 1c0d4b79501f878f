import shutil

from msgspec import json

from support.archives import many_pages, response, write_warc
from support.commands import EXAMPLES, IRI, QUICK, TAXONOMY, entities, modelless, upserted
from support.sites import html
from webgloss import consume, load, open_workspace
from webgloss.schemas.records import Page
from webgloss.schemas.timestamps import now
from webgloss.streams.models.recipes import ModelOverrides, make_recipe
from webgloss.streams.runners.jobs import Job
from webgloss.streams.runners.worker import run_here
from webgloss.streams.stages.engine import Engine

UNRULY = """
import os, pathlib, time

def unruly(page):
    name = page.url.rpartition("/")[2]
    with (pathlib.Path(__file__).parent / "calls.txt").open("a") as calls:
        print(name, file=calls)
    print("chatter")
    if name == "raises":
        raise ValueError("no good")
    if name == "hangs":
        time.sleep(1000)
    if name == "dies":
        os.kill(os.getpid(), 9)
    if name == "strays":
        return [{"start": 0, "end": 10_000}]
    if name == "hiccups" and (pathlib.Path(__file__).parent / "calls.txt").read_text().count(name) == 1:
        os._exit(3)
    return {"tags": page.html.count("<p>"), "first": page.mentions[0].label}

def after(page):
    return sorted(page.results)
"""


def test_an_annotator_that_fails_costs_its_own_result_on_that_page(webgloss, tmp_path):
    code = tmp_path / "unruly.py"
    code.write_text(UNRULY)
    names = ["fine", "raises", "hangs", "dies", "strays", "hiccups"]
    archive = write_warc(
        tmp_path / "a.warc", *(response(f"https://example.org/{n}", html("To Brazil.")) for n in names)
    )
    result = webgloss(
        "ingest", archive, *QUICK, "--page-timeout", 2, "--annotator", f"{code}:unruly", "--annotator", f"{code}:after"
    )
    assert result.stdout == ""
    view = {url.rpartition("/")[2]: record for url, record in webgloss.view().items()}
    assert all(entities(record) == ["brazil"] for record in view.values())
    for name in ("fine", "hiccups"):
        assert view[name]["annotators"] == {"unruly": {"tags": 1, "first": "Brazil"}, "after": ["unruly"]}
    causes = {
        "raises": "error: ValueError: no good",
        "hangs": "time-out",
        "dies": "crash",
        "strays": "error: ValueError: the span",
    }
    for name, cause in causes.items():
        assert view[name]["annotators"] == {"after": []}
        assert view[name]["annotator_failures"]["unruly"].startswith(cause)
    assert sorted((tmp_path / "calls.txt").read_text().split()) == sorted(names + names[1:])
    status = webgloss.status()
    assert (sum(status["annotator_failures"].values()), status["dead_letters"]) == (4, 0)


def test_editing_an_annotator_shows_in_the_diff(webgloss, tmp_path):
    code = tmp_path / shutil.copy(EXAMPLES / "prices.py", tmp_path)
    for name in ("a", "b"):
        (tmp_path / f"{name}.html").write_text(html("The boat costs $1,250.50, or €900."))
    webgloss("ingest", tmp_path / "a.html", *QUICK, "--annotator", f"{code}:prices")
    [record] = webgloss.view().values()
    assert record["annotators"]["prices"][0] == {
        "start": 15,
        "end": 24,
        "text": "$1,250.50",
        "value": {"currency": "$", "amount": 1250.5},
    }
    assert "€900" in webgloss("export", "--format", "csv").stdout
    assert '"€900"' in webgloss("export", "--format", "turtle").stdout

    code.write_text(code.read_text().replace("€", ""))
    assert "run: webgloss replay" in webgloss("ingest", tmp_path / "b.html").stderr
    assert [len(record["annotators"]["prices"]) for record in webgloss.view().values()] == [2, 2]
    webgloss("replay")
    assert [(c["change"], c["annotator"], c["text"]) for c in webgloss.lines("diff", "--json")] == [
        ("removed", "prices", "€900")
    ] * 2
    webgloss("replay", "--drop-annotator", "prices")
    assert [record["annotators"] for record in webgloss.view().values()] == [{}, {}]


def test_an_entry_point(webgloss, tmp_path):
    (tmp_path / "counting.py").write_text("def words(page):\n    return len(page.text.split())\n")
    (info := tmp_path / "counting-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: counting\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[webgloss.annotators]\nlength = counting:words\n")
    (tmp_path / "a.txt").write_text("One, two, three.")
    assert "no annotator 'length' is installed" in webgloss.error(
        "annotate", tmp_path / "a.txt", *QUICK[:2], "--annotator", "length"
    )
    webgloss.env = {"PYTHONPATH": str(tmp_path)}
    assert webgloss.lines("annotate", tmp_path / "a.txt", *QUICK[:2], "--annotator", "length")[0]["annotators"] == {
        "length": 3
    }


def test_an_annotator_that_does_not_load_is_not_stored(webgloss, tmp_path):
    (tmp_path / "broken.py").write_text("\ndef f(page:\n")
    (tmp_path / "a.txt").write_text("Brazil")
    assert "line 2" in webgloss.error("ingest", tmp_path / "a.txt", *QUICK, "--annotator", f"{tmp_path}/broken.py:f")
    assert webgloss.count("models") == 0


def test_one_page_with_annotators_that_hang_clash_or_return_odd_keys(webgloss, tmp_path):
    for name in ("one", "two"):
        (tmp_path / f"{name}.py").write_text(
            "def counts(page): return {1: 2}\ndef hangs(page):\n    while True: pass\n"
        )
    options = "annotate", "-", *QUICK[:2], "--annotator", f"{tmp_path}/one.py:counts"
    result = webgloss(*options, "--annotator", f"{tmp_path}/one.py:hangs", "--page-timeout", 2, input="Brazil")
    assert '"annotators":{"counts":{"1":2}}' in result.stdout
    assert "hangs failed (time-out" in result.stderr
    assert "rename one" in webgloss.error(*options, "--annotator", f"{tmp_path}/two.py:counts", input="Brazil")


SERVICE = """
import pathlib

HERE = pathlib.Path(__file__).parent

def note(name, page):
    with (HERE / "calls.txt").open("a") as calls:
        print(name, page.url[-1], file=calls)

def paid(page):
    note("paid", page)
    return 1

def tone(page):
    note("tone", page)
    if (HERE / "down").exists() and page.url.endswith("0"):
        raise ConnectionError("the service is down")
    return {"label": "Very glad", "stars": 4.0}

def after(page):
    return sorted(page.results)
"""


def test_retry_runs_a_failed_annotator_again_and_its_value_can_be_searched_for(webgloss, tmp_path):
    (code := tmp_path / "service.py").write_text(SERVICE)
    (tmp_path / "down").touch()
    options = [f"--annotator={code}:{name}" for name in ("paid", "tone", "after")]
    webgloss("ingest", many_pages(tmp_path / "a.warc", 2), *QUICK, *options)
    assert "still fails on 1 page" in webgloss("retry").stderr
    for name in ("down", "calls.txt"):
        (tmp_path / name).unlink()
    assert "Retried 1 page; 0 dead letters left." in webgloss("retry").stderr
    assert (tmp_path / "calls.txt").read_text() == "tone 0\n"
    view, reader = webgloss.view(), open_workspace(webgloss.workspace)
    assert [(page["annotators"]["after"], page["annotator_failures"]) for page in view.values()] == [
        (["paid", "tone"], {})
    ] * 2
    assert upserted(consume("current", workspace=webgloss.workspace)) == modelless(view)
    assert [each["cause"] for each in consume("changes", workspace=webgloss.workspace)] == ["page", "page", "model"]
    assert [each["change"] for each in reader.changes()] == ["new", "new"]
    for query, hits in {'span:tone="very GLAD"': 2, "span:tone=4": 2, "span:tone=sad": 0, "span:paid": 2}.items():
        assert len(reader.search(query)) == len(reader.changes(query=query)) == hits


def test_a_span_with_an_iri_is_a_mention(webgloss, tmp_path):
    (code := tmp_path / "links.py").write_text(
        "from webgloss import Span\n"
        f"def links(page): return [Span(0, 6, iri='{IRI}capybara'), Span(10, 23, iri='https://other.example/x')]\n"
        "def typo(page): return Span(0, 6, iri='capibara')\n"
    )
    (taxonomy := tmp_path / "taxonomy.csv").write_text((EXAMPLES / "taxonomy.csv").read_text())
    (tmp_path / "a.txt").write_text("Rodent in Brazil's west, far from Coventry.")
    options = "--taxonomy", taxonomy, *QUICK[2:], f"--annotator={code}:links", f"--annotator={code}:typo"
    webgloss("ingest", tmp_path / "a.txt", *options)
    [record] = webgloss.view().values()
    assert entities(record) == ["capybara", "https://other.example/x", "coventry"]
    assert "'capibara', is neither an IRI nor an id" in record["annotator_failures"]["typo"]
    reader = open_workspace(webgloss.workspace)
    assert reader.search('class:"animal"')
    assert reader.search("entity:<https://other.example/x>")

    webgloss("replay", "--drop-annotator", "typo")
    taxonomy.write_text(taxonomy.read_text().replace(f",{record['mentions'][0]['label']},", ",water hog,"))
    webgloss("replay")
    assert next(reader.records())["mentions"][0]["label"] == "water hog"


def test_a_model_keeps_the_local_modules_that_its_annotator_imports(tmp_path):
    (tmp_path / "kit").mkdir()
    (tmp_path / "kit" / "words.py").write_text("WORD = 'old'\n")
    (tmp_path / "kit" / "inner.py").write_text("from .words import WORD\n")
    (tmp_path / "middle.py").write_text("def word():\n    import kit.inner\n    return kit.inner.WORD\n")
    (tmp_path / "json.py").write_text("raise SystemExit\n")
    (tmp_path / "a.py").write_text("import json\nfrom middle import word\n\ndef f(page):\n    return word()\n")
    old = load(TAXONOMY, filter="none", annotator=f"{tmp_path}/a.py:f")
    (tmp_path / "kit" / "words.py").write_text("WORD = 'new'\n")
    new = load(TAXONOMY, filter="none", annotator=f"{tmp_path}/a.py:f")
    after, before = new.annotate("Brazil"), old.annotate("Brazil")
    assert (before["annotators"], after["annotators"]) == ({"f": "old"}, {"f": "new"})
    assert before["model"] != after["model"]


BATCHED = """
class Sizes:
    made = 0

    def __init__(self):
        Sizes.made += 1

    def batch(self, pages):
        return [[Sizes.made, len(pages), page.url] for page in pages if page.url != "bad"]
"""


def test_a_class_is_made_once_and_takes_batches_of_which_a_bad_page_costs_only_itself(tmp_path):
    (tmp_path / "b.py").write_text(BATCHED)
    overrides = ModelOverrides(taxonomy=(TAXONOMY,), filter="none", annotator=(f"{tmp_path}/b.py:Sizes",))
    engine = Engine(make_recipe(overrides).bundle)

    def results(*urls):
        jobs = [Job(json.encode(Page.of(url, now(), b"Brazil")), engine.model.id) for url in urls]
        records = [json.decode(each.value) for each in run_here(engine, jobs) if each.topic == "annotations"]
        return [each["annotators"].get("Sizes") or each["annotator_failures"]["Sizes"] for each in records]

    assert results("a", "b", "c") == [[1, 3, "a"], [1, 3, "b"], [1, 3, "c"]]
    cause = "error: ValueError: `batch` must return one result for each page, and gave 0 for 1"
    assert results("a", "bad", "c") == [[1, 1, "a"], cause, [1, 1, "c"]]
