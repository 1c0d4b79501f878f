"""Opens compressed files, archives and workbooks."""

import bz2
import gzip
import io
import json
import lzma
import re
import subprocess
import sys
import zipfile
import zlib
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import IO, Any

from ...schemas.errors import WebglossError
from ...schemas.limits import most_unpacked
from . import workbook

_MOST_BYTES = 1024**3
_LEAST_WORKBOOK_MEMORY = 400 * 1024**2
# `zipfile` unpacks as many bytes of LZMA at once, however much they come to.
_PIECE = 4096

_COMPRESSIONS: dict[str, tuple[bytes, Callable[[IO[bytes]], Any]]] = {
    "gzip": (rb"\x1f\x8b", gzip.open),
    "bzip2": (rb"BZh\d1AY", bz2.open),
    "xz": (rb"\xfd7zXZ", lzma.open),
}
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_DOCUMENTS = {"word/document.xml": "a Word document", "ppt/presentation.xml": "a PowerPoint presentation"}
_DOCUMENTS |= {"Index/Document.iwa": "a Numbers or Pages document", "content.xml": "an OpenDocument text or drawing"}
_GRAPHS = {".ttl", ".turtle", ".n3", ".nt", ".nq", ".trig", ".jsonld", ".rdf", ".owl", ".owx", ".obo", ".skos"}
_TABLES = {".csv", ".tsv", ".tab", ".xlsx", ".xls", ".ods"}
_ABOUT_THE_ARCHIVE = re.compile(r"(^|/)(\.|__MACOSX|read_?me|licen[cs]e|copying|notice|changelog|catalog-v)", re.I)


def suffix(name: str) -> str:
    return PurePosixPath(re.sub(r"\.(gz|bz2|xz)$", "", name.lower())).suffix


class _Allowance:
    """What a file may still unpack to, in all its members and layers."""

    def __init__(self, content: bytes, name: str) -> None:
        self._name = name
        self.left = self._most = min(_MOST_BYTES, most_unpacked(len(content)))

    def check(self, size: int) -> None:
        if size > self.left:
            cure = "keep only the part you need" if self._most == _MOST_BYTES else "if it is sound, give it unpacked"
            raise WebglossError(f"{self._name} unpacks to more than {self._most >> 20} MB: {cure}.")

    def read(self, stream: IO[bytes]) -> bytes:
        content = io.BytesIO()
        with stream:
            while piece := stream.read(_PIECE):
                self.check(len(piece))
                self.left -= content.write(piece)
        return content.getvalue()


def unpacked(content: bytes, name: str) -> list[tuple[str, bytes]]:
    """The names and contents of the vocabulary files in `content`, which mostly is one itself."""
    allowance = _Allowance(content, name)
    content = _decompressed(content, name, allowance)
    if not content.startswith(_ZIP):
        return [(name, content)]
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            allowance.check(sum(member.file_size for member in archive.infolist()))
            if any(member.compress_type == zipfile.ZIP_BZIP2 for member in archive.infolist()):
                raise WebglossError(f"{name} is zipped with bzip2, which cannot be unpacked within a limit: unzip it.")
            members = sorted(archive.namelist())
            is_sheet = "mimetype" in members and b"spreadsheet" in allowance.read(archive.open("mimetype"))
            if is_sheet or any(member.startswith("xl/workbook.") for member in members):
                return [(name, content)]
            named = [(f"{name}/{each}", allowance.read(archive.open(each))) for each in _vocabularies(members, name)]
    except (zipfile.BadZipFile, RuntimeError, OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise WebglossError(f"{name} is a damaged or locked zip file: unzip it, or fetch it again.") from error
    return [(member, _decompressed(content, member, allowance)) for member, content in named]


def is_workbook(content: bytes) -> bool:
    """Whether this is an Office or zip file. Of what `unpacked` gives, only a workbook is."""
    return content.startswith((_ZIP, _OLD_OFFICE))


def sheets(content: bytes, name: str) -> dict[str, str]:
    """Each visible sheet that has cells, as tab-separated text."""
    allowance = _Allowance(content, name)
    command = [sys.executable, "-P", workbook.__file__, str(_LEAST_WORKBOOK_MEMORY + 4 * allowance.left)]
    reader = subprocess.run(command, input=content, capture_output=True)
    if reader.returncode == workbook.NO_WORKBOOK:
        raise WebglossError(
            f"{name} is an Office file that is damaged, locked or no workbook: save the list as .xlsx or CSV."
        )
    if reader.returncode or len(reader.stdout) > allowance.left:
        raise WebglossError(
            f"{name} is damaged, or spans far more cells than its size accounts for: delete any stray cell far below"
            " or beside the list, or save it as CSV."
        )
    return {sheet: text for sheet, text in json.loads(reader.stdout).items() if text.strip()}


def _vocabularies(members: list[str], name: str) -> list[str]:
    """The members to read: all RDF and OBO files, as a thesaurus may come in parts, or else the one table."""
    if document := next((kind for member, kind in _DOCUMENTS.items() if member in members), None):
        raise WebglossError(f"{name} is {document}, which webgloss does not read: save the list as .xlsx or CSV.")
    files = [member for member in members if not member.endswith("/") and not _ABOUT_THE_ARCHIVE.search(member)]
    if graphs := [file for file in files if suffix(file) in _GRAPHS]:
        return graphs
    files = [file for file in files if suffix(file) in _TABLES] or files
    if len(files) != 1:
        listed = f" ({', '.join(files[:4])}{', …' * (len(files) > 4)})" if files else ""
        raise WebglossError(f"{name} is a zip of {len(files)} files{listed}: unzip it, and name the vocabulary.")
    return files


def _decompressed(content: bytes, name: str, allowance: _Allowance) -> bytes:
    for compression, (magic, open_stream) in _COMPRESSIONS.items():
        if re.match(magic, content):
            try:
                return allowance.read(open_stream(io.BytesIO(content)))
            except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
                cure = "fetch or compress it again"
                raise WebglossError(f"{name} is a damaged or truncated {compression} file: {cure}.") from error
    return content
