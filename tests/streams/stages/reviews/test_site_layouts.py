"""Ratings as hotel, restaurant, shop, book and app sites lay them out, among other numbers."""

import pytest

from support.reviewing import findings_of, html_page

TEXT = "We had a lovely time with this and would gladly do it again."
REVIEWS = {
    "hotel badge and nights": ('<div class="guest"><b>{name}</b><span>United Kingdom</span></div><ul><li>Double Room</li><li>2 nights · May 2025</li></ul><span>Reviewed: {date}</span><h3>Very good</h3><div class="review-score"><div class="sr-only">Scored 8.0</div><div aria-hidden="true">8.0</div></div>{body}<p>3 people found this review helpful.</p>', (8, 10)),
    "hotel with a word": ('<h3>8/10 Very good</h3>{by}{body}<p>Stayed 2 nights in May 2025</p><button>4</button>', (8, 10)),
    "hotel bars after": ('{by}<div class="score">8.4</div>{body}<div><div><span>Cleanliness</span><span class="score">10</span></div><div><span>Location</span><span class="score">7.5</span></div></div>', (8.4, 10)),
    "hotel bars before": ('{by}<div><div><span>Cleanliness</span><span class="score">10</span></div><div><span>Location</span><span class="score">7.5</span></div></div><div class="score">8.4</div>{body}', (8.4, 10)),
    "hotel bubbles": ('<div><a href="/u/1">{name}</a> wrote a review {date}<span>57 contributions</span><span>12 helpful votes</span></div><svg><title>4.0 of 5 bubbles</title></svg><h3>Worth the trip</h3>{body}<div><div><svg><title>5.0 of 5 bubbles</title></svg>Value</div><div><svg><title>3.0 of 5 bubbles</title></svg>Rooms</div></div>', (4, 5)),
    "restaurant dots": ('{by}<ol><li>Overall <span>4</span></li><li>Food <span>5</span></li><li>Service <span>3</span></li><li>Ambience <span>5</span></li></ol><div role="img" aria-label="4 stars"></div>{body}', (4, 5)),
    "restaurant plain line": ('{by}<p>Food 5 · Service 3 · Ambience 5 · Overall 4</p>{body}', (4, 5)),
    "a local guide": ('<div><b>{name}</b><div>Local Guide · 42 reviews · 130 photos</div></div><span role="img" aria-label="4 stars"></span><span>2 months ago</span>{body}<div><b>Food:</b> 5/5 | <b>Service:</b> 3/5 | <b>Atmosphere:</b> 5/5</div>', (4, 5)),
    "counts of friends": ('{by}<div><span aria-label="Friends">5</span><span aria-label="Reviews">3</span></div><div aria-label="4 star rating" role="img"></div>{body}<button>Useful 2</button><button>Funny 1</button>', (4, 5)),
    "shop fit": ('{by}<div>Fit: 3 out of 5, where 1 equals Runs Small and 5 equals Runs Large</div><span class="sr-only">4 out of 5 stars.</span>{body}<div>Quality of Product, 5.0 out of 5</div>', (4, 5)),
    "helpful first": ('<p>3 of 5 people found the following review helpful</p><img alt="4.0 out of 5 stars">{by}{body}', (4, 5)),
    "helpful slash": ('<p>Helpful: 9/10</p>{by}<p>★★★★☆</p>{body}', (4, 5)),
    "helpful only": ('{by}{body}<p>Helpful? 9/10</p>', None),
    "helpful out of": ('{by}{body}<p>9 out of 10 found this helpful.</p>', None),
    "software": ('{by}<p>Used the software for: 2+ years</p><div><div>Ease of Use <span class="rating">5.0</span></div><div>Customer Service <span class="rating">3.0</span></div><div>Overall Rating <span class="rating">4.0</span></div></div>{body}', (4, 5)),
    "book stats": ('<div><a href="/u">{name}</a><span>312 books</span><span>3.71 avg rating</span></div><span aria-label="Rating 4 out of 5"></span><time>{date}</time>{body}<span>15 likes</span>', (4, 5)),
    "book stats stars": ('{by}<p>212 ratings (avg 3.5 stars)</p><p>★★★★☆</p>{body}', (4, 5)),
    "book halves in prose": ('{by}<span title="really liked it" aria-label="Rating 4 out of 5"></span><p>3.5 stars, rounded up. {text}</p>', (4, 5)),
    "audiobook": ('{by}<ul><li>Performance <span>5 out of 5 stars</span></li><li>Story <span>3 out of 5 stars</span></li><li>Overall <span>4 out of 5 stars</span></li></ul>{body}', (4, 5)),
    "book parts": ('{by}<p>Plot: 5/5</p>{body}<p>My rating: 4/5</p>', (4, 5)),
    "book parts in lines": ('{by}<p>Plot: 5/5<br>Characters: 3/5<br>My rating: 4/5</p>{body}', (4, 5)),
    "app": ('{by}<p>Version 3.5 · Pixel 6</p><div aria-label="Rated 4 stars out of five stars" role="img"></div>{body}<div>27 people found this review helpful</div>', (4, 5)),
    "app update": ('{by}<figure aria-label="4 out of 5"></figure><p>Update: was 2 stars. {text} Would be 5/5 with a dark mode.</p>', (4, 5)),
    "game": ('{by}<p>Graphics 9/10</p><p>Gameplay 7/10</p><p>Verdict: 8/10</p>{body}', (8, 10)),
    "reviewer rating": ('{by}<p>Reviewer rating: 4/5</p>{body}', (4, 5)),
    "badges": ('{by}<p>Level 5 · 2/10 badges</p><p>★★★★☆</p>{body}', (4, 5)),
    "five-star hotel": ('{by}<p>Stayed at: Hotel Petra ★★★★★</p><p>Rating: 8/10</p>{body}', (8, 10)),
    "no-break spaces": ('{by}<p>&nbsp;4/5&nbsp;</p>{body}', (4, 5)),
    "stars before a no-break space": ('{by}<p>★★★★☆&nbsp;</p>{body}', (4, 5)),
    "grid of cells": ('{by}<table><tr><th>Food</th><th>Service</th><th>Overall</th></tr><tr><td>5/5</td><td>3/5</td><td>4/5</td></tr></table>{body}', (4, 5)),
    "labels after": ('{by}<div><span>5/5</span> <span>Food</span> <span>3/5</span> <span>Service</span> <span>4/5</span> <span>Overall</span></div>{body}', (4, 5)),
    "overall experience": ('{by}<ul><li>Food ★★★★★</li><li>Overall experience ★★★★☆</li></ul>{body}', (4, 5)),
    "overall satisfaction": ('{by}<ul><li>Delivery ★★★★★</li><li>Overall satisfaction ★★★★☆</li></ul>{body}', (4, 5)),
    "average of marks": ('{by}<ul><li>Food: 5/5</li><li>Service: 3/5</li><li>Average: 4/5</li></ul>{body}', (4, 5)),
    "product rating": ('{by}<ul><li>Service rating: ★★★★★</li><li>Product rating: ★★★★☆</li></ul>{body}', (4, 5)),
    "only marks": ('{by}<p>Food: 5/5, Service: 3/5</p>{body}', None),
    "only marks list": ('{by}<ul><li>Rooms ★★★★★</li><li>Staff ★★★☆☆</li></ul>{body}', None),
    "only unknown marks": ('{by}<ul><li>Terrace ★★★★★</li><li>Parking ★★★☆☆</li></ul>{body}', None),
    "one mark": ('{by}<p>Service: 2/5</p>{body}', None),
    "only marks prose": ('{by}<p>{text} Food: 5/5. Service: 3/5.</p>', None),
    "only marks table": ('{by}<table><tr><th>Food</th><th>Service</th></tr><tr><td>5/5</td><td>3/5</td></tr></table>{body}', None),
    "only marks, labels after": ('{by}<div><span>5/5</span> <span>Food</span> <span>3/5</span> <span>Service</span></div>{body}', None),
    "only bare marks, labels after": ('{by}<div><b class="score">8</b> Food <b class="score">7</b> Service</div>{body}', None),
    "title is an aspect": ('{by}<div><span class="stars-4"></span> <b>Service</b></div>{body}', (4, 5)),
    "a heading is an aspect": ('{by}<div><span class="stars-4"></span><h3>Quality</h3></div>{body}', (4, 5)),
    "a class named service": ('{by}<div class="service-review__rating"><img alt="Rated 4 out of 5 stars"></div>{body}', (4, 5)),
    "a class named secondary": ('{by}<div class="text-secondary">★★★★☆</div>{body}', (4, 5)),
    "a class named sub": ('{by}<div class="sub-header">★★★★☆</div>{body}', (4, 5)),
    "only the author's level": ('{by}<div class="user-level"><i class="stars-2"></i></div>{body}', None),
    "hReview names one mark": ('{by}<ul><li><b class="rating"><span class="value">8</span></b> Food</li><li><b class="score">6</b> Service</li></ul>{body}', (8, 10)),
    "only unlabelled sub-ratings": ('{by}<div class="subratings"><i class="stars-2"></i></div>{body}', None),
}  # fmt: skip
OVERALL_RATINGS = [
    ('4.6 out of 5 stars<br>1,280 global ratings', (4.6, 5, 1280)),
    ('<b>4.6</b> ★ (1.2K reviews)', (4.6, 5, 1200)),
    ('4.6 · 128 reviews', (4.6, 5, 128)),
    ('★ 4.6 · 128 reviews', (4.6, 5, 128)),
    ('★★★★★ 4.6 (128)', (4.6, 5, 128)),
    ('TrustScore 4.6 | 128 reviews', (4.6, 5, 128)),
    ('<div>8.6</div><div>Fabulous</div><div>128 reviews</div>', (8.6, 10, 128)),
    ('8.6 Fabulous · 128 reviews', (8.6, 10, 128)),
    ('9.2/10 Wonderful (128 verified reviews)', (9.2, 10, 128)),
    ('4.6 avg rating — 1,280 ratings — 96 reviews', (4.6, 5, 1280)),
    ('<span>4.12</span> <span>1,280 ratings</span> <span>96 reviews</span>', (4.12, 5, 1280)),
    ('4.6 out of 5 <span>12K Ratings</span>', (4.6, 5, 12000)),
    ('Rated 4.6/5 by 128 customers', (4.6, 5, 128)),
    ('Rated 4.6 by 128 guests', (4.6, 5, 128)),
    ('4.6 stars, based on 128 votes', (4.6, 5, 128)),
    ('4.60 from 128 votes', (4.6, 5, 128)),
    ('5 from 12 votes', (5, 5, 12)),
    ('Customer rating: 92% (128 reviews)', (92, 100, 128)),
    ('128 Reviews | 4.6 Average', (4.6, 5, 128)),
    ('Reviews (128) 4.6/5', (4.6, 5, 128)),
    ('Average customer rating 4.6 / 5.0 (128 ratings)', (4.6, 5, 128)),
    ('<span aria-label="4.6 out of 5 stars"></span><a href="#r">128 reviews</a>', (4.6, 5, 128)),
    ('<span aria-label="Rated 4.6 out of 5 stars from 128 reviews"></span>', (4.6, 5, 128)),
    ('4.6/5&nbsp;(128&nbsp;reviews)', (4.6, 5, 128)),
    ('<span>4.6</span><span>/5</span> <span>128 reviews</span>', (4.6, 5, 128)),
    ('Score: 4.6 (based on 128 user reviews)', (4.6, 5, 128)),
    ('Average rating 4.6 / 5. Vote count: 128', (4.6, 5, 128)),
    ('4.6/5 - (128 votes)', (4.6, 5, 128)),
    ('Rated 4.6/5 in 2025 by 128 reviewers', (4.6, 5, 128)),
    ('Food 4.8/5 Service 4.1/5 Overall 4.6/5 (128 reviews)', (4.6, 5, 128)),
    ('<ul><li>5 stars (90)</li><li>4 stars (30)</li></ul><p>4.6 out of 5, 128 reviews</p>', (4.6, 5, 128)),
    ('96% would recommend, 128 reviews', None),
    ('Cleanliness 4.9/5 (128 reviews)', None),
    ('4.6 (2,5 k avis)', (4.6, 5, 2500)),
    ('<ul><li>5 stars (90)</li><li>4 stars (30)</li></ul>', None),
    ('<a href="/lamp"><span aria-label="4.4 out of 5 stars, 71 ratings"></span></a>', None),
    ('Bluetooth 5.3 Speaker, 128 reviews', None),
]  # fmt: skip


def review(layout, name, date):
    text = f"{TEXT} {name[:3]}!"
    words = {"name": name, "date": date, "by": f"<p>by {name}, {date}</p>", "text": text, "body": f"<p>{text}</p>"}
    return f"<article>{layout.format(**words)}</article>"


def page(layout, top=""):
    reviews = review(layout, "Ann Lee", "May 1, 2025") + review(layout, "Bob Ray", "May 2, 2025")
    return findings_of(html_page(f"<h1>Petra</h1><div>{top}</div><section><h2>Reviews</h2>{reviews}</section>"))


@pytest.mark.parametrize(("layout", "rating"), REVIEWS.values(), ids=REVIEWS)
def test_a_review_has_its_overall_rating_or_none(layout, rating):
    found = page(layout)
    assert [each.rating and (each.rating, each.best) for each in found.reviews] == [rating] * 2
    assert all(TEXT in each.body for each in found.reviews)
    assert found.aggregate_rating is None


@pytest.mark.parametrize(("shown", "expected"), OVERALL_RATINGS)
def test_the_page_has_its_overall_rating_or_none(shown, expected):
    found = page("{by}<p>★★★★☆</p>{body}", shown).aggregate_rating
    assert (found and (found.rating, found.best, found.count)) == expected
