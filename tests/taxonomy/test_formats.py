import bz2
import gzip
import io
import json
import resource
import subprocess
import sys
import zipfile

import pytest

from webgloss.schemas.errors import WebglossError
from webgloss.taxonomy.loading import compile_taxonomy
from webgloss.taxonomy.options import TaxonomyOptions
from webgloss.taxonomy.taxonomy import Taxonomy

WD, OBO = "http://www.wikidata.org/entity/", "http://purl.obolibrary.org/obo/"
SKOS = "@prefix s: <http://www.w3.org/2004/02/skos/core#> . @prefix : <urn:c:> .\n"
FOOD = SKOS + ':1 s:prefLabel "bread"@en, "pain"@fr, "Brot"@de . :2 s:prefLabel "tea"@en ; s:altLabel "chai" .'
TABLE = "id,label,popularity\n1,Zorvex,1.1250\n2,Müller Foods,30"
ROWS = [["id", "label", "popularity"], [1, "Zorvex", 1.125], [2, "Müller Foods", 30]]


@pytest.fixture
def compiled(tmp_path):
    def compile_file(name, content, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return compile_taxonomy([str(tmp_path / name)], TaxonomyOptions(**options))

    return compile_file


@pytest.fixture
def tree(compiled):
    """Each concept's IRI, with its labels and its parents' labels."""

    def load(*file, **options):
        taxonomy = Taxonomy.from_bytes(compiled(*file, **options).content)
        return {
            iri: (c.labels, [*map(taxonomy.label, c.parents)]) for iri, c in taxonomy.concepts.items() if not c.is_class
        }

    return load


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(content := io.BytesIO(), "w", method) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def xlsx(**sheets):
    def cell(value):
        return f'<c t="inlineStr"><is><t>{value}</t></is></c>' if isinstance(value, str) else f"<c><v>{value}</v></c>"

    office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    listed = "".join(f'<sheet name="{name}" sheetId="{n}" r:id="{name}"/>' for n, name in enumerate(sheets, 1))
    links = "".join(
        f'<Relationship Id="{name}" Type="{office}/worksheet" Target="worksheets/{name}.xml"/>' for name in sheets
    )
    cells = {name: "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows) for name, rows in sheets.items()}
    return zipped(
        {
            "_rels/.rels": f'<Relationships><Relationship Id="1" Type="{office}/officeDocument" Target="xl/workbook.xml"/></Relationships>',
            "xl/workbook.xml": f'<workbook xmlns:r="{office}"><sheets>{listed}</sheets></workbook>',
            "xl/_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>",
            **{
                f"xl/worksheets/{name}.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>"
                for name, rows in cells.items()
            },
        }
    )


def ods(rows):
    def cell(value):
        kind = (
            'office:value-type="string"'
            if isinstance(value, str)
            else f'office:value-type="float" office:value="{value}"'
        )
        return f"<table:table-cell {kind}><text:p>{value}</text:p></table:table-cell>"

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f'<office:spreadsheet><table:table table:name="A">{body}</table:table></office:spreadsheet>',
        }
    )


@pytest.mark.parametrize(
    ("name", "content", "notice"),
    [
        ("a.xlsx", xlsx(Brands=ROWS), None),
        ("a.xlsx", xlsx(Notes=[["Made in May"]], Brands=ROWS[:2], More=[ROWS[0], ROWS[2]]), "'Notes'"),
        ("a.ods", ods(ROWS), None),
        ("a.zip", zipped({"README.txt": "Hello", "list/a.csv": TABLE, "__MACOSX/._a.csv": ""}), None),
        ("a.zip", zipped({"a.xlsx": xlsx(Brands=ROWS)}), None),
        ("a.csv.bz2", bz2.compress(TABLE.encode()), None),
        ("a.csv", f"```csv\n{TABLE}\n```\n", None),
        ("a.csv", TABLE.replace("\n", "\0\n"), None),
        ("a.csv", TABLE.encode("cp1252"), "windows-1252"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_table_in_any_wrapping(compiled, name, content, notice):
    found = compiled(name, content)
    assert found.content == compiled("clean.csv", TABLE).content
    assert [notice in each for each in found.notices] == [True] * bool(notice)


def test_an_option_overrides_the_encoding(compiled):
    assert compiled("a.csv", TABLE.encode("mac_roman"), encoding="mac_roman") == compiled("b.csv", TABLE)


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.tsv", "<urn:c:1>\trock art\t12.3\n<urn:c:2>\tflint axe\n", {}),
        ("a.tsv", "Our subjects\n\n<urn:c:1>\trock art\n<urn:c:2>\tflint axe\n", {}),
        ("a.csv", "urn:c:1,rock art\nurn:c:2,flint axe", {}),
        ("a.csv", "uri,Heading\nurn:c:1,rock art\nurn:c:2,flint axe", {"label_column": "heading"}),
        ("a.csv", "urn:c:1,x,rock art\nurn:c:2,y,flint axe", {"label_column": "3"}),
    ],
)
def test_tables_without_our_headers(tree, name, content, options):
    assert tree(name, content, **options) == {"urn:c:1": (("rock art",), []), "urn:c:2": (("flint axe",), [])}


@pytest.mark.parametrize(("first", "count", "notice"), [("Brand", 1, "read as a heading"), ("Acme", 2, "no header")])
def test_the_first_row_of_a_lone_column_is_explained(compiled, tree, first, count, notice):
    assert len(tree("a.csv", f"{first}\nZorvex")) == count
    assert notice in compiled("a.csv", f"{first}\nZorvex").notices[0]


def test_labels_that_are_paths(tree):
    found = tree("a.txt", "# Version 1\n1 - Garden\n2 - Garden > Tools > Rakes\n3 - Garden > Tools > Spades")
    assert found["urn:webgloss:concept:2"] == (("Rakes",), ["Tools"])
    assert "# Version 1" not in str(found)


def test_obo(tree):
    text = """format-version: 1.2
[Term]
id: XO:1
name: plant organ
[Term]
id: XO:2
name: tap root ! a comment
def: "A \\"main\\" root." [isbn 1]
synonym: "primary root" EXACT []
synonym: "root" BROAD []
is_a: XO:1 {source="x"} ! plant organ
[Term]
id: XO:3
name: old root
is_obsolete: true
[Typedef]
id: part_of
name: part of"""
    assert tree("a.obo", text) == {
        OBO + "XO_1": (("plant organ",), []),
        OBO + "XO_2": (("tap root", "primary root"), ["plant organ"]),
    }
    spaced = text.replace("\n", '\nidspace: XO https://example.org/xo/ "Ours"\n', 1)
    assert tree("b.obo", spaced)["https://example.org/xo/2"][1] == ["plant organ"]


def test_owl_xml(tree):
    label = '<AnnotationAssertion><AnnotationProperty abbreviatedIRI="rdfs:label"/><IRI>#{}</IRI><Literal xml:lang="en">{}</Literal></AnnotationAssertion>'
    text = f"""<?xml version="1.0"?><!-- saved --><Ontology xmlns="http://www.w3.org/2002/07/owl#" xml:base="urn:o">
    <Declaration><ObjectProperty IRI="#p"/></Declaration><SubClassOf><Class IRI="#b"/><Class IRI="#a"/></SubClassOf>
    {label.format("a", "tool")}{label.format("b", "wrench")}{label.format("p", "turns")}</Ontology>"""
    assert tree("a.owl", text) == {"urn:o#a": (("tool",), []), "urn:o#b": (("wrench",), ["tool"])}


ITEM = {
    "type": "item",
    "id": "Q42",
    "labels": {"en": {"value": "Douglas Adams"}},
    "claims": {"P31": [{"mainsnak": {"snaktype": "somevalue"}}]},
}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps({"entities": {"Q42": ITEM}})),
        ("a.json", f"[\n{json.dumps(ITEM)},\n{json.dumps(ITEM | {'type': 'property', 'id': 'P31'})},\n"),
        ("a.csv", f"item,itemLabel,population\n{WD}Q42,Douglas Adams,http://www.wikidata.org/.well-known/genid/01"),
        (
            "a.ttl",
            f"""@prefix : <http://schema.org/> . <{WD}Q42> a <http://wikiba.se/ontology#Item> ; :name "Douglas Adams"@en .
            <https://en.wikipedia.org/wiki/A> a :Article ; :about <{WD}Q42> ; :name "Douglas Adams"@en .
            <{WD}P31> a <http://wikiba.se/ontology#Property> ; :name "instance of"@en .""",
        ),
    ],
)
def test_wikidata_as_it_is_downloaded(tree, name, content):
    assert tree(name, content) == {WD + "Q42": (("Douglas Adams",), [])}


def test_a_cycle_is_a_notice(compiled, tree):
    text = SKOS + ':a s:prefLabel "hens" ; s:broader :b . :b s:prefLabel "eggs" ; s:broader :a .'
    assert tree("a.ttl", text) == {"urn:c:a": (("hens",), ["eggs"]), "urn:c:b": (("eggs",), [])}
    assert "'eggs' under 'hens'" in compiled("a.ttl", text).notices[0]


def test_the_user_chooses_the_languages_matched_and_shown(compiled):
    def read(**options):
        taxonomy = Taxonomy.from_bytes(compiled("a.ttl", FOOD, **options).content)
        return [
            (c.label, {(each.text, each.language) for each in taxonomy.labels(c)}) for c in taxonomy.concepts.values()
        ]

    assert read(languages=("fr-CA",)) == [("pain", {("pain", "fr")}), ("tea", {("chai", "fr")})]
    assert read(display_language="de")[0] == ("Brot", {("Brot", "de"), ("bread", "en"), ("pain", "fr")})


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv", "Country,Company\nUK,Acme", {}, "--label-column 'Company'"),
        ("a.csv", "Country,Company\nUK,Acme", {"label_column": "Firm"}, "no column is headed 'Firm'"),
        ("a.csv", "Brand,kind\nShell,name", {}, "--label-column 'Brand'"),
        ("a.tsv", "urn:c:1\trock art\nurn:c:2\t", {}, "line 2: the row has no label"),
        ("a.csv", TABLE, {"encoding": "klingon"}, "check --encoding"),
        ("a.csv", TABLE, {"languages": ("German",)}, "no language tag"),
        ("a.ttl", FOOD, {"display_language": "fi"}, "one of de, en, fr"),
        ("a.ttl", SKOS + ':1 s:prefLabel "tea"@en .', {"languages": ("fi",)}, "no labels in 'fi'"),
        ("a.ttl", (SKOS + ':1 s:prefLabel "thé" .').encode("latin-1"), {}, "line 2: the text is not UTF-8"),
        ("a.txt", "%PDF-1.7\nlabel", {}, "a PDF"),
        ("a.docx", zipped({"word/document.xml": ""}), {}, "a Word document"),
        ("a.zip", zipped({"a.csv": TABLE, "b.csv": TABLE}), {}, r"zip of 2 files \(a.csv, b.csv\)"),
        ("a.xls", b"\xd0\xcf\x11\xe0" + bytes(600), {}, "no workbook"),
        ("a.ttl", "<!DOCTYPE html>\n<html><title>Not found</title>", {}, "a web page"),
        ("a.xml", '<collection xmlns="http://www.loc.gov/MARC21/slim"/>', {}, "MARCXML"),
        ("a.xml", "<terms><term>tea</term></terms>", {}, "XML but not RDF"),
        ("a.json", '[{"label": "tea"}]', {}, "JSON but not JSON-LD"),
        ("a.txt", "Prefix(:=<urn:c:>)\nOntology()", {}, "functional syntax"),
        ("a.yaml", "tea:\n  - green", {}, "YAML"),
        ("a.xyz", "tea\ncoffee", {}, "no format that webgloss reads"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_refusal_names_the_format_or_the_option(compiled, name, content, options, message):
    with pytest.raises(WebglossError, match=message):
        compiled(name, content, **options)


@pytest.mark.parametrize(
    "content",
    [
        "Level 1,Level 2,Level 3\nGarden,,\nGarden,Tools,\nGarden,Tools,Rakes\nGarden,Seeds,",
        "Tier 1;Tier 2;Tier 3\nGarden;;\n;Tools;\n;;Rakes\n;Seeds;",
        "Category,Subcategory,Sub-subcategory\nGarden,Tools,Rakes\nGarden,Seeds,-",
        "1,Garden,,\n2,Garden,Tools,\n3,Garden,Tools,Rakes\n4,Garden,Seeds,",
        "label\n/Garden\n/Garden/Tools/Rakes\n/Garden/Seeds",
        "label\nGarden\nGarden/Tools\nGarden/Tools/Rakes\nGarden/Seeds",
    ],
)
def test_levels_in_columns_or_between_slashes(tree, content):
    found = {labels[0]: parents for labels, parents in tree("a.csv", content).values()}
    assert (found["Rakes"], found["Seeds"]) == (["Tools"], ["Garden"])


def test_a_slash_inside_labels_makes_no_path(tree):
    assert [labels[0] for labels, _ in tree("a.csv", "label\nAC/DC\nTCP\nTCP/IP").values()] == [
        "AC/DC",
        "TCP",
        "TCP/IP",
    ]


def test_a_tiny_file_that_would_take_gigabytes_is_refused_under_a_cap_on_memory(tmp_path):
    def workbook(cells, **parts):
        book = zipfile.ZipFile(io.BytesIO(xlsx(List=ROWS)))
        sheet = {"xl/worksheets/List.xml": f"<worksheet><sheetData>{cells}</sheetData></worksheet>"}
        return zipped({name: book.read(name) for name in book.namelist()} | sheet | parts)

    layer = gzip.compress(b"a" * 10_000_000)
    long_text = {"xl/sharedStrings.xml": f"<sst><si><t>{'a' * 1_000_000}</t></si></sst>"}
    files = {
        "corner.xlsx": workbook('<row><c r="A1"><v>1</v></c><c r="XFD1048576"><v>1</v></c></row>'),
        "wide.xlsx": workbook('<row><c r="A1"><v>1</v></c><c r="ZZ100000"><v>1</v></c></row>'),
        "shared.xlsx": workbook('<row><c t="s"><v>0</v></c></row>' * 5000, **long_text),
        "layers.zip": zipped({f"{n}.ttl.gz": layer for n in range(300)}),
        "one.zip": zipped({"a.csv": b"a" * 20_000_000}),
        "bzip2.zip": zipped({"a.csv": TABLE}, zipfile.ZIP_BZIP2),
        "a.csv.gz": layer * 100,
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    script = """
import sys
from webgloss.schemas.errors import WebglossError
from webgloss.taxonomy.formats.containers import sheets, unpacked
for name in sys.argv[1:]:
    try:
        [sheets(content, name) for _, content in unpacked(open(name, "rb").read(), name)]
    except WebglossError as error:
        print(error)
"""
    said = subprocess.check_output(
        [sys.executable, "-c", script, *files],
        cwd=tmp_path,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (800 * 2**20,) * 2),
    )
    causes = ["stray cell"] * 3 + ["unpacks to more than"] * 2 + ["bzip2", "unpacks to more than"]
    for line, name, cause in zip(said.splitlines(), files, causes, strict=True):
        assert line.startswith(name) and cause in line
