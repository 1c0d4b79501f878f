"""Reading a gzip or Zstandard file of one member or many, and going on at the next member after damage."""

import io
import re
from collections.abc import Callable, Iterator
from typing import IO, Any, NamedTuple, cast

import zstandard
from isal import isal_zlib as zlib  # twice as fast as the standard library's

from ...schemas.errors import Refusal

GZIP_MAGIC = b"\x1f\x8b\x08"

_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
# The frame in which a .warc.zst may start with the dictionary for all the others.
_DICTIONARY_MAGIC = b"\x5d\x2a\x4d\x18"
_LARGEST_DICTIONARY = 32 * 1024 * 1024
_ERRORS: tuple[type[Exception], ...] = (cast(Any, zlib.error), zstandard.ZstdError)  # a stub declares an instance
_RECORD_START = re.compile(rb"WARC/|[a-z]+://\S")
_BLOCK_BYTES = 64 * 1024


class _Codec(NamedTuple):
    """A compression format. It is fed `step` bytes at a time, which cannot unpack to more than some 16 MB."""

    magic: bytes
    start: Callable[[], Any]
    step: int


class _Members(io.RawIOBase):
    """A stream that raises a Refusal once for each flaw, and can then be read further."""

    def __init__(self, pieces: Iterator[bytes | Refusal]) -> None:
        self._pieces = pieces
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


def decompressed(file: IO[bytes]) -> IO[bytes]:
    start = file.read(4)
    file.seek(0)
    if start.startswith(GZIP_MAGIC):
        codec = _Codec(GZIP_MAGIC, lambda: zlib.decompressobj(16 + zlib.MAX_WBITS), 16 * 1024)
    elif start in (_ZSTD_MAGIC, _DICTIONARY_MAGIC):
        unpacker = zstandard.ZstdDecompressor(_dictionary(file) if start == _DICTIONARY_MAGIC else None, 2**31)
        codec = _Codec(_ZSTD_MAGIC, unpacker.decompressobj, 512)
    else:
        return file
    return io.BufferedReader(_Members(_pieces(file, codec)), _BLOCK_BYTES)


def _dictionary(file: IO[bytes]) -> zstandard.ZstdCompressionDict:
    content = file.read(min(int.from_bytes(file.read(8)[4:], "little"), _LARGEST_DICTIONARY))
    try:
        if content.startswith(_ZSTD_MAGIC):
            content = zstandard.ZstdDecompressor().stream_reader(content).read(_LARGEST_DICTIONARY)
    except zstandard.ZstdError:
        raise Refusal("damaged-archive", "its dictionary is corrupt") from None
    return zstandard.ZstdCompressionDict(content)


def _pieces(file: IO[bytes], codec: _Codec) -> Iterator[bytes | Refusal]:
    """The unpacked bytes, with a Refusal at each flaw. It seeks only after damage, as that is slow in a zip file."""
    data = b""
    while (data := data or file.read(codec.step)).strip(b"\0"):
        # A piece is held back until the next has come, so that a member's last piece has passed its checksum.
        start, unpacker, held = file.tell() - len(data), codec.start(), b""
        try:
            while data:
                if piece := unpacker.decompress(data):
                    yield held
                    held = piece
                data = b"" if unpacker.eof else file.read(codec.step)
        except _ERRORS:
            yield Refusal("damaged-archive", f"the compressed data from byte {start:,} on is corrupt")
        else:
            yield held
            if unpacker.eof:
                data = unpacker.unused_data
                continue
            yield Refusal("truncated-archive", "the file ends in the middle of a record")
        if (position := _next_member(file, start + 1, codec)) is None:
            return
        file.seek(position)
        data = b""


def _next_member(file: IO[bytes], position: int, codec: _Codec) -> int | None:
    """Where the next member that holds a record starts. The magic number alone also occurs by chance."""
    while file.seek(position) is not None and len(block := file.read(_BLOCK_BYTES)) >= len(codec.magic):
        found = block.find(codec.magic)
        if found < 0:
            position += len(block) - len(codec.magic) + 1
            continue
        position = file.seek(position + found)
        if _RECORD_START.match(_first_piece(file, codec)):
            return position
        position += 1
    return None


def _first_piece(file: IO[bytes], codec: _Codec) -> bytes:
    unpacker, piece = codec.start(), b""
    try:
        while len(piece) < 16 and not unpacker.eof and (data := file.read(512)):
            piece += unpacker.decompress(data)
    except _ERRORS:
        return b""
    return piece
