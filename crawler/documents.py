"""Opening PDF and Word documents on their way in, in a process that a bad one can crash or hang."""

import multiprocessing
import signal
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

from ..document.formats import FORMATS
from ..document.parsing import parse
from ..schemas.errors import Refusal
from ..schemas.limits import PAGE_SECONDS
from ..schemas.records import Page
from ..streams.runners.worker_process import exit_with_parent
from .signatures import Signature, signature


class DocumentProcess:
    """A child process, started on first use, for one caller at a time.

    A document that gets no verdict here is let in. The filter stage then meets it under the user's own time limit.
    """

    def __init__(self) -> None:
        self._child: tuple[Any, Connection] | None = None

    def check(self, page: Page) -> None:
        self._ask(_check, page)

    def signature(self, page: Page) -> Signature | None:
        return self._ask(_signature, page)

    def close(self) -> None:
        child, self._child = self._child, None
        if child:
            child[0].kill()
            child[0].join()

    def _ask(self, function: Callable[[Page], Any], page: Page) -> Any:
        if self._child is None:
            context = multiprocessing.get_context("spawn")
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(theirs,), daemon=True)
            process.start()
            theirs.close()
            self._child = process, ours
        connection = self._child[1]
        try:
            connection.send((function, page))
            if not connection.poll(PAGE_SECONDS):
                raise TimeoutError
            answer, refusal = connection.recv()
        except (EOFError, OSError):
            return self.close()
        if refusal:
            raise Refusal(*refusal)
        return answer


def _check(page: Page) -> None:
    FORMATS[page.media_type].reader.check(page.content)


def _signature(page: Page) -> Signature:
    return signature(parse(page))


def _serve(parent: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    exit_with_parent()
    while True:
        try:
            function, page = parent.recv()
            signal.alarm(round(2 * PAGE_SECONDS))  # for when the parent has been killed
            parent.send((function(page), None))
        except Refusal as refusal:
            parent.send((None, (refusal.reason, refusal.detail)))
        except Exception:  # the filter stage will meet it too, and file it with its traceback
            return
        signal.alarm(0)
