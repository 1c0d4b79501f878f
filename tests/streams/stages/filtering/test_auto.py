"""The default filter, on the kinds of page where one of its two judges goes wrong."""

import pytest

from support.documents import document_of, text_of
from webgloss.streams.stages.filtering import by_trafilatura
from webgloss.streams.stages.filtering.extract import FILTERS, extract

STORY = [
    "The ferry to the island will run all winter for the first time, the harbour board said after its meeting.",
    "Until now the service has stopped in November, and islanders have had to stock up or hire a fishing boat.",
    "A second vessel, bought from a line in Norway, is being refitted and should be ready within three months.",
    "Fares will not rise this year, although the board expects the winter crossings to lose money at first.",
    "The school on the island, which has eleven pupils, hopes that the change will help it to find a teacher.",
    "Hotel keepers are less sure, and say that few visitors would care to cross in a January gale in any case.",
]
NOTICE = [
    f"We and our partners use cookies for purpose {number}, to remember your choices and to measure how this site is"
    " used, and you can change your mind at any time."
    for number in range(6)
]
REMARKS = [
    "About time too, my mother has lived out there for forty years and dreads every winter.",
    "Who is going to pay for it, I wonder?",
]


def paragraphs(texts):
    return "".join(f"<p>{text}</p>" for text in texts)


def page(body, lang="en"):
    return (
        f"<html lang={lang}><title>Ferry | Post</title><nav><a href=/>Home</a> <a href=/news>News</a></nav>{body}"
        "<footer><p>The Post, 2 Mill Lane. All rights reserved.</p></footer>"
    )


ARTICLE = f"<article><h1>Ferry</h1>{paragraphs(STORY)}</article>"


def lines(content, name="auto", **options):
    return extract(document_of(content), name, **options).text.split("\n")


@pytest.mark.parametrize("name", ["auto", "fast"])
@pytest.mark.parametrize("count", [40, 300, 1600])
@pytest.mark.parametrize(
    "entry",
    [
        "<b>Guest {0}</b> 3 May 2023<br>We slept well and the breakfast was good, stay {0}.<hr>",
        "[09:{0}] &lt;ida&gt; has anybody seen my build, stay {0}.<br>",
        "<dt>Word {0}<dd>A thing that is used for this and that, stay {0}.",
    ],
)
def test_a_flat_page_keeps_its_entries_however_many(name, count, entry):
    text = text_of(page(f"<h1>Guests</h1><dl>{''.join(map(entry.format, range(count)))}</dl>"), name)
    assert text.count(", stay ") >= 0.97 * count  # the network may still take a last line for a footer
    assert "Home" not in text


def test_a_long_menu_is_no_flat_text():
    menu = "".join(f"<a href=/{number}>Town {number}</a> ({number})<br>" for number in range(300))
    assert "Town 150" not in text_of(page(f"{ARTICLE}<div>{menu}</div>"), "fast")


@pytest.mark.parametrize("lang", ["en", "de"])
@pytest.mark.parametrize("size", [1, 2, 3, 4])
@pytest.mark.parametrize(
    "part", ['<div class="row"><div class="entry-content">{}</div></div>', "<section>{}</section>", "<div>{}</div>"]
)
def test_an_article_in_parts_is_kept_whole(lang, size, part):
    parts = [part.format(paragraphs(STORY[start : start + size])) for start in range(0, len(STORY), size)]
    body = "<main><h1>Ferry</h1>" + '<div class="ad">Advertisement</div>'.join(parts) + "</main>"
    assert [line for line in lines(page(body, lang)) if line in STORY] == STORY


@pytest.mark.parametrize("story", [["The ferry to Tarnby will run in May."], STORY])
@pytest.mark.parametrize("notice", [NOTICE[:1], NOTICE])
@pytest.mark.parametrize(
    "dialog",
    [
        "<div role=dialog><h1>Your privacy</h1>{}</div>",
        "<dialog open>{}</dialog>",
        "<section aria-modal=true><article>{}</article></section>",
        "<div id=onetrust-consent-sdk>{}</div>",
        "<div class=CookieBanner><div class=content>{}</div></div>",
        "<div class=x1f9><div>{}</div><div><button>Alle akzeptieren</button></div></div>",
    ],
)
def test_a_consent_dialog_is_never_the_text(story, notice, dialog):
    body = f"<div><h1>Ferry</h1>{paragraphs(story)}</div>{dialog.format(paragraphs(notice))}"
    assert [line for line in lines(page(body)) if line != "Ferry"] == story


@pytest.mark.parametrize(
    "body",
    [
        f"<div class=cookie-notice><h1>Our policy</h1>{paragraphs(NOTICE)}<button>Accept</button></div>",
        f"<main><h1>Ferry</h1><section id=cookie-settings>{paragraphs(NOTICE)}</section></main>",
        f"<h1>Ferry</h1><div id=informed-consent>{paragraphs(NOTICE)}</div>",
        f"<div role=dialog><h1>Ferry</h1>{paragraphs(NOTICE)}</div>",
        f"<h1>Ferry</h1><div class='post tag-consent category-cookie-law'>{paragraphs(NOTICE)}</div>",
    ],
)
def test_a_page_about_cookies_is_still_read(body):
    assert set(NOTICE) <= set(lines(page(body)))


@pytest.mark.parametrize("name", FILTERS)
@pytest.mark.parametrize(
    "section",
    [
        "<div id=comments><ol class=comment-list>{}</ol><form><p>Your address stays secret.</form></div>",
        "<div class=leserkommentare><ul>{}</ul></div>",
        "<div><h2>2 responses to “Ferry”</h2><ul>{}</ul></div>",
    ],
)
def test_comments_are_kept_on_request(name, section):
    content = page(ARTICLE + section.format("".join(f"<li><p>{each}</p><a href=#r>Reply</a>" for each in REMARKS)))
    plain, with_comments = lines(content, name), lines(content, name, with_comments=True)
    assert set(with_comments) - set(plain) <= set(REMARKS)
    assert [line for line in with_comments if line in STORY + REMARKS] == STORY + REMARKS


def test_a_notice_does_not_take_its_neighbours_with_it():
    content = page(f"<div><h2>Ferry</h2>{paragraphs(STORY)}<p>{NOTICE[0]}</p><button>Accept</button></div>")
    assert set(STORY) <= set(lines(content))


def test_comments_are_left_out_otherwise():
    content = page(f"{ARTICLE}<div id=comments><div class=comment>{paragraphs(REMARKS)}</div></div>")
    assert not set(REMARKS) & set(lines(content))


def test_a_clear_page_does_not_pay_for_trafilatura(monkeypatch):
    monkeypatch.delattr(by_trafilatura, "choose")
    assert set(STORY) <= set(lines(page(ARTICLE)))
