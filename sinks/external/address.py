"""Where a target is, with its password kept apart from all that is shown."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from ...schemas.errors import WebglossError

_SCHEMES = ("postgresql", "postgres", "http", "https", "s3", "opensearch+http", "opensearch+https")
# Passwords are pasted in as they are, so one ends at the last @, whatever it holds.
_URL = re.compile(r"(?P<scheme>[\w+]+)://(?:(?P<user>[^:/?\[]*)(?::(?P<password>.*))?@)?(?P<rest>.*)", re.DOTALL)
_PASSWORD_PARAMETER = re.compile(r"(?<=[?&])password=([^&]*)&?")
_NOT_A_FOLDER = re.compile(r"^[\w+:]{2,}:/|:.*@|\b(?:password|dbname|host)\s*=")
_CHOICES = (
    "give postgresql://HOST/DATABASE, opensearch+http(s)://HOST/INDEX, a Graph Store's http(s)://HOST/PATH,"
    " s3://BUCKET/PATH or a folder"
)


@dataclass(frozen=True)
class Address:
    """A target as typed. `rest` is all that follows the user and the password, or the path of a folder."""

    scheme: str
    rest: str = field(repr=False)
    user: str | None = None
    password: str | None = field(default=None, repr=False)

    @classmethod
    def parse(cls, typed: str) -> "Address":
        """Read a typed address. No error repeats it, since in a mistyped one the password may be anywhere."""
        typed = typed.strip()
        if typed.startswith("file:"):
            return cls("file", url2pathname(urlsplit(typed).path))
        parameter = _PASSWORD_PARAMETER.search(typed) if typed.lower().startswith("postgres") else None
        match = _URL.fullmatch(_PASSWORD_PARAMETER.sub("", typed).rstrip("?&") if parameter else typed)
        if not match and typed and not _NOT_A_FOLDER.search(typed):
            return cls("file", str(Path(typed).expanduser()))
        scheme = match["scheme"].lower() if match else ""
        # SQLAlchemy's addresses name a driver after a plus.
        if not match or (scheme not in _SCHEMES and (scheme := scheme.partition("+")[0]) not in _SCHEMES):
            raise WebglossError(f"that is not a target: {_CHOICES}")
        if re.match(r"\d+[/?]", match["password"] or ""):
            raise WebglossError("the target may have a port or a password: write / in a password as %2F, else @ as %40")
        if not re.match(r"(?:\[[^]]*\]|[^:/?]*)(?::\d*)?(?:[,/?]|$)", match["rest"]):
            raise WebglossError("the target's port is not a number: write it as SCHEME://USER:PASSWORD@HOST:PORT/PATH")
        password = parameter[1] if parameter else match["password"]
        return cls(scheme, match["rest"], match["user"] and unquote(match["user"]), password and unquote(password))

    @property
    def url(self) -> str:
        """The address without user and password."""
        return f"{self.scheme}://{self.rest}"

    def __str__(self) -> str:
        """The address without user, password and query, which may hold a token."""
        return self.rest if self.scheme == "file" else self.url.partition("?")[0]

    def quoting(self, cause: object) -> str:
        """A server's or a library's words, on one line and without our secrets."""
        words = str(cause)
        for secret in filter(None, (self.password, self.rest.partition("?")[2])):
            words = words.replace(secret, "***")
        return " ".join(words.split())[:300]
