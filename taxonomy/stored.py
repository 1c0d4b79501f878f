"""Reading the taxonomy of a stored model. Its digest is in the model's id, so no upgrade can write it anew."""

from .labels import settle_labels
from .packing import format_of, unpack
from .taxonomy import Concept, Taxonomy


def stored_taxonomy(content: bytes) -> Taxonomy:
    if format_of(content, "taxonomy") != 1:
        return Taxonomy.from_bytes(content)
    settle_labels(taxonomy := Taxonomy(unpack(content, "taxonomy", 1, list[Concept])))
    return taxonomy
