"""Small pages as site owners write them, with no help from class names unless a case is about those."""

import msgspec
import pytest

from support.reviewing import findings_of, html_page, reviews_in

GUESTS = [
    (
        "Ann Lee",
        4,
        "2025-05-02",
        "Quiet rooms",
        "The rooms were quiet and the breakfast was generous. We would stay again.",
    ),
    ("Bob", 2, "2025-06-14", "Not for us", "Our shower was cold all week, and nobody at the desk seemed to care."),
    (
        "Cleo M.",
        5,
        "2025-07-21",
        "A real find",
        "Lovely staff, a fine view from the roof and only a short walk to the gate.",
    ),
]
LAYOUTS = {
    "named": '<div class="review"><h3>{title}</h3><span class="rating">{n}/5</span><p>{body}</p><span class="author">{name}</span> <time datetime="{date}">then</time></div>',
    "byline": "<div><h3>{title}</h3><p>By {name} on {date}</p><p>Rating: {n} out of 5</p><p>{body}</p></div>",
    "article": "<article><header><h3>{title}</h3>{stars}</header><p>{body}</p><footer>{name}, {date}</footer></article>",
    "quotation": "<blockquote><p>{body}</p><footer>— <cite>{name}</cite>, {date} {stars}</footer></blockquote>",
    "one line": "<p>{stars} {body} — {name}, {date}</p>",
    "rating last": "<p>{body} – {name}, {date} ({n}/5)</p>",
    "line breaks": "<p><b>{name}</b> ({date})<br>{stars}<br>{body}</p>",
    "header line": "<div><p><strong>{name}</strong> · {date} · {n} stars</p><p>{body}</p></div>",
    "bare divs": "<div><div>{name}</div><div>{date}</div><div>{stars}</div><div>{body}</div></div>",
    "bare spans": "<div><span>{name}</span><span>{n}/5</span><span>{date}</span><p>{body}</p></div>",
    "name as heading": "<section><h3>{name}</h3><p>{stars}</p><p>{body}</p><small>{date}</small></section>",
    "labels": "<div>Name: {name}<br>Date: {date}<br>Rating: {n}<br>{body}</div>",
    "reviewed by": "<div><h4>{title}</h4><p>{body}</p><p>Rated {n} out of 5. Reviewed by {name} on {date}.</p></div>",
    "wrote": "<div><p>{name} wrote on {date}:</p><p>{body}</p><p>{n} out of 5 stars</p></div>",
    "stars in title": "<div><h3>{stars} {title}</h3><p>{body}</p><p><em>{name}, Leeds, {date}</em></p></div>",
    "flat headings": "<h3>{title}</h3><p>{stars}</p><p>{body}</p><p>by {name}, {date}</p>",
    "flat rules": "<p>{name} – {date}</p><p>{body}</p><p>Rating: {n}/5</p><hr>",
    "flat paragraphs": "<p><b>{name}</b>, {date}: {stars}</p><p>{body}</p>",
    "loose text": ("<hr>", "{name} ({date}) {n}/5<br>{body}<hr>", ""),
    "loose lines": ("<hr>", "<b>{title}</b><br>{stars}<br>{body}<br><i>{name}, {date}</i><br><br>", ""),
    "gave it": "<div><p><b>{name}</b> gave it {n} stars on {date}</p><p>{body}</p></div>",
    "linked title": "<div><article class='review'><a href='/u'>{name}</a> <img alt='Rated {n} out of 5'> {date}<a href='/r'><h2>{title}</h2></a><p>{body}</p><p>Date of visit: 2 January 2025</p></article></div>",
    "cards": "<div class='col'><div class='card'><h5 class='card-title'>{name}</h5><h6>{date}</h6><p>{n}.0 star rating</p><p>{body}</p></div></div>",
    "list": ("<ul>", "<li><strong>{name}</strong> – {n}/5 – {date}<p>{body}</p></li>", "</ul>"),
    "unclosed list": ("<ul>", "<li>{stars} {body} <i>by {name}, {date}</i>", "</ul>"),
    "table": ("<table><tr><th>Guest<th>Date<th>Stars<th>Review</tr>", "<tr><td>{name}</td><td>{date}</td><td>{n}/5</td><td>{body}</td></tr>", "</table>"),
    "definitions": ("<dl>", "<dt>{name}, {date}, {stars}</dt><dd>{body}</dd>", "</dl>"),
}  # fmt: skip
INTRO = "<nav><a href='/'>Home</a></nav><h1>Hotel Petra</h1><p>Twelve rooms by the old gate, run by one family since 1974.</p>"
FOOTER = "<footer><p>© 2025 Hotel Petra. All rights reserved.</p></footer>"


def laid_out(layout, guests):
    opening, template, closing = layout if isinstance(layout, tuple) else ("", layout, "")
    cards = [
        template.format(name=name, n=n, stars="★" * n + "☆" * (5 - n), date=date, title=title, body=body)
        for name, n, date, title, body in guests
    ]
    return opening + "\n".join(cards) + closing


@pytest.mark.parametrize("heading", ["<h2>Guest reviews</h2>", ""], ids=["headed", "unheaded"])
@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize("name", LAYOUTS)
def test_each_layout_gives_each_review_whole(name, count, heading):
    reviews = reviews_in(INTRO + heading + laid_out(LAYOUTS[name], GUESTS[:count]) + FOOTER)
    has_title = "{title}" in str(LAYOUTS[name])
    assert [(r.author, r.rating, r.date, r.summary, r.body) for r in reviews] == [
        (author, rating, date, title if has_title else None, body)
        for author, rating, date, title, body in GUESTS[:count]
    ]
    assert {(r.best, r.item) for r in reviews} == {(5, "Hotel Petra")}


def icons(*names, tag="i"):
    return "".join(f'<{tag} class="{name}"></{tag}>' for name in names)


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize(
    ("notation", "rating", "best"),
    [
        ("4/5", 4, 5),
        ("4.5 / 5", 4.5, 5),
        ("8,5/10", 8.5, 10),
        ("Score: 85/100", 85, 100),
        ("Rating: 8", 8, 10),
        ("Four stars", 4, 5),
        ("<b>4</b> out of <b>5</b>", 4, 5),
        ("★★★", 3, 5),
        ("★☆☆☆☆", 1, 5),
        ("&#9733;&#9733;&#9733;&frac12;&#9734;", 3.5, 5),
        ("⭐️⭐️⭐️⭐️", 4, 5),
        ('<span class="a">★</span>' * 3 + "<span>★</span>" * 2, 3, 5),
        ('<span role="img" aria-label="Rated 3 out of 5"></span>', 3, 5),
        ('<span title="4 stars"></span>', 4, 5),
        ('<img src="s.png" alt="2 out of 5 stars">', 2, 5),
        ('<img src="/img/stars-3.gif">', 3, 5),
        ('<span class="stars stars-4"></span>', 4, 5),
        ('<span class="rating rating-45"></span>', 4.5, 5),
        ('<span class="star-rating three-stars"></span>', 3, 5),
        ('<span data-rating="2"></span>', 2, 5),
        ('<span class="rating">4</span>', 4, 5),
        ('<meter min="0" max="10" value="7"></meter>', 7, 10),
        (icons(*["fa fa-star"] * 3, "fa fa-star-half-o", "fa fa-star-o"), 3.5, 5),
        (icons(*["fas fa-star"] * 2, *["far fa-star"] * 3), 2, 5),
        (icons(*["fa fa-star checked"] * 4, "fa fa-star", tag="span"), 4, 5),
        (icons(*["bi bi-star-fill"] * 3, *["bi bi-star"] * 2), 3, 5),
        (icons(*["icon-star"] * 3), 3, 5),
        (f'<div class="rating">{icons("icon-star")}</div>', 1, 5),
        (icons(*["x1"] * 4, "y2", tag="svg"), 4, 5),
        ('<img src="star.png">' * 4, 4, 5),
        ('<img src="star.png" alt="star">' * 2 + '<img src="star-empty.png" alt="">' * 3, 2, 5),
        ('<i class="material-icons">star</i>' * 4 + '<i class="material-icons">star_border</i>', 4, 5),
        ('<div class="stars"><div style="width: 60%"></div></div>', 3, 5),
        ('<div class="rating-bar"><span class="fill" style="width:90%"></span></div>', 4.5, 5),
        ('<span>★★★★★<span style="width:40%">★★★★★</span></span>', 2, 5),
        ('<span style="--rating: 3.5;"></span>', 3.5, 5),
    ],
)
def test_each_rating_notation(notation, rating, best, count):
    layout = "<div><div>" + notation + "</div><p>{body}</p><p>by {name}, {date}</p></div>"
    reviews = reviews_in(INTRO + "<h2>Reviews</h2>" + laid_out(layout, GUESTS[:count]))
    assert [(r.rating, r.best, r.body) for r in reviews] == [(rating, best, guest[4]) for guest in GUESTS[:count]]


@pytest.mark.parametrize(
    ("lang", "heading", "rating", "byline", "body"),
    [
        ("en", "Reviews", "4 out of 5 stars", "Reviewed by Ann de Wit on May 2nd, 2025", "A calm place with kind people."),
        ("en-US", "Reviews", "Rated 4 of 5", "Posted 05/02/2025 by Ann de Wit", "A calm place with kind people."),
        ("en-GB", "Reviews", "4 stars", "Ann de Wit | 02/05/2025", "A calm place with kind people."),
        ("nl", "Beoordelingen", "4 van de 5 sterren", "Door Ann de Wit op 2 mei 2025", "Een rustige plek met lieve mensen."),
        ("nl", "Wat gasten zeggen", "Cijfer: 4/5", "Ann de Wit schreef op 02-05-2025:", "Een rustige plek met lieve mensen."),
        ("de", "Bewertungen", "4 von 5 Sternen", "Von Ann de Wit am 2. Mai 2025", "Ein ruhiges Haus mit netten Leuten."),
        ("de", "Kundenstimmen", "Bewertung: 4,0 von 5", "Ann de Wit aus Köln, 02.05.2025", "Ein ruhiges Haus mit netten Leuten."),
        ("fr", "Avis clients", "Note : 4 sur 5", "Par Ann de Wit, le 2 mai 2025", "Un endroit calme, des gens charmants."),
        ("fr", "Témoignages", "4 étoiles sur 5", "Publié le 02/05/2025 par Ann de Wit", "Un endroit calme, des gens charmants."),
        ("es", "Opiniones", "4 de 5 estrellas", "Por Ann de Wit el 2 de mayo de 2025", "Un lugar tranquilo y gente amable."),
        ("es", "Reseñas", "Puntuación: 4 sobre 5", "Escrito por Ann de Wit, 2/5/2025", "Un lugar tranquilo y gente amable."),
        ("ru", "Отзывы", "4 из 5", "Ann de Wit, 2 мая 2025", "Тихое место и добрые люди."),
    ],
)  # fmt: skip
def test_each_language(lang, heading, rating, byline, body):
    [review] = reviews_in(f"<h2>{heading}</h2><div><p>{rating}</p><p>{byline}</p><p>{body}</p></div>", lang)
    assert (review.author, review.rating, review.best, review.date, review.body) == (
        "Ann de Wit",
        4,
        5,
        "2025-05-02",
        body,
    )


@pytest.mark.parametrize("layout", ["byline", "article", "one line", "bare divs", "header line"])
@pytest.mark.parametrize(
    "author", ["Will May", "April", "Mark Best", "foodie_42", "J. R. Smith", "Jan van der Meer", "李明", "Guest 7"]
)
def test_names_that_look_like_something_else(author, layout):
    [review] = reviews_in("<h2>Reviews</h2>" + laid_out(LAYOUTS[layout], [(author, *GUESTS[0][1:])]))
    assert (review.author, review.date, review.body) == (author, "2025-05-02", GUESTS[0][4])


@pytest.mark.parametrize(
    "picture",
    [
        "".join(f'<img src="/{name}.svg" class="{"wide" if name == "e" else ""}" alt="{name}">' for name in "abcde"),
        '<img src="/art/star3.svg" width="320" height="320">',
    ],
)
def test_logos_and_drawings_are_no_rating(picture):
    layout = "<div><div>" + picture + "</div><p>{body}</p><p>by {name}, {date}</p></div>"
    assert [review.rating for review in reviews_in("<h2>Reviews</h2>" + laid_out(layout, GUESTS[:2]))] == [None, None]


def test_a_page_that_is_one_review():
    body = ["We spent four nights here in spring and slept well on each of them.", "Breakfast was the best part."]
    page = (
        f"<h1>Review: Hotel Petra</h1><p>By Ann Lee, 2 May 2025</p><p>{body[0]}</p><p>{body[1]}</p><p>Rating: 4/5</p>"
    )
    [review] = reviews_in(page)
    assert (review.author, review.rating, review.date, review.body) == ("Ann Lee", 4, "2025-05-02", "\n".join(body))


@pytest.mark.parametrize("lacking", ["{stars}", "by {name}", "{date}"])
@pytest.mark.parametrize("which", [0, 1, 2])
def test_what_one_review_does_not_show_stays_null(lacking, which):
    layout = "<div><p>{stars}</p><p>{body}</p><p>by {name}</p><p>{date}</p></div>"
    cards = [
        laid_out(layout.replace(f"<p>{lacking}</p>", "") if at == which else layout, [GUESTS[at]]) for at in range(3)
    ]
    reviews = reviews_in(INTRO + "<h2>Reviews</h2>" + "".join(cards))
    assert [review.body for review in reviews] == [guest[4] for guest in GUESTS]
    shown = dict(zip(["by {name}", "{stars}", "{date}"], GUESTS[which], strict=False)) | {lacking: None}
    assert (reviews[which].author, reviews[which].rating, reviews[which].date) == tuple(shown.values())


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize(
    "layout",
    [
        "<blockquote><p>{body}</p><cite>{name}</cite></blockquote>",
        "<figure><blockquote>{body}</blockquote><figcaption>{name}, Leeds</figcaption></figure>",
        "<div><p>{body}</p><p>— {name}</p></div>",
        "<p>{body} – {name}</p>",
        '<div class="review"><p>{body}</p><span class="author">{name}</span></div>',
    ],
)
def test_testimonials_without_ratings(layout, count):
    reviews = reviews_in(INTRO + "<h2>What our guests say</h2>" + laid_out(layout, GUESTS[:count]) + FOOTER)
    assert [(r.author, r.rating, r.body) for r in reviews] == [(guest[0], None, guest[4]) for guest in GUESTS[:count]]


@pytest.mark.parametrize("count", [1, 3])
def test_ratings_without_authors(count):
    reviews = reviews_in(
        INTRO + "<h2>Reviews</h2>" + laid_out("<div><p>{stars}</p><p>{body}</p></div>", GUESTS[:count])
    )
    assert [(r.author, r.date, r.rating) for r in reviews] == [(None, None, guest[1]) for guest in GUESTS[:count]]


@pytest.mark.parametrize("count", [1, 3])
def test_terse_reviews(count):
    guests = [(*guest[:4], body) for guest, body in zip(GUESTS, ["Quiet rooms.", "Awful", "Great!"], strict=True)][
        :count
    ]
    assert [r.body for r in reviews_in(INTRO + laid_out(LAYOUTS["named"], guests))] == [guest[4] for guest in guests]


@pytest.mark.parametrize(
    "body",
    [
        "Add 1/5 of the flour, as we did on 3 March 2024 at a 5 star hotel run by Tom Hill.",
        "Read more than one guide before you come - Petra is vast, and this was a helpful base.",
        "Par contre le lit est dur.",
        "She said: it is fine. The owner replied quickly.",
        "The owner replied quickly and was kind.",
        "Worth the $120 a night. Thanks to Sam, who replied to each of our questions.",
    ],
)
def test_the_body_is_not_mistaken_for_labels(body):
    [review] = reviews_in(f"<h2>Reviews</h2><div><p>{body}</p><p>★★★☆☆ by Ann</p></div>")
    assert (review.body, review.author, review.rating, review.date) == (body, "Ann", 3, None)


def test_reviews_that_follow_bare_ratings_are_found():
    layout = "<li><p>{stars} by {name}, {date}</p><p>{body}</p></li>"
    bare = [(f"Guest {number}", 5, "2025-01-01", "", "") for number in range(3)]
    assert [r.author for r in reviews_in(f"<ul>{laid_out(layout, bare + GUESTS)}</ul>")] == [
        guest[0] for guest in GUESTS
    ]


def test_an_owners_response_is_no_part_of_a_review():
    answer = (
        "Thank you for staying with us. We have passed your remarks on to the whole team and hope to see you again."
    )
    layout = (
        "<div><b>{name}</b> {stars}<p>{body}</p><div><h5>Response from the owner</h5><p>" + answer + "</p></div></div>"
    )
    assert [r.body for r in reviews_in(laid_out(layout, GUESTS))] == [guest[4] for guest in GUESTS]


COMMENT = (
    '<li class="comment"><div><b>{name}</b> says: <time>{date}</time></div><p>{body}</p><a href="#r">Reply</a></li>'
)


def test_only_the_rated_comments_in_a_thread_are_reviews():
    rated = laid_out(COMMENT.replace("<p>", '<p><img alt="{n} stars">'), GUESTS[1:2])
    thread = (
        f"<h2>Comments and reviews</h2><ol>{laid_out(COMMENT, GUESTS[:1])}{rated}{laid_out(COMMENT, GUESTS[2:])}</ol>"
    )
    assert [(r.author, r.rating) for r in reviews_in(thread)] == [("Bob", 2)]


NOT_REVIEWS = {
    "comments": ("<h2>3 comments</h2><ol>", COMMENT, "</ol>"),
    "comments on a review": ("<h2>3 thoughts on “Hotel Petra review”</h2><ol>", COMMENT.replace(' class="comment"', ""), "</ol>"),
    "forum": "<div><div><a href='/u'>{name}</a> {stars}<br>Posts: 1,204<br>Joined: May 2019</div><div>{date}<p>{body}</p></div></div>",
    "forum ranks": "<div><p><a class='author'>{name}</a> <span class='rank'>{stars}</span> {date}</p><p>{body}</p></div>",
    "voted answers": "<div data-score='{n}'><span class='score'>{n}</span><p>{body}</p><p>by {name}, {date}, {n} points</p></div>",
    "product grid": "<div><h3><a href='/p'>{title}</a></h3>{stars}<p>{body}</p><p>$19.99</p><button>Add to cart</button></div>",
    "grid with counts": "<div><h3>{name}</h3><span>{stars} (12 reviews)</span><p>{body}</p></div>",
    "grid without prices": "<div><a href='/p'><img src='p.jpg'><h3>{name}</h3></a>{stars}<p>{body}</p></div>",
    "teasers": ("<h2>Latest reviews</h2>", "<article><h3><a href='/r'>{title}</a></h3><p>By {name}, {date}</p><p>{body}</p></article>", ""),
    "excerpts": ("<h2>Latest reviews</h2>", "<article><p>{body} […]</p><p>By {name}, {date}</p></article>", ""),
    "team": ("<h2>Our team</h2>", "<div><h3>{name}</h3><p>{body}</p></div>", ""),
    "form": ("<h2>Write a review</h2><form><label>Name <input></label><p>Your rating: ★★★★★</p><p>Tell us how your stay was.</p><textarea></textarea>", "", "</form>"),
    "sorting": ("<div class='review-filters'><label>Sort by:</label><div>Newest</div><div role=listbox><div>5 Stars</div></div><div role=listbox><div>Weight training (such as lifting, or rowing).</div></div>", "", "</div>"),
    "no reviews yet": ("<div class='reviews'><h2>Reviews</h2><p>☆☆☆☆☆</p><p>There are no reviews yet. Be the first to review us.</p>", "", "</div>"),
    "hotel class": ("<div><h2>About us</h2><p>★★★★</p><p>We are a four-star hotel with a garden, a pool and a long history.</p>", "", "</div>"),
}  # fmt: skip


@pytest.mark.parametrize("name", NOT_REVIEWS)
def test_what_is_not_a_review(name):
    assert reviews_in(INTRO + laid_out(NOT_REVIEWS[name], GUESTS) + FOOTER) == ()


@pytest.mark.parametrize(
    ("summary", "expected"),
    [
        ("<p>4.3 out of 5, based on 1,204 reviews</p>", (4.3, 5, 1204)),
        ("<p>Average rating: 8.6/10</p>", (8.6, 10, None)),
        ("<div><span>★★★★☆</span> <b>4.2</b> (37)</div>", (4.2, 5, 37)),
        ("<p>Gemiddeld 4,5 van 5 sterren (12 beoordelingen)</p>", (4.5, 5, 12)),
    ],
)
@pytest.mark.parametrize("count", [0, 1, 3])
def test_the_overall_rating_is_told_from_the_reviews(summary, expected, count):
    findings = findings_of(
        html_page(INTRO + "<h2>Reviews</h2>" + summary + laid_out(LAYOUTS["byline"], GUESTS[:count]))
    )
    assert msgspec.structs.astuple(findings.aggregate_rating) == (*expected, False)
    assert [review.rating for review in findings.reviews] == [guest[1] for guest in GUESTS[:count]]


def test_stars_that_all_look_alike_make_no_overall_rating():
    assert findings_of(html_page(f"<div><span>{icons(*['star'] * 5)}</span> (37)</div>")).aggregate_rating is None


def test_reviews_alone_make_no_overall_rating():
    assert findings_of(html_page(laid_out(LAYOUTS["byline"], GUESTS))).aggregate_rating is None


@pytest.mark.parametrize(
    ("head", "heading", "item", "item_type"),
    [
        ("<title>Petra.example: Oak Desk reviews</title>", "", "Oak Desk", None),
        ("<title>Oak Desk - Customer Reviews | Woodworks</title>", "<h1>Woodworks</h1>", "Oak Desk", None),
        ("<title>Reviews of Oak Desk</title>", "<h1>Reviews</h1><button>Add to cart</button>", "Oak Desk", "Product"),
        ("<title>Woodworks | Oak Desk</title>", "<header><a href='/'>Woodworks</a></header><h1>Oak Desk</h1>", "Oak Desk", None),
        ("<title>Dune: Part Two</title><meta property='og:type' content='video.movie'>", "<h1>Dune: Part Two</h1>", "Dune: Part Two", "Movie"),
        ("<meta property='og:title' content='Shop · Oak Desk'><meta property='og:site_name' content='Shop'>", "", "Oak Desk", None),
        ("<img src=pixel.gif><title>Oak Desk | Shop</title>", "<h1>Sign up</h1><h1>Oak Desk</h1>", "Oak Desk", None),
        ("<title>Testimonials – Petra</title>", "", "Petra", None),
        ("", "<h1>Pea soup</h1><h2>Ingredients</h2>", "Pea soup", "Recipe"),
        ("<title>Reviews</title>", "", None, None),
    ],
)  # fmt: skip
def test_the_item(head, heading, item, item_type):
    [review] = findings_of(html_page(heading + laid_out(LAYOUTS["byline"], GUESTS[:1]), head=head)).reviews
    assert (review.item, review.item_type) == (item, item_type)


def test_the_default_type_yields_to_the_pages_own():
    card = laid_out(LAYOUTS["byline"], GUESTS[:1])
    book = html_page(card, head="<meta property='og:type' content='book'>")
    assert findings_of(html_page(card), item_type="local business").reviews[0].item_type == "LocalBusiness"
    assert findings_of(book, item_type="Hotel").reviews[0].item_type == "Book"


def test_whole_ratings_are_written_without_a_fraction():
    assert b'"rating":4,"best":5,' in msgspec.json.encode(reviews_in(laid_out(LAYOUTS["byline"], GUESTS[:1])))
