"""What `learn` stores. It names concepts by IRI alone, so it keeps working when the taxonomy is edited."""

import msgspec
from msgspec import Struct

from .....schemas.linking import Judgment
from .....taxonomy.packing import pack, unpack

LEARNED_FORMAT = 1
ROOT = ""

Vector = dict[str, float]


class Measurement(Struct, frozen=True, array_like=True):
    """The paper's m^a and m^s: how often a node's spots are on topic, and how often Sim is right about them."""

    on_topic: float
    sim_right: float


class Frequencies(Struct, frozen=True):
    """How many of the sample's `pages` have each concept, and each stem of a term."""

    pages: int = 0
    concepts: dict[str, int] = {}
    stems: dict[str, int] = {}


class Learned(Struct, frozen=True, omit_defaults=True):
    """`vectors` is by weighting and node, and `measurements` by linker and node."""

    windows: int = 0
    vectors: dict[str, dict[str, Vector]] = {}
    measurements: dict[str, dict[str, Measurement]] = {}
    judgments: list[Judgment] = []
    frequencies: Frequencies = Frequencies()

    @classmethod
    def from_bytes(cls, learned: bytes) -> "Learned":
        return unpack(learned, "learned model", LEARNED_FORMAT, cls)

    def to_bytes(self) -> bytes:
        return pack(msgspec.msgpack.encode(self, order="deterministic"), "learned model", LEARNED_FORMAT)
