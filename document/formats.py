"""The formats that are read by converting them to HTML."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Protocol

from .conversion import Conversion


class Reader(Protocol):
    """A format's module. Both functions refuse a document that cannot be read, and say why."""

    def convert(self, content: bytes) -> Conversion: ...

    def check(self, content: bytes) -> None:
        """As far as a quick look can tell."""


@dataclass(frozen=True)
class Format:
    """A kind of document. Servers often misname one, so it is also known by its bytes."""

    module: str
    suffix: str
    is_in: Callable[[bytes], bool]

    @property
    def reader(self) -> Reader:
        module: Any = import_module(f".{self.module}", __package__)  # on first use: the libraries are slow to import
        return module


FORMATS = {
    "application/pdf": Format("pdf.reader", ".pdf", lambda content: content[:1024].lstrip().startswith(b"%PDF-")),
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": Format(
        "word", ".docx", lambda content: content.startswith(b"PK\x03\x04") and b"word/document" in content
    ),
}


def sniffed_type(content: bytes) -> str | None:
    return next((media_type for media_type, format in FORMATS.items() if format.is_in(content)), None)
