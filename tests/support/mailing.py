"""A mail server and a webhook on loopback, and a project file that sends to them."""

import email
import email.policy
import json

from aiosmtpd.controller import Controller

from support.broker import free_port
from support.sites import Answer, Site

NAMES = "name,class,aliases\nZorvex,competitor,\nQuillon,competitor,\nBrightmoor,customer,\n"
OPTIONS = 'taxonomy = ["names.csv"]\nfilter = "none"\nworkers = 1\ndelay = 0\n'


class Mailbox:
    def __init__(self):
        self.messages = []
        self._server = Controller(self, hostname="127.0.0.1", port=free_port(), ready_timeout=60)
        self._server.start()
        self.address = f"mailto://127.0.0.1:{self._server.port}?from=watch@example.org&to=analyst@example.org"

    async def handle_DATA(self, server, session, envelope):
        self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    def take(self):
        """Each new message's subject, text and HTML."""
        found, self.messages = self.messages, []
        return [
            (m["subject"], *(m.get_body((kind,)).get_content().replace("\r\n", "\n") for kind in ("plain", "html")))
            for m in found
        ]

    def close(self):
        self._server.stop()


class Webhook(Site):
    def __init__(self):
        super().__init__(fallback=self._receive)
        self.messages, self.status = [], 200
        self.address = f"json://{self.host}/hook/s3cr3t-t0ken"

    def _receive(self, handler):
        message = json.loads(handler.rfile.read(int(handler.headers["Content-Length"])))
        if self.status == 200:
            self.messages.append((message["title"], message["message"]))
        return Answer(status=self.status)

    def take(self):
        found, self.messages = self.messages, []
        return found


def write_project(user, tables, options=""):
    if not (names := user.folder / "names.csv").exists():
        names.write_text(NAMES)
    (user.folder / "webgloss.toml").write_text(OPTIONS + options + tables)


def source(url, more=""):
    """One that is due in every round."""
    return f'\n[[source]]\nurl = "{url}"\nevery = "0.01s"\n{more}\n'


def feed(*urls):
    items = "".join(f"<item><link>{url}</link></item>" for url in urls)
    return Answer(f'<rss version="2.0"><channel><title>News</title>{items}</channel></rss>', type="application/rss+xml")
