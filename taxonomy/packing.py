"""The stored form of a model's parts: a line that names the kind and format, then zstd over MessagePack."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

import msgspec
import zstandard

from ..schemas.errors import WebglossError

T = TypeVar("T")


def pack(payload: bytes, kind: str, format: int, level: int = 3) -> bytes:
    header = f"webgloss {kind} {format}\n".encode()
    return header + zstandard.ZstdCompressor(level=level, write_checksum=True).compress(payload)


def format_of(packed: bytes, kind: str) -> int:
    name, _, number = packed[:100].partition(b"\n")[0].rpartition(b" ")
    if name != f"webgloss {kind}".encode() or not number.isdigit():
        raise _damaged(kind)
    return int(number)


def unpack(packed: bytes, kind: str, format: int, shape: type[T]) -> T:
    if (found := format_of(packed, kind)) > format:
        raise WebglossError(f"The stored {kind} has format {found}, from a newer webgloss: upgrade webgloss.")
    try:
        with collector_paused():
            return msgspec.msgpack.decode(zstandard.decompress(packed.partition(b"\n")[2]), type=shape)
    except (zstandard.ZstdError, msgspec.DecodeError) as error:
        raise _damaged(kind) from error


def _damaged(kind: str) -> WebglossError:
    return WebglossError(f"The stored {kind} is damaged: build it again from its source.")


@contextmanager
def collector_paused() -> Iterator[None]:
    """The cycle collector doubles the time that it takes to build large tables, and finds nothing in them."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
