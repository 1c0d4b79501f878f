"""Signals that depend only on the written form and the concept, so they are worked out once."""

import unicodedata
from math import log

from msgspec import Struct

from ...taxonomy.taxonomy import Concept
from ...taxonomy.words import GIVEN_NAME, PLACE, SURNAME, WORD, ordinariness, usage
from .context import words_of
from .folding import is_unspaced
from .forms import Kind, Vocabulary, skeleton
from .signals import Signals

_COMMON_ZIPF = 5.5


class Sense(Struct, frozen=True, gc=False):
    """`cues` are the words of its description and ancestors, each with how much it tells."""

    concept: Concept
    kind: Kind
    is_term: bool
    ordinary: float
    obscurity: float
    cues: dict[str, float]
    signals: Signals


def senses_of(vocabulary: Vocabulary, surface: str, iris: tuple[str, ...], language: str) -> tuple[Sense, ...]:
    concepts = [vocabulary.taxonomy.concepts[iri] for iri in iris if iri in vocabulary.taxonomy.concepts]
    known = [concept.popularity for concept in concepts if concept.popularity is not None]
    surface = " ".join(unicodedata.normalize("NFC", surface).replace("\u00ad", "").replace("’", "'").split())
    return tuple(_sense(vocabulary, surface, concept, max(known, default=0), language) for concept in concepts)


def _sense(vocabulary: Vocabulary, surface: str, concept: Concept, top_popularity: float, language: str) -> Sense:
    forms = [(form, origin) for form, origin in vocabulary.forms(concept) if skeleton(form) == skeleton(surface)]
    form, origin = min(forms, key=lambda pair: pair[0] != surface, default=(surface, "shortened"))
    kind, obscurity = vocabulary.kind(concept), vocabulary.obscurity(concept)
    is_term = vocabulary.is_term(concept) and not form.isupper()
    signals: Signals = {"label": 1, "obscure": obscurity}
    if origin != "label":
        signals[origin] = 1 if origin == "shortened" else min(obscurity + 0.3, 1)
    if concept.popularity is not None:
        signals["less_popular"] = min(log((max(top_popularity, 0) + 1) / (max(concept.popularity, 0) + 1)), 4)
    ordinary = 0.0
    if is_term:
        signals["term"] = 1
        if len(vocabulary.taxonomy.children) and concept.popularity is not None:
            signals["ordinary_obscure"] = ordinariness(surface, language) * obscurity
    elif not is_unspaced(surface):
        ordinary = ordinariness(surface, language)
        signals |= _name_signals(surface, form, kind, obscurity, ordinary, language)
    signals = {name: value for name, value in signals.items() if value}
    return Sense(concept, kind, is_term, ordinary, obscurity, _cues(vocabulary, concept, surface), signals)


def _name_signals(surface: str, form: str, kind: Kind, obscurity: float, ordinary: float, language: str) -> Signals:
    words = [word for word in WORD.findall(surface) if word.lower() not in ("the", "a", "s")] or [surface]
    is_code = surface.isupper() and len(skeleton(surface)) <= 4
    signals: Signals = {"ordinary": ordinary, "ordinary_obscure": ordinary * obscurity}
    if surface.islower() and (form != surface or ordinary > 0.5):
        signals["lower_case"] = 1 + ordinary
    elif surface.lower() != form.lower() and ordinariness(surface, language) > ordinariness(form, language):
        signals["respelled"] = 2
    elif surface != form and (is_code or form.isupper() or form[1:] != form[1:].lower()) and len(words) == 1:
        signals["respelled"] = min(obscurity + ordinary, 1)
    if kind == "work":
        signals["title_of_work"] = 1 if len(words) == 1 else ordinary
    if is_code and form.isupper():
        # Capitals already set a code apart from the word that it spells.
        crowded = 0.3 + obscurity + (form != surface)
        return signals | {"ordinary": 0, "code": min(crowded, 2) * (1.5 if len(skeleton(surface)) <= 2 else 0.6)}
    if len(words) > 1:
        return signals | {"phrase": 1 - ordinary / 2 if sum(word.isalpha() for word in words) > 1 else 0}
    word = usage(words[0], language)
    signals["overshadowed"] = (
        max(word.zipf - 2.5, 0) * obscurity * (0.3 if kind == "place" and word.flags & PLACE else 1)
    )
    signals["function_word"] = 1.5 if word.is_date else min(max(word.zipf - _COMMON_ZIPF + 0.25, 0), 1) * ordinary
    signals["code"] = min(obscurity, 1) * (len(words[0]) <= 3)
    if word.flags & (GIVEN_NAME | SURNAME) and not (kind == "place" and word.flags & PLACE):
        signals["personal_name"] = min(0.4 + obscurity, 1.5) * (1.5 if word.flags & GIVEN_NAME else 1)
    return signals


def _cues(vocabulary: Vocabulary, concept: Concept, surface: str) -> dict[str, float]:
    taxonomy = vocabulary.taxonomy
    ancestors = [taxonomy.label(iri) for iri in taxonomy.ancestors(concept.iri)[:3]]
    own = set(words_of(surface.lower()))
    cues = {}
    for word in words_of(" ".join([concept.description[:500], concept.label, *ancestors]).lower()):
        weight = min((6.0 - usage(word).zipf) / 1.5, 1)
        if weight > 0.2 and word not in own and (len(word) > 2 or is_unspaced(word)):
            cues[word.removesuffix("s") if len(word) > 3 and not word.endswith("ss") else word] = weight
    return cues
