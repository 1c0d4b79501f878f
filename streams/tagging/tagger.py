"""Spots labels in a text and links them."""

import ahocorasick_rs
import numpy as np

from ...schemas.errors import WebglossError
from ...schemas.linking import LinkOptions, Mention, Spot
from ...taxonomy.taxonomy import Taxonomy
from .folding import Folded, fold_all

LINKERS = ("default",)


class Tagger:
    def __init__(self, taxonomy: Taxonomy, options: LinkOptions, learned: bytes | None) -> None:
        if options.linker not in LINKERS:
            raise WebglossError(f"There is no linker {options.linker!r}: choose from {', '.join(LINKERS)}.")
        self.taxonomy = taxonomy
        self._min_score = options.min_score or 0.0
        pairs = [(label, c.iri) for c in taxonomy.concepts.values() if not c.is_class for label in c.labels]
        senses: dict[str, list[tuple[str, str]]] = {}
        for key, pair in zip(fold_all([label for label, _ in pairs]), pairs, strict=True):
            if len(pair[0]) > 2 and not pair[0].isdigit():
                senses.setdefault(key, []).append(pair)
        self._senses = list(senses.values())
        self._automaton = ahocorasick_rs.AhoCorasick(list(senses))

    def spot(self, text: str) -> tuple[Spot, ...]:
        folded = Folded(text)
        spots: list[Spot] = []
        matches = self._automaton.find_matches_as_indexes(folded.text, overlapping=True)
        for key, low, high in sorted(matches, key=lambda match: (match[1], -match[2])):
            first, after = np.searchsorted(folded.gaps, (low, high - 1)).tolist()
            start, end = int(folded.starts[first]), int(folded.ends[after - 1])
            iris = tuple(iri for label, iri in self._senses[key] if label.islower() or label == text[start:end])
            if iris and (not spots or spots[-1].end <= start):
                context = folded.starts[max(first - 10, 0)], folded.ends[min(after + 10, len(folded.ends)) - 1]
                spots.append(Spot(start, end, int(context[0]), int(context[1]), iris))
        return tuple(spots)

    def link(
        self, text: str, spots: tuple[Spot, ...], *, title: str | None = None, lang: str | None = None
    ) -> tuple[Mention, ...]:
        mentions = []
        for spot in spots:
            weights = {iri: 1 + (self.taxonomy.concepts[iri].popularity or 0) for iri in spot.candidates}
            iri = max(weights, key=weights.__getitem__)
            score = round(weights[iri] / sum(weights.values()), 3)
            if score >= self._min_score:
                mentions.append(Mention(spot.start, spot.end, iri, self.taxonomy.label(iri), score))
        return tuple(mentions)
