import pytest

from support.reviewing import reviews_in

START, REST = "The desk is solid and took an hour to put together, altho", "ugh the runners needed some wax."
HIDDEN = 'style="display:none"'


def bodies(text):
    cards = (
        f'<div class="review"><span class="rating">4/5</span> <span class="author">{name}</span> {day} May 2025{text}</div>'
        for day, name in enumerate(("Ann Lee", "Bob Ray"), 1)
    )
    return [review.body for review in reviews_in(f"<h2>Reviews</h2>{''.join(cards)}")]


@pytest.mark.parametrize(
    "text",
    [
        f'<p>{START}ugh<span>...</span><span {HIDDEN}>{REST[3:]}</span> <a href="#">Read more</a></p>',
        f'<p>{START}<span>…&nbsp;</span><span><span {HIDDEN}>{REST}</span>&nbsp;&nbsp;<a href="">more</a></span></p>',
        f'<p>{START}… <a href="#">Weiterlesen</a><span hidden>{REST}</span> <a href="#">Weniger anzeigen</a></p>',
        f'<p>{START}<span>… <button>Lire la suite</button></span><span class="rest">{REST}</span></p>',
        f'<p>{START}...<span class="more-text">{REST}</span> <span class="toggle">Leer más</span></p>',
        f"<p>{START}ugh the <span>[…]</span><span hidden>{REST[8:]}</span></p>",
        f'<p><span>{START}… </span><span {HIDDEN}>{START}{REST}</span> <a href="#">Lees meer</a></p>',
    ],
)
def test_a_shortened_review_is_read_whole(text):
    assert bodies(text) == [START + REST] * 2


@pytest.mark.parametrize(
    ("text", "body"),
    [
        (f'<p>{START}… <a href="/r/1">Read more <span>about this desk</span></a></p>', f"{START}…"),
        ("<p>Well... <b>I liked it</b>, and I want <em>more</em> of them...</p>", "Well... I liked it, and I want more of them..."),
    ],
)  # fmt: skip
def test_an_ellipsis_stays_where_the_page_has_no_more(text, body):
    assert bodies(text) == [body] * 2
