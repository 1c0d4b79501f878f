"""What every layer needs to know of a URL."""

import re
from functools import lru_cache
from urllib.parse import quote

_AUTHORITY = re.compile(r"[^:/?#]+://(?:[^/?#]*@)?([^/?#]*)")
_STRAY_PERCENT = re.compile(r"%(?![0-9A-Fa-f]{2})")
_PLAIN = re.compile(r"https?://[a-zA-Z0-9.-]+(?::\d+)?(?:/[\w.~!$&'()*+,;=:@/?-]*)?", re.ASCII)
_ORIGIN = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*://(?:\[[0-9a-fA-F:.]+\]|[\w.-]*)(?::\d*)?(?=[/?]|$)")
# Beyond ASCII an IRI may hold most characters, but not controls, private ones or non-characters.
_NOT_IN_IRI = re.compile(r"[^A-Za-z0-9._~!$&'()*+,;=:@/?%\u00a1-\ud7ff\uf900-\ufdcf-]+")


def site_of(url: str) -> str:
    """The host, with its port if the URL gives one. Empty for a file."""
    match = _AUTHORITY.match(url)
    return match[1].lower() if match else ""


def host_names(site: str) -> tuple[str, ...]:
    """The names that stand for a site: itself, and its host without a port, which stands for all its ports."""
    return (site, re.sub(r":\d+$", "", site)) if site else ()


@lru_cache(20_000)
def site_names(site: str) -> frozenset[str]:
    """What `site:` finds it by: the site, its host without the port, and each domain above that."""
    host, colon, port = site.rpartition(":")
    labels = (host if colon and port.isdigit() else site).split(".")
    domains = range(1 if labels[-1].isdigit() else len(labels))
    return frozenset([site, *(".".join(labels[n:]) for n in domains)])


def as_iri(url: str) -> str:
    """Real pages have addresses that RDF does not allow (a space, `|`, a bare `%`). Escape just those."""
    if _PLAIN.fullmatch(url):
        return url
    origin = _ORIGIN.match(url)
    if not origin or _NOT_IN_IRI.search(origin[0].replace("[", "").replace("]", "")):
        return "urn:webgloss:page:" + quote(url, safe="")
    rest = _STRAY_PERCENT.sub("%25", url[origin.end() :])
    return origin[0] + _NOT_IN_IRI.sub(lambda match: quote(match[0], safe=""), rest)
