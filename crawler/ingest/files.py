"""Files as pages: HTML, text and documents."""

import gzip
import os
import zlib
from datetime import datetime
from pathlib import Path
from typing import BinaryIO
from urllib.parse import quote

from ...document.formats import FORMATS
from ...schemas.errors import Refusal
from ...schemas.records import Page
from ...streams.storage.folders import modified_at
from ..admission import SizeLimits, admit, admit_content, looks_like_html

_TYPES = {
    ".html": "text/html",
    ".htm": "text/html",
    ".shtml": "text/html",
    ".xhtml": "application/xhtml+xml",
    ".txt": "text/plain",
    ".text": "text/plain",
    ".md": "text/plain",
} | {format.suffix: media_type for media_type, format in FORMATS.items()}


def folder_url(folder: Path, base_url: str | None) -> str:
    return (base_url or folder.resolve().as_uri()).removesuffix("/") + "/"


def file_url(file: Path, folder: Path, base_url: str | None) -> str:
    return folder_url(folder, base_url) + quote(os.fsencode(file.relative_to(folder).as_posix()))


def read_file(file: Path, url: str, limits: SizeLimits, *, named: bool) -> Page:
    """The file as a page. In a folder its name must be a page's, but one that the user has `named` is always tried."""
    zipped = file.suffix.lower() == ".gz"
    suffix = (file.with_suffix("") if zipped else file).suffix.lower()
    if suffix and suffix not in _TYPES and not named:
        raise Refusal("not-html", f"a {suffix} file")
    try:
        with gzip.open(file) if zipped else file.open("rb") as stream:
            content = stream.read(max(limits) + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise Refusal("unreadable", getattr(error, "strerror", None) or str(error)) from None
    unmarked = "text/plain" if named and not suffix and not looks_like_html(content) else ""
    return admit(url, modified_at(file), content, _TYPES.get(suffix, unmarked), limits)


def read_stream(stream: BinaryIO, url: str, moment: datetime, limits: SizeLimits) -> Page:
    return admit_content(url, moment, stream.read(max(limits) + 1), limits)
