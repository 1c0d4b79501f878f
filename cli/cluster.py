"""`seed`, `worker` and `topics`."""

import shlex
from typing import TYPE_CHECKING

import click

from ..schemas.crawling import Lead
from .options import COUNT, POSITIVE, Place, json_option, model_options, page_timeout_option, place_options
from .output import counted, say, show, show_json
from .scope import seed_options

if TYPE_CHECKING:
    from ..streams.recipes import Changes

ROLES = ["crawler", "filter", "spot", "annotate", "sinks"]


@click.command()
@seed_options
@model_options
@place_options
def seed(leads: list[Lead], changes: "Changes", place: Place) -> None:
    """Queue seeds for the crawler workers."""
    from ..crawler.cluster import lead_message
    from .advice import settle_model

    workspace = place.open()
    cluster = workspace.cluster
    settle_model(workspace, changes)
    cluster.publish(map(lead_message, leads))
    say(f"Queued {counted(len(leads), 'seed')} for `webgloss worker crawler`.")


@click.command(params=[page_timeout_option])
@click.argument("roles", nargs=-1, required=True, type=click.Choice(ROLES), metavar="ROLE...")
@click.option("--workers", type=COUNT, metavar="N", default=1, show_default=True, help="Processes for each stage role.")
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
@place_options
def worker(
    roles: tuple[str, ...],
    workers: int,
    metrics_port: int | None,
    metrics_host: str,
    session_timeout: float,
    page_timeout: float,
    changes: "Changes",
    place: Place,
) -> None:
    """Run roles until stopped: crawler, filter, spot, annotate, sinks.

    Workers take the model from Kafka. --annotator only tells a worker where it has an annotator's code.
    """
    from dataclasses import replace

    from ..streams.annotators import find_code
    from ..streams.bundles import keep_annotators
    from .advice import settle_model
    from .roles import Role, run_roles

    workspace = place.open()
    broker = workspace.cluster.settings.broker
    keep_annotators(workspace, tuple(map(find_code, changes.annotator)))
    if replace(changes, annotator=()):
        settle_model(workspace, changes)
    names = [role for role in dict.fromkeys(roles) for _ in range(1 if role in ("crawler", "sinks") else workers)]
    say(f"Running {', '.join(dict.fromkeys(roles))} on Kafka at {broker}. Stop it with Ctrl-C or SIGTERM.")
    run_roles(
        [
            Role(
                name,
                workspace.path,
                page_timeout,
                session_timeout,
                metrics_host,
                metrics_port and metrics_port + number,
            )
            for number, name in enumerate(names)
        ]
    )


@click.command()
@json_option
@place_options
def topics(as_json: bool, place: Place) -> None:
    """Print the Kafka topics needed, as commands for an administrator.

    It does not connect to the broker.
    """
    from ..streams.kafka.settings import KafkaSettings
    from ..streams.workspace import Workspace

    remembered = Workspace(place.workspace).kafka if Workspace.exists(place.workspace) else None
    settings = place.kafka(remembered or KafkaSettings("HOST:PORT"))
    assert settings
    for spec in settings.topic_specs():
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
