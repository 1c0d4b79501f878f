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
KEYED = (topics.FRONTIER, topics.HOSTS, topics.CURRENT, topics.JUDGMENTS, topics.CHECKPOINTS)
"""On these a record replaces the last one with its key. On the others each record has a key of its own."""

_EXPIRING = (topics.TEXTS, topics.SPOTS, topics.ANNOTATIONS, topics.REQUEUED, topics.CHANGES)
_HOUR_MS = 3_600_000
_DAY_MS = 24 * _HOUR_MS
COMPACTION = {
    # Kafka never compacts the segment that it writes, which by default lasts a week.
    "segment.ms": str(_HOUR_MS),
    "max.compaction.lag.ms": str(_DAY_MS),
    # By default a tombstone lasts a day, and a consumer that is away for longer would miss it.
    "delete.retention.ms": str(3650 * _DAY_MS),
}
SECOND_CHOICES = {
    "max.message.bytes": [mib * 2**20 for mib in (20, 10, 8, 4, 2, 1)],
    "segment.ms": [4 * _HOUR_MS, _DAY_MS],
    "max.compaction.lag.ms": [7 * _DAY_MS],
    "delete.retention.ms": [days * _DAY_MS for days in (700, 365, 90, 30, 7)],
}
"""What to ask for, in turn, where a cluster refuses our setting."""


class Security(Struct, frozen=True, forbid_unknown_fields=True):
    """The file that `--kafka-config` names. Paths in it are relative to the file."""

    security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = "PLAINTEXT"
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER"] = "PLAIN"
    sasl_username: str | None = None
    sasl_password: str | None = None
    oauth_token_url: str | None = None
    oauth_scope: str | None = None
    oauth_extensions: dict[str, str] = {}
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
        names = dict.fromkeys((*topics.RECORD_TYPES, topics.REQUEUED, topics.SEEDS, *KEYED, topics.ERASURES))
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
        """All are compacted: only so does Kafka drop single records, and it then keeps the rest for ever."""
        configs = {"max.message.bytes": str(MAX_MESSAGE_BYTES), "cleanup.policy": "compact"} | COMPACTION
        if self.retention_days and topic in _EXPIRING:
            configs |= {"cleanup.policy": "compact,delete", "retention.ms": str(round(self.retention_days * _DAY_MS))}
        return configs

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
            if security.sasl_mechanism == "OAUTHBEARER":
                from .oauth import Tokens

                if not security.oauth_token_url:
                    raise WebglossError(f"{self.config} asks for OAUTHBEARER: add oauth_token_url")
                client = security.sasl_username, security.sasl_password
                tokens = Tokens(security.oauth_token_url, client, security.oauth_scope, security.oauth_extensions)
                tokens.token()  # the clients would only say that they cannot connect
                options["sasl_oauth_token_provider"] = tokens
        return options


def _tls(security: Security, folder: Path) -> ssl.SSLContext:
    context = ssl.create_default_context(cafile=folder / security.ssl_cafile if security.ssl_cafile else None)
    if security.ssl_certfile:
        key = folder / security.ssl_keyfile if security.ssl_keyfile else None
        context.load_cert_chain(folder / security.ssl_certfile, key, security.ssl_password)
    return context
