"""Changing a user's file in place: in its own encoding, and never over an edit that was made meanwhile."""

import shutil
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from turbohtml.detect import detect

from ...schemas.errors import WebglossError
from ...taxonomy.decoding import decode

_WRITING = threading.RLock()


def rewrite(file: Path, edit: Callable[[str, Callable[[str], bytes]], bytes | None]) -> bool:
    """Replace the file with what `edit` makes of its text, unless that is None. `edit` also gets the encoder."""
    with _WRITING:
        content = (file := file.resolve()).read_bytes()
        text = decode(content, file.name, lambda notice: None)
        codec = _codec(text, content, file)
        try:
            if (edited := edit(text, lambda text: text.encode(codec))) is None:
                return False
        except UnicodeEncodeError as error:
            letters = error.object[error.start : error.end]
            raise WebglossError(f"the encoding of {file.name} has no {letters!r}: save it as UTF-8") from None
        with tempfile.TemporaryDirectory(dir=file.parent, prefix=".webgloss-") as folder:
            (draft := Path(folder, file.name)).write_bytes(edited)
            shutil.copymode(file, draft)
            if file.read_bytes() != content:
                raise WebglossError(f"{file.name} was edited meanwhile, and is left as it is: try again")
            draft.replace(file)
        return True


def newline_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def ended(text: str) -> str:
    """The text with an end to its last line."""
    return text if not text or text.endswith(("\n", "\r")) else text + newline_of(text)


def _codec(text: str, content: bytes, file: Path) -> str:
    for codec in ("utf-8", "utf-8-sig", "utf-16", detect(content).encoding or "ascii"):
        with suppress(UnicodeError, LookupError):
            if text.encode(codec) == content:
                return codec
    raise WebglossError(f"{file.name} cannot be written in its encoding: save it as UTF-8")
