"""Forked commands for shell scripts and on a terminal."""

import io
import json
import os
import pty
import socket
import socketserver
import sys
import tempfile
import threading
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.connection import wait
from pathlib import Path

from . import forking

_FRESH = b"fresh"
_PROGRAM = """#!/bin/sh
exec {python} -IS -c '
import json, os, socket, sys
with socket.socket(socket.AF_UNIX) as server:
    server.connect("{address}")
    server.sendall(json.dumps([os.getcwd(), dict(os.environ), sys.argv[1:]]).encode() + b"\\n")
    if server.recv(10) == {fresh}:
        os.execv("{real}", ["webgloss", *sys.argv[1:]])
    socket.send_fds(server, [b"."], [0, 1, 2])
    sys.exit(int(server.recv(10)))
' "$@"
"""


@contextmanager
def forking_path(fresh):
    """A PATH whose `webgloss` has its command forked. The first use of each command in `fresh` is the installed one's."""
    installed, waiting = Path(sys.executable).parent, set(fresh)

    def serve(connection, *_):
        with connection.makefile("rb") as request:
            folder, environment, arguments = json.loads(request.readline())
        if arguments[0] in waiting:
            waiting.remove(arguments[0])
            return connection.sendall(_FRESH)
        process = forking.start(folder, arguments, os.devnull, os.devnull, partial(_stand_in, connection, environment))
        return connection.sendall(str(process.wait()).encode())

    with (
        tempfile.TemporaryDirectory() as folder,
        socketserver.ThreadingUnixStreamServer(address := f"{folder}/socket", serve) as server,
    ):
        program = _PROGRAM.format(python=sys.executable, address=address, fresh=f'b"{_FRESH.decode()}"', real=installed / "webgloss")  # fmt: skip
        Path(folder, "webgloss").write_text(program)
        Path(folder, "webgloss").chmod(0o755)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield os.pathsep.join([folder, str(installed), os.environ["PATH"]])
        finally:
            server.shutdown()


def on_a_terminal(user, *arguments, stream="stdout"):
    """What a command writes to one of its streams, if that is a terminal."""
    ours, theirs = pty.openpty()
    outputs = {"stdout": os.devnull, "stderr": os.devnull, stream: os.ttyname(theirs)}
    process, shown = forking.start(user.folder, arguments, **outputs), b""
    # We hold their end until it is done, or the terminal would end before the command has opened it.
    while ours in wait([ours, process.sentinel], 240):
        shown += os.read(ours, 65536)
    os.close(theirs)
    with suppress(OSError):  # which is how a terminal ends
        while chunk := os.read(ours, 65536):
            shown += chunk
    os.close(ours)
    assert process.wait() == 0
    return shown.decode()


def _stand_in(connection, environment):
    """Take over the program's variables and streams. Output is unbuffered, so that the two streams keep their order."""
    os.environ.update(environment)
    with connection:
        connection.sendall(b"forked")
        for number, received in enumerate(socket.recv_fds(connection, 1, 3)[1]):
            os.dup2(received, number)
    sys.stdin = io.TextIOWrapper(io.BufferedReader(io.FileIO(0)), "utf-8")
    sys.stdout = io.TextIOWrapper(io.FileIO(1, "w", closefd=False), "utf-8", write_through=True)
