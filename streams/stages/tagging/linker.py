"""The default linker: a log-linear choice between a spot's candidates and "none of them".

It reads a page twice. The first pass scores each spot from its form and its neighbours. The second adds what the rest
of the page says, above all the concepts that the first pass was sure of.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from math import exp, log

from ....document.language import TextLanguages
from ....schemas.linking import Judgment, Spot
from ....taxonomy.words import GIVEN_NAME, usage
from .context import sides, window_words
from .form_signals import Sense, Written, senses_of
from .learning.learned import Learned
from .learning.lessons import Lesson, label_key, lessons_of
from .learning.tbd import BEST_VARIANT, Tbd
from .names.agreement import PageEvidence, PageSpot, add_neighbour_signals, add_page_signals
from .names.descriptions import Descriptions
from .names.short_names import short_forms, short_name_spots
from .scored_spots import Option, ScoredSpot
from .senses.name_senses import NameSenses
from .senses.term_senses import TermSenses, Use
from .signals import WEIGHTS, Signals
from .spotting.forms import LEGAL_FORMS, Vocabulary
from .spotting.furniture import furniture_of
from .surroundings import COMPOUND, ROLES, Surroundings, survey, survey_term
from .terms.abbreviations import Abbreviations
from .terms.term_signals import term_context_signals

_SURE = 0.65
# Terms with these signals have one sense, or are wrong in a way that no context mends.
_NOT_WEIGHED = ("phrase", "abbreviation", "in_compound", "generic", "used_as_verb")
_HOPELESS = -3.5
LOWEST_MIN_SCORE = 1 / (1 + exp(-_HOPELESS))  # no hopeless spot scores above it


class DefaultLinker:
    def __init__(self, vocabulary: Vocabulary, learned: Learned, weights: Mapping[str, float] = WEIGHTS) -> None:
        self._vocabulary = vocabulary
        self._taxonomy = vocabulary.taxonomy
        self._weights = weights
        self._learned = learned
        self._tbd = Tbd(self._taxonomy, learned, BEST_VARIANT)
        self._lessons = lessons_of(learned.judgments)
        self._shift = lru_cache(maxsize=1 << 13)(self._label_shift)
        self._descriptions = Descriptions(self._taxonomy)
        self._name_senses, self._term_senses = NameSenses(self._taxonomy), TermSenses(self._taxonomy)
        self._senses = lru_cache(maxsize=1 << 15)(self._weighed_senses)
        self._first_options = lru_cache(maxsize=1 << 13)(self._weighed_options)

    def read(
        self, text: str, spots: Sequence[Spot], title: str, languages: TextLanguages, *, hopeless: bool
    ) -> list[ScoredSpot]:
        """The options have their signals; `score` turns those into scores. `hopeless` keeps spots with no chance."""
        abbreviations = Abbreviations(text if self._vocabulary.terms.languages else "")

        def written(spot: Spot) -> Written:
            surface = text[spot.start : spot.end]
            return Written(surface, spot.candidates, languages.at(spot.start), abbreviations.spelled_out(surface))

        places = {spot.start: place for spot in spots if (place := self._first_pass(text, spot, written(spot)))}
        introduced: dict[str, set[str]] = {}
        for place in places.values():
            if place.sure and " " in place.surface:
                for form in short_forms(text, place.spot, place.sure):
                    introduced.setdefault(form, set()).add(place.sure.concept.iri)
        for spot in short_name_spots(text, spots, introduced):
            if place := self._first_pass(text, spot, written(spot), thorough=True):
                places[spot.start] = place
        ordered = [places[start] for start in sorted(places)]
        page = PageEvidence(self._taxonomy, text, title, languages.main, ordered)
        add_page_signals(page, self._descriptions, self._name_senses, ordered, introduced)
        self._term_senses.weigh(text, languages, _term_uses(ordered, languages))
        add_neighbour_signals(self._taxonomy, text, ordered)
        furniture = furniture_of(text) if ordered else b""
        for place in ordered:
            for option in place.options if furniture[place.spot.start] else ():
                option.signals["furniture"] = 3  # it outweighs all that speaks for a well-known name
        readings = [ScoredSpot(place.spot, place.options) for place in ordered]
        for spot in spots if hopeless else ():
            senses, _ = self._senses(written(spot))
            if senses and spot.start not in places:
                readings.append(ScoredSpot(spot, [Option(s.concept.iri, 0, dict(s.signals)) for s in senses]))
        return sorted(readings, key=lambda reading: reading.spot.start) if hopeless else readings

    def score(self, text: str, reading: ScoredSpot) -> None:
        if self._learned.windows and len(reading.options) > 1:
            self._add_topic_signals(text, reading)
        for option in reading.options if self._lessons else ():
            if option.iri in self._lessons and not option.note:
                self._add_lesson(text, reading.spot, option)
        self._share_out(reading.options)

    def _add_topic_signals(self, text: str, reading: ScoredSpot) -> None:
        """TBD only chooses among namesakes: as a test of being on topic at all, it costs more than it gains."""
        words = window_words(text, reading.spot)
        margins = [self._tbd.margin(words, option.iri) or 0 for option in reading.options]
        if min(margins) < 0 < max(margins):
            for option, margin in zip(reading.options, margins, strict=True):
                option.signals["on_topic"] = (margin > 0) - (margin < 0)

    def _add_lesson(self, text: str, spot: Spot, option: Option) -> None:
        before, label, after = sides(text, spot)
        if lesson := self._lessons[option.iri].get(label_key(label)):
            option.signals["judged_context"] = lesson.vote(before, after)
            option.signals["judged_label"] = self._shift(lesson, spot.candidates)

    def _label_shift(self, lesson: Lesson, candidates: tuple[str, ...]) -> float:
        return lesson.shift(lambda judgment: self._expected(judgment, candidates))

    def _expected(self, judgment: Judgment, candidates: tuple[str, ...]) -> float:
        """The log-odds of a judged spot before any lesson, from its context alone."""
        before, after = judgment.before.rstrip(" "), judgment.after.lstrip(" ")
        before, after = f"{before} " if before else "", f" {after}" if after[:1].isalnum() else after
        text, start = before + judgment.label + after, len(before)
        spot = Spot(start, start + len(judgment.label), 0, len(text), tuple(sorted({judgment.iri, *candidates})))
        readings = self.read(
            text, [spot], "", TextLanguages(text, None, self._vocabulary.terms.languages), hopeless=True
        )
        options = next(reading.options for reading in readings if reading.spot.start == start)
        self._share_out(options)
        score = min(max(next(option.score for option in options if option.iri == judgment.iri), 0.01), 0.99)
        return log(score / (1 - score))

    def _share_out(self, options: Sequence[Option]) -> None:
        """Options that a rule or a judgment has settled keep their score, and take no share from the others."""
        total = 1.0
        for option in options:
            if not option.note:
                log_odds = self._log_odds(option.signals)
                option.score = exp(log_odds if log_odds < 30 else 30)
                total += option.score
        for option in options:
            if not option.note:
                option.score /= total

    def _log_odds(self, signals: Signals) -> float:
        weights, total = self._weights, 0.0
        for name, value in signals.items():
            total += weights[name] * value
        return total

    def _weighed_senses(self, written: Written) -> tuple[tuple[Sense, ...], bool]:
        """The senses, and whether any has a chance. Most capitalised "The" and "You" need no further look."""
        senses = senses_of(self._vocabulary, written)
        return senses, any(
            self._log_odds(sense.signals) > _HOPELESS
            or sense.concept.requires
            or _may_be_region_code(sense, written.surface)
            for sense in senses
        )

    def _first_pass(self, text: str, spot: Spot, written: Written, *, thorough: bool = False) -> PageSpot | None:
        senses, has_chance = self._senses(written)
        if not (has_chance or thorough):
            return None
        look_around = survey_term if senses and senses[0].is_term else survey
        around = look_around(text, spot.start, spot.end, written.language)
        options, sure = self._first_options(written, around)
        return PageSpot(
            spot, written.surface, senses, around, [Option(o.iri, o.score, o.signals.copy()) for o in options], sure
        )

    def _weighed_options(self, written: Written, around: Surroundings) -> tuple[list[Option], Sense | None]:
        senses, _ = self._senses(written)
        options = [Option(sense.concept.iri, 0, _local_signals(sense, written, around)) for sense in senses]
        self._share_out(options)
        for sense, option in zip(senses, options, strict=True):
            if option.score >= _SURE:
                return options, sense
        return options, None


def _term_uses(places: Sequence[PageSpot], languages: TextLanguages) -> Iterator[Use]:
    for place in places:
        for sense, option in zip(place.senses, place.options, strict=True):
            if sense.is_term and not any(map(option.signals.get, _NOT_WEIGHED)):
                yield Use(place.spot.start, place.surface.lower(), languages.at(place.spot.start), option)


def _may_be_region_code(sense: Sense, surface: str) -> bool:
    return sense.kind == "place" and len(surface) == 2 and surface.isupper()


def _local_signals(sense: Sense, written: Written, around: Surroundings) -> Signals:
    signals, surface = sense.signals.copy(), written.surface
    if around.in_address:
        signals["in_address"] = 1
    if around.in_word and (around.in_word > COMPOUND or (sense.ordinary > 0.3 and " " not in surface)):
        signals["fragment"] = 1
    if sense.is_term:
        return signals | term_context_signals(signals, surface, written.language, around)
    if surface.islower():
        return signals
    is_phrase = "phrase" in signals
    is_shouted = surface.isupper() and surface not in sense.concept.labels
    if sense.ordinary and (around.in_title or (around.opens_sentence and not is_phrase) or is_shouted):
        signals["capital_by_position"] = sense.ordinary * (0.5 + sense.obscurity / 2 if is_phrase else 1)
        if around.is_subject and not around.in_title:
            signals["subject"] = sense.ordinary / (1 + sense.obscurity)
    if around.left or around.right or around.after_of or around.before_of or around.owns_name:
        signals |= _longer_name_signals(sense, around)
    is_surname = "lone_name" in signals and surface != sense.concept.label and not usage(surface).flags & GIVEN_NAME
    if around.is_subject and is_surname:
        signals["subject"] = 0.6
    if around.after_article and sense.kind != "person":
        signals.pop("personal_name", None)
    if around.after_name_and_comma and _may_be_region_code(sense, surface):
        signals["region_code"] = 1
    if around.after_preposition and sense.kind == "place" and "alias" not in signals and not around.right:
        signals["after_preposition"] = 1
        if sense.ordinary > 0.5 and not (around.in_title or usage(surface).is_date):  # "to Nice", but not "in March"
            signals.pop("overshadowed", None)
            signals.pop("function_word", None)
    if around.quoted and sense.kind == "work":
        signals["quoted"] = 1
    elif sense.kind in ("person", "place") and not is_phrase and (around.quoted or around.before_number):
        signals["borrowed"] = 1
    return signals


def _longer_name_signals(sense: Sense, around: Surroundings) -> Signals:
    # A well-known brand is still meant inside a longer name ("Samsung Galaxy"). A place or a person is not.
    doubt = 1.3 if sense.kind not in ("team", "other") else min(0.3 + sense.ordinary + sense.obscurity / 2, 1.5)
    doubt *= 0.7 if around.in_title else 1
    is_person, is_phrase = sense.kind == "person", "phrase" in sense.signals
    signals: Signals = {}
    has_role = around.left in ROLES and (is_person or is_phrase)
    if (around.in_personal_name and not has_role) or (is_person and around.right and not is_phrase):
        signals["in_personal_name"] = 1
    if around.left and not has_role:
        is_full_name = is_phrase and is_person and not {"alias", "shortened"} & sense.signals.keys()
        signals["joined_left"] = doubt * (0.3 if is_full_name else 0.7 if is_phrase else 1)
    if around.right in LEGAL_FORMS and sense.kind == "other":
        signals["legal_form"] = 1
    elif around.right and not (
        sense.kind == "place" and around.right.lower() in sense.concept.description.split()
    ):  # "Ondo State"
        signals["joined_right"] = doubt
    if (
        around.after_of
        or (around.before_of and not (is_person and is_phrase))
        or (around.owns_name and sense.kind == "place")
    ):
        signals["joined_by_of"] = doubt
    return signals
