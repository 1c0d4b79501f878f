"""What programs may rely on. A word or a line that leaves interface.txt needs an upgrade step in CHANGELOG.md.

Running this file writes the list anew.
"""

import inspect
import tempfile
from contextlib import closing
from pathlib import Path

import click

import webgloss
from webgloss.bureau.backend import Backend, Settings
from webgloss.bureau.server import create_app
from webgloss.cli.main import webgloss as commands
from webgloss.pipeline.loading import LoadedModel
from webgloss.pipeline.reading import WorkspaceReader
from webgloss.pipeline.workspace import Workspace
from webgloss.sinks.rdf.sparql import Limits


def command_lines(name, command):
    words = []
    for parameter in command.params:
        choices = f"={'|'.join(parameter.type.choices)}" if isinstance(parameter.type, click.Choice) else ""
        is_option = isinstance(parameter, click.Option)
        words += [
            word + choices
            for word in ([*parameter.opts, *parameter.secondary_opts] if is_option else [parameter.name.upper()])
        ]
    yield f"command {name} {' '.join(sorted(words))}".strip()
    for inner in getattr(command, "commands", {}).values():
        yield from command_lines(f"{name} {inner.name}", inner)


def routes(app):
    for route in app.routes:
        for inner in getattr(getattr(route, "original_router", None), "routes", [route]):
            yield from (f"route {method} {inner.path}" for method in getattr(inner, "methods", ["GET"]))


def python_names():
    for name in webgloss.__all__:
        thing = getattr(webgloss, name)
        parameters = () if name == "WebglossError" else inspect.signature(thing).parameters
        yield f"python {name} {' '.join(parameters)}".strip()
    for name, kind in (("load", LoadedModel), ("open_workspace", WorkspaceReader)):
        for method in (method for method in vars(kind) if not method.startswith("_")):
            parameters = list(inspect.signature(getattr(kind, method)).parameters)[1:]
            yield f"python {name}().{method} {' '.join(parameters)}".strip()


def interface(folder):
    with closing(Backend(Workspace(folder, create=True), Settings(None, 1000, 1, Limits(1, 1)))) as backend:
        return sorted({*command_lines("webgloss", commands), *routes(create_app(backend)), *python_names()})


def test_the_public_interface_is_the_listed_one(tmp_path):
    assert interface(tmp_path) == Path(__file__).with_name("interface.txt").read_text().splitlines()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        Path(__file__).with_name("interface.txt").write_text("".join(f"{line}\n" for line in interface(Path(folder))))
