"""Pausing a page's time limit while something is loaded that serves every page.

Which dictionary, index or library a stage needs shows only when a page comes. If loading it counted, a large one
would time out on every page, since each time-out ends the process that had begun to load it.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar

PAUSE_CLOCK: ContextVar[Callable[[], AbstractContextManager[None]]] = ContextVar("pause_clock", default=nullcontext)


def loading() -> AbstractContextManager[None]:
    """A block whose time does not count against the page in hand."""
    return PAUSE_CLOCK.get()()
