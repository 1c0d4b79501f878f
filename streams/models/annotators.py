"""Users' own functions: finding their code, loading it, and calling it on a page."""

import sys
import types
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import metadata, util
from pathlib import Path
from typing import Any

import msgspec

from ...schemas.annotators import AnnotatedPage
from ...schemas.errors import WebglossError
from ...schemas.models import AnnotatorSpec, digest
from ...schemas.records import Annotation

ENTRY_POINT_GROUP = "webgloss.annotators"

Annotator = Callable[[AnnotatedPage], Any]


@dataclass(frozen=True)
class AnnotatorCode:
    """The source of the file that defines an annotator. `package` is set for an entry point's."""

    name: str
    function: str
    path: str
    package: str | None
    source: bytes

    @property
    def spec(self) -> AnnotatorSpec:
        # Line endings differ between checkouts of the same code.
        return AnnotatorSpec(self.name, digest(self.function.encode() + b"\n" + self.source.replace(b"\r\n", b"\n")))


def absolute(reference: str) -> str:
    file, colon, function = reference.rpartition(":")
    return f"{Path(file).resolve()}:{function}" if colon else reference


def find_code(reference: str) -> AnnotatorCode:
    """The code of an annotator, named as `file.py:function` or by an installed entry point."""
    file, colon, function = reference.rpartition(":")
    if colon:
        path = Path(file).resolve()
        if not path.is_file():
            raise WebglossError(f"there is no annotator file {file}: check the path")
        return AnnotatorCode(function, function, str(path), None, path.read_bytes())
    for entry in metadata.entry_points(group=ENTRY_POINT_GROUP, name=reference):
        module = util.find_spec(entry.module)
        if module and module.origin:
            return AnnotatorCode(reference, entry.attr, module.origin, module.parent, Path(module.origin).read_bytes())
    raise WebglossError(
        f"no annotator {reference!r} is installed: write FILE.py:FUNCTION,"
        f" or the name of an entry point in the group {ENTRY_POINT_GROUP}"
    )


def load(code: AnnotatorCode) -> Annotator:
    """Run exactly the source that was hashed, whatever the file holds by now."""
    module = types.ModuleType(f"webgloss_annotator_{code.spec.code[:12]}")
    module.__file__, module.__package__ = code.path, code.package
    sys.modules[module.__name__] = module
    folder = str(Path(code.path).parent)
    if code.package is None and folder not in sys.path:
        sys.path.append(folder)
    try:
        exec(compile(code.source, code.path, "exec"), module.__dict__)
    except (Exception, SystemExit) as error:
        raise WebglossError(f"the annotator in {code.path} does not load: {describe(error)}") from None
    function = getattr(module, code.function, None)
    if not callable(function):
        raise WebglossError(f"{code.path} has no function {code.function!r}: check the name after the colon")
    return function


def call(annotator: Annotator, annotation: Annotation, html: str, results: Mapping[str, Any]) -> Any:
    """The annotator's result as plain JSON values, with the text of each span filled in."""
    page = AnnotatedPage(
        url=annotation.url,
        fetched_at=annotation.fetched_at,
        title=annotation.title,
        lang=annotation.lang,
        text=annotation.text,
        html=html,
        mentions=annotation.mentions,
        reviews=annotation.reviews,
        results=_plain(results),
    )
    returned = annotator(page)
    result = _plain(list(returned) if hasattr(returned, "__next__") else returned)
    for span in spans_of(result):
        if not 0 <= span["start"] < span["end"] <= len(page.text):
            raise ValueError(f"the span {span['start']}:{span['end']} is empty or outside the text")
        span["text"] = page.text[span["start"] : span["end"]]
    return result


def spans_of(result: Any) -> list[dict[str, Any]]:
    """The spans in a result: itself or its items, where they have whole numbers at `start` and `end`."""
    items = result if isinstance(result, list) else [result]
    return [
        item for item in items if isinstance(item, dict) and type(item.get("start")) is type(item.get("end")) is int
    ]


def describe(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())[:300].encode(errors="replace").decode()


def _plain(value: Any) -> Any:
    return msgspec.json.decode(msgspec.json.encode(msgspec.to_builtins(value, str_keys=True), order="deterministic"))
