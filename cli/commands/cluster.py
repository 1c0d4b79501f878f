"""The commands `seed`, `worker` and `topics`."""

import shlex
from typing import TYPE_CHECKING

import click

from ...schemas.crawling import CrawlRequest
from ...schemas.plurals import counted
from ..logs import as_worker
from ..options import (
    COUNT,
    POSITIVE,
    WorkspaceOptions,
    json_option,
    model_options,
    page_timeout_option,
    workspace_options,
)
from ..output import say, show, show_json
from ..scope import seed_options

if TYPE_CHECKING:
    from ...streams.models.recipes import ModelOverrides

ROLES = ["crawler", "filter", "spot", "annotate", "sinks", "view"]


@click.command()
@seed_options
@model_options
@workspace_options
def seed(requests: list[CrawlRequest], overrides: "ModelOverrides", where: WorkspaceOptions) -> None:
    """Queue seeds for the crawler workers."""
    from ...pipeline import intake
    from ..advice import settle_model, unerased

    workspace = where.open().on_kafka()
    settle_model(workspace, overrides)
    intake.seed(workspace, requests := unerased(workspace, requests))
    say(f"Queued {counted(len(requests), 'seed')} for `webgloss worker crawler`.")


@click.command(params=[page_timeout_option])
@click.argument("roles", nargs=-1, required=True, type=click.Choice(ROLES), metavar="ROLE...")
@click.option(
    "--workers",
    type=COUNT,
    metavar="N",
    default=1,
    show_default=True,
    help="Processes for each stage, the view included.",
)
@click.option(
    "--metrics-port",
    type=click.IntRange(1, 65000),
    metavar="N",
    help="Serve Prometheus metrics; each further process takes the next port.",
)
@click.option("--metrics-host", metavar="HOST", default="127.0.0.1", show_default=True)
@click.option(
    "--session-timeout",
    type=POSITIVE,
    metavar="SECONDS",
    default=10,
    show_default=True,
    help="How long a dead worker keeps its partitions.",
)
@model_options
@workspace_options
def worker(
    roles: tuple[str, ...],
    workers: int,
    metrics_port: int | None,
    metrics_host: str,
    session_timeout: float,
    page_timeout: float,
    overrides: "ModelOverrides",
    where: WorkspaceOptions,
) -> None:
    """Run roles until stopped: crawler, filter, spot, annotate, view, sinks.

    `sinks` runs a view worker too. Workers take the model from Kafka.
    --annotator only tells a worker where it has an annotator's code.
    """
    from dataclasses import replace

    from ...pipeline.running.roles import Role, processes_for, run_roles
    from ...streams.models.annotators import find_code
    from ...streams.models.bundles import keep_annotators
    from ..advice import settle_model

    workspace = where.open().on_kafka()
    keep_annotators(workspace.storage, tuple(map(find_code, overrides.annotator)))
    if replace(overrides, annotator=()):
        settle_model(workspace, overrides)
    broker = workspace.topics.broker
    say(f"Running {', '.join(dict.fromkeys(roles))} on Kafka at {broker}. Stop it with Ctrl-C or SIGTERM.")
    options = Role("", workspace.path, page_timeout, session_timeout, metrics_host, metrics_port)
    run_roles(processes_for(roles, workers, options), as_worker)


@click.command()
@json_option
@workspace_options
def topics(as_json: bool, where: WorkspaceOptions) -> None:
    """Print the Kafka topics needed, as commands for an administrator.

    It does not connect to the broker.
    """
    from ...pipeline.workspace import Workspace
    from ...streams.runners.kafka.settings import KafkaSettings

    remembered = Workspace(where.workspace).kafka_settings if Workspace.exists(where.workspace) else None
    settings = where.kafka(remembered or KafkaSettings("HOST:PORT"))
    assert settings
    for spec in settings.topic_specs().values():
        if as_json:
            show_json(spec)
            continue
        words = ["kafka-topics.sh", "--bootstrap-server", settings.broker, "--create", "--topic", spec.name]
        words += ["--partitions", str(spec.partitions)]
        words += ["--replication-factor", str(spec.replication)] if spec.replication > 0 else []
        show(
            shlex.join(
                words + [word for name, value in spec.configs.items() for word in ("--config", f"{name}={value}")]
            )
        )
