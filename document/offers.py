"""Where a product page shows its price and availability."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from .json_ld import main_things
from .outline import Passage
from .parsing import Document

_CURRENCY = (
    r"[$€£¥₹₩₽₺₪₫฿₱円元]|\b(?:USD|EUR|GBP|CHF|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|INR|JPY|CNY|AED|ZAR|Rs|R|RM|Rp)\b"
    r"|(?<![^\W\d])(?:kr|zł|Kč|Ft|lei|руб|грн)\b"
)
PRICE = re.compile(rf"(?:{_CURRENCY})[.: ]{{0,2}}\d|\d(?:[,.]-)? ?(?:{_CURRENCY})")
_NUMBER = re.compile(r"\d(?:[\d.,']| \d{3}\b)*")
_NOT_THE_PRICE = re.compile(r"shipping|delivery|orders? (?:over|of)|payments|instal|versand|livraison|envío", re.I)
_SOLD_OUT = re.compile(
    r"out of stock|sold out|(?:un|not |no longer )available|discontinued|ausverkauft|nicht (?:\w+ )?(?:lieferbar|verf)"
    r"|rupture de stock|épuisé|indisponible|agotado|esaurito|uitverkocht|niet op voorraad",
    re.IGNORECASE,
)
_IN_STOCK = re.compile(
    r"\b(?:in|low) stock|only \d+ left|pre-?order|back-?order|auf lager|lieferbar|en stock|op voorraad|disponibile",
    re.IGNORECASE,
)
_SOLD_OUT_STATES = ("OutOfStock", "SoldOut", "Discontinued")
_BUY = re.compile(
    r"add to (?:cart|basket|bag|trolley)|buy (?:it )?now|in den warenkorb|au panier|al carrito|al carrello|winkelwagen",
    re.IGNORECASE,
)
# A selector with one tag is looked up in an index, where a list of them walks the tree.
_PRODUCT_PAGE = 'meta[property="og:type"][content$=product i]', "body.single-product"
_DECLARED = 'meta[property$=":price:amount"], [itemprop=price]'

# In passages, from the product's name.
_BEFORE, _AFTER, _FAR = 6, 10, 60
_LONGEST_LINE = 120  # characters
_MOST_BUTTONS = 3
_LABEL_WORDS = 7


class Offer(NamedTuple):
    shown: list[Passage]
    unshown: list[str]
    """What the markup declares: the availability, and a price that only a script would show."""


def offer_of(document: Document, title: str) -> Offer:
    """The price and the availability beside a product's name. A page with several products has no offer."""
    passages, place = document.outline.passages, document.outline.main_heading(title)
    if place is None or document.tree is None:
        return Offer([], [])
    amount, state = _declared(document)
    order = sorted(range(max(0, place - _BEFORE), min(len(passages), place + _FAR)), key=lambda n: _distance(n - place))
    lines = [n for n in order if len(passages[n].text) <= _LONGEST_LINE]
    if not (amount or any(map(document.tree.select, _PRODUCT_PAGE)) or _sells(passages, lines, place)):
        return Offer([], [])
    lines = [n for n in lines if passages[n].linked < len(passages[n].text)]
    priced = [n for n in lines if PRICE.search(passages[n].text)]
    shown = [n for n in (priced or lines) if amount and _has_amount(passages[n].text, amount)][:1]
    # The markup may lag behind the page.
    shown += [n for n in priced if _is_only_a_price(passages[n].text) and (n < place + _AFTER or not shown)][:1]
    # A sale price stands next to the former one.
    shown += [n for n in priced if {n - 1, n + 1} & set(shown) and _is_only_a_price(passages[n].text)]
    unshown = [f"Price: {amount}"] if amount and not shown else []
    stock = next((n for n in lines if _is_availability(passages[n].text, state)), None)
    if state:
        unshown.append(f"Availability: {re.sub('(?<=.)(?=[A-Z])', ' ', state).lower()}")
    return Offer([passages[n] for n in {stock, *shown} if n is not None], unshown)


def _sells(passages: list[Passage], lines: list[int], place: int) -> bool:
    """Whether a button to buy follows the name closely, and is not one of many."""
    buttons = [n for n in lines if _BUY.search(passages[n].text) or _SOLD_OUT.fullmatch(passages[n].text)]
    return 0 < len(buttons) <= _MOST_BUTTONS and place < buttons[0] < place + 2 * _AFTER


def _distance(steps: int) -> int:
    return steps if steps >= 0 else -3 * steps


def _declared(document: Document) -> tuple[str | None, str | None]:
    """The price and the availability in the page's markup. A product is in stock while one of its variants is."""
    assert document.tree is not None
    offers = [offer for thing in main_things(document.json_ld.values()) for offer in _offers(thing)]
    amounts = [offer.get("price") or offer.get("lowPrice") for offer in offers]
    if len(tags := document.tree.select(_DECLARED)) <= 2 or tags[0].tag == "meta":
        amounts += [tag.attr("content") or tag.text for tag in tags]
    numbers = (number[0] for each in amounts if (number := _NUMBER.search(str(each or ""))))
    states = [str(offer["availability"]).rpartition("/")[2][:40] for offer in offers if offer.get("availability")]
    state = min(states, key=lambda each: each in _SOLD_OUT_STATES, default=None)
    return next(filter(_digits, numbers), None), state


def _offers(thing: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if "Product" in str(thing.get("@type")):
        for product in main_things([thing, thing.get("hasVariant")]):
            yield from main_things([product.get("offers")])


def _digits(number: str) -> str:
    """The same for 1,200.50 and 1200,5."""
    return re.sub(r"\D", "", number).strip("0")


def _has_amount(text: str, amount: str) -> bool:
    return any(_digits(number) == _digits(amount) for number in _NUMBER.findall(text))


def _is_only_a_price(text: str) -> bool:
    return text.count(" ") < _LABEL_WORDS and not _NOT_THE_PRICE.search(text)


def _is_availability(text: str, state: str | None) -> bool:
    """Shops put both answers in the page and let a style sheet hide one, so it must agree with the markup."""
    is_sold_out = bool(_SOLD_OUT.search(text))
    says_so = text.count(" ") < _LABEL_WORDS and (is_sold_out or bool(_IN_STOCK.search(text)))
    return says_so and (not state or is_sold_out == (state in _SOLD_OUT_STATES))
