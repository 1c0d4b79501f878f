"""Word documents (.docx), through mammoth."""

import io
import zipfile
from contextlib import suppress
from datetime import date

import mammoth
import turbohtml
from lxml import etree  # pyright: ignore[reportAttributeAccessIssue]

from ..schemas.errors import Refusal
from ..schemas.limits import most_unpacked
from .conversion import Conversion, as_html, stated_title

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
        body = mammoth.convert_to_html(
            io.BytesIO(content), style_map=_STYLES, include_embedded_style_map=False, convert_image=lambda image: []
        ).value
        title, created = _properties(content)
    except Exception as error:  # mammoth has no error of its own
        raise Refusal("broken-document", f"the .docx file cannot be read: {str(error)[:200]}") from None
    if not turbohtml.parse(body).to_text().strip():
        raise Refusal("scanned", "the Word document has no text; if it is made of pictures, run OCR on it first")
    return Conversion(as_html(title, created, body))


def _properties(content: bytes) -> tuple[str | None, date | None]:
    title = created = None
    with zipfile.ZipFile(io.BytesIO(content)) as package, suppress(KeyError, ValueError, etree.XMLSyntaxError):
        core = etree.parse(package.open("docProps/core.xml"), etree.XMLParser(resolve_entities=False))
        title = stated_title(core.findtext("{*}title"))
        created = date.fromisoformat(core.findtext("{*}created", "").strip()[:10])
    return title, created
