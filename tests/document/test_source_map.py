import re

import msgspec
import pytest
import turbohtml
from hypothesis import given, settings
from hypothesis import strategies as st

from support.documents import document_of, text_of
from webgloss.document.source_map import source_ranges
from webgloss.schemas.source_map import Block
from webgloss.streams.stages.filtering.extract import extract


def marked(page, name, content_type="text/html"):
    """The source, with brackets around the ranges of each place where the text has `name`."""
    document = document_of(page, content_type)
    extraction = extract(document, "none")
    spans = [found.span() for found in re.finditer(re.escape(name), extraction.text)]
    assert spans
    ranges = source_ranges(document.source, extraction.text, extraction.blocks, spans)
    return wrapped(document.source, ranges, "[", "]")


def wrapped(source, ranges, before, after):
    for start, end in sorted((each for span in ranges for each in span), reverse=True):
        source = source[:start] + before + source[start:end] + after + source[end:]
    return source


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Paris", '<title>Paris</title><p title="a>Paris">[Paris], 😀 [Paris]<!-- >Paris -->'),
        ("New York", "<p>[New \n  York]"),
        ("New York", "<p>[New&nbsp;York]"),
        ("New York", "<p>[New ]<b>[York]</b>er"),
        ("New York", "<p><b>[New]</b>[ York]"),
        ("New York", "<p><b>[New]</b>[ ]<i>[York]</i>"),
        ("New York", "<p>[New]<!-- -->[ ]<a href='/'>[York]</a>"),
        ("Paris", "<p>[Pa]<!-- x -->[r]<wbr>[is]"),
        ("Paris", "<p>[Pa]<span hidden>ris <b>Paris</b></span><script>ris</script>[ris]"),
        ("Zürich", "<p>&lt;[Z&uuml;rich]&gt; [Z&#252rich] [&#x5a;ürich]"),
        ("AT&T", "<p>[AT&T], [AT&amp;T], [AT&ampT]"),
        ("it", "<p>&not[it];"),
        ("a > b < c", "<p>[a > b < c]"),
        ("Paris", "<table><tr><td>[Paris]</td></tr>[Paris]</table>"),
        ("Paris", "[Pa]<table><tr><td>x</td></tr>[ris]</table>"),
        ("Paris", "<b>x<p>[Pa]</b>[ris]"),
        ("Paris", "<pre>\n[Paris]</pre>"),
        ("Paris", "<?xml version='1.0'?><script/><p>[Paris]"),
        ("Paris", "<textarea>Paris</textarea><select><option>Paris</select><svg><text>Paris</text></svg>[Paris]"),
        ("f", "<p>&fjlig; [f]"),
    ],
)
def test_ranges(name, expected):
    assert marked(expected.replace("[", "").replace("]", ""), name) == expected


def test_offsets_count_in_the_folded_source():
    assert marked("<p>a\r\n\r\n<p>New\r\nYork", "New York") == "<p>a\n\n<p>[New\nYork]"
    assert marked("a\r\n\r\nNew\r\nYork\r\n", "New\r\nYork", "text/plain") == "a\n\n[New\nYork]\n"


def test_a_stored_map_still_reads():
    blocks = msgspec.json.decode("[[0,5,4,[5]]]", type=tuple[Block, ...])
    assert source_ranges("<p>Pa<i hidden>x</i>ris", "Paris", blocks, [(0, 5)]) == [[(3, 5), (20, 23)]]


def test_the_map_of_another_page_marks_nothing():
    extraction = extract(document_of("<p>In Paris"), "none")
    assert source_ranges("<p>In Prague", extraction.text, extraction.blocks, [(3, 8), (0, 8)]) == [[], []]


# fmt: off
TAGS = [
    "p", "div", "b", "i", "a href=x", "span", "span hidden", "br", "table", "tr", "td", "caption", "colgroup", "li",
    "pre", "h1", "button", "form", "script", "style", "title", "template", "noscript", "head", "body", "html", "nobr",
    "img alt='a>b'",
]
NO_MARKUP_TAGS = ["textarea", "select", "option", "svg", "math", "xmp", "plaintext", "foreignObject", "frameset"]
BITS = [
    "Paris", "é", "😀", " ", "\n", "\r\n", "\t", "\xa0", "&amp;", "&amp", "&nbsp;", "&#32;", "&#x41;", "&#0;",
    "&notit;", "&", "<", ">", "</>", "<!-- > -->", "<!--", "<![CDATA[", "]]>", "<?x?>", "<!doctype html>", '"', "=",
]
# fmt: on


def soup(tags):
    bits = [*BITS, *(f"<{tag}>" for tag in tags), *(f"</{tag.split()[0]}>" for tag in tags)]
    letters = st.text(st.characters(exclude_categories=["Cs", "Cc"]), max_size=3)
    return st.lists(st.one_of(st.sampled_from(bits), st.sampled_from(bits), letters), max_size=40).map("".join)


def check_every_word(page):
    document = document_of(page, "text/html; charset=utf-8")
    extraction = extract(document, "none")
    spans = [word.span() for word in re.finditer(r"\S+( \S+)?", extraction.text)]
    ranges = source_ranges(document.source, extraction.text, extraction.blocks, spans)
    for (start, end), found in zip(spans, ranges, strict=True):
        if found:
            spelled = "".join(turbohtml.parse_fragment(document.source[a:b]).text for a, b in found)
            assert "".join(spelled.split()) == "".join(extraction.text[start:end].split())
    annotated = wrapped(document.source, ranges, "<mark>", "</mark>")
    assert "".join(text_of(annotated).split()) == "".join(extraction.text.split())
    return ranges


@settings(max_examples=400, derandomize=True, deadline=None)
@given(soup(TAGS))
def test_every_word_of_any_page_is_found(page):
    assert all(check_every_word(page))


@settings(max_examples=400, derandomize=True, deadline=None)
@given(soup(TAGS + NO_MARKUP_TAGS))
def test_marking_never_changes_the_text(page):
    check_every_word(page)
