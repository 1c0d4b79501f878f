"""Notices when one concept takes a share of all links that points to a label with another meaning."""

from typing import NamedTuple

from ..sinks.view import counts
from ..sinks.view.archive import Archive

_FEWEST_LINKS = 50
_SHARE, _SHARE_AMONG_FEW = 0.25, 0.9
_CANDIDATES = 100


class Dominant(NamedTuple):
    label: str
    share: float


def dominant_concept(archive: Archive) -> Dominant | None:
    """The concept that has a quarter of all links and, in a small taxonomy, three times its even share."""
    top = max(counts.top_entities(archive, _CANDIDATES), key=lambda entity: entity.mentions, default=None)
    if (
        not top
        or top.mentions < _FEWEST_LINKS
        or (share := top.mentions / counts.view_counts(archive).mentions) < _SHARE
    ):
        return None
    answers = sum(not concept.is_class for concept in archive.taxonomy().concepts.values())
    return Dominant(top.label, share) if answers > 1 and share >= min(3 / answers, _SHARE_AMONG_FEW) else None
