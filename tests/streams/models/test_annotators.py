import shutil

from support.archives import response, write_warc
from support.commands import EXAMPLES, QUICK, entities
from support.sites import html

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
    result = webgloss(*options, "--annotator", f"{tmp_path}/one.py:hangs", "--page-timeout", 0.5, input="Brazil")
    assert '"annotators":{"counts":{"1":2}}' in result.stdout
    assert "hangs failed (time-out" in result.stderr
    assert "rename one" in webgloss.error(*options, "--annotator", f"{tmp_path}/two.py:counts", input="Brazil")
