import pytest

from webgloss.crawler.frontier.seeds import read_seeds
from webgloss.schemas.errors import WebglossError
from webgloss.streams.stages.tagging.learning.judging import read_judgments
from webgloss.taxonomy.decoding import decode


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("label\nNestlé\nL’Oréal\n„Weiß“ für Müller\n", "cp1252"),
        ("label\nŻywiec\nŁódź\nPrzedsiębiorstwo Usług\n", "cp1250"),
        ("label\nГазпром\nСбербанк России\n", "cp1251"),
        ("label\nトヨタ自動車\n任天堂株式会社\n", "cp932"),
        ("label\n中国联通\n华为技术有限公司\n中国石油天然气集团\n", "gbk"),
    ],
)
def test_a_plain_csv_of_any_country_is_read_with_a_notice(text, encoding):
    notices = []
    assert decode(text.encode(encoding), "a.csv", notices.append) == text
    assert ["a.csv is not UTF-8" in notice for notice in notices] == [True]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_needs_no_notice(encoding):
    text = 'label\n<meta charset="latin1">\nNestlé\n'
    assert decode(text.encode(encoding), "a.csv", pytest.fail) == text


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_stray_bytes_in_utf8_are_refused_with_their_line(mark, newline):
    content = f"{mark}label{newline}Nestlé{newline}".encode() + "“Kraft”".encode("cp1252")
    with pytest.raises(WebglossError, match=r"a\.csv, line 3: a character is in another encoding"):
        decode(content, "a.csv", pytest.fail)


def test_seeds_and_judgments_may_be_excels_plain_csv(tmp_path, caplog):
    caplog.set_level("WARNING")
    (seeds := tmp_path / "s.csv").write_text("Firma;URL\r\nMüller;https://a.example/über\r\n", "cp1252")
    (answers := tmp_path / "j.csv").write_text("iri;label;correct\r\nurn:x:a;Nestlé;yes\r\n", "cp1252")
    assert read_seeds(seeds) == ["https://a.example/%C3%BCber"]
    assert [judgment.label for judgment in read_judgments(answers)] == ["Nestlé"]
    assert caplog.text.count("was read as windows-1252") == 2
