"""Each style is read back by extruct, an independent parser."""

import extruct
import pytest
import turbohtml

from support.reviewing import JORDAN, URL, findings_of, html_page, marked
from webgloss.schemas.errors import WebglossError
from webgloss.sinks.markup.render import STYLES

SYNTAXES = {"rdfa": "rdfa", "microdata": "microdata", "jsonld": "json-ld"}
HOSTILE = """She said "stop" & wrote </script><script>alert('x')</script> <!-- on the wall, café 😀."""
ESCAPED = HOSTILE.replace("&", "&amp;").replace("<", "&lt;")
CARDS = f"""<h1>Hotel Petra</h1><p>We are in <i>Jor</i>dan.</p><p>4.5 out of 5, based on 12 reviews</p>
<div><h3>Quiet rooms</h3><p>By Ann Jordan on <time datetime="2025-05-02">2 May</time> ★★★★☆</p>
  <div><p>The best stay of our trip to Jordan.</p><p>We slept <a rel="nofollow" href="/x">well</a>.</p></div></div>
<div><h3>"Odd" &amp; loud</h3><p>By <a href="/u/bob">Bob O'Neil</a> on 14 June 2025 ★★☆☆☆</p>
  <div><p>{ESCAPED}</p></div></div>"""
PAGES = {
    "cards": CARDS,
    "one line": "<p>★★★★☆ The best stay of our trip to Jordan. — Ann, 2 May 2025</p>",
    "tag in a word": "<div><p>★★★★☆ by Ann</p><p>We liked the <b>room</b>s a lot.</p></div>",
    "loose text": "<hr>" + "".join(f"<b>{name}</b> 4/5 {name} liked the rooms a lot. (2 May 2025)<hr>" for name in ("Ann", "Bob")),
    "table": "<table>" + "".join(f"<tr><td>{name}<td>4/5<td>2025-05-02<td>{name} liked the rooms a lot." for name in ("Ann", "Bob")) + "</table>",
    "flat": "".join(f"<h3>Fine stay</h3><p>★★★★☆</p><p>{name} liked the rooms a lot.</p><p>by {name}</p>" for name in ("Ann", "Bob")),
    "links": "".join(f"<a href='/r'><div>★★★★☆</div><p>{name} liked the rooms a lot.</p><p>by {name}</p></a>" for name in ("Ann", "Bob")),
    "stray properties": "<div><p itemprop='name' property='schema:name'>★★★★☆</p><p>We liked the rooms a lot.</p><p>by Ann</p></div>",
}  # fmt: skip


def things(page, style):
    """The page's items as nested dictionaries, by their short names."""
    items = extruct.extract(page, URL, syntaxes=[SYNTAXES[style]], uniform=style != "rdfa")[SYNTAXES[style]]
    by_id = {item["@id"]: item for item in items} if style == "rdfa" else {}

    def plain(value, depth=0):
        if isinstance(value, list):
            return plain(value[0], depth) if len(value) == 1 else [plain(member, depth) for member in value]
        if not isinstance(value, dict):
            return value
        if "@value" in value:
            return value["@value"]
        value = by_id.get(value.get("@id"), value) if depth < 3 else value
        return {name.rpartition("/")[2]: plain(inner, depth + 1) for name, inner in value.items()}

    return [plain(item) for item in items]


def of_type(page, style, kind):
    return [thing for thing in things(page, style) if thing.get("@type", "").rpartition("/")[2] == kind]


def words(text):
    return text and " ".join(text.split())


def read_back(review):
    rating, item = review.get("reviewRating", {}), review["itemReviewed"]
    return (
        words(review["author"]["name"]),
        words(review["reviewBody"]),
        words(review.get("name")),
        review.get("datePublished"),
        (float(rating["ratingValue"]), float(rating["bestRating"])),
        (*set(item["name"] if isinstance(item["name"], list) else [item["name"]]), item["@type"].rpartition("/")[2]),
    )


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("name", PAGES)
@pytest.mark.parametrize("style", SYNTAXES)
def test_a_parser_reads_the_same_reviews(style, name, in_place):
    page = html_page(PAGES[name], head="<meta charset=utf-8><title>Hotel Petra</title>")
    found = findings_of(page).reviews
    expected = [
        (r.author, words(r.body), r.summary, r.date, (r.rating, r.best), ("Hotel Petra", "Hotel")) for r in found
    ]
    assert expected
    assert sorted(map(read_back, of_type(marked(page, style, in_place=in_place), style, "Review"))) == expected


@pytest.mark.parametrize("style", STYLES)
def test_a_hostile_review_stays_text(style):
    page = html_page(CARDS)
    assert findings_of(page).reviews[1].body == HOSTILE
    tree = turbohtml.parse(marked(page, style))
    assert [script.attr("type") for script in tree.select("script")] == ["application/ld+json"] * (style == "jsonld")
    assert tree.select_one("body").text == turbohtml.parse(page).select_one("body").text


@pytest.mark.parametrize("style", SYNTAXES)
def test_the_overall_rating_is_written(style):
    [aggregate] = of_type(marked(html_page(CARDS), style), style, "AggregateRating")
    assert (float(aggregate["ratingValue"]), int(aggregate["ratingCount"])) == (4.5, 12)


@pytest.mark.parametrize("style", STYLES)
def test_the_page_mentions_its_entities_unless_reviews_only(style):
    syntax = "rdfa" if style == "layout" else style
    [page] = [thing for thing in things(marked(html_page(CARDS), style), syntax) if "mentions" in thing]
    mentions = page["mentions"] if isinstance(page["mentions"], list) else [page["mentions"]]
    assert {mention["@id"] if isinstance(mention, dict) else mention for mention in mentions} == {JORDAN}
    assert page.get("@id", URL) == URL
    assert JORDAN.encode() not in marked(html_page(CARDS), style, reviews_only=True)


def test_rdfa_stands_in_place():
    tree = turbohtml.parse(marked(html_page(CARDS), "rdfa"))
    assert [span.text for span in tree.select(f'[resource="{JORDAN}"]')] == ["Jor", "dan", "Jordan", "Jordan"]
    first = tree.select_one('div[typeof$="Review"]')
    assert first.select_one('h3[property$="/name"]').text == "Quiet rooms"
    assert first.select_one('[property$="/author"]').text == "Ann Jordan"
    assert first.select_one('div[property$="/reviewBody"]').text.startswith("The best stay")
    assert first.select_one(':scope > :last-child [property$="/itemReviewed"]') is not None


def test_layout_labels_each_attribute():
    first = turbohtml.parse(marked(html_page(CARDS), "layout")).select_one("[data-webgloss=review]")
    labels = [part.attr("data-webgloss-part") for part in first.select("[data-webgloss-part]")]
    assert labels == ["summary", "author", "date 2025-05-02", "rating 4/5", "body"]
    assert first.select_one("[data-webgloss=Person]").text == "Ann Jordan"


@pytest.mark.parametrize("second", SYNTAXES)
@pytest.mark.parametrize("first", SYNTAXES)
def test_marked_reviews_are_read_and_get_no_second_copy(first, second):
    page = html_page(CARDS)
    once = marked(page, first, reviews_only=True, in_place=True)
    before, after = findings_of(page, item_type="Hotel"), findings_of(once)
    fields = ("author", "rating", "best", "date", "summary", "item", "item_type")
    for old, new in zip(before.reviews, after.reviews, strict=True):
        assert [getattr(old, name) for name in fields] == [getattr(new, name) for name in fields]
        assert (words(old.body), old.from_markup, new.from_markup) == (new.body, False, True)
    assert marked(once, second, reviews_only=True, in_place=True) == once


PRODUCTS = {
    "jsonld": '<script type="application/ld+json">{"@context": "https://schema.org", "@graph": [{"@type": "WebSite", "name": "a { b"}, {"@type": "Product", "name": "Oak Desk", "sku": "7"ID}]}</script><div>CARD</div>',
    "microdata": '<div itemscope itemtype="https://schema.org/Product"ID><b itemprop="name">Oak Desk</b><i itemprop="sku">7</i></div><div>CARD</div>',
    "rdfa": '<div vocab="http://schema.org/" typeof="Product"ID><b property="name">Oak Desk</b><i property="sku">7</i></div><div>CARD</div>',
}  # fmt: skip
IDENTIFIERS = {"jsonld": ', "@id": "urn:desk"', "microdata": ' itemid="urn:desk"', "rdfa": ' resource="urn:desk"'}
CARD = "<article><p>★★★★☆</p><p>Solid, and easy to put together.</p><p>by Ann</p></article>"


def identifiers(page, style):
    """Of the page's own product, which has the SKU, and of each product in the style's syntax."""
    items = extruct.extract(page, URL, syntaxes=[SYNTAXES[style]])[SYNTAXES[style]]
    own, every = set(), set()
    while items:
        item = items.pop()
        if isinstance(item, dict):
            if "Product" in str(item.get("@type") or item.get("type")):
                every.add(item.get("@id") or item.get("id"))
                own |= {item.get("@id") or item.get("id")} if "sku" in str(item) else set()
            items += item.values()
        elif isinstance(item, list):
            items += item
    return own, every


@pytest.mark.parametrize("has_id", [False, True])
@pytest.mark.parametrize("own", PRODUCTS)
@pytest.mark.parametrize("style", SYNTAXES)
def test_reviews_attach_to_the_pages_own_product(style, own, has_id):
    page = html_page(PRODUCTS[own].replace("ID", IDENTIFIERS[own] * has_id).replace("CARD", CARD))
    result = marked(page, style, in_place=True)
    expected = {"urn:desk" if has_id else URL + "#reviewed-item"}
    assert identifiers(result, own)[0] == identifiers(result, style)[1] == expected
    [review] = findings_of(result).reviews
    assert (review.item, review.item_type, review.from_markup) == ("Oak Desk", "Product", True)


@pytest.mark.parametrize("style", ["microdata", "rdfa"])
def test_a_review_inside_the_product_becomes_its_property(style):
    page = html_page(PRODUCTS[style].replace("ID", "").replace("</div><div>CARD", CARD))
    [product] = of_type(marked(page, style), style, "Product")
    assert product["review"]["author"]["name"] == "Ann"


def test_an_unknown_style_is_refused():
    with pytest.raises(WebglossError, match="choose one of rdfa, microdata, jsonld, layout"):
        marked(html_page(CARDS), "hreview")


@pytest.mark.parametrize(("rating", "worst"), [("0", 0), ("0.5", 0), ("1", None)])
def test_a_rating_under_one_has_a_scale_that_holds_it(rating, worst):
    page = html_page(f"<div><p>Rating: {rating}/5</p><p>We hated the rooms a lot.</p><p>by Ann</p></div>")
    [review] = of_type(marked(page, "jsonld"), "jsonld", "Review")
    assert review["reviewRating"].get("worstRating") == worst
