"""`search`, `query` and `serve`."""

import click

COMMANDS: list[click.Command] = []
