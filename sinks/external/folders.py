"""A folder on a disk or on S3, whose files appear whole or not at all."""

import os
import re
import socket
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import parse_qsl, unquote
from uuid import uuid4

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import fs

from ...schemas.errors import WebglossError
from ...schemas.models import digest
from .address import Address
from .target import TargetDown

DRAFT = ".webgloss-draft-"

_S3_OPTIONS = ("endpoint_override", "region", "scheme")
_PASSING = re.compile(r"NETWORK_CONNECTION|SLOW_DOWN|THROTTLING|UNAVAILABLE|INTERNAL_FAILURE|TIMEOUT|HTTP status 5")
_MACHINE = digest(socket.gethostname().encode())[:8]
_WRITER = re.compile(rf"-{_MACHINE}-(\d{{1,9}})-")


def signed_name(prefix: str) -> str:
    """A new name, which tells this machine and process."""
    return f"{prefix}{_MACHINE}-{os.getpid()}-{uuid4().hex}"


def is_orphan(name: str) -> bool:
    """Whether a name was signed on this machine by a process that has ended."""
    try:
        if writer := _WRITER.search(name):
            os.kill(int(writer[1]), 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False


class Folder:
    """The files directly in it, by name."""

    def __init__(self, address: Address) -> None:
        self._address = address
        if address.scheme == "s3":
            self._files, self._path = _s3(address), unquote(address.rest.partition("?")[0]).strip("/")
        else:
            self._files, self._path = fs.LocalFileSystem(), Path(address.rest).absolute().as_posix()

    def list(self) -> dict[str, fs.FileInfo]:
        with self._errors():
            found = self._files.get_file_info(fs.FileSelector(self._path, allow_not_found=True))
        return {file.base_name: file for file in found if file.is_file}

    def read(self, name: str) -> bytes:
        with self._errors(), self._files.open_input_stream(f"{self._path}/{name}") as stream:
            return stream.read()

    def table(self, name: str, columns: Sequence[str] | None = None) -> pa.Table:
        with self._errors(), self._files.open_input_file(f"{self._path}/{name}") as file:
            try:
                return pq.ParquetFile(file).read(columns)
            except pa.ArrowInvalid:
                raise WebglossError(f"{name} in {self._address} is damaged: run `sync --refill`") from None

    def write(self, name: str, content: bytes, check: Callable[[], None] = lambda: None) -> None:
        """`check` may raise at the last moment. On a disk, whoever deletes the draft after that stops the write."""
        with self._errors():
            if self._address.scheme == "s3":
                check()
                with self._files.open_output_stream(f"{self._path}/{name}") as stream:
                    stream.write(content)
                return
            draft = Path(self._path, signed_name(DRAFT))
            draft.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("wb") as stream:
                stream.write(content)
                stream.flush()
                os.fsync(stream.fileno())
            try:
                check()
                draft.replace(draft.with_name(name))
            finally:
                draft.unlink(missing_ok=True)

    def delete(self, name: str) -> None:
        with self._errors(), suppress(FileNotFoundError):
            self._files.delete_file(f"{self._path}/{name}")

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, pa.ArrowInvalid) as error:
            cause = self._address.quoting(str(error).rpartition("AWS Error ")[2])
            # A file that has just been listed is missing because someone is emptying the folder.
            if isinstance(error, FileNotFoundError) or _PASSING.search(cause):
                raise TargetDown(cause) from None
            cure = "the bucket, the region and the credentials" if self._address.scheme == "s3" else "the path"
            raise WebglossError(f"cannot write to {self._address} ({cause}): check {cure}") from None


def _s3(address: Address) -> fs.FileSystem:
    options = dict(parse_qsl(address.rest.partition("?")[2]))
    if options.keys() - _S3_OPTIONS or bool(address.user) != bool(address.password):
        raise WebglossError(
            f"write an S3 target as s3://[KEY:SECRET@]BUCKET/PATH, with any of {', '.join(_S3_OPTIONS)}"
        )
    if endpoint := os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL"):
        options.setdefault("endpoint_override", endpoint)
    return fs.S3FileSystem(
        access_key=address.user, secret_key=address.password, connect_timeout=10, request_timeout=60, **options
    )
