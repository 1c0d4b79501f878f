"""The text of a user's file: a taxonomy, seeds, judgments, gold or a query."""

import re
from collections.abc import Callable

from turbohtml.detect import detect

from ..schemas.errors import WebglossError
from .formats.containers import is_workbook

_STRAY_BYTE = re.compile("[\udc80-\udcff]")


def decode(content: bytes, name: str, on_guess: Callable[[str], None] | None = None) -> str:
    """Decode UTF-8 or UTF-16 or, given `on_guess`, also Excel's plain CSV, whose encoding varies by country.

    `on_guess` gets a notice that names the encoding which was detected.
    """
    if is_workbook(content):
        raise WebglossError(f"{name} is a workbook or an archive: save the sheet as CSV.")
    found = detect(content)
    try:
        return content.decode("utf-16" if found.encoding in ("UTF-16LE", "UTF-16BE") else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = len((error.object[: error.start] + b".").splitlines())
    if found.bom or _is_damaged_utf8(content):
        raise WebglossError(f"{name}, line {line}: a character is in another encoding than the rest. Type it again.")
    if not (on_guess and found.codec):
        raise WebglossError(f"{name}, line {line}: the text is not UTF-8. Save the file as UTF-8.")
    on_guess(f"{name} is not UTF-8, and was read as {found.encoding}. If its letters look wrong, save it as UTF-8.")
    return content.decode(found.codec)


def _is_damaged_utf8(content: bytes) -> bool:
    """Whether this is UTF-8 with stray bytes, which a detector would take for another encoding and garble."""
    text = content.decode("utf-8", "surrogateescape")
    strays = len(_STRAY_BYTE.findall(text))
    sound = len(text) - len(text.encode("ascii", "ignore")) - strays
    return 2 * sound >= strays  # in other encodings, fewer sequences pass for UTF-8 by chance
