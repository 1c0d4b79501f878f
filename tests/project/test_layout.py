import ast
import subprocess
import sys
import tomllib

import pytest

from support.commands import ROOT

LAYERS = ["cli", "bureau", "pipeline", "miners", "crawler", "sinks", "streams", "document", "taxonomy", "schemas"]
STAGE_CODE = ("streams.filtering", "streams.tagging", "streams.reviews", "streams.stages")
SOURCES = [file for layer in LAYERS for file in (ROOT / layer).rglob("*.py")]


def module_of(file):
    return ".".join(file.relative_to(ROOT).with_suffix("").parts)


def imports_of(file):
    package = module_of(file).split(".")[:-1]
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = [*package[: len(package) - node.level + 1], *([node.module] if node.module else [])]
            yield from (".".join([*base, alias.name]) for alias in node.names)


def test_every_folder_is_in_the_package():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = {file.parent for file in [*SOURCES, *ROOT.glob("*/__init__.py")]}
    assert set(listed) == {"webgloss", *(".".join(["webgloss", *folder.relative_to(ROOT).parts]) for folder in folders)}


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_down(layer):
    allowed = LAYERS[LAYERS.index(layer) :]
    imports = [(module_of(file), name) for file in (ROOT / layer).rglob("*.py") for name in imports_of(file)]
    assert imports
    assert [(module, name) for module, name in imports if name.split(".")[0] not in allowed] == []


def test_stages_know_no_runner():
    imports = {name for file in SOURCES if module_of(file).startswith(STAGE_CODE) for name in imports_of(file)}
    assert imports
    assert {name for name in imports if not name.startswith((*STAGE_CODE, "taxonomy", "schemas"))} == set()


def test_help_loads_no_heavy_library():
    code = "import sys, webgloss.cli.main; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"numpy", "scrapy", "kafka", "faust", "trafilatura", "rdflib", "fastapi", "pyoxigraph"}.isdisjoint(loaded)
