"""Word's markup, rewritten so that mammoth reads what Word shows."""

import io
import posixpath
import re
import zipfile
from collections.abc import Callable
from typing import Any

from lxml import etree  # pyright: ignore[reportAttributeAccessIssue]

_TEXT_PART = re.compile(r"word/(?:document\d*|footnotes|endnotes)\.xml")
# mammoth drops the first of each pair, and reads the second.
_READ_AS = dict.fromkeys(("fldSimple", "ruby", "rubyBase", "dir", "bdo"), "smartTag") | {"cr": "br", "ptab": "tab"}
_UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


def plainly(package: zipfile.ZipFile, paragraphs_of: Callable[[str], list[str]]) -> io.BytesIO:
    """The package without pictures. `paragraphs_of` reads an embedded part, given its name."""
    names = {name for name in package.namelist() if not name.startswith("word/media/")}
    hiding = _hiding_styles(xml_of(package, "word/styles.xml")) if "word/styles.xml" in names else {}
    with zipfile.ZipFile(output := io.BytesIO(), "w") as plain:
        for name in names:
            if _TEXT_PART.fullmatch(name):
                _simplify(root := xml_of(package, name), hiding)
                _embed(root, package, name, lambda part: paragraphs_of(part) if part in names else [])
                plain.writestr(name, etree.tostring(root))
            else:
                plain.writestr(name, package.read(name))
    return output


def xml_of(package: zipfile.ZipFile, name: str) -> Any:
    return etree.parse(package.open(name), etree.XMLParser(resolve_entities=False)).getroot()


def _simplify(root: Any, hiding: dict[str | None, bool | None]) -> None:
    w = _namespace(root)
    etree.strip_elements(root, f"{w}rt")  # a reading above its word, which is left out of pages too
    for element in root.iter(*(w + tag for tag in _READ_AS)):
        element.tag = w + _READ_AS[element.tag.removeprefix(w)]
    for element in root.iter(f"{w}br"):
        element.attrib.clear()  # that of a page or a column would part no words
    for run in list(root.iter(f"{w}r")):
        paragraph = next(run.iterancestors(f"{w}p"), run)
        styles = _value(run.find("{*}rPr/{*}rStyle")), _value(paragraph.find("{*}pPr/{*}pStyle"))
        if next((says for says in (_hides(run), *map(hiding.get, styles)) if says is not None), False):
            run[:] = run.findall(f"{w}fldChar")  # mammoth counts on a field's start and end


def _hiding_styles(root: Any) -> dict[str | None, bool | None]:
    """What each style says of hiding, by itself or through those that it is based on."""
    styles = {style.get(f"{_namespace(root)}styleId", ""): style for style in root.iterfind("{*}style")}
    hiding: dict[str | None, bool | None] = {}
    for name, style in styles.items():
        for _ in range(len(styles)):  # they may go round in a circle
            hiding[name] = _hides(style)
            if hiding[name] is not None or (style := styles.get(_value(style.find("{*}basedOn")))) is None:
                break
    return hiding


def _hides(element: Any) -> bool | None:
    vanish = element.find("{*}rPr/{*}vanish")
    return None if vanish is None else _value(vanish) not in ("0", "false", "off")


def _embed(root: Any, package: zipfile.ZipFile, name: str, paragraphs_of: Callable[[str], list[str]]) -> None:
    """Put the text of each `altChunk` in its place."""
    w, (folder, file) = _namespace(root), posixpath.split(name)
    if not (chunks := list(root.iter(f"{w}altChunk"))):
        return
    targets = {each.get("Id"): each.get("Target", "") for each in xml_of(package, f"{folder}/_rels/{file}.rels")}
    for chunk in chunks:
        target = targets.pop(next(iter(chunk.attrib.values()), None), "")
        for text in paragraphs_of(posixpath.normpath(posixpath.join("/", folder, target)).lstrip("/")):
            chunk.addprevious(paragraph := etree.Element(f"{w}p"))
            etree.SubElement(etree.SubElement(paragraph, f"{w}r"), f"{w}t").text = _UNWRITABLE.sub(" ", text)


def _namespace(element: Any) -> str:
    return element.tag[: element.tag.find("}") + 1]


def _value(element: Any) -> str | None:
    return None if element is None else element.get(f"{_namespace(element)}val")
