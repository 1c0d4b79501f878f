"""Language tags, and the language of a text or of a list of labels."""

import re
from collections.abc import Sequence

from turbohtml import detect

from .lemmas import has_dictionary, lemma
from .words import IN_DICTIONARY, LANGUAGES, WORD, everyday_words, usage

_PRIMARY_SUBTAG = re.compile(r"\s*([a-zA-Z]{2,3})(?![a-zA-Z])")
_NO_LANGUAGE = frozenset(("und", "zxx", "mul", "un", "xx"))
# BCP 47 wants two letters where they exist. These are the detector's languages, and then other spellings of some.
_TWO_LETTERS: dict[str, str] = {
    pair[:-3]: pair[-2:]
    for pair in """
    afr:af aka:ak amh:am ara:ar aze:az bel:be ben:bn bul:bg cat:ca ces:cs cmn:zh cym:cy dan:da deu:de ell:el eng:en
    epo:eo est:et fin:fi fra:fr guj:gu heb:he hin:hi hrv:hr hun:hu hye:hy ind:id ita:it jav:jv jpn:ja kan:kn kat:ka
    khm:km kor:ko lat:la lav:lv lit:lt mal:ml mar:mr mkd:mk mya:my nep:ne nld:nl nob:nb ori:or pan:pa pes:fa pol:pl
    por:pt ron:ro rus:ru sin:si slk:sk slv:sl sna:sn spa:es srp:sr swe:sv tam:ta tel:te tgl:tl tha:th tuk:tk tur:tr
    ukr:uk urd:ur uzb:uz vie:vi yid:yi zul:zu ger:de fre:fr dut:nl iw:he jw:jv
    """.split()  # noqa: SIM905
}
_CLOSEST = {"no": "nb", "nn": "nb", "bs": "hr", "sr": "hr", "sh": "hr", "ms": "id"}
_DETECTABLE = frozenset(_TWO_LETTERS.values())
_LETTERS = re.compile(r"[^\W\d_]+")
_SAMPLE = 300
_CONFIDENT = 0.9
# The commonest words of the widespread languages that have neither a word table nor letters beyond ASCII.
_ASCII_LANGUAGES = {"id": {"yang", "dan", "di", "untuk", "ini"}, "tl": {"ang", "ng", "mga", "sa"}}
# Shares of a text's words that are everyday words of a language.
_NEARLY_ALL, _MOST, _SOME = 0.8, 0.6, 0.3


def primary_language(tag: str | None) -> str:
    """The primary subtag of a BCP 47 tag, or "" if it names no language."""
    subtag = _PRIMARY_SUBTAG.match(tag or "")
    language = subtag[1].lower() if subtag else ""
    return "" if language in _NO_LANGUAGE else _TWO_LETTERS.get(language, language)


def language_group(language: str) -> str:
    """One code for languages that share most of their words, and that detectors mistake for each other."""
    return _CLOSEST.get(language, language)


def is_detectable(language: str) -> bool:
    return language_group(language) in _DETECTABLE


def detect_language(text: str, usual: str = "en") -> str:
    """The text's language, or "" where that is unclear. `usual` is the one that it most likely has.

    The detector's trigrams are often wrong on a line or two, so its answer is checked against everyday words.
    """
    words = _LETTERS.findall(text.lower())
    if _everyday_share(words, usual) > _NEARLY_ALL:
        return usual
    found = detect.detect_language(text)
    guess = primary_language(found.language)
    detected = guess if found.confidence >= _CONFIDENT else ""
    shares = {language: _everyday_share(words, language) for language in (usual, guess, "en")}
    best = max(shares, key=shares.__getitem__)
    if detected != usual and _lacks_signs_of(detected, words):
        detected = ""
    if detected and detected not in LANGUAGES:
        return best if shares[best] > _MOST else detected
    return best if shares[best] > (_SOME if best in (usual, detected) else _MOST) else ""


def list_language(labels: Sequence[str]) -> str:
    """The language whose dictionary has most of the words that are no names, or "" if there is none."""
    sample = sorted(labels)[:: len(labels) // _SAMPLE + 1]
    words = [word for label in sample for word in WORD.findall(label) if word.isalpha() and not word[1:].isupper()]
    words = [word for word in words if len(word) > 2 and not usage(word).is_name]
    english = sum(usage(word).flags & IN_DICTIONARY > 0 for word in words)
    guess = primary_language(detect.detect_language(" ".join(words).lower()).language)
    # One word shows no language: "Kubernetes" is in the Estonian dictionary, and "Redis" in the Latin one.
    if guess != "en" and len(words) > 1 and english < 0.9 * len(words) and has_dictionary(guess):
        known = sum(lemma(word, guess) is not None for word in words)
        if known >= 0.75 * len(words) and known > english:
            return guess
    return "en" if english >= max(0.8 * len(words), 2) else ""


def _lacks_signs_of(language: str, words: list[str]) -> bool:
    """Whether the words may be code, names or nonsense, which the detector gives to some rare language."""
    if language in LANGUAGES or not all(map(str.isascii, words)):
        return False
    return _ASCII_LANGUAGES.get(language, set()).isdisjoint(words)


def _everyday_share(words: list[str], language: str) -> float:
    return sum(map(everyday_words(language).__contains__, words)) / len(words) if words else 0
