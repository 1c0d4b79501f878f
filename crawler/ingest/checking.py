"""Decoding, checking and compressing pages on their way in, in processes beside the one that stores them."""

from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from itertools import cycle

from ...document.formats import FORMATS
from ...schemas.errors import Refusal
from ...schemas.records import Page
from ...schemas.topics import PAGES
from ...streams.runners.killable import KillableProcess, ProcessLost
from ...streams.storage.erasures import Erased
from ...streams.storage.log import BATCH_BYTES, Message, Packed, in_batches
from ..admission import check_fit
from ..erased import ERASED, copies_erased, order_on
from ..fetching.stand_ins import check_stored
from .captures import Capture

_BATCH_CAPTURES = 200

Verdict = Packed | Page | Refusal
"""A page that is ready for the log, a document or a truncated page that needs a further look, or a refusal."""


def checked(
    captures: Iterable[Capture], processes: int, largest_record: int | None, erased: Erased
) -> Generator[tuple[Capture, Verdict], None, None]:
    """Each capture with its verdict, in order.

    A batch that is not full is checked here, so a small job starts no process.
    """

    def verdicts(process: KillableProcess, batch: list[Capture]) -> Iterable[tuple[Capture, Verdict]]:
        try:
            found = process.call(_check_all, batch, largest_record, erased)
        except ProcessLost:
            found = _check_all(batch, largest_record, erased)
        return zip(batch, found, strict=True)

    with ThreadPoolExecutor(processes) as threads, ExitStack() as stack:
        in_turn = cycle([stack.enter_context(closing(KillableProcess())) for _ in range(processes)])
        pending: deque[Future[Iterable[tuple[Capture, Verdict]]]] = deque()
        last: list[Capture] = []
        for batch in in_batches(captures, lambda capture: capture.size, _BATCH_CAPTURES):
            if len(batch) < _BATCH_CAPTURES and sum(capture.size for capture in batch) < BATCH_BYTES:
                last = batch
                break
            done = pending.popleft().result() if len(pending) == processes else ()
            pending.append(threads.submit(verdicts, next(in_turn), batch))
            yield from done
        for future in pending:
            yield from future.result()
        yield from zip(last, _check_all(last, largest_record, erased), strict=True)


def _check_all(captures: list[Capture], largest_record: int | None, erased: Erased) -> list[Verdict]:
    return [_check(capture, largest_record, erased) for capture in captures]


def _check(capture: Capture, largest_record: int | None, erased: Erased) -> Verdict:
    if order_on(erased, capture.url):
        return Refusal(ERASED)
    try:
        if isinstance(page := capture.read(), Refusal):
            return page
        if copies_erased(erased, page):
            return Refusal(ERASED)
        check_fit(page, largest_record)
        if page.media_type in FORMATS:
            return page
        check_stored(page, is_captured=not capture.is_file)
    except Refusal as refusal:
        return refusal
    return page if page.truncated else Packed.of(Message.of(PAGES, page))
