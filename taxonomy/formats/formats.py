"""Tells what format a file is in, and hands it to its reader. What we do not read is refused by its name."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator

from pyoxigraph import Quad, RdfFormat, parse

from ...schemas.errors import WebglossError
from ..decoding import decode
from ..drafts import Drafts
from ..options import TaxonomyOptions
from .containers import is_workbook, sheets, suffix, unpacked
from .from_obo import obo_quads
from .from_owl_xml import owl_xml_quads
from .from_rdf import BASE_IRI, add_rdf, syntax_error
from .from_table import add_table
from .from_wikidata import wikidata_quads
from .rdf_xml import as_declared, checked_xml
from .table_layout import has_header

_BY_SUFFIX = {".ttl": "ttl", ".turtle": "ttl", ".n3": "n3", ".nt": "nt", ".nq": "nq", ".trig": "trig", ".obo": "obo"}
_AS_RDF, _AS_TABLE = "get its SKOS edition, or save it as Turtle or RDF/XML", "save the list as CSV or .xlsx"
_BINARY = {
    rb"%PDF-": "a PDF",
    rb"\{\\rtf": "an RTF document",
    rb"SQLite format 3": "an SQLite database",
    rb"PAR1.*\0": "a Parquet file",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "an image",
    rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar[\0 ]": "a 7z, RAR, zstd or tar archive",
    rb"\$HDT": "an HDT file",
    rb"\d{5}[a-z]{2}.{13}4500": "a file of MARC records",
}
_XML_ROOT = r"\A(?:<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\])?\s*>|\s)*+<(?:\w+:)?"
# The first that the text's opening fits. A pair is a refusal: the format's name, and the cure.
_BY_CONTENT: dict[str, str | tuple[str, str]] = {
    r"\A<!DOCTYPE (?i:html)|" + _XML_ROOT + r"(?i:html)\b": ("a web page", "download the vocabulary that it links to"),
    _XML_ROOT + r"Ontology\b": "owx",
    r"\A<.*http://www\.w3\.org/1999/02/22-rdf-syntax-ns#[\"']": "rdf",
    r"\A<.*loc\.gov/MARC21": ("MARCXML", _AS_RDF),
    _XML_ROOT + r"DescriptorRecordSet\b|\A\*NEWRECORD": ("in one of MeSH's own formats", _AS_RDF),
    _XML_ROOT + r"(?:martif|tbx)\b": ("a TBX termbase", _AS_TABLE),
    _XML_ROOT + r"Workbook\b": ("an XML Spreadsheet 2003", _AS_TABLE),
    r"\A<[?!]|\A<[\w:]+[\s>]": "xml",
    r'\A[\[{].*"type": ?"(?:item|property)".*"id": ?"[QP]\d+"|\A\{\s*"entities"': "wikidata",
    r'\A\{\s*"graphs"': ("OBO Graphs JSON", "get its .obo or .owl edition"),
    r'\A\{\s*"head"|\A\[\s*\{\s*"item"': ("a query's result in JSON", "download it as CSV"),
    r'\A(?:\{\s*["}]|\[\s*[\[{"\]])': "jsonld",
    r"^(?:Prefix|Ontology)\(": ("in OWL's functional syntax", _AS_RDF),
    r"^(?:Prefix: \S*: <|Ontology: <)": ("in OWL's Manchester syntax", _AS_RDF),
    r"^(?:format-version: |\[Term\]\s*$)": "obo",
    r"^(?i:@?(?:prefix \S*:|base) *<)|^<\S+>[ \t]+(?:<\S+>[ \t]+[<\"_]|a )": "ttl",
    r"\A(?:%YAML|---\s*\n\s*(?:- |\w+:))": ("YAML", _AS_TABLE),
}
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
_LIST_SUFFIXES = (".txt", ".text", ".lst", ".list", "")
_REFUSED_SUFFIXES = {".yaml": "YAML", ".yml": "YAML", ".md": "Markdown", ".sql": "SQL", ".toml": "TOML"}
_OPENING = 1 << 15

Part = tuple[str, str | Iterator[Quad]]
"""One of a file's vocabularies, by its name: the text of a table, or statements."""


def add_file(drafts: Drafts, content: bytes, source: str, options: TaxonomyOptions, notices: list[str]) -> bool:
    """Whether the file has the popularity property that the user named."""
    has_popularity = False
    for name, part in parts_of(content, source, options, notices):
        is_table = isinstance(part, str)
        has_popularity |= (
            add_table(drafts, part, name, options, notices) if is_table else add_rdf(drafts, part, options)
        )
    return has_popularity


def parts_of(content: bytes, source: str, options: TaxonomyOptions, notices: list[str]) -> Iterator[Part]:
    for name, inner in unpacked(content, source):
        if is_workbook(inner):
            yield from _tables(inner, name, options, notices)
        else:
            yield name, _read(inner, name, options, notices)


def _tables(workbook: bytes, name: str, options: TaxonomyOptions, notices: list[str]) -> list[Part]:
    texts = sheets(workbook, name)
    chosen = [sheet for sheet, text in texts.items() if has_header(text, name, options)] or list(texts)[:1]
    if others := [repr(sheet) for sheet in texts if sheet not in chosen]:
        notices.append(f"{name}: no column of names is headed in {', '.join(others)}, which is left out.")
    return [(f"{name} ({sheet})" if len(texts) > 1 else name, texts[sheet]) for sheet in chosen]


def _read(content: bytes, name: str, options: TaxonomyOptions, notices: list[str]) -> str | Iterator[Quad]:
    if kind := next((kind for magic, kind in _BINARY.items() if re.match(magic, content[:1024], re.DOTALL)), None):
        raise _refusal(name, kind, _AS_TABLE)
    guesses: list[str] = []
    text = _in_encoding(content, name, options.encoding) if options.encoding else as_declared(content, name)
    text = text or decode(content, name, guesses.append)
    syntax = _syntax(name, text)
    if guesses and syntax not in ("table", "obo"):
        decode(content, name)  # RDF has no other encoding than UTF-8, so this names the broken line
    notices += (f"{guess} Or give --encoding." for guess in guesses)
    if syntax == "table":
        return text
    if syntax in ("owx", "rdf", "xml"):
        text = checked_xml(text, name)
    if syntax == "xml":
        raise _refusal(name, "XML but not RDF", _AS_RDF)
    if syntax == "obo":
        quads = obo_quads(text, name)
    elif syntax == "owx":
        quads = owl_xml_quads(text)
    elif syntax == "wikidata":
        quads = wikidata_quads(text, name)
    else:
        # The text may take four bytes a character, which a large file can do without from here.
        content, text = content if content.isascii() and len(content) == len(text) else text.encode(), ""
        quads = parse(io.BytesIO(content), RdfFormat.from_extension(syntax), base_iri=BASE_IRI, rename_blank_nodes=True)
    return _checked(quads, content, name)


def _checked(quads: Iterable[Quad], content: bytes, name: str) -> Iterator[Quad]:
    try:
        yield from quads
    except SyntaxError as error:
        raise syntax_error(error, content, name) from error


def _in_encoding(content: bytes, name: str, encoding: str) -> str:
    try:
        return codecs.decode(content, encoding).removeprefix("\ufeff")
    except (LookupError, ValueError, TypeError) as error:
        raise WebglossError(f"{name} cannot be read as {encoding!r}: check --encoding.") from error


def _syntax(name: str, text: str) -> str:
    """Names such as .owl and .txt are used for several syntaxes, so there the text decides."""
    ending, opening = suffix(name), text[:_OPENING].lstrip()
    if opening.count("\0") > len(opening) / 10:
        raise _refusal(name, "binary, or UTF-16 without its mark", f"{_AS_TABLE}, or give --encoding")
    found = next((kind for mark, kind in _BY_CONTENT.items() if re.search(mark, opening, re.S | re.M)), None)
    if isinstance(found, tuple):
        raise _refusal(name, *found)
    if ending in _REFUSED_SUFFIXES:
        raise _refusal(name, _REFUSED_SUFFIXES[ending], _AS_TABLE)
    if ending in _TABLE_SUFFIXES:
        return "table"
    if ending in _BY_SUFFIX:
        return _BY_SUFFIX[ending]
    if found == "jsonld" and ending != ".jsonld" and '"@' not in text:
        raise _refusal(name, "JSON but not JSON-LD", _AS_TABLE)
    if found or ending in (".json", ".jsonld"):
        return found or "jsonld"
    if ending in _LIST_SUFFIXES or has_header(text, name, TaxonomyOptions()):
        return "table"
    raise WebglossError(f"{name} is in no format that webgloss reads. If it is a table, end its name in .csv or .txt.")


def _refusal(name: str, kind: str, cure: str) -> WebglossError:
    return WebglossError(f"{name} is {kind}, which webgloss does not read: {cure}.")
