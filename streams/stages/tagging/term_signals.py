"""The signals of a term that depend only on how it is written."""

from ....taxonomy.headings import is_acronym
from ....taxonomy.lemmas import is_listed, lemma
from ....taxonomy.words import WORD, usage
from .inflection import FAMILY, SAME, plain
from .signals import Signals
from .terms import Match, Terms

_FUNCTION_WORD_ZIPF = 6.25
# English nouns that are nearly always something else.
_FUNCTION_WORDS = frozenset(
    "will may might must can being well like mine one even still while do does down back over past go see saw just"  # noqa: SIM905
    " no so us who why there here now then more make take get have out up".split()
)
_USUAL_EXCESS = 1.1  # a noun's singular is up to twelve times as common as its plural


def term_signals(terms: Terms, surface: str, match: Match, language: str) -> Signals:
    form = match.form
    signals: Signals = {"label": 1, "term": 1}
    if form.origin != "label":
        signals[form.origin] = 0.5
    if len(WORD.findall(surface)) > 1:
        return signals | {"phrase": 0.5, "word_family": 0.5 * (match.distance == FAMILY)}
    word = usage(surface, language)
    if is_acronym(form.text):
        return signals | {"code": (len(form.text) <= 2) * 2.5 + (len(form.text) <= 3) * 0.5 + word.ordinary}
    signals["generic"] = terms.is_generic(form)
    signals["function_word"] = 1.2 * (
        word.zipf > _FUNCTION_WORD_ZIPF or (language == "en" and surface.lower() in _FUNCTION_WORDS)
    )
    if is_acronym(surface) and len(surface) <= 4:
        signals["code"] = 3  # "AIDS" is not "aid"
    if match.distance == FAMILY:
        is_known = is_listed(surface.lower(), language) or is_listed(surface, language)
        signals["word_family"] = min(max(word.zipf - 2.5, 0), 2) if language == "en" else 2 if is_known else 0.7
    signals["commoner_word"] = _commoner_word(surface, match, language)
    return signals


def _commoner_word(surface: str, match: Match, language: str) -> float:
    if language == "de":  # "leben" is not "Leben"
        return 1.5 * (surface.islower() and match.form.text[0].isupper() and is_listed(surface, language))
    if match.distance == SAME:
        read_as = lemma(surface.lower(), language) if language != "en" else None
        return float(bool(read_as) and plain(read_as or "", language)[:2] != plain(surface, language)[:2])
    if language == "en" and len(surface) < len(match.form.text) and (label := usage(match.form.text, language)).zipf:
        return min(max(usage(surface, language).zipf - label.zipf - _USUAL_EXCESS, 0) * 1.5, 2)
    return 0
