"""The errors: one that stops a command, and one that costs a single page."""

import errno


class WebglossError(Exception):
    """An error that stops a command. The message is one line that names the cause and the cure."""


class Refusal(Exception):
    """An error that costs one page. `reason` is the short name under which `status` counts it."""

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(f"{reason}: {detail}" if detail else reason)
        self.reason = reason
        self.detail = detail


def is_disk_full(error: BaseException) -> bool:
    """Whether the error says that the disk is full, which libraries in other languages do only in words."""
    no_room = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return no_room or any(words in str(error) for words in ("disk is full", "No space left", "File too large"))
