import hashlib

import pytest

from support.documents import document_of
from webgloss.document.fingerprint import content_lines, fingerprint_of

PAGE = "<h1>May</h1><p>We flew to Jordan.</p>"


def of(page, content_type="text/html"):
    return fingerprint_of(content_lines(document_of(page, content_type)))


def test_the_stored_value_never_changes():
    assert of(PAGE) == of("May\r\nWe flew to Jordan.", "text/plain")
    assert of(PAGE) == hashlib.sha256(b"May We flew to Jordan.").hexdigest()[:32]


@pytest.mark.parametrize(
    "noise",
    [
        *(f"<{tag}>12:01</{tag}>" for tag in ("nav", "header", "footer", "aside", "script", "style")),
        *(f"<div role={role}>12:01</div>" for role in ("navigation", "banner", "contentinfo", "complementary")),
        "<div id=Footer>12:01</div>",
        '<div class="dark site-footer"><p>12:01</div>',
        "<span class=footer>12:01</span>",
        "<p hidden>12:01</p>",
        "<!-- 12:01 --><input type=hidden value=1201>",
    ],
)
def test_noise_makes_no_new_version(noise):
    assert of(PAGE + noise) == of(PAGE)


def test_markup_makes_no_new_version():
    assert of("<div class=new>May</div>\n<div>We  flew to <a href=/j>Jor</a>dan.</div>") == of(PAGE)


@pytest.mark.parametrize(
    "around", ["", "<body class=sidebar>", "<div class=has-sidebar>", "<header>", "Skip<header><main>"]
)
@pytest.mark.parametrize("edit", ["Jordan!", "jordan.", "Jor dan."])
def test_any_edit_of_the_content_does(around, edit):
    assert of(around + PAGE.replace("Jordan.", edit)) != of(around + PAGE)
