"""Spots a taxonomy's labels in text, and links them."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from ....document.language import TextLanguages
from ....schemas.errors import WebglossError
from ....schemas.linking import Candidate, Explanation, LinkOptions, Mention, Spot, Unspotted
from ....taxonomy.taxonomy import Taxonomy
from .learning.learned import Learned
from .linker import LOWEST_MIN_SCORE
from .linkers import make_linker
from .rules import Rules
from .scored_spots import Option, ScoredSpot
from .signals import SIGNALS, WEIGHTS, WORDED
from .spotting.forms import Vocabulary
from .spotting.spotter import Spotter
from .spotting.unspotted import LabelFinder

DEFAULT_MIN_SCORE = 0.5
_SECTION_SPOTS = 10_000


class Tagger:
    """A spotter and a linker, with the user's rules and judgments between them."""

    def __init__(
        self, taxonomy: Taxonomy, options: LinkOptions, learned: bytes | None, weights: Mapping[str, float] = WEIGHTS
    ) -> None:
        """`weights` is for experiments with the default linker; a model always has the shipped ones."""
        self.taxonomy = taxonomy
        self.min_score = DEFAULT_MIN_SCORE if options.min_score is None else options.min_score
        if not 0 <= self.min_score <= 1:
            raise WebglossError(f"A score of {self.min_score} is out of range: give --min-score between 0 and 1.")
        self.vocabulary = Vocabulary(taxonomy)
        self.learned = Learned.from_bytes(learned) if learned else Learned()
        self._linker = make_linker(options.linker, self.vocabulary, self.learned if learned else None, weights)
        self._rules = Rules(taxonomy, self.learned.judgments)

    def spot(self, text: str, *, lang: str | None = None) -> tuple[Spot, ...]:
        """`lang`, here and below, is what the page declares. It counts where the text's own language is not clear."""
        return self._spotter.spot(text, self._languages(text, lang) if self.vocabulary.terms.languages else None)

    def spot_names(self, text: str, *, lang: str | None = None) -> tuple[Spot, ...]:
        """The spots that may be a name."""
        concepts = self.taxonomy.concepts
        return tuple(s for s in self.spot(text, lang=lang) if not all(concepts[iri].is_term for iri in s.candidates))

    def link(
        self, text: str, spots: Sequence[Spot], *, title: str | None = None, lang: str | None = None, url: str = ""
    ) -> tuple[Mention, ...]:
        """In order and without overlaps. Short names that the page introduces are linked although they are no spots."""
        mentions = []
        hopeless = self.min_score <= LOWEST_MIN_SCORE or bool(self.learned.judgments)
        for offset, reading in self._read_sections(text, spots, title, lang, url, hopeless=hopeless):
            if self._keeps(best := reading.best):
                start, end = reading.spot.start + offset, reading.spot.end + offset
                mentions.append(Mention(start, end, best.iri, self.taxonomy.label(best.iri), round(best.score, 3)))
        return tuple(mentions)

    def explain(
        self, text: str, spots: Sequence[Spot], *, title: str | None = None, lang: str | None = None, url: str = ""
    ) -> tuple[Explanation, ...]:
        explanations = []
        for offset, reading in self._read_sections(text, spots, title, lang, url, hopeless=True):
            start, end, best = reading.spot.start + offset, reading.spot.end + offset, reading.best
            kept = self._keeps(best)
            reasons = (
                [best.note] if best.note else [reason for effect, reason in _effects(best) if (effect > 0) == kept]
            )
            standing = f"{'kept' if kept else 'dropped'} at {best.score:.2f} (the minimum is {self.min_score:g})"
            why = f"{standing}: {'; '.join(reasons[:3]) or 'nothing on the page tells its candidates apart'}"
            candidates = tuple(map(self._candidate, sorted(reading.options, key=lambda option: -option.score)))
            explanations.append(Explanation(start, end, text[start:end], kept, why, candidates))
        return tuple(explanations)

    def unspotted(self, text: str, spots: Sequence[Spot], *, lang: str | None = None) -> tuple[Unspotted, ...]:
        """The labels that stand in the text and are no spots, each with the reason."""
        return self._label_finder.unspotted(text, spots, self._languages(text, lang))

    def read(
        self, text: str, spots: Sequence[Spot], *, title: str | None = None, lang: str | None = None, url: str = ""
    ) -> list[ScoredSpot]:
        """Every spot with every candidate's score, before the minimum is applied."""
        return self._read(text, spots, title, lang, url, hopeless=True)

    def _read(
        self, text: str, spots: Sequence[Spot], title: str | None, lang: str | None, url: str, *, hopeless: bool
    ) -> list[ScoredSpot]:
        owners, languages = self._rules.owners(url), self._languages(text, lang)
        readings = self._linker.read(text, spots, title or "", languages, hopeless=hopeless or bool(owners))
        for reading in readings:
            for option in reading.options:
                if option.iri in self._rules.iris or option.iri in owners:
                    self._rules.apply(text, reading.spot, option, option.iri in owners)
            self._linker.score(text, reading)
        return readings

    def _read_sections(
        self, text: str, spots: Sequence[Spot], title: str | None, lang: str | None, url: str, *, hopeless: bool
    ) -> Iterator[tuple[int, ScoredSpot]]:
        """Readings with their section's offset. Only a huge page has several sections, which bounds memory."""
        for first in range(0, len(spots), _SECTION_SPOTS):
            section, rest = spots[first : first + _SECTION_SPOTS], first + _SECTION_SPOTS
            low = section[0].start if first else 0
            high = spots[rest].start if rest < len(spots) else len(text)
            if low:
                section = [spot.moved(-low) for spot in section]
            for reading in self._read(text[low:high], section, title, lang, url, hopeless=hopeless):
                yield low, reading

    @cached_property
    def _spotter(self) -> Spotter:
        """Built on first use: a worker that only links never needs it."""
        return Spotter(self.vocabulary)

    @cached_property
    def _label_finder(self) -> LabelFinder:
        return LabelFinder(self.vocabulary.taxonomy)

    def _languages(self, text: str, declared: str | None) -> TextLanguages:
        return TextLanguages(text, declared, self.vocabulary.terms.languages)

    def _keeps(self, option: Option) -> bool:
        return round(option.score, 3) >= (self.min_score or 0.001)

    def _candidate(self, option: Option) -> Candidate:
        reasons = [option.note] if option.note else [f"{effect:+.1f} {reason}" for effect, reason in _effects(option)]
        return Candidate(option.iri, self.taxonomy.label(option.iri), round(option.score, 3), tuple(reasons))


def _effects(option: Option) -> list[tuple[float, str]]:
    """Each signal's effect on the log-odds, strongest first."""
    effects = []
    for name, value in option.signals.items():
        signal = SIGNALS[name]
        if abs(effect := signal.weight * value) >= 0.05:
            reason = signal.against if value < 0 and signal.against else signal.reason
            words = option.evidence.words(value > 0) if option.evidence and name in WORDED else ()
            effects.append((effect, f"{reason} ({', '.join(words)})" if words else reason))
    return sorted(effects, key=lambda effect: -abs(effect[0]))
