"""Print what each current page mentions, with no code of webgloss. It stops after five quiet seconds.

Usage: python consume_with_kafka_python.py HOST:PORT [TOPIC_PREFIX]
"""

import json
import sys

from kafka import KafkaConsumer  # with the zstandard package installed, since the topics are compressed

prefix = sys.argv[2] if len(sys.argv) > 2 else ""
consumer = KafkaConsumer(
    f"{prefix}current", bootstrap_servers=sys.argv[1], auto_offset_reset="earliest", consumer_timeout_ms=5000
)
pages = {}
for message in consumer:
    if message.value is None:
        pages.pop(message.key.decode(), None)
    else:
        pages[message.key.decode()] = json.loads(message.value)
consumer.close()

for url, record in sorted(pages.items()):
    print(url, sorted({mention["label"] for mention in record["mentions"]}))
