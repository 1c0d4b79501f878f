import json

from support.commands import EXAMPLES
from support.reviewing import findings_of, html_page, page_of
from webgloss.document.parsing import parse
from webgloss.streams.stages.reviews.find import explain_reviews

SHELF = "".join(
    f"<li><h3><a href='/{name}'>{name}</a></h3><p>★★★★☆</p><p>A sturdy {name} for any room, now only $40.</p><button>Add to cart</button></li>"
    for name in ("Shelf", "Stool")
)
REVIEWS = "".join(
    f"\n<article><p>★★★★☆ by {name}, 2 May 2025</p><p>We liked our room, says {name[:3]} with a smile.</p></article>"
    for name in ("Ann Lee", "Bob Ray")
)


def test_each_candidate_has_its_fate_and_the_signals_that_add_up_to_it():
    page = html_page(f"<ul>{SHELF}</ul><section><h2>Reviews</h2>{REVIEWS}</section>")
    candidates = explain_reviews(parse(page_of(page)))
    kept = [candidate for candidate in candidates if candidate.kept]
    assert [candidate.text for candidate in kept] == [review.body for review in findings_of(page).reviews]
    assert [candidate.line for candidate in kept] == [6, 7]
    assert not candidates[0].kept
    assert "short of the 4.5 points" in candidates[0].why
    assert "-2.5 it has a price or a button to buy" in candidates[0].reasons
    for candidate in candidates:
        assert candidate.points == sum(float(reason.split()[0]) for reason in candidate.reasons)


def test_a_list_is_read_whole_though_only_a_sample_says_that_it_has_reviews():
    bodies = [
        "Nice desk" if n in (0, 3, 11) else f"We liked our room, number {n}, and would stay again." for n in range(12)
    ]
    cards = "".join(
        f"<article><p>★★★★☆</p><p>{body}</p><footer>Ann {chr(65 + n)}.</footer></article>"
        for n, body in enumerate(bodies)
    )
    page = html_page(f"<ul>{SHELF * 10}</ul><section><h2>Reviews</h2>{cards}</section>")
    assert [review.body for review in findings_of(page).reviews] == bodies


def test_explain_has_the_candidates(webgloss):
    record = json.loads(webgloss("annotate", EXAMPLES / "shop" / "desk.html", "--explain").stdout)
    assert [candidate["kept"] for candidate in record["review_candidates"]] == [True, True]
