import pytest

from webgloss.taxonomy.loading import compile_taxonomy
from webgloss.taxonomy.taxonomy import Taxonomy

TEXTS = ["We rewrote it in Golang last year.", "We rewrote it in Go last year.", "We like the compiler of Go a lot."]


@pytest.mark.parametrize(
    "table",
    [
        "label,aliases,requires\nGo,Golang,Go: programming|compiler",
        'label,aliases,requires\nGolang,Go,"go:programming, compiler"',
        "id,label,requires\ngo,Go,Go: programming|Go: compiler\ngo,Golang,",
    ],
)
def test_a_rule_binds_to_one_label(tagger_of, names, table):
    assert [names(tagger_of(table), text) for text in TEXTS] == [["Golang"], [], ["Go"]]


def test_a_rule_without_a_label_holds_for_all(tagger_of, names):
    tagger = tagger_of("label,aliases,excludes\nGo,Golang,rewrote|Golang: like")
    assert [names(tagger, text) for text in (TEXTS[0], "We like Golang.", "We use Golang.")] == [[], [], ["Golang"]]


def test_an_inflected_term_follows_its_label(tagger_of, names):
    tagger = tagger_of("label,aliases,requires\nriver bank,bank,bank: water")
    assert names(tagger, "Both banks failed, far from the river banks.") == ["river banks"]


@pytest.mark.parametrize(
    ("url", "is_linked"),
    [
        ("https://www.target.com/deals", True),
        ("http://corporate.target.com:8080/?q=1", True),
        ("https://social.example/Target/posts", True),
        ("https://social.example/targets", False),
        ("https://ontarget.com/", False),
        ("https://target.com.example/", False),
        ("", False),
    ],
)
def test_a_concept_is_expected_on_its_own_sites(tagger_of, names, url, is_linked):
    tagger = tagger_of("label,requires,sites\nTarget,shop,https://www.target.com/|social.example/target")
    assert names(tagger, "Target Circle members save more, and hit their target.", url=url) == ["Target"] * is_linked


def test_rules_in_rdf_and_notices_of_doubtful_ones(tmp_path):
    (tmp_path / "t.ttl").write_text(
        """@prefix : <urn:t:> . :go <http://www.w3.org/2004/02/skos/core#prefLabel> "Go";
        :requires "Go: a|b", "c", "Golng: d"; :homepage <https://go.dev/>; :sites "the web" ."""
    )
    compiled = compile_taxonomy([str(tmp_path / "t.ttl")])
    concept = Taxonomy.from_bytes(compiled.content).concepts["urn:t:go"]
    assert (concept.requires, concept.sites) == (("Go: a", "Go: b", "Golng: d", "c"), ("go.dev",))
    assert ["Golng" in compiled.notices[0], "'the web'" in compiled.notices[1]] == [True, True]
