"""What the targets that speak HTTP have in common."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager

import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry

from ...schemas.errors import WebglossError
from .address import Address
from .target import TargetDown

CONNECT_SECONDS, ANSWER_SECONDS = 10, 240
CURES = {401: "check the user and the password", 403: "check the user's rights", 413: "raise its limit on a request"}


def open_session(retry: Retry) -> requests.Session:
    """A session that uses no proxy, and trusts the system's certificates."""
    session, trusted = requests.Session(), ssl.get_default_verify_paths()
    session.trust_env = False
    session.verify = trusted.cafile or trusted.capath or True
    for scheme in ("http://", "https://"):
        session.mount(scheme, HTTPAdapter(max_retries=retry))
    return session


@contextmanager
def reaching(address: Address, wrong_address: str) -> Iterator[None]:
    """A block in which a request that gets no answer raises our own errors."""
    try:
        yield
    except requests.exceptions.InvalidURL:
        raise WebglossError(f"{address} has no valid host: {wrong_address}") from None
    except requests.RequestException as error:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            raise WebglossError(f"the certificate of {address} is not trusted: see SSL_CERT_FILE") from None
        reason = getattr(error.args[0], "reason", error)
        raise TargetDown(address.quoting(reason.__cause__ or reason)) from None


def may_pass(status: int) -> bool:
    return status in (408, 409, 429) or (status >= 500 and status != 501)
