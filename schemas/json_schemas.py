"""The JSON Schema of each topic's records. `make schemas` writes them to `schemas/data/`."""

import sys
from pathlib import Path

import msgspec

from .changes import Tombstone
from .topics import CURRENT, RECORD_TYPES


def json_schema(topic: str) -> bytes:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(RECORD_TYPES[topic])}
    if topic == CURRENT:
        schema["$defs"] |= (tombstone := msgspec.json.schema(Tombstone))["$defs"]
        schema["anyOf"] = [{"$ref": schema.pop("$ref")}, {"$ref": tombstone["$ref"], "maxProperties": 2}]
    return msgspec.json.format(msgspec.json.encode(schema)) + b"\n"


if __name__ == "__main__":
    for name in RECORD_TYPES:
        Path(sys.argv[1], f"{name}.schema.json").write_bytes(json_schema(name))
