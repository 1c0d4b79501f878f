"""The default linker's second pass: what the rest of the page says about each spot."""

import re
from itertools import pairwise

from msgspec import Struct

from ...schemas.linking import Spot
from ...taxonomy.taxonomy import Taxonomy
from .context import window_words, words_of
from .readings import Option
from .senses import Sense
from .signals import Signals
from .surroundings import Surroundings

_LIST_GAP = re.compile(r" ?, |,? (and|or|&|vs\.?) | ?/ ?|\n+(- )?")


class Place(Struct, gc=False):
    """A spot while the page is read, with an option for each sense. `sure` is the first pass's confident choice."""

    spot: Spot
    surface: str
    senses: tuple[Sense, ...]
    around: Surroundings
    options: list[Option]
    sure: Sense | None = None


class _Page:
    def __init__(self, taxonomy: Taxonomy, whole: str, places: list[Place]) -> None:
        self.taxonomy = taxonomy
        self.written = set(words_of(whole))
        self.words = set(" ".join(self.written).lower().split())
        self.sure_names: dict[str, set[str]] = {}
        for place in places:
            if place.sure:
                self.sure_names.setdefault(place.sure.concept.iri, set()).add(place.surface)
        self._names_within: dict[str, set[str]] = {}
        for iri, names in self.sure_names.items():
            for region in _regions(taxonomy, iri):
                self._names_within.setdefault(region, set()).update(names)

    def relatives(self, iri: str, surface: str) -> float:
        """Sure concepts right below or above this one count 1, and those beside it a half. No name supports itself."""

        def others(names: dict[str, set[str]], key: str) -> int:
            return len(names[key]) - (surface in names[key]) if key in names else 0

        around = (
            bool(others(self.sure_names, region)) + bool(others(self._names_within, region)) / 2
            for region in _regions(self.taxonomy, iri)
        )
        return others(self._names_within, iri) + sum(around)


def add_page_signals(
    taxonomy: Taxonomy, whole: str, text: str, places: list[Place], meanings: dict[str, set[str]]
) -> None:
    """`whole` is the text with its title, and `meanings` the short names that the page has introduced.

    All spots of one name share these signals, which is what gives a name one sense on a page.
    """
    page = _Page(taxonomy, whole, places)
    groups: dict[tuple[str, tuple[str, ...]], list[Place]] = {}
    for place in places:
        groups.setdefault((place.surface, place.spot.candidates), []).append(place)
    for (surface, _), group in groups.items():
        _add_group_signals(page, text, group, meanings.get(surface, set()))


def _add_group_signals(page: _Page, text: str, group: list[Place], meanings: set[str]) -> None:
    surface = group[0].surface
    in_prose = [place.around for place in group if not place.around.in_title]
    stands_as_name = any(not (a.opens_sentence or a.left or a.right) for a in in_prose) and not surface.isupper()
    is_personal = any(place.around.in_personal_name for place in group)
    joined_share = sum(bool(around.left or around.right) for around in in_prose) / len(group)
    is_someones_label = any(sense.concept.label == surface for sense in group[0].senses)
    for index, sense in enumerate(group[0].senses):
        iri = sense.concept.iri
        shared: Signals = {}
        if page.sure_names.get(iri, {surface}) != {surface} and (
            sense.concept.label == surface or not is_someones_label
        ):
            shared["other_name"] = 1
        if sense.ordinary and surface.istitle() and surface.lower() in page.written:
            shared["lower_on_page"] = sense.ordinary * (0.5 if stands_as_name else 1)
        if relatives := page.relatives(iri, surface):
            shared["related"] = min(relatives, 1.5)
        if cues := sorted(page.words.intersection(sense.cues)):
            # On a long page, some word of any description turns up.
            shared["described_on_page"] = min(sum(map(sense.cues.__getitem__, cues)), 2) / (1 + len(page.words) / 500)
        for place in group:
            signals, around = place.options[index].signals, place.around
            signals |= shared
            if stands_as_name and "capital_by_position" in signals:
                signals["capital_by_position"] *= 0.4
            if iri in meanings and "in_personal_name" not in signals:
                signals["introduced"] = 1
                for answered in ("personal_name", "overshadowed", "code", "less_popular", "runner_up"):
                    signals.pop(answered, None)
            elif not (sense.is_term or around.left or around.right):
                if is_personal:
                    signals["name_elsewhere"] = 0.4 if "after_preposition" in signals else 1
                elif joined_share and " " not in surface:
                    signals["joined_elsewhere"] = joined_share * min(sense.obscurity + sense.ordinary, 1.5)
            if cues and (nearby := _cues_nearby(text, place.spot, sense, cues)):
                signals["described_nearby"] = nearby


def _cues_nearby(text: str, spot: Spot, sense: Sense, cues: list[str]) -> float:
    window = text[spot.context_start : spot.context_end].lower()
    if not any(map(window.__contains__, cues)):
        return 0
    words = set(window_words(text, spot))
    return min(sum(sense.cues[cue] for cue in cues if cue in words), 1.5)


def add_neighbour_signals(taxonomy: Taxonomy, text: str, places: list[Place]) -> None:
    """Lists ("Slack, Zoom and Teams") and addresses ("Paris, Texas")."""
    for first, second in pairwise(places):
        if not (gap := _LIST_GAP.fullmatch(text, first.spot.end, second.spot.start)):
            continue
        if gap[0].lstrip() == ", ":
            _add_address_signals(taxonomy, first, second)
        for place, other in ((first, second), (second, first)):
            for sense, option in zip(place.senses, place.options, strict=True):
                if other.sure and other.sure.concept.parents[-1:] == sense.concept.parents[-1:]:
                    option.signals["in_list"] = 1


def _add_address_signals(taxonomy: Taxonomy, first: Place, second: Place) -> None:
    regions = {sense.concept.iri for sense in second.senses if sense.concept.iri in taxonomy.children}
    for sense, option in zip(first.senses, first.options, strict=True):
        if sense.kind != "place":
            continue
        iri = sense.concept.iri
        ancestors = taxonomy.ancestors(iri) if regions else ()
        for region, its_option in zip(second.senses, second.options, strict=True):
            if region.concept.iri in ancestors or f" {region.concept.label}" in sense.concept.description:
                option.signals["qualified"] = its_option.signals["qualified"] = 1
                for answered in ("less_popular", "overshadowed", "personal_name"):
                    option.signals.pop(answered, None)
        if regions and "qualified" not in option.signals and _regions(taxonomy, iri) and iri not in taxonomy.children:
            option.signals["misplaced"] = 1
        elif "qualified" not in option.signals and _is_described_elsewhere(sense, second.sure):
            option.signals["misplaced"] = 0.5


def _is_described_elsewhere(place: Sense, region: Sense | None) -> bool:
    """Where places have no regions as parents, a little-known one's description says where it is."""
    if not region or region.kind != "place" or region.concept.parents == place.concept.parents:
        return False
    return place.obscurity > max(region.obscurity, 0.5) and " in " in place.concept.description


def _regions(taxonomy: Taxonomy, iri: str) -> list[str]:
    """The parents that are concepts in their own right, such as a city's country."""
    return [parent for parent in taxonomy.concepts[iri].parents if not taxonomy.concepts[parent].is_class]
