"""A page's language, as the primary subtag of a BCP 47 tag."""

import re

import turbohtml
from turbohtml.detect import LanguageDetection, detect_language

_PRIMARY_SUBTAG = re.compile(r"\s*([a-zA-Z]{2,3})(?![a-zA-Z])")
_NO_LANGUAGE = frozenset({"und", "zxx", "mul"})
_SAMPLE = 2000
_FEWEST_LATIN = 60
_CONFIDENT = LanguageDetection(threshold=0.5)

# The detector answers in ISO 639-3; BCP 47 wants two letters where they exist.
_TWO_LETTERS: dict[str, str] = {
    pair[:3]: pair[4:]
    for pair in """
    afr:af aka:ak amh:am ara:ar aze:az bel:be ben:bn bul:bg cat:ca ces:cs cmn:zh cym:cy dan:da deu:de ell:el eng:en
    epo:eo est:et fin:fi fra:fr guj:gu heb:he hin:hi hrv:hr hun:hu hye:hy ind:id ita:it jav:jv jpn:ja kan:kn kat:ka
    khm:km kor:ko lat:la lav:lv lit:lt mal:ml mar:mr mkd:mk mya:my nep:ne nld:nl nob:nb ori:or pan:pa pes:fa pol:pl
    por:pt ron:ro rus:ru sin:si slk:sk slv:sl sna:sn spa:es srp:sr swe:sv tam:ta tel:te tgl:tl tha:th tuk:tk tur:tr
    ukr:uk urd:ur uzb:uz vie:vi yid:yi zul:zu
    """.split()  # noqa: SIM905
}


def declared_language(tree: turbohtml.Document) -> str | None:
    root = tree.root
    tag = None if root is None else root.attr("lang") or root.attr("xml:lang")
    if not tag and (meta := tree.select_one("meta[http-equiv=content-language i]")):
        tag = meta.attr("content")
    subtag = _PRIMARY_SUBTAG.match(tag or "")
    if subtag is None or subtag[1].lower() in _NO_LANGUAGE:
        return None
    return _TWO_LETTERS.get(subtag[1].lower(), subtag[1].lower())


def detected_language(text: str) -> str | None:
    """None where the text is too short or too mixed to tell."""
    if len(text) < _FEWEST_LATIN and all(character < "\u0250" or not character.isalpha() for character in text):
        return None  # a line or two in a script that many languages share is mostly guessed wrong
    code = detect_language(text[:_SAMPLE], _CONFIDENT).language
    return code and _TWO_LETTERS.get(code, code)
