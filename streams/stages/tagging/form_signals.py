"""Signals that depend only on the written form and the concept, so they are worked out once."""

import unicodedata
from math import log
from typing import NamedTuple

from msgspec import Struct

from ....taxonomy.languages import language_group
from ....taxonomy.taxonomy import Concept
from ....taxonomy.words import GIVEN_NAME, PLACE, SURNAME, WORD, Usage, ordinariness, skeleton, usage
from .signals import Signals
from .spotting.folding import is_unspaced
from .spotting.forms import Kind, Vocabulary
from .terms.abbreviations import shares_a_word, spelled_out_matches
from .terms.inflection import SAME
from .terms.term_signals import term_signals
from .terms.terms import Origin, best_matches

_COMMON_ZIPF, _RARE_ZIPF = 5.25, 2.75


class Sense(Struct, frozen=True, gc=False):
    concept: Concept
    kind: Kind
    is_term: bool
    ordinary: float
    obscurity: float
    signals: Signals


class Written(NamedTuple):
    """A spot apart from its place. `spelled_out` is empty unless it holds an abbreviation that the page defines."""

    surface: str
    iris: tuple[str, ...]
    language: str
    spelled_out: tuple[str, ...] = ()


def senses_of(vocabulary: Vocabulary, written: Written) -> tuple[Sense, ...]:
    concepts = [vocabulary.taxonomy.concepts[iri] for iri in written.iris if iri in vocabulary.taxonomy.concepts]
    surface = " ".join(unicodedata.normalize("NFC", written.surface).replace("\u00ad", "").replace("’", "'").split())
    if vocabulary.terms.languages:
        senses = _matched_senses(vocabulary, written._replace(surface=surface), concepts)
    else:
        senses = tuple(_name_sense(vocabulary, surface, concept, written.language) for concept in concepts)
    if len(senses) > 1:
        _compare_namesakes(senses)
    return senses


def _matched_senses(vocabulary: Vocabulary, written: Written, concepts: list[Concept]) -> tuple[Sense, ...]:
    """Where a spot may be a term, an inflected name or a defined abbreviation."""
    surface, _, language, spelled_out = written
    terms = vocabulary.terms
    defined = best_matches(m for m in spelled_out_matches(spelled_out, terms, language) if m.form.iri in written.iris)
    matches = best_matches(terms.matches(surface, language)) | defined
    senses, ranks = [], []
    for concept in concepts:
        match = matches.get(concept.iri)
        is_as_name = match and match.form.is_rather_name and match.form.text == surface
        if match and match.form.is_term and not is_as_name:
            signals = term_signals(terms, match.form.text if concept.iri in defined else surface, match, language)
            obscurity = vocabulary.obscurity(concept) if concept.popularity is not None else 0
            signals |= {"obscure": obscurity, "ordinary_obscure": ordinariness(surface, language) * obscurity}
            sense = Sense(
                concept, "other", True, 0, obscurity, {name: value for name, value in signals.items() if value}
            )
        else:
            sense = _name_sense(vocabulary, match.form.text if match else surface, concept, language)
        if concept.iri in defined:
            sense.signals["abbreviation"] = 1
        elif spelled_out and (defined or not shares_a_word(spelled_out[0], concept)):
            sense.signals["defined_otherwise"] = 2
        senses.append(sense)
        rank = match.rank if match else (False, "shortened" in sense.signals, "alias" in sense.signals, SAME)
        ranks.append((concept.iri not in defined, *rank, bool(match) and match.form.text.lower() != surface.lower()))
    for sense, rank in zip(senses, ranks, strict=True):
        # Among names popularity decides, and any of them may be meant.
        if rank != min(ranks) and (sense.is_term or "shortened" in sense.signals):
            sense.signals["outranked"] = 1
    return tuple(senses)


def _compare_namesakes(senses: tuple[Sense, ...]) -> None:
    """Popularity counts in full for a concept's preferred label, and for less under its other names."""
    labels = {sense.concept.iri: sense.concept.label for sense in senses}
    claims = {}
    for sense in senses:
        concept, signals = sense.concept, sense.signals
        share = 0.25 if "shortened" in signals else 0.4 if "nickname" in signals else 0.9 if "alias" in signals else 1
        around_it = [labels[parent] for parent in concept.parents if parent in labels]
        if concept.label in around_it:
            signals["inside_namesake"] = 1
            share /= 2
        elif around_it:  # a city has its region's name as an alias only if that is what the name usually means
            share = 4
        if concept.popularity is not None:
            # Of equals, the better known has more names, and does not need its region: "Paris, Texas".
            names = sum(-1 if alias.startswith(f"{concept.label}, ") else 1 for alias in concept.aliases)
            claims[concept.iri] = ((max(concept.popularity, 0) + 1) * share, names, concept.iri)
    best = max(claims.values(), default=None)
    for sense in senses:
        if best and (claim := claims.get(sense.concept.iri, best)) != best:
            sense.signals["less_popular"] = min(log(best[0] / claim[0]), 4)
            sense.signals["runner_up"] = claim[:2] != best[:2]


def _name_sense(vocabulary: Vocabulary, surface: str, concept: Concept, language: str) -> Sense:
    form, origin = _written_form(vocabulary, surface, concept)
    kind, obscurity = vocabulary.kind(concept), vocabulary.obscurity(concept)
    signals: Signals = {"label": 1, "obscure": obscurity}
    if origin != "label":
        signals[origin] = 1 if origin == "shortened" else min(obscurity + 0.5, 1)
    if origin == "alias" and not form.isupper() and _is_nickname(form, concept.label):
        signals["nickname"] = min(obscurity + 0.01, 1)
    if not concept.description and not concept.aliases and " " not in surface:
        signals["undescribed"] = min(obscurity, 1) * bool(concept.popularity)
    ordinary = 0.0
    if not is_unspaced(surface):
        ordinary = ordinariness(surface, language)
        signals |= _spelling_signals(surface, form, obscurity, ordinary, language, concept.popularity is not None)
        words = [word for word in WORD.findall(surface) if word.lower() not in ("the", "a", "s")] or [surface]
        if form.isupper() and surface.isupper() and len(skeleton(surface)) <= 4:
            signals |= _code_signals(surface, concept, origin, obscurity, ordinary)
            ordinary /= 2  # capitals already set a code apart from the word that it spells
        elif sum(map(str.isalpha, words)) > 1:
            signals |= {"phrase": 1, "ordinary_phrase": ordinary * (0.5 + obscurity)}
            signals["title_of_work"] = ordinary * (kind == "work") * (1 if origin == "label" else 4)
        else:
            signals |= _word_signals(usage(words[0], language), kind, obscurity, ordinary)
            signals["code"] = min(obscurity, 1) * (len(words[0]) <= 3 and surface.istitle())
        if " " not in surface and _is_foreign(form, concept, language):
            signals["foreign"] = 1 if ordinary > 0.3 or len(surface) <= 4 else 0.2
    if vocabulary.is_hand_picked:
        signals["hand_picked"] = 1 - ordinary / 2
    signals = {name: value for name, value in signals.items() if value}
    return Sense(concept, kind, False, ordinary, obscurity, signals)


def _written_form(vocabulary: Vocabulary, surface: str, concept: Concept) -> tuple[str, Origin]:
    if surface == concept.label:
        return surface, "label"
    key = skeleton(surface)
    forms = list(vocabulary.forms(concept))
    for form, origin in sorted(forms, key=lambda pair: pair[0] != surface):
        if skeleton(form) == key:
            return form, origin
    # The spotter leaves out a lower-case article.
    return surface, "alias" if any(skeleton(form) == "the" + key for form, _ in forms) else "shortened"


def _is_foreign(form: str, concept: Concept, language: str) -> bool:
    """Whether the concept has other labels for this language, or is a term in its own."""
    own = {language_group(label.language) for label in concept.matched if label.text == form}
    if not own or not language or own & {language, ""}:
        return False
    return concept.is_term or any(language_group(label.language) == language for label in concept.matched)


def _is_nickname(alias: str, label: str) -> bool:
    """Whether no word of the alias opens like one of the label, as "Chinese" does for "Republic of China"."""
    known = skeleton(label)
    return not any(skeleton(word)[:3] in known for word in alias.split() if not word.islower())


def _spelling_signals(
    surface: str, form: str, obscurity: float, ordinary: float, language: str, is_popular: bool
) -> Signals:
    if surface.islower() and (form != surface or ordinary > 0.5):
        # A rare word has no other meaning, and may be a specialist's term.
        is_rare = not is_popular and min(usage(word).zipf for word in WORD.findall(surface)) < _RARE_ZIPF
        return {"lower_case": 0.2 if is_rare and ordinary < 0.4 and len(surface) > 5 else 1 + ordinary}
    if surface.lower() != form.lower() and ordinary > ordinariness(form, language):
        return {"respelled": 2}  # "Male" for "Malé"
    if form.istitle() and form.isalpha() and not (surface.istitle() or surface.isupper()):
        return {"respelled": min(0.5 + 3 * obscurity, 2)}  # "PoE" is not Poe
    if surface != form and surface.isupper() and len(surface) > 4 and " " not in surface:
        return {"respelled": min(obscurity / 2 + ordinary, 1)}  # too long for most acronyms
    if surface != form and " " not in surface and (surface.isupper() or not form[1:].islower()):
        return {"respelled": min(obscurity + ordinary + 0.3, 1)}
    return {}


def _code_signals(surface: str, concept: Concept, origin: Origin, obscurity: float, ordinary: float) -> Signals:
    """Initials ("UK") are how people write a name. Other codes ("HR" for Croatia) mostly mean something else."""
    letters = skeleton(surface)
    initials = {"".join(word[0] for word in label.split() if word.istitle()).lower() for label in concept.labels}
    doubt = (0.3 + obscurity / 2) * (1.5 if len(letters) <= 2 else 0.3 if letters in initials else 0.7)
    # Two initials stand for too many things, unless people also write them with full stops.
    is_initials = letters in initials and (
        len(letters) > 2 or ".".join(surface) + "." in concept.aliases or usage(letters).zipf >= 4.5
    )
    is_assigned = origin != "label" and not is_initials and "." not in surface and len(letters) <= 3
    is_harvested = concept.popularity is not None and len(concept.aliases) > 2  # not an alias that the user picked
    is_unlikely = (is_assigned and is_harvested) or (surface in concept.hidden and len(letters) <= 2)
    return {"code": doubt + 2.5 * is_unlikely, "ordinary_obscure": ordinary * obscurity / 2}


def _word_signals(word: Usage, kind: Kind, obscurity: float, ordinary: float) -> Signals:
    # A word that is famous as a place does not mean a small town of that name.
    is_known_place = kind == "place" and word.flags & PLACE and (obscurity < 1.5 or word.zipf < 3.5)
    # A frequent word that is nothing but a name, such as a brand, most likely means the brand.
    is_plain_name = kind in ("team", "other") and not word.flags & (GIVEN_NAME | PLACE)
    share = 0.3 if is_known_place else max(ordinary, 0.25) if is_plain_name else 1
    signals: Signals = {
        "ordinary": ordinary,
        "ordinary_obscure": ordinary * obscurity,
        "title_of_work": kind == "work",
        "lone_name": (kind == "person")
        * min(obscurity / 2 + bool(word.flags & (GIVEN_NAME | SURNAME)) / 2 + ordinary, 1),
        "overshadowed": max(word.zipf - 2.5, 0) * obscurity * share,
        "function_word": 1.5 if word.is_date else min(max(word.zipf - _COMMON_ZIPF, 0), 1) * ordinary,
    }
    if word.flags & GIVEN_NAME and not is_known_place:
        signals["personal_name"] = min(0.6 + obscurity * 1.5, 2) + (kind == "person") * min(obscurity * 3, 1)
    elif word.flags & SURNAME and not is_known_place:
        signals["personal_name"] = min(0.2 + obscurity / 2, 1)
    return signals
