"""Word documents (.docx), through mammoth."""

import email
import io
import zipfile
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from typing import Any

import mammoth
import turbohtml
from lxml import etree  # pyright: ignore[reportAttributeAccessIssue]
from striprtf.striprtf import rtf_to_text

from ..schemas.errors import Refusal
from ..schemas.limits import most_unpacked
from ..schemas.records import Page
from ..schemas.timestamps import now
from .conversion import Conversion, as_html, stated_title
from .parsing import parse
from .word_markup import plainly, xml_of

_MOST_XML_BYTES = 100 * 1024 * 1024
# A document with a password is no zip file, but a container that has a stream of this name.
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_STYLES = "p[style-name='Title'] => h1:fresh"


def check(content: bytes) -> None:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as package:
            parts = [part for part in package.infolist() if not part.filename.startswith("word/media/")]
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        if _ENCRYPTED in content:
            raise Refusal("encrypted", "the Word document needs a password") from None
        raise Refusal("broken-document", "it is not a whole .docx file") from None
    if sum(part.file_size for part in parts) > (most := min(_MOST_XML_BYTES, most_unpacked(len(content)))):
        raise Refusal("too-large", f"the Word document unpacks to over {most:,} bytes")
    if any(part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in parts):
        raise Refusal("broken-document", "it is not zipped as Word does it")


def convert(content: bytes) -> Conversion:
    """Headers, footers and pictures are left out. Word breaks pages only when it shows them, so there are none."""
    check(content)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as package:
            body = _body(package, lambda name: _embedded(package.read(name), name))
            title, created = _properties(package)
    except Refusal:
        raise
    except Exception as error:  # mammoth has no error of its own
        raise Refusal("broken-document", f"the .docx file cannot be read: {str(error)[:200]}") from None
    if not turbohtml.parse(body).to_text().strip():
        raise Refusal("scanned", "the Word document has no text; if it is made of pictures, run OCR on it first")
    return Conversion(as_html(title, created, body))


def _body(package: zipfile.ZipFile, embedded: Callable[[str], list[str]]) -> str:
    return mammoth.convert_to_html(
        plainly(package, embedded), style_map=_STYLES, include_embedded_style_map=False, convert_image=lambda image: []
    ).value


def _embedded(content: bytes, name: str) -> list[str]:
    """The paragraphs of a part that Word imports when it opens the document: Word, RTF, MHTML, HTML or text."""
    content_type = "text/plain" if name.endswith(".txt") else "text/html"
    if content.startswith(b"PK"):
        check(content)
        with zipfile.ZipFile(io.BytesIO(content)) as inner:  # documents within that could go on without end
            body = _body(inner, lambda name: [] if (part := inner.read(name))[:2] == b"PK" else _embedded(part, name))
        content = body.encode()
    elif content.startswith(b"{\\rtf"):
        return rtf_to_text(content.decode("latin-1"), errors="replace").splitlines()
    elif name.endswith((".mht", ".mhtml")):
        parts = email.message_from_bytes(content.lstrip()).walk()
        part: Any = next(each for each in parts if each.get_content_maintype() == "text")
        content, content_type = part.get_payload(decode=True), part.get("Content-Type", content_type)
    document = parse(Page.of("", now(), content, content_type))
    return [passage.text for passage in document.outline.passages] if document.tree else document.source.splitlines()


def _properties(package: zipfile.ZipFile) -> tuple[str | None, date | None]:
    title = created = None
    with suppress(KeyError, ValueError, etree.XMLSyntaxError):
        core = xml_of(package, "docProps/core.xml")
        title = stated_title(core.findtext("{*}title"))
        created = date.fromisoformat(core.findtext("{*}created", "").strip()[:10])
    return title, created
