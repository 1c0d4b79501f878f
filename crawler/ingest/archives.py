"""Web archives of every kind: WARC and ARC, plain or compressed, and WACZ."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

from ...schemas.errors import Refusal
from ..admission import SizeLimits
from . import arc, warc
from .captures import LONGEST_HEADER, Capture, RevisitRecord
from .members import decompressed

_SUFFIXES = (".warc", ".wet", ".wacz")


def is_archive(path: Path) -> bool:
    if any(suffix.lower() in _SUFFIXES for suffix in path.suffixes[-2:]):
        return True
    with suppress(Refusal, OSError, zipfile.BadZipFile), path.open("rb") as file:
        if file.peek(2).startswith(b"PK"):
            return any(map(_is_in_wacz, zipfile.ZipFile(file).namelist()))
        return decompressed(file).read(len(arc.START)).startswith((b"WARC/1.", arc.START))
    return False


def read_archive(path: Path, limits: SizeLimits) -> Iterator[Capture | RevisitRecord | Refusal]:
    """The archive's captures and revisits, with a Refusal for each flaw of the archive itself."""
    try:
        with path.open("rb") as file:
            yield from _read_file(file, limits)
    except OSError as error:
        raise Refusal("unreadable", error.strerror or str(error)) from None


def _read_file(file: IO[bytes], limits: SizeLimits) -> Iterator[Capture | RevisitRecord | Refusal]:
    is_zipped = file.read(2) == b"PK"
    file.seek(0)
    try:
        yield from _read_wacz(file, limits) if is_zipped else _read_records(decompressed(file), limits)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        yield Refusal("damaged-archive", f"it cannot be unzipped: {error}")


def _read_wacz(file: IO[bytes], limits: SizeLimits) -> Iterator[Capture | RevisitRecord | Refusal]:
    with zipfile.ZipFile(file) as package:
        members = [member for member in package.infolist() if _is_in_wacz(member.filename)]
        if not members or any(member.flag_bits & 1 for member in members):
            raise Refusal("unreadable", "it needs a password" if members else "there is no WARC file in it")
        for member in members:
            with package.open(member) as stream:
                yield from _read_file(stream, limits)


def _is_in_wacz(name: str) -> bool:
    return name.lower().endswith((".warc", ".warc.gz", ".warc.zst", ".wacz")) and not name.startswith("__MACOSX/")


def _read_records(stream: IO[bytes], limits: SizeLimits) -> Iterator[Capture | RevisitRecord | Refusal]:
    """The records of one stream. They are walked here, and not by a library, so that damage costs only a few."""
    lost = is_arc = False
    while True:
        try:
            line = stream.readline(LONGEST_HEADER)
            if not line:
                return
            is_arc |= line.startswith(arc.START) and not lost
            if is_arc and (header := arc.HEADER.fullmatch(line)):
                lost, record = False, arc.read_record(stream, header, limits)
            elif line.startswith((b"WARC/1.", b"WARC/0.")):
                lost = False
                record = warc.read_record(stream, line, limits)
            elif line.strip() and not lost and not (is_arc and line.startswith(arc.LEGEND)):
                raise Refusal(
                    "damaged-archive", f"there is something other than {'an ARC' if is_arc else 'a WARC'} record in it"
                )
            else:
                continue
            if record:
                yield record
        except Refusal as flaw:
            if not lost:
                yield flaw
            lost = True
