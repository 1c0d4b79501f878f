"""Writing a user's file whole, or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

# These name a stream that is open already, even where it leads to a regular file.
_STREAMS = ("/dev/std", "/dev/fd/", "/proc/")


@contextmanager
def replacing(file: Path) -> Iterator[BinaryIO]:
    """A stream that replaces `file` if the block ends well. A link stays a link; a pipe or device is written to."""
    if str(file).startswith(_STREAMS) or (file.exists() and not file.is_file()):
        with file.open("ab") as stream:
            yield stream
        return
    target = Path(os.path.realpath(file))
    target.parent.mkdir(parents=True, exist_ok=True)
    if target.exists():
        file.open("ab").close()  # renaming would pass over a write protection
    draft = target.with_name(f".webgloss-{os.getpid()}.part")
    try:
        with draft.open("wb") as stream:
            if target.exists():
                shutil.copymode(target, draft)
            yield stream
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
