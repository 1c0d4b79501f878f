import gzip
import socket

import pytest
import rdflib
from msgspec.structs import replace

from webgloss.schemas.errors import WebglossError
from webgloss.taxonomy.loading import DEFAULT_SOURCE, compile_taxonomy
from webgloss.taxonomy.options import TaxonomyOptions
from webgloss.taxonomy.taxonomy import Concept, Taxonomy

EX, ID = "http://example.org/", "urn:webgloss:concept:"
PREFIXES = """@prefix : <http://example.org/> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
"""
SKOS = f"""{PREFIXES}
:scheme a skos:ConceptScheme ; skos:prefLabel "Everything" .
:city skos:prefLabel "city" .
:bavaria a skos:Concept ; skos:prefLabel "Bavaria" ; skos:narrower :munich .
:munich skos:prefLabel "München"@de, "Munich"@en-GB ; skos:altLabel "Minga" ; skos:hiddenLabel "Munchen" ;
    skos:broader :city ; skos:definition "a city" ; :population 1500000 ; :visitors 7 .
"""
TABLE = 'id,label,aliases,parent,popularity\nnestle,Nestlé,"Nestlé, S.A.|NESN",company,1200\nkitkat,KitKat,,Nestlé,\n'
RDF_XML = """<!DOCTYPE rdf:RDF [{}]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#">
<rdf:Description rdf:about="&ex;a"><rdfs:label>Acme</rdfs:label></rdf:Description></rdf:RDF>"""


@pytest.fixture
def compiled(tmp_path):
    def compile_files(popularity=None, **files):
        paths = [tmp_path / name.replace("_", ".") for name in files]
        for path, content in zip(paths, files.values(), strict=True):
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return compile_taxonomy([str(path) for path in paths], TaxonomyOptions(popularity)).content

    return compile_files


@pytest.fixture
def load(compiled):
    return lambda **files: Taxonomy.from_bytes(compiled(**files))


def classes(taxonomy):
    return {concept.label for concept in taxonomy.concepts.values() if concept.is_class}


def test_skos(load):
    taxonomy = load(a_ttl=SKOS)
    parents = (EX + "bavaria", EX + "city")
    munich = Concept(EX + "munich", "Munich", parents, 1_500_000, "a city", ("Minga", "München"), ("Munchen",))
    assert replace(taxonomy.concepts[EX + "munich"], matched=()) == munich
    assert (len(taxonomy.concepts), classes(taxonomy)) == (3, {"city"})
    assert taxonomy.named("MÜNCHEN") == taxonomy.named("Munchén") == [EX + "munich"]
    assert load(a_ttl=SKOS, popularity="visitors").concepts[EX + "munich"].popularity == 7


@pytest.mark.parametrize(
    ("name", "syntax"), [("a_rdf", "xml"), ("a_nt", "nt"), ("a_jsonld", "json-ld"), ("a_owl", "ttl")]
)
def test_every_syntax_gives_the_same_bytes(compiled, name, syntax):
    text = rdflib.Graph().parse(data=SKOS).serialize(format=syntax)
    assert compiled(**{name: text}) == compiled(**{name + "_gz": gzip.compress(text.encode())}) == compiled(b_ttl=SKOS)


def test_owl_classes_with_instances_are_not_answers(load):
    taxonomy = load(
        a_ttl=f"""{PREFIXES} :Feline a owl:Class ; rdfs:label "Felidae" ; rdfs:subClassOf :Mammal, owl:Thing, [] .
        :Mammal a owl:Class ; rdfs:label "Mammalia" . :Rodent a owl:Class ; rdfs:label "rodent" .
        :eats a owl:ObjectProperty ; rdfs:label "eats" . :old rdfs:label "Old" ; owl:deprecated true .
        :tom a :Feline, owl:NamedIndividual ; xl:prefLabel [ xl:literalForm "Tom" ] ."""
    )
    assert [taxonomy.label(iri) for iri in taxonomy.ancestors(EX + "tom")] == ["Felidae", "Mammalia"]
    assert {c.label for c in taxonomy.concepts.values() if not c.is_class} == {"Tom", "rodent"}


def test_related_concepts_and_collections(load):
    taxonomy = load(
        a_ttl=f"""{PREFIXES} :a skos:prefLabel "tea" ; skos:related :b, :elsewhere . :b skos:prefLabel "cups" .
        :all a skos:Collection ; skos:prefLabel "Kitchen" ; skos:member :a, :ware .
        :ware a skos:OrderedCollection ; skos:prefLabel "Ware" ; skos:memberList ( :b :all ) ."""
    )
    assert {c.label: c.related for c in taxonomy.concepts.values()} == {"tea": (EX + "b",), "cups": (EX + "a",)}
    both = (EX + "a", EX + "b")
    assert {c.label: c.members for c in taxonomy.collections.values()} == {"Kitchen": both, "Ware": both}


def test_a_common_noun_over_names_is_a_class(load):
    table = """label,parent,spot
    Person,\nAda Lovelace,Person\nTurkey,\nAnkara,Turkey\nenergy,\nsolar power,energy
    Shell,,yes\nV-Power,Shell\nBenelux,,no\nBelgium,Benelux\nVolvo,Car makers\nAnimal,\nJaguar,Animal\ncat,Animal"""
    assert classes(load(a_csv=table)) == {"Person", "Animal", "Benelux", "Car makers"}


@pytest.mark.parametrize(
    "saved",
    [
        TABLE.replace("\n", "\r\n").encode("utf-8-sig"),
        TABLE.replace("\n", "\r"),
        TABLE.replace("1200", "1.200E+03").replace("KitKat", "KitKat\0"),
        TABLE.replace("é", "e\u0301"),
        "Our brands;;\n\nID;Label;Alt Labels;Parent;Notes;Popularity\n;;;\nkitkat;KitKat;;nestle;x;n/a\n"
        "nestle; Nestlé ;NESN | Nestlé, S.A.;company;;1.200\n",
        "id\tname\talias\talias\tbroader\tsitelinks\nkitkat\tKitKat\t\t\tnestlé\nnestle\tNestlé\tNESN\t"
        "Nestlé, S.A.\tcompany\t1,200".encode("utf-16"),
    ],
)
def test_tables_as_people_save_them(compiled, saved):
    assert compiled(a_csv=saved) == compiled(b_csv=TABLE)


@pytest.mark.parametrize(
    ("saved", "clean"),
    [
        ("Name (required),Alias 1,Alias 2\nAcme,AC,ACME Co", "label,aliases\nAcme,AC|ACME Co"),
        ("skos:prefLabel@en,skos:altLabel@de\nMunich,Minga", "Name (en),alias_de\nMunich,Minga"),
        (f"id,uri,name,label\n7,{EX}a,acme_co,Acme", f"id,label,aliases\n{EX}a,Acme,acme_co"),
        (f"id,label\n<{EX}a b>,Acme", f"id,label\n{EX}a%20b,Acme"),
        ("label,parent\nAcme,tools\nlabel,parent\nZorb,tools", "label,parent\nAcme,tools\nZorb,tools"),
        ("id,label,aliases,parent,description,requires\nNULL,Acme,n/a,-,\\N,none", "label\nAcme"),
        ("id,label,parent\n1,tools,0\n2,Acme,1.0", "id,label,parent\n1,tools,\n2,Acme,1"),
        ("id,label,parent\n1.0,tools,\n2.0,Acme,1", "id,label,parent\n1,tools,\n2,Acme,1"),
        (f"uri,id,label,parent\n{EX}a,1,A,\n{EX}b,2,B,1.0", f"id,label,parent\n{EX}a,A,\n{EX}b,B,A"),
        ("label,popularity\nA,0.5\nB,1.250", "label,popularity\nA,0.5\nB,1.25"),
        ("label;spot\nShell;WAHR\nV-Power;FALSCH", "label,spot\nShell,yes\nV-Power,no"),
        ("label\nAcme,\nZorb,", "label\nAcme\nZorb"),
        ("label,coord\nParis,Point(2.35 48.85)", "label,lat,lon\nParis,48.85,2.35"),
        (f'?item\t?itemLabel\n<{EX}Q1>\t"Acme"@en', f"id,label\n{EX}Q1,Acme"),
        ("sitelinks,firmLabel,firm\n9,Acme,wd:Q1", "id,label,popularity\nwd:Q1,Acme,9"),
    ],
)
def test_tables_as_other_programs_write_them(compiled, saved, clean):
    assert compiled(a_csv=saved) == compiled(b_csv=clean)


def test_a_parent_may_have_commas_or_its_childs_name(load):
    taxonomy = load(a_csv='id,label,parent\n1,Shell,"Oil, gas and coal"\n2,Luxembourg,\n3,Luxembourg,Luxembourg')
    assert classes(taxonomy) == {"Oil, gas and coal"}
    assert taxonomy.ancestors(ID + "3") == [ID + "2"]


@pytest.mark.parametrize(
    ("written", "clean"),
    [
        (':s skos:prefLabel "All" ; skos:hasTopConcept :a . :a skos:prefLabel "A" .', ':a skos:prefLabel "A" .'),
        (':s rdfs:label "All" . :a skos:prefLabel "A" ; skos:inScheme :s .', ':a skos:prefLabel "A" .'),
        (':a skos:prefLabel " "@en, "A"@fr .', ':a skos:prefLabel "A"@fr .'),
        (':a rdfs:label "A" ; :requires "oil|gas" .', ':a rdfs:label "A" ; :requires "oil", "gas" .'),
        (
            ':a rdfs:label "A" ; skos:definition [ <http://www.w3.org/1999/02/22-rdf-syntax-ns#value> "first" ] .',
            ':a rdfs:label "A" ; skos:definition "first" .',
        ),
        (
            ':a rdfs:label "A" ; skos:broader :old . :old rdfs:label "Old" ; owl:deprecated true ; skos:broader :b .',
            ':a rdfs:label "A" ; skos:broader :b .',
        ),
        (
            f':a rdfs:label "A" ; skos:broader "{EX}b" . :b rdfs:label "B" .',
            ':a rdfs:label "A" ; skos:broader :b . :b rdfs:label "B" .',
        ),
    ],
)
def test_thesauri_as_they_are_published(compiled, written, clean):
    assert compiled(a_ttl=PREFIXES + written) == compiled(b_ttl=PREFIXES + clean)


def test_xml_is_read_in_the_encoding_that_it_names(compiled):
    text = RDF_XML.format(f'<!ENTITY ex "{EX}">').replace("Acme", "Nestlé")
    assert compiled(a_rdf=('<?xml version="1.0" encoding="ISO-8859-1"?>' + text).encode("latin-1")) == compiled(
        b_rdf=text
    )


def test_iris_without_ids_survive_sorting(compiled, load):
    rows = ["Jaguar,animal", "Jaguar,company", "Best Buy,company"]
    table = "label,parent\n" + "\n".join(rows)
    assert compiled(a_csv=table) == compiled(a_csv="label,parent\n" + "\n".join(reversed(rows)))
    assert load(a_csv=table).named("jaguar") == [ID + "Jaguar_%28animal%29", ID + "Jaguar_%28company%29"]


def test_a_single_column_keeps_its_commas(load):
    for files in ({"a_csv": "Label\nAcme, Inc.\nName"}, {"a_txt": "Acme, Inc.\n\nName\nZorblax"}):
        assert load(**files).named("Acme, Inc.")


@pytest.mark.parametrize("variable", ["item", "company"])
def test_a_wikidata_result(load, variable):
    header = "item,itemLabel,itemAltLabel,itemDescription,class,classLabel,sitelinks".replace("item", variable)
    rows = [f'{EX}Q1,Acme,"ACME Co, Acme Tools",maker,{EX}{kind},{kind},9' for kind in ("brand", "business")]
    taxonomy = load(a_csv="\n".join([header, *rows, f"{EX}Q77,Q77,,,{EX}brand,brand,0"]))
    acme = Concept(EX + "Q1", "Acme", (EX + "brand", EX + "business"), 9, "maker", ("ACME Co", "Acme Tools"))
    assert (taxonomy.concepts[EX + "Q1"], classes(taxonomy)) == (acme, {"brand", "business"})


def test_a_later_file_adds_concepts_and_aliases(load):
    taxonomy = load(a_ttl=SKOS, b_csv=f"id,label,aliases,count\n{EX}munich,MUC,Monaco,3\n,Augsburg,,1")
    assert taxonomy.concepts[EX + "munich"].labels == ("Munich", "MUC", "Minga", "Monaco", "München", "Munchen")
    assert taxonomy.named("Augsburg") == [ID + "Augsburg"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a_ttl", PREFIXES + ':a skos:prefLabel "A" .\n:b oops .', "line 5"),
        ("a_ttl", PREFIXES, "no concept"),
        ("a_rdf", "<a>\n<b></a>", "line 2"),
        ("a_rdf", RDF_XML.format('<!ENTITY a "aa"><!ENTITY ex "&a;&a;">'), "line 1: the XML entity 'ex'"),
        ("a_rdf", RDF_XML.format('<!ENTITY ex SYSTEM "other.xml">'), "external"),
        ("a_rdf", '<?xml version="1.0" encoding="klingon"?><a/>', "the encoding that it names"),
        ("a_jsonld", '{\n"@id": }', "line 2"),
        ("a_csv", "label,lat,lon\nParis,488566,23522", "line 2: there is no latitude 488566"),
        ("a_csv", "", "is empty"),
        ("a_csv", 'label,parent\nA,\n"B,\nC,', "line 3: a quote"),
        ("a_csv", "label,parent\nAcme, Inc.,company", "line 2: 3 cells"),
        ("a_csv", "id,label\n1,A\n2,", "line 3: the row has no label"),
        ("a_csv", "label,popularity\nA,high", "line 2: 'high'"),
        ("a_csv", "id,label,parent\n1,A,\n2,A,\n3,B,A", "line 4: 2 concepts"),
        ("a_xlsx", b"PK\x03\x04", "damaged or locked"),
        ("a_ttl_gz", gzip.compress(SKOS.encode())[:-20], "truncated"),
    ],
)
def test_a_broken_taxonomy_gives_one_line(compiled, name, content, message):
    with pytest.raises(WebglossError, match=message) as error:
        compiled(**{name: content})
    assert "\n" not in str(error.value)


def test_a_missing_file_or_property_is_named(compiled, tmp_path):
    with pytest.raises(WebglossError, match="No such file"):
        compile_taxonomy([str(tmp_path / "absent.ttl")])
    with pytest.raises(WebglossError, match="'fame'"):
        compiled(a_ttl=SKOS, popularity="fame")


def test_namespace_entities_in_xml_work(load):
    assert load(a_owl=RDF_XML.format(f'<!ENTITY ex "{EX}">')).named("Acme") == [EX + "a"]


def test_a_remote_context_is_refused_without_a_connection(compiled):
    with socket.create_server(("127.0.0.1", 0)) as server:
        with pytest.raises(WebglossError, match="line 1: a remote @context"):
            compiled(a_jsonld=f'{{"@context": "http://127.0.0.1:{server.getsockname()[1]}/c", "@id": "x:a"}}')
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_the_cache_is_reused_and_heals(compiled, tmp_path, monkeypatch):
    monkeypatch.setenv("WEBGLOSS_CACHE", str(tmp_path / "cache"))
    first = compiled(a_csv=TABLE)
    (entry,) = (tmp_path / "cache" / "taxonomies").iterdir()
    written = entry.stat().st_ino
    assert (compiled(b_csv=TABLE), entry.stat().st_ino) == (first, written)
    entry.write_bytes(entry.read_bytes()[:-5])
    assert compiled(a_csv=TABLE) == first != compiled(a_csv=TABLE + "x,Xerox")


def test_an_edit_to_a_second_file_does_not_parse_a_large_first_one_again(compiled, tmp_path, monkeypatch):
    monkeypatch.setenv("WEBGLOSS_CACHE", str(tmp_path / "cache"))
    large = "id,label@en,parent\n" + "\n".join(f"{n},Zorb{n},firm" for n in range(5000))
    small = "id,label,aliases,parent\n7,,Seven,\nx,Acme,,Zorb8"
    compiled(a_csv=large)
    (entry,) = (tmp_path / "cache" / "taxonomies").glob("*-drafts")
    written = entry.stat().st_ino  # parsing the file writes it anew
    merged = compiled(a_csv=large, b_csv=small)
    assert entry.stat().st_ino == written
    assert merged == compiled(other_csv=large, b_csv=small)


def test_newer_or_damaged_bytes_are_refused(compiled):
    stored = compiled(a_csv=TABLE)
    with pytest.raises(WebglossError, match="upgrade"):
        Taxonomy.from_bytes(stored.replace(b"taxonomy 2", b"taxonomy 3", 1))
    with pytest.raises(WebglossError, match="damaged"):
        Taxonomy.from_bytes(stored[:-3])


def test_the_default_taxonomy_has_places_with_coordinates():
    taxonomy = Taxonomy.from_bytes(compile_taxonomy([DEFAULT_SOURCE]).content)
    paris = taxonomy.concepts[taxonomy.named("paris")[0]]
    assert (paris.iri, paris.coordinates) == (
        "https://sws.geonames.org/2988507/",
        pytest.approx((48.85, 2.35), abs=0.1),
    )
    assert {taxonomy.label(iri) for iri in taxonomy.ancestors(paris.iri)} == {"France", "city", "country"}
    assert classes(taxonomy) == {"city", "country", "US state"}
