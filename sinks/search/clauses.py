"""What a query is made of: terms, and the clauses that join them."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Literal
from urllib.parse import unquote

from ...schemas.urls import site_names, site_of

ANY_NAME = "*"


@dataclass(frozen=True)
class Words:
    """Words in a row. `signed` has them once more if one ends in a sign that the index lacks, as `c++` does."""

    words: tuple[str, ...]
    signed: tuple[str, ...] = ()


@dataclass(frozen=True)
class Title:
    words: tuple[str, ...]
    signed: tuple[str, ...] = ()


@dataclass(frozen=True)
class Entities:
    """A term for entities.

    `name` is an IRI, a label or `ANY_NAME`. `reach` adds its subtree, or the places within `kilometres` of it.
    With `is_subject`, a mention is not enough: the page must be about one of them.
    """

    name: str
    reach: Literal["entity", "class", "within"]
    kilometres: float = 0
    is_subject: bool = False

    @property
    def field(self) -> str:
        """What stands before the name in a query."""
        if self.reach == "within":
            return f"within:{self.kilometres:g}km:"
        return f"{self.reach}:" if not self.is_subject else "about:" if self.reach == "entity" else "about:class:"


@dataclass(frozen=True)
class Spans:
    annotator: str
    text: str | None


@dataclass(frozen=True)
class Site:
    """A site with its subdomains, or just its pages at and under `path`. With `is_one_page`, none under it."""

    site: str
    path: str = ""
    is_one_page: bool = False

    def has_site(self, site: str) -> bool:
        if self.is_one_page:
            return site.removeprefix("www.") == self.site.removeprefix("www.")
        return self.site in site_names(site)

    def has(self, url: str) -> bool:
        path = path_of(url)
        if not self.has_site(site_of(url)):
            return False
        return path == self.path or (not self.is_one_page and path.startswith(tuple(self.path + c for c in "/?&")))


@dataclass(frozen=True)
class Days:
    first: date
    last: date


@dataclass(frozen=True)
class Dated:
    """The term for pages that have a date of their own."""


@dataclass(frozen=True)
class Near:
    one: "Clause"
    other: "Clause"
    words: int


@dataclass(frozen=True)
class AnyOf:
    clauses: tuple["Clause", ...]


@dataclass(frozen=True)
class AllOf:
    clauses: tuple["Clause", ...]


@dataclass(frozen=True)
class Not:
    clause: "Clause"


Placed = Words | Entities | Spans
"""The terms that stand somewhere in a text."""
Term = Placed | Title | Site | Days | Dated
Clause = Term | Near | AnyOf | AllOf | Not


def parts(clause: Clause, *, negated: bool = True) -> Iterator[Clause]:
    """The clause and all that is inside it. Without `negated`, nothing that stands behind a minus."""
    yield clause
    match clause:
        case AnyOf(inner) | AllOf(inner):
            pass
        case Near(one, other):
            inner = one, other
        case Not(one) if negated:
            inner = (one,)
        case _:
            inner = ()
    for each in inner:
        yield from parts(each, negated=negated)


def path_of(url: str) -> str:
    """The URL's path and query as compared: unescaped, in lower case and without a closing slash."""
    address = url.partition("://")[2].partition("#")[0]
    start = min((place for mark in "/?" if (place := address.find(mark)) >= 0), default=len(address))
    return unquote(address[start:]).rstrip("/").casefold()
