"""A page's headline: its title, less the name of its site."""

import re
from urllib.parse import urlsplit

from .....schemas.records import Annotation
from .....taxonomy.words import skeleton

_SEPARATOR = re.compile(r"( (?:[-–—·•»«/]|::) | ?[|｜] ?)")
_LONGEST = 300
_MOST_SITE_WORDS = 6


def headline_of(title: str | None, url: str) -> str:
    """A site puts its name on all its pages, so that says nothing of this one."""
    pieces = _SEPARATOR.split(title if title and len(title) <= _LONGEST else "")  # parts, with separators between
    host = skeleton(urlsplit(url).hostname or "") if "[" not in url else ""
    if _names_host(pieces[0], host) and not (len(pieces) > 1 and _names_host(pieces[-1], host)):
        return "".join(pieces[2:])
    if len(pieces) > 1 and (_names_host(pieces[-1], host) or _is_like_a_name(pieces[-1])):
        pieces = pieces[:-2]
    elif len(pieces) > 1 and "|" in pieces[1] and _is_like_a_name(pieces[0]):
        pieces = pieces[2:]
    while pieces and _names_host(pieces[-1], host):
        pieces = pieces[:-2]
    return "".join(pieces)


def body_of(page: Annotation) -> str:
    """The record's text, less the line that holds its headline."""
    return page.text.removesuffix(f"\n{headline_of(page.title, page.url)}") if page.title else page.text


def _names_host(part: str, host: str) -> bool:
    """As "BBC News" names bbc.co.uk, and "The Guardian" theguardian.com."""
    words = part.split()
    if not 0 < len(words) <= _MOST_SITE_WORDS:
        return False
    names = [part, *([words[0]] if len(words) == 2 and words[1].istitle() else ())]
    return any(len(name) > 2 and name in host for name in map(skeleton, names))


def _is_like_a_name(part: str) -> bool:
    words = part.split()
    return len(words) <= _MOST_SITE_WORDS and not any(len(word) > 3 and word.islower() for word in words)
