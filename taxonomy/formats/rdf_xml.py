"""What RDF/XML needs before it is parsed: its declared encoding, and a check of its entities."""

import re
from xml.parsers import expat

from ...schemas.errors import WebglossError

MAX_ENTITY_CHARS = 2000

_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]{0,100}encoding=["'](?!utf)([\w.-]+)""", re.IGNORECASE)


def as_declared(content: bytes, name: str) -> str | None:
    """The text, if an XML declaration names a legacy encoding."""
    declared = _DECLARED_ENCODING.match(content)
    try:
        return content.decode(declared[1].decode()) if declared else None
    except (LookupError, UnicodeError) as error:
        raise WebglossError(f"{name}, line 1: cannot read it in the encoding that it names. Use UTF-8.") from error


def checked_xml(text: str, name: str) -> str:
    """Ontology editors abbreviate namespaces with entities, so these are allowed, but only short, flat ones."""
    parser = expat.ParserCreate("utf-8")
    declared: list[str] = []

    def check_entity(entity: str, _is_parameter: bool, value: str | None, *_: str | None) -> None:
        if value is None or "&" in value or len(value) > MAX_ENTITY_CHARS:
            raise WebglossError(
                f"{name}, line {parser.CurrentLineNumber}: the XML entity {entity!r} is external, nested or too long. "
                "Write its value out in full."
            )
        declared.append(entity)

    parser.EntityDeclHandler = check_entity
    try:
        parser.Parse(text.encode(), True)
    except expat.ExpatError as error:
        raise WebglossError(
            f"{name}, line {error.lineno}: {expat.ErrorString(error.code)}. Correct the XML."
        ) from error
    # The RDF parser finds declarations by itself, also inside comments and repeats that expat passes over.
    if text.count("<!ENTITY") > len(declared):
        raise WebglossError(f"{name} repeats or comments out an XML entity declaration: remove it.")
    return re.sub(r"^<\?xml[^>\n]*\?>", "", text)  # it may name an encoding that the text no longer has
