"""Copies open elsewhere, mirrors keep their bytes, and neither changes what a reader sees."""

import codecs
import json
import re

import pytest
import turbohtml
from hypothesis import given, settings
from hypothesis import strategies as st

from support.reviewing import JORDAN, URL, findings_of, html_page, marked, page_of
from webgloss.document.parsing import parse
from webgloss.schemas.errors import Refusal
from webgloss.sinks.markup.render import STYLES
from webgloss.streams.stages.filtering.extract import extract

CARD = "<div>\n<p>4/5 by Zoë</p>\r\n<p>A café in Jordan,\r and a good one too.</p>\n</div>"


def visible(content, content_type="text/html"):
    return extract(parse(page_of(content, content_type=content_type)), "none").text


def only_adds(original, result):
    rest = iter(result)
    return all(byte in rest for byte in original)


ENCODED = {
    "utf-8": html_page(CARD).encode(),
    "utf-8 with a mark": codecs.BOM_UTF8 + html_page(CARD).encode(),
    "utf-16-le": codecs.BOM_UTF16_LE + html_page("😀" + CARD).encode("utf-16-le"),
    "utf-16-be": codecs.BOM_UTF16_BE + html_page(CARD).encode("utf-16-be"),
    "latin-1": html_page(CARD, head='<meta http-equiv="Content-Type" content="text/html; charset=iso-8859-1">').encode("latin-1").replace(b"<div>", b"\x81<div>"),
    "shift_jis": html_page("①≒<br>" + CARD.replace("ë", "e").replace("é", "の"), head="<meta charset=shift_jis>").encode("cp932"),
    "bad bytes": html_page(CARD, head="<meta charset=utf-8>").encode().replace(b"<div>", b"\xe9\xa0 \xff\xf0\x9f\x98<div>"),
    "entities": html_page(CARD).encode("ascii", "xmlcharrefreplace"),
}  # fmt: skip


@pytest.mark.parametrize("name", ENCODED)
@pytest.mark.parametrize("style", ["rdfa", "microdata", "jsonld"])
def test_a_mirror_keeps_every_byte(style, name):
    original = ENCODED[name]
    result = marked(original, style, in_place=True)
    assert only_adds(original, result)
    assert visible(result) == visible(original)
    assert "<base" not in parse(page_of(result)).source
    [before], [after] = findings_of(original).reviews, findings_of(result).reviews
    assert (after.from_markup, after.author, after.body) == (True, before.author, before.body)


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_json_ld_adds_one_script_with_the_pages_line_ending(newline):
    original = re.sub(rb"\r\n?|\n", newline, html_page(CARD).encode())
    result = marked(original, "jsonld", in_place=True)
    assert re.sub(rb"<script.*</script>", b"", result, flags=re.DOTALL) == original
    assert set(re.findall(rb"\r?\n", result)) == {newline}


@pytest.mark.parametrize("style", STYLES)
def test_a_mirror_with_nothing_to_add_is_unchanged(style):
    original = b"<p>caf\xe9 in Jordan\r\n<b>"
    assert marked(original, style, in_place=True, reviews_only=True) == original
    assert marked(original, style, content_type="text/plain", in_place=True) == original


def test_a_mirror_that_would_be_garbled_is_refused():
    original = html_page("<p>ヨルダンとヨルダン</p>", head="<meta charset=iso-2022-jp>").encode("iso-2022-jp")
    with pytest.raises(Refusal, match="save it as UTF-8"):
        marked(original, "rdfa", name="ヨルダン", in_place=True)


@pytest.mark.parametrize("name", ENCODED)
def test_a_copy_is_utf_8_and_says_so(name):
    result = marked(ENCODED[name], "rdfa")
    tree = turbohtml.parse(result.decode())
    assert [meta.attr("charset") for meta in tree.select("meta[charset], meta[http-equiv]")] == ["utf-8"]
    assert visible(result) == visible(ENCODED[name])


@pytest.mark.parametrize(
    ("url", "head", "bases"),
    [
        (URL, "", [URL]),
        (URL, "<base target=_top>", [URL, None]),
        (URL, "<base href='../img/'>", ["https://petra.example/img/"]),
        (URL, "<base href=//cdn.example/>", ["https://cdn.example/"]),
        ('https://petra.example/?q="><b>', "", ['https://petra.example/?q="><b>']),
        ("file:///home/ann/site/a.html", "", []),
    ],
)
def test_a_copy_knows_its_address(url, head, bases):
    result = marked(html_page(CARD, head=head), "rdfa", url)
    assert [base.attr("href") for base in turbohtml.parse(result).select("base")] == bases
    assert b"/home/ann" not in result


@pytest.mark.parametrize(
    "opening", ["<!-- a --><!DOCTYPE html>", "<?xml version='1.0' encoding='latin1'?>\n<!DOCTYPE html>"]
)
def test_the_doctype_stays_first(opening):
    result = marked(opening + CARD, "jsonld")
    assert result.startswith(opening.replace("latin1", "utf-8").encode())


@pytest.mark.parametrize("ending", ["<!-- open", "<script>open", "<textarea>", "<p title='"])
def test_markup_is_not_lost_in_an_unclosed_ending(ending):
    script = turbohtml.parse(marked(CARD + ending, "jsonld")).select_one("script[type]")
    assert [thing["@type"] for thing in json.loads(script.text)] == ["Review", "WebPage"]


def test_plain_text_becomes_a_page():
    tree = turbohtml.parse(marked("\n<b> & Jordan\r\n\r\n  Jordan", "rdfa", content_type="text/plain"))
    assert tree.select_one("pre").text == "\n<b> & Jordan\n\n  Jordan"
    assert [span.text for span in tree.select(f'[resource="{JORDAN}"]')] == ["Jordan", "Jordan"]


TAGS = "div p b a li ul table tr td pre h2 span select option textarea script svg title button form body head"
SOUP = st.lists(
    st.sampled_from([f"<{tag}>" for tag in TAGS.split()] + [f"</{tag}>" for tag in TAGS.split()])
    | st.sampled_from(["Jordan", "Jor", "dan", "J&#111;rdan", " ", "\r\n", "&amp", "<", "<!--", "-->", "<br>", "é", "<a href=x>"])
    | st.sampled_from([CARD, "★★★★☆", " by Ann Jordan", "We liked Jordan a great deal.", " 2 May 2025", "<h2>Reviews</h2>"]),
    max_size=25,
).map("".join)  # fmt: skip


@settings(max_examples=300)
@given(SOUP, st.sampled_from(STYLES), st.booleans())
def test_annotation_never_changes_the_visible_text(page, style, in_place):
    assert visible(marked(page, style, in_place=in_place)) == visible(page)
