"""A thesaurus that one does not own: adjusted from a second file, and given back as SKOS."""

import io

import pytest
from rdflib import RDF, SKOS, Graph, Literal, URIRef
from rdflib.compare import isomorphic

from webgloss.schemas.errors import WebglossError
from webgloss.schemas.linking import LinkOptions
from webgloss.streams.stages.tagging.checks import check_taxonomy
from webgloss.streams.stages.tagging.tagger import Tagger
from webgloss.taxonomy.loading import compile_taxonomy
from webgloss.taxonomy.options import TaxonomyOptions
from webgloss.taxonomy.skos import write_skos
from webgloss.taxonomy.taxonomy import Taxonomy

T = "https://example.org/t/"
THESAURUS = f"""@prefix : <{T}> . @prefix skos: <{SKOS}> . @prefix dct: <http://purl.org/dc/terms/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
:scheme a skos:ConceptScheme ; dct:creator [ dct:title "A library" ] .
:farming a skos:Concept ; skos:inScheme :scheme ; skos:prefLabel "farming"@en, "agriculture"@fr ; skos:notation "007" .
:machines a skos:Concept ; skos:prefLabel "farm machinery"@en ; skos:broader :farming .
:tractors a skos:Concept ; skos:prefLabel "tractors"@en, "tracteurs"@fr ; skos:altLabel "crawlers"@en ; skos:broader :machines .
:ploughs a skos:Concept ; skos:prefLabel "ploughs"@en, "charrues"@fr ; skos:broader :machines .
:banking a skos:Concept ; skos:prefLabel "banking"@en, "banque"@fr .
:engines a skos:Concept ; skos:prefLabel "traction engines"@en ; owl:deprecated true ; dct:isReplacedBy :older .
:older a skos:Concept ; skos:prefLabel "road locomotives"@en ; owl:deprecated true ; dct:isReplacedBy :tractors .
:money a skos:Collection ; skos:prefLabel "1.05 Money"@en ; skos:member :banking .
"""
TEXT = (
    "In farming, tractors and crawlers pull ploughs, as traction engines and harrows did before banking paid for them."
)


@pytest.fixture
def files(tmp_path):
    def files(additions=None, thesaurus=THESAURUS):
        (tmp_path / "t.ttl").write_text(thesaurus)
        (tmp_path / "additions.csv").write_text(additions or "id,label,aliases,off\n")
        return [str(tmp_path / "t.ttl"), str(tmp_path / "additions.csv")]

    return files


def links(files, **options):
    taxonomy = Taxonomy.from_bytes(compile_taxonomy(files, TaxonomyOptions(**options)).content)
    tagger = Tagger(taxonomy, LinkOptions(min_score=0.01), None)
    return {TEXT[each.start : each.end]: each.label for each in tagger.link(TEXT, tagger.spot(TEXT))}


def skos(files, **options):
    write_skos(files, TaxonomyOptions(**options), "Mine", output := io.BytesIO())
    return Graph().parse(data=output.getvalue(), format="turtle")


def test_a_deprecated_label_leads_to_the_successor(files, tmp_path):
    assert links(files())["traction engines"] == "tractors"
    assert links(files(f"id,aliases\n{T}engines,harrows\n"))["harrows"] == "tractors"
    (obo := tmp_path / "t.obo").write_text(
        "[Term]\nid: X:1\nname: tractor\n[Term]\nid: X:2\nname: obsolete crawler\nis_obsolete: true\nreplaced_by: X:1\n"
    )
    assert links([str(obo)])["crawlers"] == "tractor"


@pytest.mark.parametrize(
    ("additions", "gone"),
    [
        ("off\nCrawlers\n", {"crawlers"}),
        (f"id,off\n{T}tractors,crawlers\n", {"crawlers"}),
        (f"id,off\n{T}tractors,tractors\n", {"tractors"}),
        (f"id,spot\n{T}ploughs,no\n", {"ploughs"}),
        ("label,spot\nPloughs,no\n", {"ploughs"}),
        (f"id,spot,remark\n{T}dropped,no,not in the new edition\n", set()),
    ],
)
def test_a_label_or_a_concept_is_switched_off(files, additions, gone):
    before = links(files())
    assert gone <= before.keys()
    assert links(files(additions)) == {words: label for words, label in before.items() if words not in gone}


def test_what_a_second_file_names_in_vain_is_said(files):
    notices = compile_taxonomy(files(f"id,spot,off\n{T}dropped,no,\n,,crawler\n")).notices
    assert ["line 2: there is no concept" in notices[0], "no label 'crawler'" in notices[1]] == [True, True]


def test_only_some_branches_or_collections_are_kept(files):
    mine = files("label\nharrows\n")
    assert set(links(mine, branches=("Farm machinery",)).values()) == {"tractors", "ploughs", "harrows"}
    assert set(links(mine, branches=("money", f"{T}ploughs")).values()) == {"banking", "ploughs", "harrows"}
    with pytest.raises(WebglossError, match="The nearest is 'banking'"):
        links(mine, branches=("bankign",))


def test_the_concepts_that_lack_a_chosen_language_are_listed(files):
    compiled = compile_taxonomy(files(), TaxonomyOptions(languages=("en", "fr")))
    findings = check_taxonomy(Taxonomy.from_bytes(compiled.content), chosen=("en", "fr")).findings
    assert [each.labels for each in findings if each.problem == "untranslated"] == [["farm machinery (fr)"]]


def test_the_export_has_every_statement_and_the_additions(files):
    source = Graph().parse(data=THESAURUS, format="turtle")
    assert isomorphic(skos(files("off\ncrawlers\n"), languages=("fr",), branches=("banking",)), source)
    additions = f"id,label,aliases,parent,language\n,harrows,,farm machinery,en\n{T}ploughs,,araires,,fr\n"
    graph, harrows = skos(files(additions)), URIRef("urn:webgloss:concept:harrows")
    assert {triple for triple in graph - source if isinstance(triple[0], URIRef) and "creator" not in triple[1]} == {
        (URIRef(f"{T}ploughs"), SKOS.altLabel, Literal("araires", "fr")),
        (harrows, RDF.type, SKOS.Concept),
        (harrows, SKOS.prefLabel, Literal("harrows", "en")),
        (harrows, SKOS.inScheme, URIRef(f"{T}scheme")),
        (harrows, SKOS.broader, URIRef(f"{T}machines")),
        (URIRef(f"{T}machines"), SKOS.narrower, harrows),
    }


def test_a_spreadsheet_gives_valid_skos(tmp_path):
    rows = (
        "label@en,label@de,aliases,hidden,class\nrakes,Rechen,rakes|lawn rakes,lawn rakes,tools\nhoes,Hacken,,,tools\n"
    )
    (file := tmp_path / "list.csv").write_text(rows)
    graph = skos([str(file)])
    [scheme], concepts = graph.subjects(RDF.type, SKOS.ConceptScheme), set(graph.subjects(RDF.type, SKOS.Concept))
    assert [str(graph.value(top, SKOS.prefLabel)) for top in graph.objects(scheme, SKOS.hasTopConcept)] == ["tools"]
    assert len(concepts) == 3
    for concept in concepts:
        labels = [
            each for kind in (SKOS.prefLabel, SKOS.altLabel, SKOS.hiddenLabel) for each in graph.objects(concept, kind)
        ]
        languages = [each.language for each in graph.objects(concept, SKOS.prefLabel)]
        assert (len(set(labels)), len(set(languages)), all(languages)) == (len(labels), len(languages), True)
