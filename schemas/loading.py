"""Telling whoever times a page that the work in hand is not the page's fault.

Which dictionary, index or library a stage needs shows only when a page comes. If loading it counted, a large one
would time out on every page, since each time-out ends the process that had begun to load it.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar

PAUSE_CLOCK: ContextVar[Callable[[], AbstractContextManager[None]]] = ContextVar("pause_clock", default=nullcontext)


def loading() -> AbstractContextManager[None]:
    """For what is loaded once, and then serves every page."""
    return PAUSE_CLOCK.get()()
