import codecs
import random

import pytest

from support.documents import document_of, text_of
from webgloss.schemas.errors import Refusal

LEGACY = [
    ("windows-1252", "cp1252", "Café in Zürich, 5 €"),
    ("ISO-8859-1", "cp1252", "L’Haÿ-les-Roses"),  # browsers read this label as windows-1252
    ("iso-8859-2", "iso8859-2", "Łódź"),
    ("windows-1251", "cp1251", "Москва"),
    ("koi8-r", "koi8-r", "Москва"),
    ("Shift_JIS", "cp932", "東京①"),
    ("gb2312", "gbk", "北京"),
    ("big5", "big5", "臺北"),
    ("euc-kr", "cp949", "서울"),
    ("windows-874", "cp874", "กรุงเทพ"),
]


@pytest.mark.parametrize(("label", "codec", "words"), LEGACY)
@pytest.mark.parametrize(
    ("head", "content_type"),
    [
        ("", 'text/html; charset="{}"'),
        ("<meta charset={}>", "text/html"),
        ('<meta http-equiv="Content-Type" content="text/html; charset={}">', "text/html"),
        ("<!--" + " " * 2000 + "--><meta charset={}>", "text/html; charset=nonsense"),
        ('<?xml version="1.0" encoding="{}"?>', "application/xhtml+xml"),
    ],
    ids=["header", "meta", "http-equiv", "late-meta", "xml-declaration"],
)
def test_a_declared_encoding_is_read_and_can_be_written_back(label, codec, words, head, content_type):
    content = f"{head.format(label)}<p>{words}".encode(codec)
    document = document_of(content, content_type.format(label))
    assert document.source.endswith(f"<p>{words}")
    assert document.source.encode(document.encoding) == content


def test_the_header_outranks_meta():
    assert text_of("<meta charset=windows-1251><p>Zürich", content_type="text/html; charset=utf-8") == "Zürich"


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_outranks_the_header(codec):
    document = document_of("<p>Zürich".encode(codec), "text/html; charset=iso-8859-1")
    assert (document.source, document.encoding) == ("<p>Zürich", codec)


def test_big_endian_utf_16():
    assert text_of(codecs.BOM_UTF16_BE + "<p>Zürich".encode("utf-16-be")) == "Zürich"


def test_an_undeclared_encoding_is_detected():
    words = "Москва стоит на реке и остаётся самым большим городом страны."
    assert text_of(f"<p>{words}".encode("cp1251")) == words


def test_a_stray_byte_costs_one_character():
    assert text_of(b"<p>Paris \xff Rome", content_type="text/html; charset=utf-8") == "Paris \ufffd Rome"


def test_newlines_are_folded_in_the_source():
    assert document_of("<p>a\r\nb\rc").source == "<p>a\nb\nc"


@pytest.mark.parametrize(
    ("content", "content_type", "reason"),
    [
        (b"%PDF-1.7", "application/pdf", "broken-document"),
        (random.Random(1).randbytes(3000), "text/html", "undecodable"),
        (bytes(500), "text/plain", "undecodable"),
        (b"<p>a", "text/html; charset=iso-2022-kr", "undecodable"),
    ],
    ids=["pdf", "random", "zeros", "retired-encoding"],
)
def test_refusals_name_their_reason(content, content_type, reason):
    with pytest.raises(Refusal) as refusal:
        document_of(content, content_type)
    assert refusal.value.reason == reason


def test_a_lower_nesting_limit_refuses():
    page = "<div>" * 8 + "Paris"  # ten deep, with html and body
    assert document_of(page, max_nesting=10).tree.text == "Paris"
    with pytest.raises(Refusal, match="too-deep"):
        document_of(page, max_nesting=9)


def test_flattening_does_not_turn_scripts_into_text():
    assert text_of("<div>" * 600 + "Paris<script>var rome</script><style>p {}</style>") == "Paris"


@pytest.mark.parametrize(
    "empty", ['<script src="a.js"/>', "<title/>", "<style />", '<textarea name="a"/>', "<iframe/>"]
)
def test_self_closed_xhtml_elements_swallow_nothing(empty):
    page = f'<html xmlns="http://www.w3.org/1999/xhtml"><head>{empty}</head><body><p>Paris</p></body></html>'
    document = document_of(page, "application/xhtml+xml")
    assert document.source == page
    assert document.tree.select_one("p").source_location.start_tag.start_offset == page.index("<p>")


@pytest.mark.parametrize(
    ("page", "lang"),
    [
        ('<html lang="PT-br"><p>The weather', "pt"),
        ('<html xml:lang="de_DE">', "de"),
        ('<meta http-equiv="Content-Language" content="fr, en">', "fr"),
        (
            '<html lang="{{locale}}"><p>Wir sind im Mai nach Jordanien geflogen und haben dort eine Woche verbracht.',
            "de",
        ),
        ("<p>私たちは五月にヨルダンへ行きました。", "ja"),
        ("<p>12345", None),
    ],
)
def test_language(page, lang):
    assert document_of(page).lang == lang
