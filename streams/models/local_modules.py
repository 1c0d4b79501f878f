"""The user's own modules that an annotator imports: finding them, and running the copies that a model keeps."""

import ast
import builtins
import sys
import types
from collections.abc import Iterator, Mapping
from contextlib import suppress
from importlib import machinery, util
from importlib.abc import Loader
from pathlib import Path
from typing import Any

_INSTALLED = ("site-packages", "dist-packages")


def imported_modules(source: bytes, root: Path, package: str) -> dict[str, bytes]:
    """The sources under `root` that the import statements of `source` lead to, by their paths there."""
    found: dict[str, bytes] = {}
    waiting, own = [(source, package)], package.partition(".")[0]
    for importer in waiting:
        for parts in (name.split(".") for name in _imports(*importer)):
            for stem in ("/".join(parts[:length]) for length in range(1, len(parts) + 1)):
                path = next((each for each in (f"{stem}/__init__.py", f"{stem}.py") if (root / each).is_file()), None)
                if path and path not in found and (parts[0] == own or _is_local(parts[0], root)):
                    found[path] = (root / path).read_bytes()
                    waiting.append((found[path], path.rpartition("/")[0].replace("/", ".")))
    return dict(sorted(found.items()))


def _imports(source: bytes, package: str) -> Iterator[str]:
    with suppress(SyntaxError, ValueError):  # loading reports it
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                with suppress(ImportError):
                    base = util.resolve_name("." * node.level + (node.module or ""), package)
                    yield from (f"{base}.{alias.name}" for alias in node.names)


def _is_local(name: str, root: Path) -> bool:
    """An installed library goes before a file of the same name."""
    if name in (*sys.stdlib_module_names, "webgloss") or root.name in _INSTALLED:
        return False
    return not machinery.PathFinder.find_spec(name, [each for each in sys.path if Path(each).name in _INSTALLED])


class KeptModules(Loader):
    """An importer of kept sources. They stand in a package of their own, since two models may need two versions."""

    def __init__(self, package: str, root: Path, sources: Mapping[str, bytes]) -> None:
        self._package, self._root, self._sources = package, root, sources
        self._names = {path.partition("/")[0].removesuffix(".py") for path in sources}
        self.builtins = vars(builtins) | {"__import__": self._import}
        if package not in sys.modules:
            sys.modules[package] = module = types.ModuleType(package)
            module.__path__ = [str(root)]
            sys.meta_path.insert(0, self)

    def find_spec(self, fullname: str, path: object = None, target: object = None) -> machinery.ModuleSpec | None:
        package, _, name = fullname.partition(".")
        if package != self._package:
            return None
        stem = name.replace(".", "/")
        is_package = any(each.startswith(f"{stem}/") for each in self._sources)
        file = f"{stem}/__init__.py" if is_package else f"{stem}.py"
        if not is_package and file not in self._sources:
            return None
        below = [str(self._root / stem)] if is_package else None
        return util.spec_from_file_location(fullname, self._root / file, loader=self, submodule_search_locations=below)

    def exec_module(self, module: types.ModuleType) -> None:
        file = Path(module.__file__ or "")
        vars(module)["__builtins__"] = self.builtins
        exec(compile(self._sources.get(file.relative_to(self._root).as_posix(), b""), file, "exec"), vars(module))

    def _import(self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        first = name.partition(".")[0]
        # Only C code, such as pickle's, gives a list. It then looks the module up under the name that it gave.
        if level or first not in self._names or isinstance(fromlist, list):
            return __import__(name, globals, locals, fromlist, level)
        module = __import__(f"{self._package}.{name}", globals, locals, fromlist)
        return module if fromlist else sys.modules[f"{self._package}.{first}"]
