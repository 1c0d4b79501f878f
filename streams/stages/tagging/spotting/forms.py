"""The forms in which text may write a concept, and whether a piece of text is one of them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator
from functools import cached_property
from math import log10
from typing import Literal

from msgspec.structs import replace

from .....taxonomy.headings import plain_heading, uninverted, without_notation
from .....taxonomy.taxonomy import Concept, Taxonomy
from .....taxonomy.words import WORD, ordinariness, skeleton
from ..terms.terms import Origin, Terms

Kind = Literal["person", "place", "work", "team", "other"]

_KIND_BY_CLASS: dict[str, Kind] = {
    **dict.fromkeys(("person", "persons", "people", "human"), "person"),
    **dict.fromkeys(("place", "places", "location", "locations", "city", "cities", "country", "countries"), "place"),
    **dict.fromkeys(("work", "works", "film", "films", "book", "books", "album", "albums", "song", "songs"), "work"),
    **dict.fromkeys(("sports team", "sports teams", "sports club", "football club", "football team"), "team"),
}
LEGAL_FORMS = frozenset(
    "Inc. Inc Corp. Corp Corporation Ltd Ltd. Limited LLC plc PLC AG GmbH SE S.A. N.V. Co Co.".split()  # noqa: SIM905
)
_CLUB_FORMS = frozenset(("F.C.", "FC", "A.F.C.", "AFC", "RFC", "CF", "A.C.", "AC"))
_DESIGNATORS = frozenset(
    ("University", "Company", "Group", "Motors", "Airlines", "Province", "Holdings", "Ocean", "Railway")
)
# As lists of stocks write them.
_LISTED_AS = ("Class A", "Class B", "Class C", "Common Stock", "Common Shares", "Ordinary Shares", "ADR", "ADS")
_SHARE_CLASS = re.compile(rf" (?:{'|'.join(_LISTED_AS)})$")
_ENDINGS = (")", *(" " + word for word in sorted({*LEGAL_FORMS, *_CLUB_FORMS, *_DESIGNATORS, *_LISTED_AS})))
_SPELLINGS: tuple[tuple[re.Pattern[str], str, Origin], ...] = (
    (re.compile(r":(?= )|(?<=\w\w)!$|(?<=\b(?:St|Dr|Mr|Mt))\."), "", "alias"),
    (re.compile(r"^(St|Dr|Mr|Mt) "), r"\1. ", "alias"),
    (re.compile(r"^([A-Z])\. ?([A-Z])\. "), r"\1\2 ", "alias"),
    (re.compile(r"^(?=.{5})(?![Rr]e-|[Cc]o-)(\w+)-(\w+)$"), r"\1\2", "alias"),  # "re-sign" is not "resign"
    (re.compile(r"['’]s$"), "s", "alias"),
    (re.compile(" & "), " and ", "label"),
    (re.compile(" and "), " & ", "label"),
    (re.compile("ization"), "isation", "label"),
)
_MAY_VARY = re.compile(r"[-:!.'’&,_]|^\W?\d| and |ization|^(?:St|Dr|Mr|Mt) ")  # spares most labels the rules above
_NAME_SUFFIX = re.compile(r",? (Jr|Sr)\.?$")
_HAND_PICKED = 2000  # whoever lists this few concepts expects to meet them
_WELL_KNOWN = 200
_OBSCURITY_STEPS = 20
_KNOWN_BY_SURNAME = 6000


class Vocabulary:
    """What the spotter and the linkers need to know of a taxonomy's concepts, worked out on demand."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        self.taxonomy = taxonomy
        self.terms = Terms(taxonomy)
        self._name_count = sum(not concept.is_term for concept in taxonomy.concepts.values())
        self.is_hand_picked = self._name_count <= _HAND_PICKED
        self._kinds: dict[tuple[str, ...], Kind] = {}

    def forms(self, concept: Concept) -> Iterator[tuple[str, Origin]]:
        """The forms of the concept's names. Those of its terms are in `terms`."""
        label, aliases = concept.label, concept.aliases + concept.hidden
        if concept.matched:
            names = {each.text: each.is_preferred for each in concept.matched[::-1] if not each.is_term}
            for name in names:
                if names[name] and name != label:
                    yield name, "label"
            aliases = tuple(name for name in names if not names[name])
            label = label if names.get(label) else ""
        for alias in aliases:
            # "Paris, France" is two mentions, unlike "Washington, D.C.".
            if ", " not in alias or not (alias.startswith(f"{label}, ") and alias[-1].islower()):
                yield alias, "alias"
            if len(alias) <= 3 and alias.isupper() and alias == initials(concept.label):
                yield ".".join(alias) + ".", "alias"
        if not label:
            return
        yield label, "label"
        if _MAY_VARY.search(label):
            yield from _other_spellings(label)
            yield from self._as_catalogued(label, concept)
        if label.startswith("The ") and label.count(" ") > 1 and self.kind(concept) != "work":
            yield label[4:], "shortened"
        if label.endswith(_ENDINGS):
            yield from _without_endings(label)
        elif (kind := self.kind(concept)) == "person":
            yield from self._short_personal_names(concept)
        elif kind == "team" and " " in label:
            first, _, rest = label.partition(" ")
            if first in _CLUB_FORMS:
                yield rest, "alias"
            elif label[-1] == "s" and (nickname := label.rpartition(" ")[2]).istitle():
                yield nickname, "shortened"
        elif kind == "place":
            for alias in concept.aliases:
                if alias.endswith(("ian", "ican")) or (alias[-1] == "i" and alias[:-1] == label):  # "Canadians"
                    yield alias + "s", "alias"

    def _as_catalogued(self, label: str, concept: Concept) -> Iterator[tuple[str, Origin]]:
        if (bare := without_notation(label)) != label:
            yield bare, "shortened"
        elif "_" in label or ", " in label:
            if (plain := plain_heading(label)) != label:
                yield plain, "label"
            if self.kind(concept) != "work" and (natural := uninverted(plain)):
                yield natural, "label"

    def _short_personal_names(self, person: Concept) -> Iterator[tuple[str, Origin]]:
        is_famous = self._is_famous(person)
        if (is_famous or person.label.count(" ") == 2) and (short := surname(person.label)):
            if is_famous:
                yield short, "shortened"
            first, *middle, _ = person.label.split()
            if len(middle) == 1 and middle[0].istitle() and person.label.endswith(short):
                yield f"{first} {short}", "shortened"
                yield f"{middle[0]} {short}", "shortened"

    def kind(self, concept: Concept) -> Kind:
        if concept.coordinates:
            return "place"
        if concept.parents not in self._kinds:
            classes = [self.taxonomy.label(iri).lower() for iri in self.taxonomy.ancestors(concept.iri)]
            named = next(filter(_KIND_BY_CLASS.__contains__, classes), "")
            self._kinds[concept.parents] = _KIND_BY_CLASS.get(named, "other")
        return self._kinds[concept.parents]

    def obscurity(self, concept: Concept) -> float:
        """0 for the 200 most popular concepts, 1 at rank 2,000 and so on. Popularity itself has no unit."""
        if concept.popularity is None:
            rank = (self._name_count - len(self._popularities)) / 2
        else:
            below = bisect_left(self._popularities, concept.popularity)
            rank = len(self._popularities) - (below + bisect_right(self._popularities, concept.popularity)) / 2
        # In steps, so that one more concept does not move the scores of all the others.
        return round(log10(max(rank / _WELL_KNOWN, 1)) * _OBSCURITY_STEPS) / _OBSCURITY_STEPS

    def standing(self, concept: Concept) -> tuple[float, bool]:
        """All that follows from the concept's popularity beside that of the others."""
        return self.obscurity(concept), self._is_famous(concept)

    def part(self, iris: Collection[str]) -> "Vocabulary":
        """A vocabulary that spots just these concepts, in the forms that this one gives them."""
        whole = self.taxonomy
        kept = [whole.concepts[iri] for iri in iris if iri in whole.concepts]
        above = {ancestor for concept in kept for ancestor in whole.ancestors(concept.iri)}.difference(iris)
        classes = [replace(whole.concepts[iri], is_class=True, sites=()) for iri in above]
        part = Vocabulary(Taxonomy([*kept, *classes], language=whole.language))
        part._surname_popularity = self._surname_popularity
        return part

    def _is_famous(self, concept: Concept) -> bool:
        return (concept.popularity or 0) > self._surname_popularity

    def may_write(self, surface: str, form: str) -> bool:
        """Whether `surface`, which folds to the same as `form`, has a case in which that form is written."""
        if not any(map(str.isalpha, form)):
            return False
        if surface == form:
            return True
        if form.isupper() and not surface.isupper():
            return len(skeleton(form)) >= 4 and ordinariness(surface) < 0.4
        if form.islower():
            return True
        if "-" in form and form.rpartition("-")[2].islower() and " " in surface and " " not in form:
            return False  # "Tokyo-to" is not in "Tokyo to Nara"
        pairs = zip(WORD.findall(surface), WORD.findall(form), strict=False)
        lowered = [ours for ours, theirs in pairs if ours.islower() and not theirs.islower()]
        ends_lowered = bool(lowered) and surface.endswith(" " + lowered[-1])  # "This was" is not the title "This Was"
        if not lowered or (not surface.islower() and max(map(len, lowered)) <= 3 and not ends_lowered):
            return True
        return len(surface) >= 4 and ordinariness(surface) < 0.4

    @cached_property
    def _popularities(self) -> list[float]:
        return sorted(c.popularity for c in self.taxonomy.concepts.values() if c.popularity is not None)

    @cached_property
    def _surname_popularity(self) -> float:
        return self._popularities[-_KNOWN_BY_SURNAME] if len(self._popularities) > _KNOWN_BY_SURNAME else 0


def initials(name: str) -> str:
    return "".join([word[0] for word in name.split() if word[0].isupper() and word != "The"])


def surname(name: str) -> str | None:
    words = _NAME_SUFFIX.sub("", name).split()
    is_plain = 2 <= len(words) <= 4 and not {"of", "the"} & set(words)
    return words[-1] if is_plain and len(words[-1]) > 2 and words[-1][0].isupper() and not words[-1].isupper() else None


def _without_endings(label: str) -> Iterator[tuple[str, Origin]]:
    """The label less each of its endings in turn: "Zorvex Holdings Inc. (Class A)" comes down to "Zorvex"."""
    origin: Origin = "label"
    while label.endswith(_ENDINGS) and origin == "label":
        if shares := _SHARE_CLASS.search(label):
            stem, ending = label[: shares.start()], ""
        else:
            stem, _, ending = label.rpartition(" (" if label[-1] == ")" else " ")
        if not stem:
            return
        origin = "shortened" if ending in _DESIGNATORS else "alias" if ending in _CLUB_FORMS else "label"
        yield (label := stem.rstrip(",& -")), origin


def _other_spellings(label: str) -> Iterator[tuple[str, Origin]]:
    for written, otherwise, origin in _SPELLINGS:
        if written.search(label) and (other := written.sub(otherwise, label)) != label:
            yield other, origin
