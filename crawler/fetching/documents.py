"""Opening PDF and Word documents on their way in, in a process that a bad one can crash or hang."""

from collections.abc import Callable
from typing import TypeVar

from ...document.formats import FORMATS
from ...document.parsing import parse
from ...schemas.errors import Refusal
from ...schemas.limits import PAGE_SECONDS
from ...schemas.records import Page
from ...streams.runners.killable import KillableProcess, ProcessLost
from ..frontier.signatures import Signature, signature

T = TypeVar("T")


class DocumentProcess(KillableProcess):
    """The process that opens documents.

    One that crashes or hangs it is let in, and the filter stage then meets it under the user's time limit.
    """

    def __init__(self) -> None:
        super().__init__(PAGE_SECONDS)

    def check(self, page: Page) -> None:
        self._ask(_check, page)

    def signature(self, page: Page) -> Signature | None:
        return self._ask(_signature, page)

    def _ask(self, function: Callable[[Page], T], page: Page) -> T | None:
        try:
            return self.call(_attempt, function, page)
        except ProcessLost:
            return None


def _attempt(function: Callable[[Page], T], page: Page) -> T | None:
    try:
        return function(page)
    except Refusal:
        raise
    except Exception:  # the filter stage will meet it too, and file it with its traceback
        return None


def _check(page: Page) -> None:
    FORMATS[page.media_type].reader.check(page.content)


def _signature(page: Page) -> Signature:
    return signature(parse(page))
