"""Sending a message through Apprise. An address is a secret, so no error or log line has any of it."""

import logging
import re
from urllib.parse import unquote

import apprise
from apprise.conversion import convert_between

from ...schemas.errors import WebglossError
from .project import Alert, expanded, named_mistakes

_HTML, _TEXT = apprise.NotifyFormat.HTML, apprise.NotifyFormat.TEXT
# What chats take for a call to people, or for a link in disguise. Our own links must stay as they are.
_CHAT_MARKUP = re.compile(
    r'(?P<link>href="[^"]*")|@(?=everyone|here|channel|(?:all|room)\b)|&lt;(?=[@!#]|at&gt;|users/|\w+:\S)',
    re.IGNORECASE,
)

logging.getLogger("apprise").propagate = False


class Address:
    """One address of an alert."""

    def __init__(self, alert: Alert, written: str) -> None:
        self.written = written
        with named_mistakes(f"alert {alert.name!r}, `to`"):
            self._secret = expanded(written).strip()
            asset = apprise.AppriseAsset(app_id="webgloss", app_desc="webgloss", image_url_mask="", image_url_logo="")
            if (service := apprise.Apprise.instantiate(self._secret, asset)) is None:
                raise WebglossError(
                    f"address {alert.to.index(written) + 1} is none that Apprise knows: write one such as"
                    " mailtos://USER:PASSWORD@example.org or json://example.org/hook"
                )
        self._service, self.kind = service, str(service.service_name)

    def send(self, subject: str, html: str) -> None:
        """Send HTML to a service that prefers it, as mail does, and its text to any other."""
        service = self._service
        form = _HTML if service.resolve_format() == _HTML else _TEXT
        html = _CHAT_MARKUP.sub(lambda found: found["link"] or f"{found[0]}\u2060", html)
        body = html if form == _HTML else convert_between(_HTML, _TEXT, html)
        result = apprise.Apprise(service).notify(body, subject, body_format=form)
        if not result and form == _TEXT and len(body) > service.body_maxlen:
            service.overflow_mode = apprise.OverflowMode.SPLIT
            result = apprise.Apprise(service).notify(body, subject, body_format=form)
        if not result:
            cause = next((entry.message for entry in result.logs()), "it gave no reason")
            parts = re.split(r"[/:@?&=,]", f"{self._secret}/{unquote(self._secret)}")
            for part in sorted(filter(None, parts), key=len, reverse=True):
                cause = re.sub(rf"(?<![^\W_]){re.escape(part)}(?![^\W_])", "…", cause)
            raise WebglossError(f"{self.kind} failed ({cause.rstrip('.')})")
