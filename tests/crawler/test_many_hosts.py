import asyncio
import resource
import socket
import sys
import threading
from contextlib import contextmanager, suppress
from functools import partial

from support import forking
from support.commands import QUICK
from support.needs import require

PAGE = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 13\r\n\r\n<p>In Brazil."


@contextmanager
def keep_alive_hosts(count):
    """Each on a loopback address of its own. None ever closes a connection."""

    async def answer(reader, writer):
        with suppress(asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError):
            while await reader.readuntil(b"\r\n\r\n"):
                writer.write(PAGE)
        writer.close()

    async def serve():
        servers = [await asyncio.start_server(answer, sock=listener) for listener in listeners]
        await asyncio.to_thread(done.wait)
        for server in servers:
            server.close()

    listeners = [socket.create_server((f"127.1.{n // 250}.{n % 250 + 1}", 0)) for n in range(count)]
    urls, done = ["http://{}:{}/".format(*listener.getsockname()) for listener in listeners], threading.Event()
    threading.Thread(target=asyncio.run, args=(serve(),), daemon=True).start()
    try:
        yield urls
    finally:
        done.set()


def test_there_may_be_more_hosts_than_open_files(webgloss, tmp_path):
    require(sys.platform == "linux", "a loopback network with many addresses")
    with keep_alive_hosts(300) as urls:
        (seeds := tmp_path / "seeds.txt").write_text("\n".join(urls))
        limit, log = partial(resource.setrlimit, resource.RLIMIT_NOFILE, (256, 256)), tmp_path / "log"
        crawl = forking.start(webgloss.folder, ["crawl", "--seeds", seeds, "--delay", 0, *QUICK], log, log, limit)
        assert crawl.wait() == 0, log.read_text()
    assert (webgloss.status()["current"], webgloss.status()["skips"]) == (300, {})
