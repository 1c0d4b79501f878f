"""One spelling for each address that the crawler may fetch."""

import re
import string
from collections.abc import Collection, Iterable
from functools import lru_cache
from urllib.parse import quote, unquote, urljoin, urlsplit

from w3lib.url import safe_url_string

from ..schemas.urls import host_names, site_of

_DEFAULT_PORTS = {"http": 80, "https": 443}
_HOSTNAME = re.compile(r"[a-z0-9_-]{1,63}(?:\.[a-z0-9_-]{1,63})*\.?|[0-9a-f:.]+")
_PLAIN_PATH = re.compile(r"(?:/[\w~-][\w.~-]*)*/?", re.ASCII)
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_UNRESERVED = frozenset(string.ascii_letters + string.digits + "-._~")
_TRACKING = re.compile(
    r"(?:utm_\w+|fbclid|gclid|gclsrc|gad_source|dclid|gbraid|wbraid|msclkid|yclid|ttclid|twclid|igshid|srsltid"
    r"|mc_cid|mc_eid|mkt_tok|_ga|_gl|_hsenc|_hsmi|pk_campaign|pk_kwd|mtm_\w+|ref_src"
    r"|jsessionid|phpsessid|aspsessionid\w*|cftoken|oscsid|zenid)(?:=|$)",
    re.IGNORECASE,
)
# These also name stories and conference sessions, so only a comparison of the pages can tell.
_MAYBE_SESSION = re.compile(
    r"(?:sessid|cfid)=[^&]*|(?:s|sid|session|session_?id)=(?=[a-z-]*\d)[a-z0-9-]{16,}", re.IGNORECASE
)
_MAYBE_PATH_SESSION = re.compile(r";(?:sid|sessionid)=[^/;]*", re.IGNORECASE)
# What follows a question mark is most often a place on the page.
_ROUTE = re.compile(r"#!?/[^?#\s]+")
_PATH_SESSION = re.compile(r";(?:jsessionid|phpsessid)=[^/;]*", re.IGNORECASE)


def resolve(base: str, href: str) -> str | None:
    """Where a link on the page `base` leads, or None if that is not a web address."""
    href = href.strip().partition("#")[0]
    if href.startswith("/") and _PLAIN_PATH.fullmatch(href):
        return origin_of(base) and origin_of(base) + href
    try:
        return normalise(joined(base, href))
    except ValueError:
        return None


def joined(base: str, href: str) -> str:
    """`href` resolved against `base`. `urljoin` would drop the empty segment of /web/2020/https://example.org/."""
    reference = urlsplit(href)
    if not reference.path or reference.scheme or href.startswith("/"):
        return urljoin(base, href)
    parts = urlsplit(base)
    return f"{parts.scheme}://{parts.netloc}{parts.path.rpartition('/')[0]}/{href}"


def _without_dots(path: str) -> str:
    kept: list[str] = []
    for segment in (segments := path.split("/")[1:]):
        if segment == "..":
            del kept[-1:]
        elif segment != ".":
            kept.append(segment)
    return "/" + "/".join([*kept, ""] if segments[-1] in (".", "..") else kept)


def split_route(href: str, *, routes: bool = True) -> tuple[str, str]:
    """An address without its fragment, and the fragment if it names a page of its own, as `#/guide` does."""
    address = href.partition("#")[0]
    route = _ROUTE.match(href, len(address)) if routes else None
    return address, escaped(route[0], "utf-8") if route else ""


def escaped(text: str, encoding: str) -> str:
    """The text with all that is not ASCII percent-encoded in `encoding`, as the server expects it."""
    return quote(text, safe=string.printable, encoding=encoding, errors="replace")


def without_session(url: str) -> str:
    """A normalised URL, less the parameters that may be session ids."""
    if "=" not in url:
        return url
    address, mark, route = url.partition("#")
    path, _, query = address.partition("?")
    query = "&".join(pair for pair in query.split("&") if not _MAYBE_SESSION.fullmatch(pair))
    return _MAYBE_PATH_SESSION.sub("", path) + (query and f"?{query}") + mark + route


def with_session(url: str, location: str) -> str | None:
    """Where a redirect leads, if it only adds tracking or a session id, on which some sites insist."""
    if not (onward := location and resolve(url, location)) or url not in (onward, without_session(onward)):
        return None
    target = urlsplit(joined(url, location.strip()))
    dressed = origin_of(url) + target.path + (f"?{target.query}" if target.query else "")
    return dressed if dressed != url else None


@lru_cache(4096)
def normalise(url: str) -> str | None:
    """The URL without fragment, credentials, default port, dot segments, tracking and frameworks' session ids."""
    try:
        parts = urlsplit(safe_url_string(url))
        host, port = parts.hostname, parts.port
    except ValueError:
        return None
    if parts.scheme not in _DEFAULT_PORTS or not host or not _HOSTNAME.fullmatch(host):
        return None
    site = (f"[{host}]" if ":" in host else host) + ("" if port in (None, _DEFAULT_PORTS[parts.scheme]) else f":{port}")
    path = _PATH_SESSION.sub("", parts.path) or "/"
    if "/." in path:
        path = _without_dots(path)
    query = "&".join(pair for pair in parts.query.split("&") if pair and not _TRACKING.match(pair))
    return f"{parts.scheme}://{site}" + _ESCAPE.sub(_plainest, f"{path}?{query}" if query else path)


def _plainest(escape: re.Match[str]) -> str:
    return character if (character := unquote(escape[0])) in _UNRESERVED else escape[0].upper()


@lru_cache(256)
def origin_of(url: str) -> str:
    normal = normalise(url)
    return normal[: normal.index("/", len("https://"))] if normal else ""


def is_root(url: str) -> bool:
    return url == origin_of(url) + "/"


def typed_sites(hosts: Iterable[str]) -> frozenset[str]:
    """The sites of typed hosts or addresses, each as typed, as an archive may have it, and in the crawler's ASCII."""
    urls = [host if "://" in host else f"http://{host}" for host in map(str.strip, hosts)]
    return frozenset(site_of(spelling) for url in urls for spelling in (url, normalise(url)) if spelling)


def is_on(site: str, hosts: Collection[str]) -> bool:
    return any(name in hosts for name in host_names(site))


def hostname_of(site: str) -> str:
    return urlsplit(f"//{site}").hostname or ""
