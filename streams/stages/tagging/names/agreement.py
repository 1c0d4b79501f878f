"""The default linker's second pass: what the rest of the page says about each spot."""

import re
from itertools import pairwise

from msgspec import Struct

from .....schemas.linking import Spot
from .....taxonomy.taxonomy import Taxonomy
from ..form_signals import Sense
from ..scored_spots import Option
from ..senses.name_senses import NameSenses
from ..signals import Signals
from ..surroundings import Surroundings
from .descriptions import Descriptions

_LIST_GAP = re.compile(r" ?, |,? (and|or|&|vs\.?) | ?/ ?|\n+(- )?")
_WORD_REACH = 5000
_NO_CHANCE, _BEYOND_DOUBT = 0.01, 0.9  # first-pass scores that the page would hardly overturn


class PageSpot(Struct, gc=False):
    """A spot while the page is read, with an option for each sense. `sure` is the first pass's confident choice."""

    spot: Spot
    surface: str
    senses: tuple[Sense, ...]
    around: Surroundings
    options: list[Option]
    sure: Sense | None = None


class PageEvidence:
    def __init__(self, taxonomy: Taxonomy, text: str, title: str, language: str, places: list[PageSpot]) -> None:
        self.taxonomy, self.text, self.title, self.language = taxonomy, text, title, language
        # The surfaces that the first pass was sure of: by concept, and by each parent of the concept.
        self.sure_names: dict[str, set[str]] = {}
        self.names_below: dict[str, set[str]] = {}
        for place in places:
            if place.sure:
                self.sure_names.setdefault(place.sure.concept.iri, set()).add(place.surface)
        for iri, names in self.sure_names.items():
            for parent in taxonomy.concepts[iri].parents:
                self.names_below.setdefault(parent, set()).update(names)

    def has_word(self, word: str, near: Spot) -> bool:
        stretch = self.text[max(near.start - _WORD_REACH, 0) : near.end + _WORD_REACH]
        return word in stretch and any(f" {word}{end}" in stretch for end in " .,")

    def relatives(self, iri: str, surface: str) -> float:
        """Sure concepts right below or above this one count 1, and those beside it a half. No name supports itself."""
        count = _others(self.names_below, iri, surface)
        for region in _regions(self.taxonomy, iri):
            count += bool(_others(self.sure_names, region, surface))
            count += bool(_others(self.names_below, region, surface)) / 2
        return count


def _others(names: dict[str, set[str]], key: str, surface: str) -> int:
    return len(names[key]) - (surface in names[key]) if key in names else 0


def add_page_signals(
    page: PageEvidence,
    descriptions: Descriptions,
    name_senses: NameSenses,
    places: list[PageSpot],
    introduced: dict[str, set[str]],
) -> None:
    """`introduced` has the short names that the page has given in full.

    All spots of one name share these signals, which is what gives a name one sense on a page.
    """
    groups: dict[tuple[str, tuple[str, ...]], list[PageSpot]] = {}
    for place in places:
        groups.setdefault((place.surface, place.spot.candidates), []).append(place)
    for (surface, _), group in groups.items():
        meanings, senses = introduced.get(surface, set()), group[0].senses
        if len(senses) == 1 and senses[0].is_term:
            continue  # every page has relatives of any term, so they only choose among namesakes
        scores = [option.score for place in group for option in place.options]
        contenders = [
            index
            for index, sense in enumerate(senses)
            if max(scores[index :: len(senses)]) > _NO_CHANCE or sense.concept.iri in meanings or sense.concept.requires
        ]
        if not contenders:
            continue
        _add_group_signals(page, group, contenders, meanings)
        spots, rivals = [place.spot for place in group], [senses[index] for index in contenders]
        if len(contenders) > 1 or min(scores[contenders[0] :: len(senses)]) < _BEYOND_DOUBT:
            for index, signals in zip(
                contenders, descriptions.signals(page.text, page.title, spots, rivals), strict=True
            ):
                for place in group:
                    place.options[index].signals |= signals
        weighed = name_senses.signals(page.text, page.title, spots, rivals, page.language)
        for index, (signals, evidence) in zip(contenders, weighed, strict=False):
            for place in group:
                place.options[index].signals |= signals
                place.options[index].evidence = evidence


def _add_group_signals(page: PageEvidence, group: list[PageSpot], contenders: list[int], meanings: set[str]) -> None:
    surface, senses = group[0].surface, group[0].senses
    stands_as_name = is_personal = False
    joined = 0
    for place in group:
        around = place.around
        is_personal |= around.in_personal_name
        if not around.in_title and (around.left or around.right):
            joined += 1
        elif not (around.in_title or around.opens_sentence or surface.isupper()):
            stands_as_name = True
    for index in contenders:
        sense = senses[index]
        iri = sense.concept.iri
        shared: Signals = {}
        if _others(page.sure_names, iri, surface) and (
            sense.concept.label == surface or all(other.concept.label != surface for other in senses)
        ):
            shared["other_name"] = 1
        if sense.ordinary and surface.istitle() and page.has_word(surface.lower(), group[0].spot):
            shared["lower_on_page"] = sense.ordinary * (0.5 if stands_as_name else 1)
        if relatives := page.relatives(iri, surface):
            shared["related"] = min(relatives, 1.5)
        # Nearly every page names some person or place, so only the other kinds say what it is about.
        if sense.kind not in ("person", "place") and not sense.is_term:
            classes = (parent for parent in sense.concept.parents if page.taxonomy.concepts[parent].is_class)
            if kindred := sum(_others(page.names_below, parent, surface) for parent in classes):
                shared["kindred"] = min(kindred / 2, 1)
        for place in group:
            signals, around = place.options[index].signals, place.around
            signals |= shared
            if stands_as_name and "capital_by_position" in signals:
                signals["capital_by_position"] *= 0.4
            if iri in meanings and "in_personal_name" not in signals:
                signals["introduced"] = 1
                for answered in (
                    "personal_name",
                    "overshadowed",
                    "ordinary_obscure",
                    "code",
                    "less_popular",
                    "runner_up",
                ):
                    signals.pop(answered, None)
            elif not (sense.is_term or around.left or around.right):
                if is_personal:
                    signals["name_elsewhere"] = 0.4 if "after_preposition" in signals else 1
                elif joined and " " not in surface:
                    signals["joined_elsewhere"] = joined / len(group) * min(sense.obscurity + sense.ordinary, 1.5)


def add_neighbour_signals(taxonomy: Taxonomy, text: str, places: list[PageSpot]) -> None:
    """Lists ("Slack, Zoom and Teams") and addresses ("Paris, Texas")."""
    for first, second in pairwise(places):
        if second.spot.start - first.spot.end == 1 and text[first.spot.end] in "-–":
            _part_hyphenated(first, second)
        if not (gap := _LIST_GAP.fullmatch(text, first.spot.end, second.spot.start)):
            continue
        if gap[0].lstrip() == ", ":
            _add_address_signals(taxonomy, first, second)
        for place, other in ((first, second), (second, first)):
            for sense, option in zip(place.senses, place.options, strict=True):
                if other.sure and not sense.is_term and other.sure.concept.parents[-1:] == sense.concept.parents[-1:]:
                    option.signals["in_list"] = 1


def _part_hyphenated(first: PageSpot, second: PageSpot) -> None:
    """Two well-known places with a hyphen between them are a pair, not a longer name: "the Polish-Czech border"."""
    if all(any(s.kind == "place" and s.obscurity < 0.5 for s in place.senses) for place in (first, second)):
        for place, joined in ((first, "joined_right"), (second, "joined_left")):
            for option in place.options:
                option.signals.pop(joined, None)


def _add_address_signals(taxonomy: Taxonomy, first: PageSpot, second: PageSpot) -> None:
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
