"""Users' own functions: finding their code, loading it, and calling it on a page."""

import sys
import types
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import metadata, util
from pathlib import Path
from typing import Any

import msgspec

from ...schemas.annotators import AnnotatedPage
from ...schemas.errors import WebglossError
from ...schemas.loading import loading
from ...schemas.models import AnnotatorSpec, digest
from ...schemas.records import Annotation
from .local_modules import KeptModules, imported_modules

ENTRY_POINT_GROUP = "webgloss.annotators"


@dataclass(frozen=True)
class AnnotatorCode:
    """The source of an annotator's file, and of the user's `modules` that it imports, by their paths under `root`.

    `package` is set for an entry point's.
    """

    name: str
    function: str
    path: str
    package: str | None
    source: bytes
    modules: dict[str, bytes] = field(default_factory=dict)

    @classmethod
    def read(cls, name: str, function: str, path: str, package: str | None) -> "AnnotatorCode":
        code = cls(name, function, path, package, Path(path).read_bytes())
        return replace(code, modules=imported_modules(code.source, code.root, package or ""))

    @property
    def root(self) -> Path:
        return Path(self.path).parents[self.package.count(".") + 1 if self.package else 0]

    @property
    def spec(self) -> AnnotatorSpec:
        return AnnotatorSpec(self.name, _digest(self.function.encode() + b"\n" + self.source, self.modules))


def _digest(first: bytes, modules: Mapping[str, bytes]) -> str:
    whole = b"\0".join([first, *(path.encode() + b"\0" + source for path, source in modules.items())])
    return digest(whole.replace(b"\r\n", b"\n"))  # line endings differ between checkouts of the same code


class Annotator:
    """A user's function of a page, or a class whose instance is called with a page or has the method `batch`."""

    def __init__(self, defined: Any) -> None:
        self._defined = defined
        self.takes_batches = hasattr(defined, "batch")

    @cached_property
    def _instance(self) -> Any:
        with loading():
            return self._defined() if isinstance(self._defined, type) else self._defined

    def __call__(self, records: Sequence[tuple[Annotation, str]]) -> list[Any]:
        """The result for each record and its HTML, as plain JSON values, with the text of each span filled in."""
        pages = [_as_page(*each) for each in records]
        if not pages:
            return []
        results = list(self._instance.batch(pages[:])) if self.takes_batches else [self._instance(p) for p in pages]
        if len(results) != len(pages):
            raise ValueError(f"`batch` must return one result for each page, and gave {len(results)} for {len(pages)}")
        return list(map(_checked, results, pages))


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
        return AnnotatorCode.read(function, function, str(path), None)
    for entry in metadata.entry_points(group=ENTRY_POINT_GROUP, name=reference):
        module = util.find_spec(entry.module)
        if module and module.origin:
            return AnnotatorCode.read(reference, entry.attr, module.origin, module.parent)
    raise WebglossError(
        f"no annotator {reference!r} is installed: write FILE.py:FUNCTION,"
        f" or the name of an entry point in the group {ENTRY_POINT_GROUP}"
    )


def load(code: AnnotatorCode) -> Annotator:
    """Run exactly the sources that were hashed, whatever the files hold by now."""
    module = types.ModuleType(f"webgloss_annotator_{code.spec.code[:12]}")
    module.__file__, module.__package__ = code.path, code.package
    sys.modules[module.__name__] = module
    if code.modules:
        package = f"webgloss_modules_{_digest(bytes(code.root), code.modules)[:12]}"
        vars(module)["__builtins__"] = KeptModules(package, code.root, code.modules).builtins
        module.__package__ = code.package and f"{package}.{code.package}"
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
    return Annotator(function)


def _as_page(annotation: Annotation, html: str) -> AnnotatedPage:
    return AnnotatedPage(
        url=annotation.url,
        fetched_at=annotation.fetched_at,
        title=annotation.title,
        lang=annotation.lang,
        text=annotation.text,
        html=html,
        mentions=annotation.mentions,
        reviews=annotation.reviews,
        results=_plain(annotation.annotators),
    )


def _checked(returned: Any, page: AnnotatedPage) -> Any:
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


def values_of(result: Any) -> Iterator[str]:
    """The texts, numbers and truth values in a result, spelled as a search has them. A span gives its `value`'s."""
    if isinstance(result, dict):
        result = [result.get("value")] if spans_of(result) else list(result.values())
    if isinstance(result, list):
        yield from (value for item in result for value in values_of(item))
    elif result is not None:
        yield result if isinstance(result, str) else msgspec.json.encode(result).decode().removesuffix(".0")


def describe(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())[:300].encode(errors="replace").decode()


def _plain(value: Any) -> Any:
    return msgspec.json.decode(msgspec.json.encode(msgspec.to_builtins(value, str_keys=True), order="deterministic"))
