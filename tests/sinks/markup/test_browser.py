"""A marked-up page looks, pixel for pixel, as it did."""

from support.browsing import browser  # noqa: F401
from support.reviewing import html_page, marked

STYLE = """<style>
.card { display: flex; gap: 1em; border: 1px solid } .card > :nth-child(2) { font-style: italic }
.line { display: flex } span { color: red; padding: 1em; display: block }
</style>"""
CARD = "<div class='card'><h3>Fine stay</h3><p>{} liked all of Jordan a lot.</p><p class='line'>4/5 by {}, 2 May 2025</p></div>"
PAGE = html_page(
    "<p class='line'>We are in Jordan now.</p>" + CARD.format("We", "Ann") + CARD.format("I", "Bob"), head=STYLE
)


def test_markup_changes_no_pixel_and_layout_does(browser):  # noqa: F811
    tab = browser.new_page(offline=True)

    def picture(source):
        tab.set_content(source)
        return tab.screenshot()

    original = picture(PAGE)
    styles = ("rdfa", "microdata", "jsonld", "layout")
    is_same = {style: picture(marked(PAGE, style).decode()) == original for style in styles}
    assert is_same == {"rdfa": True, "microdata": True, "jsonld": True, "layout": False}
