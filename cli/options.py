"""Groups of options that several commands share. Each group reaches its command as one object."""

import functools
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..schemas import limits
from ..schemas.errors import WebglossError
from ..schemas.timestamps import parse_timestamp
from .output import TABLE_ROWS

if TYPE_CHECKING:
    from ..pipeline.workspace import Workspace
    from ..streams.models.recipes import ModelOverrides
    from ..streams.runners.jobs import Pool
    from ..streams.runners.kafka.settings import KafkaSettings

Command = Callable[..., Any]

POSITIVE = click.FloatRange(0, 1e6, min_open=True)
COUNT = click.IntRange(min=1)
INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def option_group(name: str, build: Callable[..., Any], *options: click.Parameter) -> Callable[[Command], Command]:
    """A decorator that adds `options` to a command, and passes it `name=build(**their values)`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_group(**values: Any) -> Any:
            return command(**{name: build(**{str(o.name): values.pop(str(o.name)) for o in options})}, **values)

        vars(with_group)["__click_params__"] = [*getattr(command, "__click_params__", ()), *reversed(options)]
        return with_group

    return decorate


def option(*names: str, **settings: Any) -> click.Option:
    return click.Option(names, show_default="default" in settings, **settings)


def timestamp_option(name: str, help: str, *, end_of_day: bool = False) -> Callable[[Command], Command]:
    return click.option(name, metavar="TIME", type=lambda text: parse_timestamp(text, end_of_day=end_of_day), help=help)


limit_option = click.option(
    "--limit", type=COUNT, metavar="N", help=f"Print the first N rows.  [default: {TABLE_ROWS} in a table, else all]"
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

max_page_bytes_option = option(
    "--max-page-bytes", type=COUNT, metavar="N", default=limits.MAX_PAGE_BYTES, help="Refuse a larger page."
)
max_document_bytes_option = option(
    "--max-document-bytes",
    type=COUNT,
    metavar="N",
    default=limits.MAX_DOCUMENT_BYTES,
    help="Refuse a larger PDF or Word document.",
)


@dataclass(frozen=True)
class WorkspaceOptions:
    """The workspace, and the Kafka options given with it."""

    workspace: Path
    broker: str | None
    prefix: str | None
    partitions: int | None
    replication: int | None
    retention_days: float | None
    config: Path | None
    pages_from: str | None

    def open(self, *, create: bool = False) -> "Workspace":
        from ..pipeline.workspace import Workspace

        workspace = Workspace(self.workspace, create=create or bool(self.broker))
        if settings := self.kafka(workspace.kafka_settings):
            workspace.use_kafka(settings)
        return workspace

    def open_view(self) -> "Workspace":
        """The workspace, for a command that reads its view."""
        from ..pipeline.status import check_view

        check_view(workspace := self.open())
        return workspace

    def kafka(self, remembered: "KafkaSettings | None") -> "KafkaSettings | None":
        from msgspec import structs

        from ..streams.runners.kafka.settings import KafkaSettings

        given = {name: value for name, value in vars(self).items() if value is not None and name != "workspace"}
        if self.config:
            given["config"] = str(self.config.resolve())
        if not re.fullmatch(r"[A-Za-z0-9._-]*", (self.prefix or "") + (self.pages_from or "")):
            raise WebglossError("a topic prefix takes only letters, digits, dots, hyphens and underscores")
        if remembered or self.broker:
            settings = structs.replace(remembered or KafkaSettings(""), **given)
            if settings.pages_from == settings.prefix:
                raise WebglossError("--pages-from names another team's prefix: give a --topic-prefix of your own too")
            return settings
        if given:
            raise WebglossError("Kafka options need a broker: give --broker HOST:PORT too")
        return None


def _kafka_options(*, hidden: bool) -> list[click.Parameter]:
    kafka = functools.partial(option, hidden=hidden)
    return [
        kafka("--broker", metavar="HOST:PORT", envvar="WEBGLOSS_BROKER", help="Keep the topics on Kafka. Remembered."),
        kafka("--topic-prefix", "prefix", metavar="TEXT", help="Put before each topic's and group's name."),
        kafka("--partitions", type=COUNT, metavar="N", help="For new topics.  [default: 6]"),
        kafka("--replication", type=COUNT, metavar="N", help="For new topics.  [default: the broker's]"),
        kafka("--retention-days", type=POSITIVE, metavar="N", help="For new derived topics.  [default: for ever]"),
        kafka("--kafka-config", "config", type=INPUT_FILE, metavar="FILE", help="TLS and SASL settings, in TOML."),
        kafka("--pages-from", metavar="PREFIX", help="Annotate the pages of the team with this --topic-prefix."),
    ]


KAFKA_OPTIONS, HIDDEN_KAFKA_OPTIONS = _kafka_options(hidden=False), _kafka_options(hidden=True)
workspace_options = option_group(
    "where",
    WorkspaceOptions,
    option(
        "--workspace",
        type=click.Path(file_okay=False, path_type=Path),
        metavar="DIR",
        default=limits.DEFAULT_WORKSPACE,
        envvar="WEBGLOSS_WORKSPACE",
        help="Holds all state.",
    ),
    *KAFKA_OPTIONS,
)


def _overrides(**values: Any) -> "ModelOverrides":
    from ..streams.models.recipes import ModelOverrides

    return ModelOverrides(**values)


reading_options = (
    option("--popularity", metavar="PROPERTY", help="The taxonomy's property or column that holds popularity."),
    option("--label-column", metavar="NAME", help="The heading or number of a table's column of names."),
    option("--encoding", metavar="NAME", help="The taxonomy's text encoding, such as cp1252.  [default: detected]"),
    option(
        "--language",
        multiple=True,
        metavar="TAG",
        help="Match only labels in this language, which untagged ones are taken to be in; repeat for more.",
    ),
    option("--display-language", metavar="TAG", help="Show labels in this language.  [default: --language, or en]"),
    option(
        "--branch",
        multiple=True,
        metavar="NAME",
        help="Keep only this concept or collection and what is under it; repeat for more, or '' for all.",
    ),
)
taxonomy_options = option_group("overrides", _overrides, *reading_options)
model_options = option_group(
    "overrides",
    _overrides,
    option(
        "--taxonomy",
        multiple=True,
        metavar="FILE",
        help="SKOS, OWL, OBO or a table; repeat to merge.  [default: geonames]",
    ),
    *reading_options,
    option(
        "--filter",
        type=click.Choice(["trafilatura", "fast", "none", "auto"]),
        help="Chooses the main text.  [default: auto, or the workspace's own]",
    ),
    option("--comments/--no-comments", default=None, help="Keep readers' comments with the main text."),
    option(
        "--max-nesting",
        type=click.IntRange(1, limits.MAX_NESTING),
        metavar="N",
        help="Refuse a page that nests deeper.",
    ),
    option("--linker", metavar="NAME", help="`default`, or a variant of plain TBD."),
    option("--min-score", type=click.FloatRange(0, 1), metavar="X", help="Drop mentions that score less."),
    option("--ner", metavar="MODEL", help="The spaCy model that finds names in reviews; '' for none."),
    option("--item-type", metavar="TYPE", help="The schema.org type of a reviewed item whose page does not say."),
    option("--annotator", multiple=True, metavar="FILE.py:FUNCTION", help="Add your own, or name an entry point."),
    option("--drop-annotator", multiple=True, metavar="NAME", help="Take one out of the model."),
)


def _pool(workers: int | None, page_timeout: float) -> "Pool":
    from ..streams.runners.jobs import Pool

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return Pool(workers or cores or 1, page_timeout)


page_timeout_option = option(
    "--page-timeout", type=POSITIVE, metavar="SECONDS", default=limits.PAGE_SECONDS, help="For one page in one stage."
)
pool_options = option_group(
    "pool",
    _pool,
    option("--workers", type=COUNT, metavar="N", help="Worker processes, at most.  [default: the cores]"),
    page_timeout_option,
)
