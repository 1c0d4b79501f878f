import random
from datetime import UTC, datetime

import pytest
from fpdf import FPDF
from msgspec import UNSET, json, structs

from support.archives import response, write_warc
from support.commands import IRI, QUICK, TAXONOMY
from webgloss.schemas.records import Page
from webgloss.sinks.passages.cutting import passages_of
from webgloss.streams.models.recipes import ModelOverrides, make_recipe
from webgloss.streams.stages.engine import Engine
from webgloss.streams.stages.view import Shown, advance

URL = "https://example.org/docs/page.html"
NOW = datetime(2026, 1, 1, tzinfo=UTC)


@pytest.fixture(scope="module")
def engine():
    return Engine(make_recipe(ModelOverrides(taxonomy=(TAXONOMY,), filter="none")).bundle)


@pytest.fixture
def record(engine):
    def record(content, kind="text/html", **fields):
        page = Page.of(URL, NOW, content.encode() if isinstance(content, str) else content, kind)
        return engine.annotate(engine.spot(engine.filter(structs.replace(page, **fields))))

    return record


@pytest.fixture
def cut(engine, record):
    def cut(content, size=1500, **options):
        page = record(content, **options)
        passages = list(passages_of(page, engine.tagger.vocabulary.taxonomy, size))
        assert "".join("".join(page.text[p.start : p.end] for p in passages).split()) == "".join(page.text.split())
        assert all(0 < each.end - each.start <= size for each in passages)
        assert len({each.id for each in passages}) == len(passages)
        return passages

    return cut


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        (
            "<table><tr><td><th>Free<th>Pro<tr><th>Seats<td><td>5|6<tr><th>Help<td colspan=2>Mail</table>",
            "|  | Free | Pro |\n| --- | --- | --- |\n| Seats |  | 5\\|6 |\n| Help | Mail | Mail |",
        ),
        (
            "<table><caption>Sizes</caption><thead><tr><th rowspan=2>Part<th colspan=2>Size<tr><th>W<th>H</thead>"
            "<tr><td colspan=3>Metal<tr><td rowspan=2><a href=/b>Bolt</a><td>1<td><p>2<p>3<tr><td>4</table>",
            "Sizes\n\n| Part | Size W | Size H |\n| --- | --- | --- |\n| Metal |  |  |\n"
            "| [Bolt](https://example.org/b) | 1 | 2<br>3 |\n| Bolt | 4 |  |",
        ),
        (
            "<table><tr><th>Weight<td>5 kg<tr><th>Height<td>1 m</table>",
            "|  |  |\n| --- | --- |\n| Weight | 5 kg |\n| Height | 1 m |",
        ),
        (
            "<table><tfoot><tr><td>All<td>1</tfoot><thead><tr><td>Has<td>Pro</thead><tr><td hidden>x<td>Mail<td><img alt=Yes></table>",
            "| Has | Pro |\n| --- | --- |\n| All | 1 |\n| Mail | Yes |",
        ),
        ("<table><tr><td>Menu<td><h2>Laid out</h2><tr><td>by<td>a table</table>", None),
        (
            "<ol start=3><li>One<ul><li>Inner</ul><li>Two</ol><blockquote>Said</blockquote>",
            "3. One\n   - Inner\n4. Two\n\n> Said",
        ),
        (
            '<pre><code class="language-py">  if a:\n\n    b = "```"</code></pre>',
            '````py\n  if a:\n\n    b = "```"\n````',
        ),
        ("<pre><span>if a:<br></span><span>  </span><span>  b<br></span></pre>", "```\nif a:\n    b\n```"),
        (
            '<base href="/v2/"><p>here, <i hidden>x</i><a href="../a?b=1&amp;c">here</a> or <a href="f"><code>f_x()</code></a>',
            "here, [here](https://example.org/a?b=1&c) or [`f_x()`](https://example.org/v2/f)",
        ),
        (
            '<p># 1. *a* &lt;b&gt; [c](d) <a href="javascript:go()">go</a> <a href="//[">on</a>',
            r"\# 1. \*a\* \<b> \[c\](d) go on",
        ),
    ],
)
def test_markdown(cut, html, markdown):
    assert "\n\n".join(each.markdown for each in cut(html)) == (markdown or "Menu\n\n## Laid out\n\nby\n\na table")


def test_headings_and_entities(cut):
    html = "<p>Lead<h1>Guide</h1><h2>Cats<a href=#c>¶</a></h2><p>A capybara in Brazil.<h3>More</h3><p>Same<h2>Dogs</h2><p>Same"
    passages = cut(html)
    assert [each.headings for each in passages] == [[], ["Guide", "Cats"], ["Guide", "Cats", "More"], ["Guide", "Dogs"]]
    assert [each.entities for each in passages] == [[], [f"{IRI}capybara", f"{IRI}brazil"], [], []]
    assert {f"{IRI}animal", f"{IRI}place"} <= set(passages[1].ancestors)


def test_a_split_table_repeats_its_header_and_keeps_its_rows_whole(cut):
    rows = "".join(f"<tr><td>part {n}<td><td>{n}.50" for n in range(60))
    passages = cut(f"<h2>Parts</h2><table><tr><th>Name<th>Note<th>Price{rows}</table>", 150)
    tables = [each.markdown.removeprefix("## Parts\n\n").split("\n") for each in passages]
    assert len(tables) > 5
    assert {table[0] for table in tables} == {"| Name | Note | Price |"}
    assert [row for table in tables for row in table[2:]] == [f"| part {n} |  | {n}.50 |" for n in range(60)]


def test_what_the_filter_dropped_of_a_table_and_above_it_is_still_shown(cut):
    html = "<h2>Plans</h2><table><tr><th class=k>Plan<th>Price<tr><td class=k>Pro<td>$5<script>x</script></table>"
    [passage] = cut(html, select=".k")
    assert (passage.headings, passage.markdown) == (["Plans"], "| Plan | Price |\n| --- | --- |\n| Pro | $5 |")


def test_spans_cannot_make_a_record_vast(record):
    page = record(f"<table><tr><td>a<td colspan=999 rowspan=0>{'long ' * 99}{'<tr><td>b' * 500}</table>")
    assert len(json.encode(page)) < 2_500_000
    assert not record(f"<table><tr>{'<td rowspan=0>a' * 1000}{'<tr><td>b' * 1000}</table>").structure


def test_an_edit_costs_few_ids(cut):
    chance = random.Random(1)
    paragraphs = [" ".join(f"w{chance.randrange(999)}" for _ in range(chance.randrange(10, 60))) for _ in range(60)]
    ids, costs = {each.id for each in cut("<p>".join(paragraphs), 600)}, []
    for at in range(0, 60, 3):
        edited = [*paragraphs[:at], "A paragraph that an editor has added, " * 4, *paragraphs[at:]]
        costs.append(len({each.id for each in cut("<p>".join(edited), 600)} - ids))
    assert len(ids) > 20
    assert max(costs) <= 3
    assert sum(costs) < 2 * len(costs)


def test_long_lines_are_cut_at_sentences_then_words_then_anywhere(cut):
    sentences = cut("<h1>Top</h1><p>" + "This is one sentence of many. " * 30, 100)
    assert all(each.markdown.endswith("many.") for each in sentences)
    assert all(set(each.markdown.split()) == {"word"} for each in cut("word " * 200, 100, kind="text/plain"))
    assert len(cut("字" * 1000, 100)) >= 10


def test_a_pdf_is_cut_at_its_pages(cut):
    pdf = FPDF()
    pdf.set_font("helvetica")
    for words in ("First we go to Brazil.", "", "Then comes Coventry."):
        pdf.add_page()
        pdf.text(20, 40, words)
    passages = cut(bytes(pdf.output()), kind="application/pdf")
    assert [(each.page, each.entities) for each in passages] == [(1, [f"{IRI}brazil"]), (3, [f"{IRI}coventry"])]


def test_a_record_without_structure_gives_paragraphs_and_its_replay_reaches_current(engine, record):
    new = record("<h1>Top</h1><ul><li>One<li>Two</ul>")
    old = structs.replace(new, structure=UNSET, model="older")
    assert [each.markdown for each in passages_of(old, engine.tagger.vocabulary.taxonomy)] == ["Top\n\nOne\n\nTwo"]
    step = advance(Shown.of(old), new, NOW, iter([old]))
    assert (step.is_news, step.change) == (True, None)


def test_export(webgloss, tmp_path):
    page = response(URL, "<h1>Trip</h1>" + "<p>We flew to Brazil, and stayed there for all of the winter." * 4)
    webgloss("ingest", write_warc(tmp_path / "a.warc", page), *QUICK)
    [whole], text = webgloss.lines("export", "--format", "passages"), webgloss.view()[URL]["text"]
    assert (whole["url"], whole["start"], whole["end"]) == (URL, 0, len(text))
    assert (whole["headings"], whole["entities"]) == (["Trip"], [f"{IRI}brazil"])
    assert len(webgloss.lines("export", "--format", "passages", "--passage-size", 100)) == 4
