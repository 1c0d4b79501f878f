import pytest

from webgloss.streams.stages.tagging.checks import check_taxonomy

TABLE = """id,label@en,label@fr,aliases,parent,kind
1,Shell,,,company,
2,Mercury,,,,name
3,Mercury,,,,name
4,1984,,,,
5,bread,pain,,,
6,will,,,,
7,consumers,,users,,
8,world,,,,
9,bread knife,,,,
10,WHO,,,,
"""


def test_the_report_counts_and_warns(taxonomy_of):
    report = check_taxonomy(taxonomy_of(TABLE), ["A notice."])
    assert (report.concepts, report.classes, report.terms, report.languages) == (10, 1, 5, ["en", "fr"])
    assert {finding.problem: finding.labels for finding in report.findings} == {
        "class": ["company"],
        "no letters": ["1984"],
        "function word": ["will"],
        "namesakes": ["Mercury"],
        "everyday name": ["Shell"],
        "everyday alias": ["users → consumers"],
        "everyday term": ["world"],
    }
    assert report.warnings[0] == "A notice."
    assert len(report.warnings) >= 8


def test_a_sound_list_has_no_warnings(taxonomy_of):
    assert check_taxonomy(taxonomy_of("label\nNvidia\nclimate change\nheat pump")).warnings == []
    assert check_taxonomy(taxonomy_of("label\nJaguar Cars\nPorsche\nCoventry")).warnings == []


@pytest.mark.parametrize(
    ("written", "why"),
    [
        ("company", "is a class"),
        ("shell", "read as a name"),
        ("pain", "a term in fr, and this text is in en"),
        ("1984", "too few letters"),
        ("bread", "overlaps the longer spot 'bread knife'"),
        ("who", "keeps its capitals"),
    ],
)
def test_why_a_label_in_the_text_was_not_spotted(tagger_of, written, why):
    tagger = tagger_of(TABLE)
    text = "In 1984 the company sold a shell and a bread knife, which aids those who are in pain."
    reasons = {each.text: each.why for each in tagger.unspotted(text, tagger.spot(text))}
    assert why in reasons[written]
    assert "bread knife" not in reasons
