"""Reviews that show several numbers, and the spellings of a page's overall rating."""

import pytest

from support.reviewing import findings_of, html_page

LANGUAGES = {
    "en": ("Reviews", "by", "Food", "Service", "Overall", "Average rating given", "We had a lovely evening here and would gladly come again."),
    "de": ("Bewertungen", "von", "Essen", "Bedienung", "Gesamteindruck", "Durchschnitt des Nutzers", "Wir hatten hier einen schönen Abend und kommen gern wieder."),
    "nl": ("Recensies", "door", "Eten", "Sfeer", "Eindoordeel", "Geeft gemiddeld", "Wij hadden hier een heerlijke avond en komen graag terug."),
    "fr": ("Avis", "par", "Cuisine", "Accueil", "Note globale", "Moyenne du membre", "Nous avons passé une très belle soirée et reviendrons."),
    "es": ("Opiniones", "por", "Comida", "Servicio", "Valoración general", "Media del usuario", "Pasamos una noche muy agradable y volveremos con gusto."),
}  # fmt: skip
FOUR = '<span class="stars stars-4"></span>'
LAYOUTS = {
    "marks, then stars": "<ul><li>{food}: 5/5</li><li>{service}: 3/5</li></ul><div>★★★★☆</div>{body}",
    "one mark, then stars": "<p>{food} ★★★★★</p>{body}<div>★★★★☆</div>",
    "a table": "<table><tr><td>{food}</td><td>★★★★★</td></tr><tr><td>{service}</td><td>★★★☆☆</td></tr><tr><td>{overall}</td><td>★★★★☆</td></tr></table>{body}",
    "definitions": "<dl><dt>{food}</dt><dd>5/5</dd><dt>{service}</dt><dd>3/5</dd></dl>{body}<p>4/5</p>",
    "labels after icons": '<ul><li><span class="stars stars-5"></span> {food}</li><li><span class="stars stars-3"></span> {service}</li></ul>{body}' + FOUR,
    "icons side by side": f'<div>{FOUR}</div><ul><li><span data-rating="5"></span> {{food}}</li><li><span data-rating="3"></span> {{service}}</li></ul>{{body}}',
    "described pictures": '<p><img alt="{food}: 5/5"></p>{body}' + FOUR,
    "a score opens the prose": "<p>10/10! {text}</p>" + FOUR,
    "a score ends the prose": "<p>{text} {overall}: 9/10</p>" + FOUR,
    "a score in the title": "<h3>10/10, Bravo Petra</h3>{body}" + FOUR,
    "the author's mean": "<p>{mean}: 3.2/5</p><p>★★★★☆</p>{body}",
    "the author's count": "<p>3.2/5 (14 {reviews})</p><p>★★★★☆</p>{body}",
    "the author's level": '<div class="user-level"><i class="stars-2"></i></div>{body}' + FOUR,
}  # fmt: skip


def page(lang, layouts, top=""):
    reviews, by, food, service, overall, mean, text = LANGUAGES[lang]
    cards = [
        f"<article><p>{by} {name}, 2025-05-0{day}</p>"
        + layout.format(**words, text=f"{text} {name[:3]}!", body=f"<p>{text} {name[:3]}!</p>")
        + "</article>"
        for words in [{"reviews": reviews, "food": food, "service": service, "overall": overall, "mean": mean}]
        for day, (name, layout) in enumerate(zip(("Ann Lee", "Bob Ray"), layouts, strict=True), 1)
    ]
    return findings_of(html_page(f"<h1>Petra</h1>{top}<section><h2>{reviews}</h2>{''.join(cards)}</section>", lang))


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_rating_is_the_overall_one(layout, lang):
    found = page(lang, [LAYOUTS[layout]] * 2)
    assert [(review.rating, review.best) for review in found.reviews] == [(4, 5)] * 2
    assert found.aggregate_rating is None


def test_the_authors_mean_is_no_rating():
    assert [review.rating for review in page("en", ["<p>{mean}: 3.5/5</p>{body}"] * 2).reviews] == [None, None]


def test_a_low_mark_is_on_the_scale_of_the_others():
    found = page("en", ["<p>Rating: 9</p>{body}", "<p>Rating: 4</p>{body}"])
    assert [(review.rating, review.best) for review in found.reviews] == [(9, 10), (4, 10)]


@pytest.mark.parametrize(
    ("lang", "shown", "count"),
    [
        ("en", "Rated 4.6 out of 5 based on 128 reviews", 128),
        ("en", "Overall rating: 4.6 out of 5", None),
        ("en", "4.6/5 from 1,280 verified customer reviews", 1280),
        ("en", "4.6 stars from 128 ratings", 128),
        ("en", "4.6 average from 128 reviews", 128),
        ("en", "<b>4.6</b> (128 reviews)", 128),
        ("en", "128 reviews, average 4.6", 128),
        ("en", "Our guests rate us 4.6 out of 5 across 128 reviews.", 128),
        ("en", "<div>Average rating: 4.6/5</div><div>128 reviews</div>", 128),
        ("en", "Average: 4.6/5. Votes: 128", 128),
        ("de", "4,6 von 5 Sternen bei 128 Bewertungen", 128),
        ("de", "Durchschnittliche Bewertung: 4,6 (1.280 Stimmen)", 1280),
        ("de", "Gesamtbewertung: 4,6 von 5", None),
        ("nl", "Gemiddeld een 4,6 uit 128 beoordelingen", 128),
        ("nl", "4,6 van de 5 sterren op basis van 128 recensies", 128),
        ("fr", "Note moyenne : 4,6/5 sur 1 280 avis", 1280),
        ("fr", "Note globale : 4,6 sur 5", None),
        ("es", "Valoración media de 4,6 sobre 5 basada en 128 opiniones", 128),
        ("es", "4,6 de 5 estrellas (128 valoraciones)", 128),
    ],
)
def test_spellings_of_the_pages_overall_rating(lang, shown, count):
    found = page(lang, ["<p>★★★★☆</p>{body}"] * 2, f"<div>{shown}</div>")
    overall = found.aggregate_rating
    assert (overall.rating, overall.best, overall.count, len(found.reviews)) == (4.6, 5, count, 2)


@pytest.mark.parametrize(
    "shown", ["Total: $4.60", "Overall length: 4.6 cm", "Overall 4.6 kg", "Average delivery: 2.5 days", "Version 4.6", "Total 4,60 €", "Total: 4.60"]
)  # fmt: skip
def test_other_numbers_are_no_overall_rating(shown):
    assert page("en", ["<p>★★★★☆</p>{body}"] * 2, f"<div>{shown}</div>").aggregate_rating is None
