"""Seeing that a cluster has our topics."""

import logging
from contextlib import suppress
from typing import Any

from kafka.admin import ConfigResource, ConfigResourceType
from kafka.errors import (
    InvalidConfigurationError,
    KafkaError,
    PolicyViolationError,
    TopicAlreadyExistsError,
    for_code,
)

from ....schemas import topics
from ....schemas.errors import WebglossError
from .settings import COMPACTION, KEYED, SECOND_CHOICES, SINGLE_PARTITION, KafkaSettings, TopicSpec

_IRREPLACEABLE = (topics.PAGES, topics.MODELS, topics.ERASURES, *KEYED)

logger = logging.getLogger(__name__)


def ensure_topics(admin: Any, settings: KafkaSettings) -> dict[str, int]:
    """Create the missing topics. Returns the number of partitions of each, by its name less the prefix."""
    specs, present = settings.topic_specs(), set(admin.list_topics())
    shared = [topics.PAGES, topics.SOURCE_ERASURES] if settings.pages_from is not None else []
    if shared and settings.name(topics.PAGES) not in present:
        raise WebglossError(f"there is no topic {settings.name(topics.PAGES)} that we may read: check --pages-from")
    if missing := [spec for spec in specs.values() if spec.name not in present]:
        # Topics that join older ones must be partitioned as those are.
        older = [topic for topic in (topics.ANNOTATIONS, topics.PAGES) if settings.name(topic) in present]
        partitions = partition_counts(admin, settings, older)[older[0]] if older else settings.partitions
        single = set(map(settings.name, SINGLE_PARTITION))
        fitting = _fitting_configs(admin, missing[0])
        wanted = {
            spec.name: {
                "num_partitions": 1 if spec.name in single else partitions,
                "replication_factor": spec.replication,
                "configs": {name: value for name, value in (spec.configs | fitting).items() if value},
            }
            for spec in missing
        }
        _create(admin, wanted)
        if settings.name(topics.FRONTIER) in present and settings.name(topics.CURRENT) not in present:
            _compact_sooner(admin, settings)
    return partition_counts(admin, settings, [*specs, *(each for each in shared if settings.name(each) in present)])


def checked_configs(admin: Any, settings: KafkaSettings) -> dict[str, dict[str, str]]:
    """The settings of our topics, where we may read them. A topic that would lose data is an error."""
    ours = {spec.name: topic for topic, spec in settings.topic_specs().items()}
    described = admin.describe_configs([ConfigResource(ConfigResourceType.TOPIC, name) for name in ours], False, "all")
    found = {ours[name]: {k: v["value"] for k, v in configs.items()} for name, configs in described["topic"].items()}
    for topic in _IRREPLACEABLE:
        if not (policy := (configs := found.get(topic, {})).get("cleanup.policy")):
            continue
        if topic in KEYED and "compact" not in policy:
            flaw, cure = "is not compacted", "cleanup.policy=compact"
        elif "delete" in policy and any(
            configs.get(name, "-1") != "-1" for name in ("retention.ms", "retention.bytes")
        ):
            flaw, cure = "drops old records, which cannot be made again", "retention.ms=-1,retention.bytes=-1"
        else:
            continue
        raise WebglossError(
            f"the topic {settings.name(topic)} {flaw}: run kafka-configs.sh --bootstrap-server {settings.broker}"
            f" --alter --entity-type topics --entity-name {settings.name(topic)} --add-config {cure}"
        )
    return found


def _fitting_configs(admin: Any, spec: TopicSpec) -> dict[str, str]:
    """For each setting that the cluster refuses, the nearest that it takes, or an empty one to leave it its own."""

    def takes(configs: dict[str, str]) -> bool:
        trial = {"num_partitions": spec.partitions, "replication_factor": spec.replication, "configs": configs}
        [answer] = admin.create_topics({spec.name: trial}, validate_only=True, raise_errors=False)["topics"]
        return for_code(answer["error_code"]) not in (PolicyViolationError, InvalidConfigurationError)

    if takes(spec.configs):
        return {}
    choices = {name: [spec.configs[name], *map(str, values)] for name, values in SECOND_CHOICES.items()}
    compact = {"cleanup.policy": "compact"}
    return {name: next((v for v in values if takes(compact | {name: v})), "") for name, values in choices.items()}


def partition_counts(admin: Any, settings: KafkaSettings, names: list[str]) -> dict[str, int]:
    short = {settings.name(name): name for name in names}
    return {short[topic["name"]]: len(topic["partitions"]) for topic in admin.describe_topics(list(short))}


def _create(admin: Any, wanted: dict[str, dict[str, Any]]) -> None:
    for topic in admin.create_topics(wanted, raise_errors=False)["topics"]:
        # Another of our commands may have been first.
        if topic["error_code"] and (error := for_code(topic["error_code"])) is not TopicAlreadyExistsError:
            raise WebglossError(
                f"cannot create the topic {topic['name']} ({topic.get('error_message') or error.__name__}):"
                " have it created as `webgloss topics` prints, or check --replication"
            )
    admin.wait_for_topics(list(wanted), timeout_ms=60_000)
    logger.debug("created the topics %s", ", ".join(wanted))


def _compact_sooner(admin: Any, settings: KafkaSettings) -> None:
    """Upgrade topics that have Kafka's default compaction. They work as they are, if we may not alter them."""
    names = map(settings.name, (topics.FRONTIER, topics.HOSTS))
    with suppress(KafkaError):
        admin.alter_configs([ConfigResource(ConfigResourceType.TOPIC, name, dict(COMPACTION)) for name in names])
