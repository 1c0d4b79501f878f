"""How to reach a Kafka cluster, and the topics that we need on it."""

import ssl
import tomllib
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from ....schemas import topics
from ....schemas.errors import WebglossError

# Six times the page limit: JSON can double a page, and a text may carry its source and its spots.
MAX_MESSAGE_BYTES = 64 * 1024 * 1024

VIEW_TOPICS = (topics.ANNOTATIONS, topics.DEAD_LETTERS, topics.PAGES, topics.TEXTS, topics.CURRENT)
"""One worker reads the same partition of each."""
VIEW_FOLDER = "view"
"""Where in its workspace a view worker keeps a log for each partition."""
SINGLE_PARTITION = (topics.MODELS, topics.ERASURES, topics.JUDGMENTS, topics.CHECKPOINTS)

_EXPIRING = (topics.TEXTS, topics.SPOTS, topics.ANNOTATIONS, topics.REQUEUED, topics.CHANGES)
_COMPACTED = (topics.FRONTIER, topics.HOSTS, topics.CURRENT, topics.JUDGMENTS, topics.CHECKPOINTS)
_HOUR_MS = 3_600_000
_DAY_MS = 24 * _HOUR_MS
COMPACTION = {
    # Kafka never compacts the segment that it writes, which by default lasts a week.
    "segment.ms": str(_HOUR_MS),
    "max.compaction.lag.ms": str(_DAY_MS),
    # By default a tombstone lasts a day, and a consumer that is away for longer would miss it.
    "delete.retention.ms": str(3650 * _DAY_MS),
}


class Security(Struct, frozen=True, forbid_unknown_fields=True):
    """The file that `--kafka-config` names. Paths in it are relative to the file."""

    security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = "PLAINTEXT"
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "PLAIN"
    sasl_username: str | None = None
    sasl_password: str | None = None
    ssl_cafile: str | None = None
    ssl_certfile: str | None = None
    ssl_keyfile: str | None = None
    ssl_password: str | None = None


class TopicSpec(Struct, frozen=True):
    """A topic as it should be created."""

    name: str
    partitions: int
    replication: int
    configs: dict[str, str]


class KafkaSettings(Struct, frozen=True, omit_defaults=True):
    """The Kafka options, which a workspace remembers.

    Secrets stay in the `config` file. A replication of -1 is the broker's own.
    """

    broker: str
    prefix: str = ""
    partitions: int = 6
    replication: int = -1
    retention_days: float | None = None
    config: str | None = None
    pages_from: str | None = None
    """The prefix of another team's topics, whose `pages` stand in for our own."""

    def name(self, topic_or_group: str) -> str:
        if self.pages_from is not None and topic_or_group in (topics.PAGES, topics.SOURCE_ERASURES):
            return self.pages_from + topic_or_group.removeprefix("source-")
        return self.prefix + topic_or_group

    def group(self, role: str) -> str:
        return self.name(f"webgloss-{role}")

    def topic_specs(self) -> dict[str, TopicSpec]:
        """The topics that are ours to create, by their names less the prefix."""
        names = dict.fromkeys((*topics.RECORD_TYPES, topics.REQUEUED, topics.SEEDS, *_COMPACTED, topics.ERASURES))
        return {
            topic: TopicSpec(
                self.name(topic),
                1 if topic in SINGLE_PARTITION else self.partitions,
                self.replication,
                self._configs(topic),
            )
            for topic in names
            if topic != topics.PAGES or self.pages_from is None
        }

    def _configs(self, topic: str) -> dict[str, str]:
        configs = {"max.message.bytes": str(MAX_MESSAGE_BYTES)}
        if topic in _COMPACTED:
            return configs | {"cleanup.policy": "compact"} | COMPACTION
        days = self.retention_days if topic in _EXPIRING else None
        retention = {"retention.ms": str(round(days * _DAY_MS) if days else -1), "retention.bytes": "-1"}
        return configs | {"cleanup.policy": "delete"} | retention

    def client_options(self) -> dict[str, Any]:
        """The options for kafka-python's clients. The Faust agents take their credentials from the same."""
        options: dict[str, Any] = {"bootstrap_servers": self.broker.split(",")}
        # The default of 30 s would outlast a worker's session after every restart of the broker.
        options["reconnect_backoff_max_ms"] = 1000
        if not self.config:
            return options
        try:
            security = msgspec.convert(tomllib.loads(Path(self.config).read_text("utf-8-sig")), Security)
            options["security_protocol"] = security.security_protocol
            if security.security_protocol.endswith("SSL"):
                options["ssl_context"] = _tls(security, Path(self.config).parent)
        except (OSError, ValueError, msgspec.MsgspecError) as error:
            raise WebglossError(f"cannot use the Kafka settings in {self.config}: {error}") from None
        if security.security_protocol.startswith("SASL"):
            if not (security.sasl_username and security.sasl_password):
                raise WebglossError(f"{self.config} asks for SASL: add sasl_username and sasl_password")
            options["sasl_mechanism"] = security.sasl_mechanism
            options["sasl_plain_username"] = security.sasl_username
            options["sasl_plain_password"] = security.sasl_password
        return options


def _tls(security: Security, folder: Path) -> ssl.SSLContext:
    context = ssl.create_default_context(cafile=folder / security.ssl_cafile if security.ssl_cafile else None)
    if security.ssl_certfile:
        key = folder / security.ssl_keyfile if security.ssl_keyfile else None
        context.load_cert_chain(folder / security.ssl_certfile, key, security.ssl_password)
    return context
