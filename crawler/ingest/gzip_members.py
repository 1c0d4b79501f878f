"""Reading a gzip file of one member or many, and going on at the next member after damage."""

import io
from collections.abc import Iterator
from typing import Any, BinaryIO, cast

from isal import isal_zlib as zlib  # twice as fast as the standard library's

from ...schemas.errors import Refusal

MAGIC = b"\x1f\x8b\x08"

IsalError: type[Exception] = cast(Any, zlib.error)  # its stub declares an instance

_INPUT_BYTES = 64 * 1024
_OUTPUT_BYTES = 1024 * 1024
_GZIP_WINDOW = 16 + zlib.MAX_WBITS


class GzipMembers(io.RawIOBase):
    """A stream of gzip members that raises a Refusal once for each flaw, and can then be read further."""

    def __init__(self, file: BinaryIO) -> None:
        self._pieces = _pieces(file)
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not self._rest:
            piece = next(self._pieces, None)
            if piece is None:
                return 0
            if isinstance(piece, Refusal):
                raise piece
            self._rest = memoryview(piece)
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size


def _pieces(file: BinaryIO) -> Iterator[bytes | Refusal]:
    start: int | None = 0
    while start is not None:
        file.seek(start)
        # A piece is held back until the next has come, so that a member's last piece has passed its checksum.
        inflater, held, data = zlib.decompressobj(_GZIP_WINDOW), b"", file.read(_INPUT_BYTES)
        if not data.strip(b"\0"):
            return
        try:
            while True:
                piece = inflater.decompress(data, _OUTPUT_BYTES)
                if piece:
                    yield held
                    held = piece
                data = inflater.unconsumed_tail or (b"" if inflater.eof else file.read(_INPUT_BYTES))
                if inflater.eof or not (data or piece):
                    break
        except IsalError:
            yield Refusal("damaged-archive", f"the compressed data from byte {start:,} on is corrupt")
            start = _next_member(file, start + 1)
            continue
        yield held
        if inflater.eof:
            start = file.tell() - len(inflater.unused_data)
        else:
            yield Refusal("truncated-archive", "the file ends in the middle of a record")
            start = _next_member(file, start + 1)


def _next_member(file: BinaryIO, position: int) -> int | None:
    """Where the next member that holds a WARC record starts. The magic number alone also occurs by chance."""
    while file.seek(position) is not None and len(block := file.read(_INPUT_BYTES)) >= len(MAGIC):
        found = block.find(MAGIC)
        if found < 0:
            position += len(block) - len(MAGIC) + 1
            continue
        position = file.seek(position + found)
        try:
            if zlib.decompressobj(_GZIP_WINDOW).decompress(file.read(4096), 5) == b"WARC/":
                return position
        except IsalError:
            pass
        position += 1
    return None
