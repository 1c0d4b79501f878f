"""The default linker: a log-linear choice between a spot's candidates and "none of them".

It reads a page twice. The first pass scores each spot from its form and its neighbours. The second adds what the rest
of the page says, above all the concepts that the first pass was sure of.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from math import exp

from msgspec import Struct

from ...schemas.linking import Spot
from .context import window_words, words_of
from .forms import Vocabulary
from .readings import Option, Reading
from .senses import Sense, senses_of
from .short_names import short_forms, with_short_names
from .signals import WEIGHTS, Signals
from .surroundings import Surroundings, survey

_SURE = 0.7
_LIST_GAP = re.compile(r", |,? (and|or|&|vs\.?) | ?/ ?")


class _Place(Struct, gc=False):
    """A spot while the page is read. `signals` has an entry for each sense."""

    spot: Spot
    surface: str
    senses: tuple[Sense, ...]
    around: Surroundings
    signals: list[Signals]
    sure: Sense | None = None


class DefaultLinker:
    def __init__(self, vocabulary: Vocabulary, weights: Mapping[str, float] = WEIGHTS) -> None:
        self._taxonomy = vocabulary.taxonomy
        self._weights = weights
        self._senses = lru_cache(maxsize=1 << 15)(partial(senses_of, vocabulary))

    def read(self, text: str, spots: Sequence[Spot], title: str, language: str) -> list[Reading]:
        """The options have their signals; `score` turns those into scores."""
        places = [place for spot in spots if (place := self._first_pass(text, spot, language)).senses]
        meanings: dict[str, set[str]] = {}
        for place in places:
            for form in short_forms(text, place.spot, place.sure) if place.sure else ():
                meanings.setdefault(form, set()).add(place.sure.concept.iri)  # pyright: ignore[reportOptionalMemberAccess]
        if meanings:
            done = {place.spot: place for place in places}
            widened = with_short_names(text, list(done), meanings)
            places = [done.get(spot) or self._first_pass(text, spot, language) for spot in widened]
        if places:
            self._add_page_signals(text, title, places, meanings)
            self._add_neighbour_signals(text, places)
        return [
            Reading(p.spot, [Option(s.concept.iri, 0, found) for s, found in zip(p.senses, p.signals, strict=True)])
            for p in places
        ]

    def score(self, reading: Reading) -> None:
        """Options that a rule or a judgment has settled keep their score, and take no share from the others."""
        open_options = [option for option in reading.options if not option.note]
        for option, share in zip(open_options, self._shares([o.signals for o in open_options]), strict=True):
            option.score = share

    def _shares(self, signals: list[Signals]) -> list[float]:
        weights = self._weights
        odds = [exp(min(sum([weights[name] * value for name, value in found.items()]), 30)) for found in signals]
        total = 1 + sum(odds)
        return [value / total for value in odds]

    def _first_pass(self, text: str, spot: Spot, language: str) -> _Place:
        surface = text[spot.start : spot.end]
        senses = self._senses(surface, spot.candidates, language)
        around = survey(text, spot.start, spot.end, language)
        signals = [_local_signals(sense, surface, around) for sense in senses]
        shares = self._shares(signals)
        sure = senses[shares.index(max(shares))] if shares and max(shares) >= _SURE else None
        return _Place(spot, surface, senses, around, signals, sure)

    def _add_page_signals(self, text: str, title: str, places: list[_Place], meanings: dict[str, set[str]]) -> None:
        written = set(words_of(f"{title}\n{text}"))
        page_words = set(" ".join(written).lower().split())
        by_surface: dict[str, list[_Place]] = {}
        sure: dict[str, set[str]] = {}
        for place in places:
            by_surface.setdefault(place.surface, []).append(place)
            if place.sure:
                sure.setdefault(place.sure.concept.iri, set()).add(place.surface)
        sure_parents = Counter(parent for iri in sure for parent in self._regions(iri))
        for surface, group in by_surface.items():
            in_prose = [place.around for place in group if not place.around.in_title]
            stands_as_name = (
                any(not (a.opens_sentence or a.left or a.right) for a in in_prose) and not surface.isupper()
            )
            is_personal = any(place.around.in_personal_name for place in group)
            joined_share = sum(bool(a.left or a.right) for a in in_prose) / len(group)
            for index, sense in enumerate(group[0].senses):
                iri = sense.concept.iri
                shared: Signals = {}
                other_names = sure.get(iri, ())
                is_introduced = iri in meanings.get(surface, ()) or any(len(n) > len(surface) for n in other_names)
                if is_introduced:
                    shared["introduced"] = 1 if iri in meanings.get(surface, ()) else 0.5
                if sense.ordinary and not surface.isupper() and surface.lower() in written and not surface.islower():
                    shared["lower_on_page"] = sense.ordinary * (0.5 if stands_as_name else 1)
                regions = self._regions(iri)
                relatives = sure_parents[iri] + sum(
                    (r in sure) + (sure_parents[r] > (iri in sure)) / 2 for r in regions
                )
                if relatives:
                    shared["related"] = min(relatives, 1.5)
                cues = [cue for cue in sense.cues if cue in page_words or cue + "s" in page_words]
                if cues:
                    # On a long page, some word of any description turns up.
                    found = sum(sense.cues[cue] for cue in cues)
                    shared["described_on_page"] = min(found, 2) / (1 + len(page_words) / 500)
                for place in group:
                    if place.senses is not group[0].senses and place.senses[index : index + 1] != (sense,):
                        continue
                    signals = place.signals[index]
                    signals |= shared
                    if stands_as_name and "capital_by_position" in signals:
                        signals["capital_by_position"] *= 0.4
                    if is_introduced:
                        signals.pop("personal_name", None)
                        signals.pop("overshadowed", None)
                        if place.around.left and place.around.left in _HONORIFICS:
                            signals.pop("in_personal_name", None)
                            signals.pop("joined_left", None)
                    elif not sense.is_term and not (place.around.left or place.around.right):
                        if is_personal:
                            signals["name_elsewhere"] = 0.4 if "after_preposition" in signals else 1
                        elif joined_share and " " not in surface:
                            signals["joined_elsewhere"] = joined_share * min(sense.obscurity + sense.ordinary, 1.5)
                    if cues and (nearby := _cues_nearby(text, place.spot, sense, cues)):
                        signals["described_nearby"] = nearby

    def _add_neighbour_signals(self, text: str, places: list[_Place]) -> None:
        for first, second in zip(places, places[1:], strict=False):  # noqa: RUF007
            gap = _LIST_GAP.fullmatch(text, first.spot.end, second.spot.start)
            if not gap:
                continue
            regions = {s.concept.iri for s in second.senses if s.concept.iri in self._taxonomy.children}
            for sense, signals in zip(first.senses, first.signals, strict=True):
                if gap[0] != ", " or sense.kind != "place":
                    continue
                inside = regions.intersection(self._taxonomy.ancestors(sense.concept.iri)) if regions else set()
                if inside or f" {second.surface}" in sense.concept.description:
                    signals["qualified"] = 1
                    for region, its_signals in zip(second.senses, second.signals, strict=True):
                        if region.concept.iri in inside:
                            its_signals["related"] = 2
                elif regions and self._regions(sense.concept.iri) and sense.concept.iri not in self._taxonomy.children:
                    signals["misplaced"] = 1
            for place, other in ((first, second), (second, first)):
                for sense, signals in zip(place.senses, place.signals, strict=True):
                    if other.sure and other.sure.concept.parents[-1:] == sense.concept.parents[-1:]:
                        signals["in_list"] = 1

    def _regions(self, iri: str) -> list[str]:
        """The parents that are concepts in their own right, such as a city's country."""
        concepts = self._taxonomy.concepts
        return [parent for parent in concepts[iri].parents if not concepts[parent].is_class]


_HONORIFICS = frozenset(("Mr", "Mrs", "Ms", "Dr", "Prof", "Sir", "President", "Senator", "Sen", "Gov", "Minister"))


def _local_signals(sense: Sense, surface: str, around: Surroundings) -> Signals:
    signals = sense.signals.copy()
    if around.in_address:
        signals["in_address"] = 1
    if sense.is_term or surface.islower():
        return signals
    is_phrase = "phrase" in signals
    if sense.ordinary and (around.in_title or (around.opens_sentence and not is_phrase) or _is_shouted(surface, sense)):
        signals["capital_by_position"] = sense.ordinary
        if around.is_subject and not around.in_title:
            signals["subject"] = sense.ordinary / (1 + sense.obscurity)
    # A distinctive, well-known name is still meant inside a longer one: "Samsung Galaxy", "Google Maps".
    doubt = min(0.5 + sense.ordinary + sense.obscurity / 2 + (sense.kind == "place") / 2, 1.5)
    if around.in_title:
        doubt *= 0.6
    if around.in_personal_name:
        signals["in_personal_name"] = 1
    if around.left:
        signals["joined_left"] = doubt * (0.4 if is_phrase and sense.kind == "person" else 1)
    if around.right:
        signals["joined_right"] = doubt
    if around.after_preposition and sense.kind == "place":
        signals["after_preposition"] = 1
    if around.quoted and sense.kind == "work":
        signals["quoted"] = 1
    return signals


def _is_shouted(surface: str, sense: Sense) -> bool:
    return surface.isupper() and surface not in sense.concept.labels


def _cues_nearby(text: str, spot: Spot, sense: Sense, cues: list[str]) -> float:
    window = text[spot.context_start : spot.context_end].lower()
    if not any(cue in window for cue in cues):
        return 0
    words = set(window_words(text, spot))
    return min(sum(sense.cues[cue] for cue in cues if cue in words or cue + "s" in words), 1.5)
