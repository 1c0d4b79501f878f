"""The stored form of a model's parts: a line that names the kind and format, then zstd frames over MessagePack."""

import gc
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import TypeVar

import msgspec
import zstandard

from ..schemas.errors import WebglossError

T = TypeVar("T")

_SMALLEST_FRAME, _MEAN_FRAME, _BLOCK = 2**17, 2**17, 2**20
_MIXER = 0x9E3779B97F4A7C15  # 2**64 divided by the golden ratio, as in Fibonacci hashing


def pack(payload: bytes, kind: str, format: int, level: int = 3, *, in_frames: bool = True) -> bytes:
    """Finding where to cut frames is work that only the log has a use for."""
    header = f"webgloss {kind} {format}\n".encode()
    compressor, view = zstandard.ZstdCompressor(level=level, write_checksum=True), memoryview(payload)
    cuts = _cuts(payload) if in_frames else [0, len(payload)]
    return b"".join([header, *(compressor.compress(view[start:end]) for start, end in pairwise(cuts))])


def _cuts(payload: bytes) -> list[int]:
    """Where frames begin and end. The content decides, so an edit leaves the other frames as they were."""
    cuts = [0]
    for block in range(_SMALLEST_FRAME, len(payload) - 8, _BLOCK):
        import numpy as np  # which a small part does without

        words = np.ndarray((min(_BLOCK, len(payload) - 8 - block),), "<u8", payload, block, (1,))
        for at in (block + np.flatnonzero(words * np.uint64(_MIXER) < 2**64 // _MEAN_FRAME)).tolist():
            if at - cuts[-1] >= _SMALLEST_FRAME:
                cuts.append(at)
    return [*cuts, len(payload)]


def frames(packed: bytes) -> list[bytes]:
    """Pieces that join to `packed`. Most are the same in the stored form of a slightly different part."""
    starts = (found.start() for found in re.finditer(re.escape(zstandard.FRAME_HEADER), packed))
    cuts = [0, *(start for start in starts if packed[start - 1 : start] != b"\n"), len(packed)]
    return [packed[start:end] for start, end in pairwise(cuts)]


def format_of(packed: bytes, kind: str) -> int:
    name, _, number = packed[:100].partition(b"\n")[0].rpartition(b" ")
    if name != f"webgloss {kind}".encode() or not number.isdigit():
        raise _damaged(kind)
    return int(number)


def unpack(packed: bytes, kind: str, format: int, shape: type[T]) -> T:
    if (found := format_of(packed, kind)) > format:
        raise WebglossError(f"The stored {kind} has format {found}, from a newer webgloss: upgrade webgloss.")
    payload, rest = bytearray(), packed.partition(b"\n")[2]
    try:
        while rest:
            frame = zstandard.ZstdDecompressor().decompressobj()
            payload += frame.decompress(rest)
            if not frame.eof:
                raise _damaged(kind)
            rest = frame.unused_data
        with collector_paused():
            return msgspec.msgpack.decode(payload, type=shape)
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
