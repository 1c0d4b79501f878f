"""Print what each page mentions, with no code of webgloss. It stops after five quiet seconds.

Usage: python consume_with_kafka_python.py HOST:PORT [TOPIC_PREFIX]
"""

import json
import sys

from kafka import KafkaConsumer  # with the zstandard package installed, since the topics are compressed

prefix = sys.argv[2] if len(sys.argv) > 2 else ""
consumer = KafkaConsumer(
    f"{prefix}annotations", bootstrap_servers=sys.argv[1], auto_offset_reset="earliest", consumer_timeout_ms=5000
)
seen = set()
for message in consumer:
    record = json.loads(message.value)
    identity = record["url"], record["fetched_at"], record["model"]
    if identity not in seen:  # delivery is at least once
        seen.add(identity)
        print(record["url"], sorted({mention["label"] for mention in record["mentions"]}))
consumer.close()
