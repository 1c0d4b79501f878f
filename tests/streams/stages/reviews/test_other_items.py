import pytest

from support.reviewing import findings_of, html_page, marked

HEAD = "<title>Oak Desk | Shop</title>"


def cards(names, label=""):
    return "".join(
        f"<div class='review'>{label}<p>★★★★☆ by {name}, 2 May 2025</p><p>{name[:3]} and I are very happy with it, and use it daily.</p></div>"
        for name in names
    )


def page(heading, label):
    own, more = cards(["Ann Lee", "Bob Ray"]), cards(["Cyd Dunn", "Dee Fox"], label)
    return html_page(
        f"<h1>Oak Desk</h1><section><h2>Reviews</h2>{own}</section><section>{heading}{more}</section>", head=HEAD
    )


@pytest.mark.parametrize(
    ("heading", "label", "item"),
    [
        ("<h2>Reviews of other products</h2>", "", None),
        ("<header><h2>Kunden kauften auch</h2></header>", "", None),
        ("<h2>Reviews of the Oak Chair (2)</h2>", "", "Oak Chair"),
        ("<h2>Avis sur Pine Shelf</h2>", "", "Pine Shelf"),
        ("<h2>You may also like</h2><h3>Pine Shelf</h3>", "", None),
        ("", "<p>Review of <a href='/pine'>Pine Shelf</a></p>", "Pine Shelf"),
        ("", "<p>Producto: Pine Shelf</p>", "Pine Shelf"),
        ("", "<div class='product-name'>Pine Shelf</div>", "Pine Shelf"),
        ("", "<a href='/products/pine-shelf'>Pine Shelf</a>", "Pine Shelf"),
    ],
)
def test_reviews_of_other_items_are_told_apart_and_not_marked_up(heading, label, item):
    reviews = findings_of(page(heading, label)).reviews
    assert [(review.item, review.of_other_item) for review in reviews] == [("Oak Desk", False)] * 2 + [(item, True)] * 2
    assert marked(page(heading, label), "jsonld").count(b'"@type": "Review"') == 2


def test_dialogs_and_repeats_add_no_reviews():
    own, dialog = cards(["Ann Lee", "Bob Ray"]), f"<div role=dialog>{cards(['Cyd Dunn', 'Dee Fox'])}</div>"
    for_engines = f"<div hidden>{cards(['Ann Lee']).replace('Ann and I', 'Lovely. Ann and I')}</div>"
    reviews = findings_of(html_page(f"{dialog}<section>{own}</section>{for_engines}")).reviews
    assert [review.author for review in reviews] == ["Ann Lee", "Bob Ray"]
    assert len(findings_of(html_page(dialog)).reviews) == 2


@pytest.mark.parametrize(
    ("heading", "label"),
    [
        ("<h2>Reviews for This Product</h2>", ""),
        ("<h2>Reviews of the Oak Desk</h2>", ""),
        ("<h2>Bewertungen zum Produkt</h2>", ""),
        ("<h2>Related products</h2><h2>More reviews</h2>", ""),
        ("", "<div class='product-name'>Oak Desk, 140 cm</div>"),
        ("", "<a href='/products/oak-desk#reviews'>See all reviews</a>"),
    ],
)
def test_other_names_of_the_same_item(heading, label):
    assert [review.item for review in findings_of(page(heading, label)).reviews] == ["Oak Desk"] * 4
