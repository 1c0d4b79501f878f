"""The JSON Schema of each topic's records. `make schemas` writes them to `schemas/data/`."""

import sys
from pathlib import Path

import msgspec

from .topics import RECORD_TYPES


def json_schema(topic: str) -> bytes:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(RECORD_TYPES[topic])}
    return msgspec.json.format(msgspec.json.encode(schema)) + b"\n"


if __name__ == "__main__":
    for name in RECORD_TYPES:
        Path(sys.argv[1], f"{name}.schema.json").write_bytes(json_schema(name))
