"""Why a page could not be had, in words for someone who has not read the manual."""

import re
from contextlib import suppress
from http import HTTPStatus

from ..schemas.errors import Refusal, WebglossError

_NO_PAGE = re.compile(r"(\S+) gave no page \((.*)\)", re.DOTALL)
_REASON = re.compile(r"(?:^|(?<=: ))([a-z0-9-]+)(?:: |$)")
_REASONS = {
    "http-401": "the page is behind a login; give its HTML instead",
    "http-403": "the site turned the request away; give the page's HTML instead",
    "http-404": "the site has no page at this address",
    "http-410": "the page has been removed",
    "http-429": "the site asks for fewer requests; try again later",
    "bad-certificate": "the site's certificate is at fault",
    "bad-redirect": "the site redirects to no usable address",
    "connection-refused": "no server answers there",
    "fetch-failed": "the request failed",
    "not-html": "this is not a web page",
    "redirect-loop": "the site redirects in a circle",
    "robots": "the site does not let crawlers fetch it; give the page's HTML instead",
    "robots-unavailable": "the site's rules for crawlers could not be read",
    "private-address": "the address is in a private network",
    "time-out": "it took too long",
    "too-large": "the page is too large",
    "unknown-host": "there is no site of this name",
}


def in_words(error: WebglossError | Refusal) -> str:
    """The error's message, without the short names under which `status` counts reasons."""
    if isinstance(error, Refusal):
        return f"The page could not be read: {_cause(str(error))}."
    failed = _NO_PAGE.fullmatch(str(error))
    return f"{failed[1]} could not be fetched: {_cause(failed[2])}." if failed else str(error)


def cause_in_words(text: str) -> str:
    """As `in_words`, for a reason with its detail, and with no advice on what to give a command instead."""
    return re.sub(r"; [^(]*?(?= \(|$)", "", _cause(text.removesuffix(": ")), count=1)


def _cause(text: str) -> str:
    found = _REASON.search(text)
    if found is None:
        return text
    before, reason, detail = text[: found.start()], found[1], text[found.end() :]
    words = _REASONS.get(reason) or _status(reason)
    if words is None:
        return before + (detail or reason.replace("-", " "))
    return f"{before}{words} ({detail})" if detail else before + words


def _status(reason: str) -> str | None:
    status = reason.removeprefix("http-")
    if status == reason:
        return None
    with suppress(ValueError):
        status += f", {HTTPStatus(int(status)).phrase}"
    return f"the site answered with status {status}"
