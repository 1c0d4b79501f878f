"""Opens compressed files, archives and workbooks."""

import bz2
import csv
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import IO, Any

from ...schemas.errors import WebglossError

MAX_SOURCE_BYTES = 1024**3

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


def unpacked(content: bytes, name: str) -> list[tuple[str, bytes]]:
    """The names and contents of the vocabulary files in `content`, which mostly is one itself."""
    content = _decompressed(content, name)
    if not content.startswith(_ZIP):
        return [(name, content)]
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_SOURCE_BYTES:
                raise _too_large(name)
            members = sorted(archive.namelist())
            is_sheet = "mimetype" in members and b"spreadsheet" in archive.read("mimetype")
            if is_sheet or any(member.startswith("xl/workbook.") for member in members):
                return [(name, content)]
            named = [(f"{name}/{member}", archive.read(member)) for member in _vocabularies(members, name)]
    except (zipfile.BadZipFile, RuntimeError, OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise WebglossError(f"{name} is a damaged or locked zip file: unzip it, or fetch it again.") from error
    return [(member, _decompressed(content, member)) for member, content in named]


def is_workbook(content: bytes) -> bool:
    """Whether this is an Office or zip file. Of what `unpacked` gives, only a workbook is."""
    return content.startswith((_ZIP, _OLD_OFFICE))


def sheets(content: bytes, name: str) -> dict[str, str]:
    """Each visible sheet that has cells, as tab-separated text."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    texts = {}
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for sheet in workbook.sheets_metadata:
            if sheet.visible == SheetVisibleEnum.Visible:
                rows = workbook.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
                writer = csv.writer(text := io.StringIO(), delimiter="\t", lineterminator="\n")
                writer.writerows([_typed(cell) for cell in row] for row in rows)
                texts[sheet.name] = text.getvalue()
    except CalamineError as error:
        raise WebglossError(
            f"{name} is an Office file that is damaged, locked or no workbook: save the list as .xlsx or CSV."
        ) from error
    return {sheet: text for sheet, text in texts.items() if text.strip()}


def _typed(cell: object) -> object:
    """The cell as it would be typed. A fraction gets a fourth digit, so that 1.125 is not taken for 1,125."""
    if not isinstance(cell, float):
        return cell
    return int(cell) if cell.is_integer() else re.sub(r"(\.\d{3})$", r"\g<1>0", repr(cell))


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


def _decompressed(content: bytes, name: str) -> bytes:
    for compression, (magic, open_stream) in _COMPRESSIONS.items():
        if re.match(magic, content):
            try:
                with open_stream(io.BytesIO(content)) as stream:
                    parts, size = [], 0
                    while size <= MAX_SOURCE_BYTES and (part := stream.read(1 << 24)):
                        parts.append(part)
                        size += len(part)
            except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
                cure = "fetch or compress it again"
                raise WebglossError(f"{name} is a damaged or truncated {compression} file: {cure}.") from error
            if size > MAX_SOURCE_BYTES:
                raise _too_large(name)
            return b"".join(parts)
    return content


def _too_large(name: str) -> WebglossError:
    return WebglossError(f"{name} unpacks to more than {MAX_SOURCE_BYTES >> 20} MB: keep only the part you need.")
