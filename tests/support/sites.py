"""Web sites on loopback that behave, or misbehave, as a test tells them to."""

import socket
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Answer:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    type: str | None = "text/html; charset=utf-8"


@dataclass
class Hit:
    path: str
    headers: dict
    at: float


def html(text, *links, head="", footer="", title="A page"):
    anchors = "".join(f'<a href="{link}">more</a> ' for link in links)
    return (
        f'<!doctype html><html lang="en"><head><title>{title}</title>{head}</head>'
        f"<body><nav>{anchors}</nav><main><p>{text}</p></main><footer>{footer}</footer></body></html>"
    )


def redirect(location, status=301):
    return Answer(status=status, headers={"Location": location})


class Site:
    """`pages` maps a path to HTML, an Answer, or a function of the handler that returns one or writes by itself."""

    def __init__(self, pages=(), host="127.0.0.1", tls=None, fallback=None):
        self.pages = dict(pages)
        self.fallback = fallback or Answer("Not found", 404)
        self.hits = []
        self._server = (_Server6 if ":" in host else _Server)((host, 0), _Handler)
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_address[1]
        self.host = f"[{host}]:{self.port}" if ":" in host else f"{host}:{self.port}"
        self.url = f"{'https' if tls else 'http'}://{self.host}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    @property
    def paths(self):
        return [hit.path for hit in self.hits if hit.path != "/robots.txt"]

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    def handle_error(self, request, client_address):
        """Crawlers hang up on purpose."""


class _Server6(_Server):
    address_family = socket.AF_INET6


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site = self.server.site
        site.hits.append(Hit(self.path, {name.lower(): value for name, value in self.headers.items()}, time.time()))
        answer = site.pages.get(self.path, site.fallback)
        if callable(answer):
            answer = answer(self)
        if answer is None:
            self.close_connection = True
            return
        answer = answer if isinstance(answer, Answer) else Answer(answer)
        body = answer.body.encode() if isinstance(answer.body, str) else answer.body
        self.send_response(answer.status)
        for name, value in ({"Content-Type": answer.type, "Content-Length": len(body)} | answer.headers).items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_PUT = do_GET

    def log_message(self, *arguments):
        pass


def chain_of_pages(count, pause=lambda: 0):
    """A site whose pages differ in more than numbers, each linked from the two before it."""
    places = ["Brazil", "Coventry", "the Pantanal"]

    def page(number):
        word = "".join(chr(ord("a") + int(digit)) for digit in str(number))
        links = [f"/p{n}" for n in (number + 1, number + 2) if n < count]
        body = html(f"We travelled to {places[number % 3]} and wrote it down in the notebook called {word}.", *links)
        return lambda handler: time.sleep(pause()) or body

    return {"/" if number == 0 else f"/p{number}": page(number) for number in range(count)}
