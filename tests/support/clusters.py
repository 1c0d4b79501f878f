"""A prefix's topics and groups as JSON, and back again on another broker."""

from contextlib import closing, suppress
from functools import partial

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, TopicPartition
from kafka.admin import ConfigResource
from kafka.errors import KafkaError, NoError
from kafka.structs import OffsetAndMetadata

from support.commands import wait_for


def dump_topics(broker, prefix):
    with closing(KafkaAdminClient(bootstrap_servers=broker.address)) as admin:
        names = [name for name in admin.list_topics() if name.startswith(prefix)]
        configs = admin.describe_configs([ConfigResource("TOPIC", name) for name in names])["topic"]
        topics = {
            topic["name"]: {
                "num_partitions": len(topic["partitions"]),
                "replication_factor": 1,
                "configs": {name: config["value"] for name, config in configs[topic["name"]].items()},
            }
            for topic in admin.describe_topics(names)
        }
        groups = [group["group_id"] for group in admin.list_groups() if group["group_id"].startswith(prefix)]
        offsets = {
            group: [(*partition, at.offset, at.metadata) for partition, at in found.items()]
            for group, found in admin.list_group_offsets(groups).items()
        }
    options = {"bootstrap_servers": broker.address, "auto_offset_reset": "earliest", "consumer_timeout_ms": 10_000}
    with closing(KafkaConsumer(*names, **options)) as consumer:
        records = [
            {
                "topic": record.topic,
                "partition": record.partition,
                "offset": record.offset,
                "timestamp": record.timestamp,
                "key": record.key and record.key.decode(),
                "value": record.value and record.value.decode(),
                "headers": {name: value.decode() for name, value in record.headers},
            }
            for record in consumer
        ]
    return {"topics": topics, "offsets": offsets, "records": records}


def restore_topics(broker, dumped):
    with (
        closing(KafkaAdminClient(bootstrap_servers=broker.address)) as admin,
        closing(KafkaProducer(bootstrap_servers=broker.address)) as producer,
    ):
        admin.create_topics(dumped["topics"], wait_for_metadata=True)
        for record in dumped["records"]:
            value, key = (record[name] and record[name].encode() for name in ("value", "key"))
            headers = [(name, value.encode()) for name, value in record["headers"].items()]
            sent = producer.send(record["topic"], value, key, headers, record["partition"], record["timestamp"])
            assert sent.get().offset == record["offset"]
        for group, rows in dumped["offsets"].items():
            offsets = {TopicPartition(topic, n): OffsetAndMetadata(at, note, -1) for topic, n, at, note in rows}
            wait_for(partial(_has_set, admin, group, offsets))


def _has_set(admin, group, offsets):
    """A new broker takes a moment to find a group's coordinator."""
    with suppress(KafkaError):
        return set(admin.alter_group_offsets(group, offsets).values()) <= {NoError}
    return False
