"""The signals of a term: those of how it is written, and those of the words beside it."""

from .....taxonomy.headings import is_acronym
from .....taxonomy.lemmas import is_listed, lemma
from .....taxonomy.words import WORD, skeleton, usage
from ..signals import Signals
from ..surroundings import Surroundings
from .inflection import FAMILY, PART, SAME, has_only_plurals, is_adjective
from .terms import Match, Terms

_FUNCTION_WORD_ZIPF = 6.25
# Nouns that are nearly always something else.
_FUNCTION_WORDS = {
    language: frozenset(words.split())
    for language, words in {
        "en": "will may might must can being well like mine one even still while do does down back over past go see"
        " saw just no so us who why there here now then more make take get have out up",
        "fr": "vers or car pendant entre son ton",
        "es": "sobre bajo era son",
    }.items()
}
_USUAL_EXCESS = 1.1  # a noun's singular is up to twelve times as common as its plural
_IDIOM_ZIPF = 4.75


def term_signals(terms: Terms, surface: str, match: Match, language: str) -> Signals:
    form = match.form
    signals: Signals = {"label": 1, "term": 1}
    if form.origin != "label":
        signals[form.origin] = 0.5
    if len(WORD.findall(surface)) > 1:
        return signals | {"phrase": 0.5, "word_family": 0.5 * (match.distance == FAMILY)}
    if match.distance == PART:
        return signals | {"in_compound": 1}
    word = usage(surface, language)
    if is_acronym(form.text):
        doubt = (len(form.text) <= 2) * 2.5 + (len(form.text) <= 3) * 0.5 + word.ordinary
        return signals | {"code": doubt, "respelled": float(match.distance == FAMILY)}
    signals["generic"] = terms.is_generic(form)
    signals["function_word"] = 1.2 * is_function_word(surface, language)
    if is_acronym(surface) and len(surface) <= 4:
        signals["code"] = 3  # "AIDS" is not "aid"
    if match.distance == FAMILY:
        is_known = is_listed(surface.lower(), language) or is_listed(surface, language)
        signals["word_family"] = min(max(word.zipf - 2.5, 0), 2) if language == "en" else 2 if is_known else 0.7
    signals["commoner_word"] = _commoner_word(surface, match, language)
    signals["gerund"] = language == "en" and surface.endswith("ing") and form.text.endswith("ings")
    return signals


def term_context_signals(own: Signals, surface: str, language: str, around: Surroundings) -> Signals:
    """`own` are the term's `term_signals`."""
    signals: Signals = {}
    if "phrase" in own or "abbreviation" in own:
        return signals
    if (around.left or around.right) and language != "de" and surface.istitle() and not around.in_title:
        signals["in_name"] = 1
    if around.as_noun and (doubt := own.get("commoner_word", 0) + own.get("function_word", 0)):
        signals["used_as_noun"] = min(doubt, 1.5)
    if around.as_verb and usage(surface, language).zipf >= 3 and (language != "en" or _may_be_verb(surface.lower())):
        signals["used_as_verb"] = 1
    if around.after_determiner and own.get("gerund"):
        signals["gerund"] = 0
    if around.in_set_phrase and usage(surface, language).zipf >= _IDIOM_ZIPF:
        signals["set_phrase"] = 1
    return signals


def is_function_word(word: str, language: str) -> bool:
    return usage(word, language).zipf > _FUNCTION_WORD_ZIPF or word.lower() in _FUNCTION_WORDS.get(language, ())


def _may_be_verb(word: str) -> bool:
    stem = word.removesuffix("s") if word[-2:] != "ss" else word
    return any(is_listed(root + "ing", "en") for root in (stem, stem.removesuffix("e"), stem + stem[-1:]))


def _commoner_word(surface: str, match: Match, language: str) -> float:
    lower = surface.lower()
    if language == "de":  # "leben" is not "Leben"
        return 1.5 * (surface.islower() and match.form.text[0].isupper() and is_listed(surface, language))
    if match.distance == SAME and has_only_plurals(
        language
    ):  # "été" is mostly a form of "être", and "found" one of "find"
        read_as = lemma(lower, language)
        is_irregular = read_as is not None and skeleton(read_as)[:2] != skeleton(surface)[:2]
        return float(is_irregular and (language != "en" or _may_be_verb(read_as or "")))
    if language == "en" and len(surface) < len(match.form.text) and (label := usage(match.form.text)).zipf:
        excess = usage(lower).zipf - label.zipf
        return min(max(excess - _USUAL_EXCESS, 0) * 1.5 + (excess > 0.5 and is_adjective(lower)), 2)
    return 0
