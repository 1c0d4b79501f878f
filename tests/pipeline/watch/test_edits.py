from pathlib import Path

import pytest

from webgloss.pipeline.watch import project_edits
from webgloss.pipeline.watch.list_edits import NameList
from webgloss.pipeline.watch.project import read_project
from webgloss.pipeline.watch.rewriting import rewrite
from webgloss.schemas.errors import WebglossError
from webgloss.taxonomy.options import TaxonomyOptions

PROJECT = """# Our market
taxonomy = [
  "names.csv",  # from sales
]

# The rival
[[source]]
url = "127.0.0.1:1/a"  # their prices
ignore = [
  '[x]',
]

[[alert]]
to = "json://localhost"

# The second
[[source]]
  url = 'http://127.0.0.1:1/b'
  select = "#old"  # may move
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("webgloss.toml").write_text(PROJECT)


@pytest.mark.parametrize(("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16")])
def test_edits_keep_the_rest_of_the_project(newline, encoding):
    def saved(text):
        return text.replace("\n", newline).encode(encoding)

    (file := Path("webgloss.toml")).write_bytes(saved(PROJECT))
    project_edits.set_in_source("http://127.0.0.1:1/a", "paused", True, was=None)
    project_edits.set_in_source("http://127.0.0.1:1/b", "select", 'a[href="#"]', was="#old")
    assert file.read_bytes() == saved(
        PROJECT.replace("]',\n]\n", "]',\n]\npaused = true\n").replace('"#old"', '"a[href=\\"#\\"]"')
    )
    with pytest.raises(WebglossError, match="edited meanwhile"):
        project_edits.set_in_source("http://127.0.0.1:1/b", "select", "#old", was="#stale")
    project_edits.set_in_source("http://127.0.0.1:1/b", "select", "#old", was='a[href="#"]')
    project_edits.set_in_source("http://127.0.0.1:1/a", "paused", None, was=True)
    project_edits.remove_source(project_edits.add_source("127.0.0.1:1/c", 0, "1h", allow_private=False))
    assert file.read_bytes() == saved(PROJECT)
    project_edits.remove_source("http://127.0.0.1:1/a")
    assert [source.url for source in read_project().sources] == ["http://127.0.0.1:1/b"]
    assert "# The second" in file.read_text(encoding)


@pytest.mark.parametrize("address", ["127.0.0.1:2", "localhost:1", "http://[::1]:1/", "http://2130706433:2/"])
def test_a_form_adds_no_private_address(address):
    with pytest.raises(WebglossError, match=r"private address|not an http"):
        project_edits.add_source(address, 0, "1h", allow_private=False)
    assert Path("webgloss.toml").read_text() == PROJECT


def test_a_source_on_a_new_host_is_not_trusted_later():
    project_edits.add_source("127.0.0.1:2", 0, "1h", allow_private=True)
    assert read_project().sources[-1].public_only


def test_a_letter_that_the_files_encoding_lacks_is_named():
    Path("webgloss.toml").write_bytes(content := f"# Zoë née Müller, à côté de l'église\n{PROJECT}".encode("cp1252"))
    with pytest.raises(WebglossError, match="has no '価格': save it as UTF-8"):
        project_edits.set_in_source("http://127.0.0.1:1/b", "select", "#価格", was="#old")
    assert Path("webgloss.toml").read_bytes() == content


def test_an_edit_made_meanwhile_stays():
    file = Path("webgloss.toml")
    with pytest.raises(WebglossError, match="edited meanwhile"):
        rewrite(file, lambda text, encode: file.write_text("# theirs") and encode("# ours"))
    assert file.read_text() == "# theirs"


@pytest.mark.parametrize(
    ("before", "after", "encoding"),
    [
        (
            'Our list\r\n"Name";Class;Notes\r\n"Zorvex";rival;"Zoë; née\nMüller"\r\nQuillon;rival;',
            'Our list\r\n"Name";Class;Notes;aliases\r\n"Zorvex";rival;"Zoë; née\nMüller";Zörv\r\nQuillon;rival;\r\n\'+Plus, Inc;rival;;\r\n',
            "cp1252",
        ),
        (
            'name,aliases,class\nZorvex,"ZX, Zorv",rival\n',
            'name,aliases,class\nZorvex,ZX|Zorv|Zörv,rival\n"\'+Plus, Inc",,rival\n',
            "utf-8-sig",
        ),
    ],
)
def test_a_name_and_an_alias_go_into_the_list(before, after, encoding):
    Path("names.csv").write_bytes(before.encode(encoding))
    assert NameList(read_project(), TaxonomyOptions()).add_alias("zorvex", "Zörv") == "names.csv"
    assert NameList(read_project(), TaxonomyOptions()).add_name("+Plus, Inc", "rival") == "names.csv"
    assert Path("names.csv").read_bytes().decode(encoding) == after


def test_a_list_that_cannot_be_edited_gets_additions():
    Path("webgloss.toml").write_text('taxonomy = "names.ttl"  # ours\n')
    Path("names.ttl").write_text('<urn:x:z> <http://www.w3.org/2004/02/skos/core#prefLabel> "Zorvex" .\n')
    NameList(read_project(), TaxonomyOptions()).add_alias("Zorvex", "Zorv")
    NameList(read_project(), TaxonomyOptions()).add_name("Quillon", "")
    assert Path("webgloss.toml").read_text() == 'taxonomy = ["names.ttl", "additions.csv"]  # ours\n'
    concepts = NameList(read_project(), TaxonomyOptions()).taxonomy.concepts
    assert sorted(concept.labels for concept in concepts.values()) == [("Quillon",), ("Zorvex", "Zorv")]


def test_an_unused_column_is_named():
    Path("names.csv").write_text("Name,Products,Alias 2,\nZorvex,Pump,ZX,\n")
    [notice] = NameList(read_project(), TaxonomyOptions()).notices
    assert notice.startswith("names.csv: the column 'Products' is not used. To make one count, head it `aliases`")
