import json

import pytest

from support.documents import document_of
from webgloss.document.scripted import needs_scripts
from webgloss.document.source_map import source_ranges
from webgloss.streams.stages.filtering.extract import extract

SCRIPT = '<script src="/app.js"></script>'
FRAME = '<nav><a href="/">Home</a></nav><footer>We are a firm with a long and proud history.</footer>'


@pytest.mark.parametrize(
    "page",
    [
        f'<div id="root"></div>{SCRIPT}',
        f'{FRAME}<h1>Shop</h1><div id="__next"><div class="spinner"></div></div>{SCRIPT}',
        f"<app-root>Loading…</app-root>{SCRIPT}",
        f'{FRAME}<div id="app"></div><noscript>Please turn on JavaScript.</noscript>',
        f"<p>You need to enable JavaScript to run this app.</p>{SCRIPT}",
        f'<a href="/">Home</a><main id="view"></main>{SCRIPT}',
        f'<div>We use cookies to improve your experience.</div><div id="app"></div>{SCRIPT}',
        "<body><script>document.write('Words')</script>",
    ],
)
def test_a_shell_needs_scripts(page):
    assert needs_scripts(document_of(page))


@pytest.mark.parametrize(
    "page",
    [
        "<title>Empty</title>",
        f"<p>In Brazil.</p>{SCRIPT}",
        f"<h1>Zorvex buys Quillan Foods</h1>{SCRIPT}",
        f'<p>Last spring Zorvex bought Quillan Foods.</p><div id="app"></div>{SCRIPT}',
        f"<p>Zorvex has rewritten its shop in JavaScript.</p>{SCRIPT}",
        f"<p>Loading at the docks of Zorvex starts at six.</p>{SCRIPT}",
        f"<p>Zorvex bakes cookies for the whole town.</p>{SCRIPT}",
        f'<a href="/a">One</a> <a href="/b">Two</a>{SCRIPT}',
        f'<img src="photo.jpg">{SCRIPT}',
        f'<iframe src="list.html"></iframe>{SCRIPT}',
        '<div id="app"></div><script type="application/ld+json">{}</script>',
    ],
)
def test_a_page_with_little_text_does_not(page):
    assert not needs_scripts(document_of(page))


def with_data(data, body='<div id="app"></div>'):
    data = json.dumps(data).replace("</", "<\\/")
    return document_of(f'<script type="application/ld+json">{data}</script>{FRAME}{body}')


@pytest.mark.parametrize(
    "data",
    [
        {"headline": "Plan", "articleBody": "Zorvex &amp; Co.\n\nThey build."},
        [{"@type": "WebSite"}, {"headline": "Plan", "articleBody": "<p>Zorvex &amp; Co.</p><p>They <b>build</b>.</p>"}],
        {"@graph": [{"mainEntity": {"headline": "Plan", "text": ["Zorvex & Co.", "They build."]}}]},
    ],
)
def test_an_embedded_article_stands_in_for_missing_text(data):
    document = with_data(data)
    found = extract(document, "fast")
    assert found.text == "Plan\nZorvex & Co.\nThey build."
    assert source_ranges(document.source, found.text, found.blocks, [(5, 11)]) == [[]]
    shown = "What the page shows is its text."
    assert extract(with_data(data, f"<p>{shown}</p>"), "fast").text == shown
