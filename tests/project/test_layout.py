import ast
import re
import subprocess
import sys
import tomllib
from graphlib import TopologicalSorter
from importlib import metadata

import pytest

from support.commands import ROOT

LAYERS = [
    "cli",
    "bureau",
    "pipeline",
    "miners",
    "crawler",
    "sinks",
    "streams.runners",
    "streams.stages",
    "streams.models",
    "streams.storage",
    "document",
    "taxonomy",
    "schemas",
]
SOURCES = [file for layer in LAYERS for file in (ROOT / layer.replace(".", "/")).rglob("*.py")]
TABLE_OWNERS = {
    name: file.parents[1]
    for layer in LAYERS
    for file in (ROOT / layer.replace(".", "/")).rglob("tables.sql")
    for name in re.findall(r"CREATE (?:TABLE|VIEW) IF NOT EXISTS (\w+)", file.read_text("utf-8"))
}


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
    allowed = tuple(f"{each}." for each in LAYERS[LAYERS.index(layer) :])
    imports = [(file, name) for file in SOURCES if module_of(file).startswith(layer) for name in imports_of(file)]
    assert imports
    assert [(module_of(file), name) for file, name in imports if not name.startswith(allowed)] == []


def test_no_modules_import_each_other():
    modules = {module_of(file): file for file in SOURCES}
    graph = {
        module: {name if name in modules else name.rpartition(".")[0] for name in imports_of(file)}
        for module, file in modules.items()
    }
    assert len(list(TopologicalSorter(graph).static_order())) > 100


def test_stages_know_no_runner_and_no_storage():
    imports = {name for file in SOURCES if module_of(file).startswith("streams.stages") for name in imports_of(file)}
    assert imports
    assert {name for name in imports if name.startswith(("streams.runners", "streams.storage"))} == set()


def test_only_a_tables_owner_names_it():
    uses = {
        (table, file.parent)
        for file in SOURCES
        for table in re.findall(r"\b(?:FROM|JOIN|INTO|UPDATE)\s+(\w+)", file.read_text("utf-8"))
        if table in TABLE_OWNERS
    }
    assert {("records", ROOT / "streams" / "storage"), ("view", ROOT / "sinks" / "view")} < uses
    assert {(table, folder) for table, folder in uses if folder != TABLE_OWNERS[table]} == set()


def test_only_the_owners_of_tables_run_sql():
    running = {
        file.parent for file in SOURCES if re.search(r"database\.(execute|value|column)\(", file.read_text("utf-8"))
    }
    assert running == set(TABLE_OWNERS.values())


def test_every_library_that_is_imported_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = (needs for name, needs in project["optional-dependencies"].items() if name != "dev")
    declared = {re.match(r"[\w.-]+", need)[0].lower() for needs in (project["dependencies"], *extras) for need in needs}
    nodes = [node for file in SOURCES for node in ast.walk(ast.parse(file.read_text("utf-8")))]
    names = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    names |= {node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level}
    installed = metadata.packages_distributions()
    for name in {name.partition(".")[0] for name in names} - sys.stdlib_module_names:
        assert declared & {each.lower().replace("_", "-") for each in installed.get(name, [name])}, name


def test_the_tests_mirror_the_layout():
    folders = {file.parent.relative_to(ROOT / "tests") for file in (ROOT / "tests").rglob("test_*.py")}
    assert {str(folder) for folder in folders if not (ROOT / folder).is_dir()} == {"project"}


def test_help_loads_no_heavy_library():
    code = "import sys, webgloss.cli.main; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"numpy", "scrapy", "kafka", "faust", "trafilatura", "rdflib", "fastapi", "pyoxigraph"}.isdisjoint(loaded)
