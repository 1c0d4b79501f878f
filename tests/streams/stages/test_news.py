"""What is news between two versions of a page, from their HTML."""

import json
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

import pytest
from msgspec import UNSET, structs

from webgloss.schemas.records import Page
from webgloss.streams.models.recipes import ModelOverrides, make_recipe
from webgloss.streams.stages.comparison import Comparison
from webgloss.streams.stages.engine import Engine

TAXONOMY = Path(__file__).parents[3] / "examples" / "taxonomy.csv"
STORY = "".join(
    f"<p>The {nth} part of the works will begin in the spring, once the road to the old quarry has been widened and "
    "the council has agreed to the plans that were put before it last year.</p>"
    for nth in ("first", "second", "third", "fourth", "fifth", "sixth")
)


@cache
def engine(filter):
    return Engine(make_recipe(ModelOverrides(taxonomy=(str(TAXONOMY),), filter=filter)).bundle)


def version(body, day=0, filter="auto", head="", **fields):
    source = f"<html lang=en><title>The works</title>{head}<main><article><h1>The works</h1>{body}</article></main>"
    page = Page.of("https://example.org/", datetime(2026, 3, 10, 12, tzinfo=UTC) + timedelta(day), source.encode())
    stages = engine(filter)
    return stages.annotate(stages.spot(stages.filter(structs.replace(page, **fields))))


def news(old, new, earlier=()):
    comparison = Comparison(old, new, earlier)
    assert bool(comparison.change()) == bool(comparison.passages)
    return [side.text for each in comparison.passages for side in (each.before, each.after) if side]


def rows(*pairs):
    return "<table>" + "".join(f"<tr><td>{name}</td><td>{value}</td></tr>" for name, value in pairs) + "</table>"


def teasers(*names):
    return (
        "<div><h3>You may also like</h3><ul>" + "".join(f"<li><a href=/x>{name}</a>" for name in names) + "</ul></div>"
    )


@pytest.mark.parametrize("filter", ["auto", "fast"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("<p>5 mins ago · 980 views · 3 comments", "<p>Yesterday · 1.2K views · 14 comments"),
        ("<p>Posted an hour ago by Ann.", "<p>Posted 2 days ago by Ann."),
        ("<p><b>Ann</b>11 hours ago · 1 comment", "<p><b>Ann</b>2 days ago · 3 comments"),
        ("<p>vor 3 Stunden | Aufrufe: 12", "<p>vor einem Tag | Aufrufe: 90"),
        ("<p>Build 2026.3.10-441 (9fc21ab)", "<p>Build 2026.3.11-502 (03be77d)"),
        ("<p>Page generated in 0.031 seconds", "<p>Page generated in 0.2 seconds"),
        ("<p>Tuesday, 10 March 2026", "<p>Wednesday, 11 March 2026"),
        ("<ul><li>Brazil<li>Coventry<li>Porsche</ul>", "<ul><li>Porsche<li>Brazil<li>Coventry</ul>"),
        ("<p>Tags: a, roads, quarries, plans", "<p>Tags: a, plans, roads, quarries"),
        (rows(("Brazil", 4), ("Coventry", 9)), rows(("Coventry", 9), ("Brazil", 4))),
        ("<p>One line<br>and the next", "<p>One line and the next"),
    ],
)
def test_what_moves_by_itself_is_no_news(old, new, filter):
    assert news(version(old + STORY, 0, filter), version(new + STORY, 1, filter)) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        [f'<div class="ad-slot"><a href=/a>Fly to {name} for less</a></div>' for name in ("Brazil", "Coventry")],
        [f"<div><p>Advertisement<p>Fly to {name} for less, all through May.</div>" for name in ("Brazil", "Coventry")],
        (teasers("Floods in Brazil", "Bridge shut"), teasers("Coventry wins", "Rain again")),
    ],
)
def test_advertisements_and_teasers_are_neither_news_nor_mentions(old, new):
    old, new = version(f"{STORY}{old}<p>That is all."), version(f"{STORY}{new}<p>That is all.", 1)
    assert (news(old, new), old.mentions, new.mentions) == ([], (), ())


@pytest.mark.parametrize(
    ("markup", "old", "new"),
    [
        ("<p>The film of the collapse has had {} views, the police said on Monday.</p>", "1,204", "1,377"),
        ("<p>The firm left the town {} years ago, and has not been back since then.</p>", "3", "4"),
        ("<header><div class=status>Status: {}</div></header>", "open", "withdrawn"),
        ("<div class=meta>Effective May 30, {}</div>", "2024", "2025"),
        ("<p>{} March 2026</p>", "Open, 10", "Shut, 11"),
        ("<p>{} beds free</p>", "10 March 2026: 40", "11 March 2026: 25"),
        ("<p>Version {}</p>", "2.1", "2.2"),
        ("<p>{} subscribers</p>", "10,000", "5,000"),
        ("<p>Up to {} views</p>", "250", "125"),
        ("<p>Our Renault {} review</p>", "4", "5"),
        ("<ul><li>Tea<li>Cake<li>{}<li>Buns</ul>", "Jam", "Honey"),
    ],
)
def test_a_change_within_the_document_is_news(markup, old, new):
    found = news(version(markup.format(old) + STORY), version(markup.format(new) + STORY, 1))
    assert [old in found[0], new in found[1]] == [True, True]


def test_values_that_change_places_are_news():
    old, new = rows(("Brazil", 4), ("Coventry", 9)), rows(("Brazil", 9), ("Coventry", 4))
    assert sorted(news(version(old + STORY, 0, "none"), version(new + STORY, 1, "none"))) == ["4", "4", "9", "9"]


def test_a_block_that_only_one_filter_keeps_brings_no_entity():
    aside = "</article></main><footer><a href=/offices>Our office in Brazil</a></footer>"
    old, same = version(STORY + aside), version(STORY + aside, 1, "none")
    assert (len(old.mentions), len(same.mentions)) == (0, 1)
    assert news(old, same) == news(same, old) == []
    edited = version(f"{STORY}<p>We drove to Coventry.{aside}", 1, "none")
    assert [each.label for each in Comparison(old, edited).change().added] == ["Coventry"]


def product(price, state, day=0, shown=True):
    data = {"@type": "Product", "offers": {"price": price, "availability": f"https://schema.org/{state}"}}
    box = f"<div>Free delivery over £20</div><div>£{price}</div><div>Sold out</div><div>In stock</div>" if shown else ""
    head = f'<script type="application/ld+json">{json.dumps(data)}</script>'
    return version(f"<aside>{box}<button>Add to basket</button></aside>{STORY}", day, head=head)


def test_a_product_keeps_its_price_and_the_availability_that_its_markup_confirms():
    old, new = product("49.00", "InStock"), product("39.00", "OutOfStock", 1)
    assert news(old, new) == ["£49.00", "£39.00", "Availability: in stock", "Availability: out of stock"]
    assert ["In stock" in old.text, "Sold out" in old.text, "Sold out" in new.text] == [True, False, True]
    assert "Free delivery" not in old.text


def test_an_offer_that_only_the_markup_has_is_news():
    old, new = product("49.00", "InStock", shown=False), product("49.00", "OutOfStock", 1, shown=False)
    assert news(old, new) == ["Availability: in stock", "Availability: out of stock"]


def test_a_record_of_the_last_release_makes_no_news_of_a_price_that_it_dropped():
    new = product("49.00", "InStock", 1)
    text = "\n".join(line for line in new.text.split("\n") if line not in ("£49.00", "In stock"))
    assert news(structs.replace(new, text=text, rest=UNSET), new) == []


@pytest.mark.parametrize(
    ("line", "fields", "is_news"),
    [
        ("Ticket {}", {}, False),
        ("Ticket {}", {"after_quiet_visit": True}, True),
        ("Now £{}", {}, True),
        ("The number of homes that are without water has now risen to {} in the valley.", {}, True),
    ],
)
def test_what_moves_at_every_visit_is_learned(line, fields, is_news):
    pages = [version(f"<p>{line.format(70 + day)}</p>{STORY}", day, **fields) for day in range(5, 0, -1)]
    assert news(pages[2], pages[1], pages[3:])
    assert bool(news(pages[1], pages[0], pages[2:])) == is_news
