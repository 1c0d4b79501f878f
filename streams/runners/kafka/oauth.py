"""Tokens for SASL OAUTHBEARER, by OAuth 2's grant of client credentials."""

import asyncio
import time
from urllib.parse import quote_plus

import aiokafka.abc
import urllib3
from kafka.net.sasl.oauth import AbstractTokenProvider

from ....schemas.errors import WebglossError

_ANSWER_SECONDS = 10


class Tokens(AbstractTokenProvider):
    """The provider for kafka-python. A token is used for half of its life."""

    def __init__(self, url: str, client: tuple[str, str], scope: str | None, extensions: dict[str, str]) -> None:
        self._url, self._client, self._scope, self._extensions = url, client, scope, extensions
        self._token, self._renew_at = "", 0.0

    def token(self) -> str:  # pyright: ignore[reportIncompatibleMethodOverride]
        if time.time() >= self._renew_at:
            form = {"grant_type": "client_credentials"} | ({"scope": self._scope} if self._scope else {})
            headers = urllib3.make_headers(basic_auth=":".join(map(quote_plus, self._client)))
            try:
                with urllib3.PoolManager(timeout=_ANSWER_SECONDS, retries=False) as pool:
                    answer = pool.request_encode_body("POST", self._url, form, headers, encode_multipart=False)
                if answer.status != 200:
                    raise ValueError(f"status {answer.status}")
                grant = answer.json()
                self._token, self._renew_at = grant["access_token"], time.time() + int(grant.get("expires_in", 60)) / 2
            except (urllib3.exceptions.HTTPError, ValueError, LookupError, TypeError) as error:
                raise WebglossError(f"{self._url} gave no token for Kafka ({error}): check --kafka-config") from None
        return self._token

    def extensions(self) -> dict[str, str]:
        return self._extensions


class AsyncTokens(aiokafka.abc.AbstractTokenProvider):
    """The same tokens for Faust."""

    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens

    async def token(self) -> str:  # pyright: ignore[reportIncompatibleMethodOverride]
        return await asyncio.to_thread(self._tokens.token)

    def extensions(self) -> dict[str, str]:
        return self._tokens.extensions()
