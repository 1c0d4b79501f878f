"""Whether a word of the text is a form of a word of a label."""

import re
import unicodedata
from functools import lru_cache

from .....taxonomy.headings import is_acronym
from .....taxonomy.lemmas import is_listed, lemma, stem
from .....taxonomy.words import skeleton, usage

# How far apart two words are. The text's word may be a form of the label's, or both forms of a third, as when the
# heading is a plural. Words of one family only share a stem, as "genomic" and "genome" do. The label's word
# may also be a part of a compound.
SAME, INFLECTED, SAME_LEMMA, FAMILY, PART = range(5)

# Nouns of these languages change only in the plural, so a verb that shares their lemma is no form of them.
_ENGLISH_PLURAL = re.compile(r"..(?:[^s]s|[ai]|ae)$|(?:men|[ml]ice|eet|eeth|eese|ren)$")
_PLURALS = {
    language: [tuple(pair.split(":")) for pair in pairs.split()]
    for language, pairs in {
        "en": "s: es: ies:y ses:sis ae:a a:um a:on i:us",
        "fr": "s: x: aux:al aux:ail",
        "es": "s: es: ces:z ones:ón eses:és ines:ín anes:án",
        "pt": "s: es: ões:ão ães:ão is:l éis:el óis:ol ns:m eses:ês",
        "ca": "s: os: es:a ons:ó ques:ca gues:ga ns:",
        "gl": "s: es: is:l",
        "it": "i:o i:e i:io mi:ma sti:sta e:a chi:co che:ca ghi:go ghe:ga ce:cia ge:gia uomini:uomo",
    }.items()
}
# Endings that a name may take, where no dictionary has it.
_NAME_ENDING = {**dict.fromkeys(("de", "sv", "da", "nb"), 1), "nl": 0}
_LONGEST_NAME_ENDING = 4
_BRITISH = (
    (re.compile(r"(?<=\w{3}[iy])s(?=(?:e[sdr]?|ers|ing|ations?|ational)$)"), "z"),
    (re.compile(r"(?<=\w\w[bcdgimnprv])our(?=s?$|al|ed|ing|i[ts]|hood|ful|able)|(?<=^od)our"), "or"),
    (re.compile(r"(?<=\w\w[bt])re(?=s?$)"), "er"),
    (re.compile(r"(?<![^\w])[ao]e(?=\w{3})|(?<=\w)[ao]e(?=\w{3}|a$)"), "e"),
    (re.compile(r"(?<=\w{3}e)ll(?=ing|ed|[eo]r)"), "l"),
    (re.compile(r"(?<=\w{3}og)ue(?=s?$)|(?<=gram)me(?=s?$)"), ""),
    (re.compile(r"(?<=^(?:def|off|lic)en)c(?=e)"), "s"),
    (re.compile(r"sulph"), "sulf"),
)
_AMERICAN = {"aluminium": "aluminum", "tyre": "tire", "tyres": "tires", "ageing": "aging", "jewellery": "jewelry"}
_MAY_BE_BRITISH = re.compile(r"[iy]s[eia]|our|re|[ao]e|ll|gue|mme|nce|lph")
_GREEK = dict(zip("αβγδεκλ", ("alpha", "beta", "gamma", "delta", "epsilon", "kappa", "lambda"), strict=True))
_ADJECTIVE = re.compile(r"(\w{4,}?)(?:i?al|ic|ar|ous|ary|onic|atic|ive)")
_NOUN = re.compile(r"(\w{4,}?)(?:i?a|i?um|us|i?on|e|y|is|es|ism)?")
_SPECIALIST_ZIPF = 4.0


@lru_cache(maxsize=1 << 16)
def plain(word: str, language: str) -> str:
    """In lower case and one spelling. Accents stay, but for English: they tell "thé" from "the"."""
    if not word.isascii():
        word = unicodedata.normalize("NFKC", word).replace("\u00ad", "").replace("’", "'").replace("œ", "oe")
    word = _lower(word, language).replace("ß", "ss").replace("ё", "е")
    if language == "en":
        word = _AMERICAN.get(word) or _GREEK.get(word) or (word if word.isascii() else skeleton(word) or word)
        for british, american in _BRITISH if _MAY_BE_BRITISH.search(word) else ():
            word = british.sub(american, word)
    return word


def keys(word: str, language: str) -> set[str]:
    """Two words that `distance` can relate have a key in common."""
    own = plain(word, language)
    found = {own, own.removesuffix("s")}
    if own.isalpha() or not own.isascii():
        found |= {*_lemmas(word, language), *_family(word, language), *_name_stems(word, language)}
    return {skeleton(key) or key for key in found}


def distance(word: str, wanted: str, language: str) -> int | None:
    """From a `word` of the text to the `wanted` word of a label. None if it is no form of it."""
    if word == wanted:
        return SAME
    if is_acronym(wanted) or wanted in ("A", "I"):
        return _acronym_distance(word, wanted)
    ours, theirs = plain(word, language), plain(wanted, language)
    if ours == theirs:
        return SAME
    if skeleton(ours) == skeleton(theirs):  # capitals often go without accents, and so does hasty typing
        bare = word if ours.isascii() else wanted if theirs.isascii() else ""
        if bare and (bare.isupper() or not is_listed(bare.lower(), language)):
            return SAME
    if min(len(skeleton(ours)), len(theirs)) < 2:
        return None
    if theirs in _lemmas(word, language):
        return INFLECTED
    if _has_same_lemma(word, wanted, language):
        return SAME_LEMMA
    return FAMILY if _is_family(word, wanted, language) else None


def singular(word: str, language: str) -> str:
    """One spelling for all the inflections of a noun."""
    own, forms = plain(word, language), _lemmas(word, language)
    listed = [form for form in forms if is_listed(form, language) or not has_only_plurals(language)]
    bare = own[:-1] if own[:-1] in forms or (word[-1] == "s" and word[:-1].isupper()) else own
    return min(listed, key=lambda form: (-usage(form, language).zipf, form), default=bare)


def has_only_plurals(language: str) -> bool:
    return language in _PLURALS


def is_adjective(word: str) -> bool:
    """Of an English word in lower case."""
    return is_listed(word + "ness", "en") and lemma(word + "ness", "en") == word + "ness"


def _acronym_distance(word: str, wanted: str) -> int | None:
    if word == wanted + "s" or word + "s" == wanted:
        return INFLECTED
    return FAMILY if word.lower() == wanted.lower() and usage(word).ordinary < 0.4 and usage(word).zipf < 3.75 else None


def _has_same_lemma(word: str, wanted: str, language: str) -> bool:
    ours, theirs = plain(word, language), plain(wanted, language)
    if has_only_plurals(language):
        return ours in _lemmas(wanted, language)
    if wanted[0].isupper() and not is_listed(word, language) and not is_listed(word.lower(), language):
        stems = _name_stems(word, language)
        if theirs in stems or (theirs[-1] in "aeoyаяй" and language not in _NAME_ENDING and theirs[:-1] in stems):
            return True
    # A heading in the plural. A lemma that is longer than its heading is mostly that of a verb which looks alike.
    singulars = {
        each for each in _lemmas(wanted, language) if -1 <= len(theirs) - len(each) <= 3 and each[0] == theirs[0]
    }
    singulars -= {each for each in singulars if len(each) > len(theirs) and theirs[-1] not in "tyiыи"}
    return not singulars.isdisjoint({ours, *_lemmas(word, language)})


def _is_family(word: str, wanted: str, language: str) -> bool:
    if language != "en":
        return not _family(word, language).isdisjoint(_family(wanted, language))
    adjective = _ADJECTIVE.fullmatch(plain(word, language))
    return (
        adjective is not None and usage(wanted).zipf <= _SPECIALIST_ZIPF and adjective[1] in _roots(plain(wanted, "en"))
    )


@lru_cache(maxsize=1 << 16)
def _lemmas(word: str, language: str) -> frozenset[str]:
    """The words that this one may be a form of."""
    own = plain(word, language)
    if language == "en":
        return frozenset(_english_singulars(word, own))
    if language not in _PLURALS:
        return frozenset(filter(None, [_lemma(word, language)]))
    singulars = _regular_singulars(own, language)
    # The dictionary knows where the accent moves ("exámenes"), but also gives infinitives.
    if language != "fr" and own.endswith("s") and (found := _lemma(word, language)) and not found.endswith("r"):
        singulars.add(found)
    return frozenset(singulars)


def _english_singulars(word: str, own: str) -> set[str]:
    """The dictionary has irregular plurals and words such as "news", but few specialist words."""
    if not _ENGLISH_PLURAL.search(own) or own in ("was", "has", "does"):
        return set()
    found = _lemma(word, "en")
    if found and found != own:
        return {found, own.removesuffix("s"), re.sub("(?<=[al])ves$", "f", re.sub("ives$", "ife", own))} - {own}
    return set() if (found and usage(word).zipf > _SPECIALIST_ZIPF) or len(own) <= 4 else _regular_singulars(own, "en")


def _regular_singulars(plural: str, language: str) -> set[str]:
    return {plural.removesuffix(many) + one for many, one in _PLURALS[language] if plural.endswith(many)}


def _lemma(word: str, language: str) -> str | None:
    """A German noun is known by its capital. Elsewhere a capital may come from the start of a sentence or heading."""
    if not word.isascii():
        word = unicodedata.normalize("NFC", word).replace("\u00ad", "")
    lower = _lower(word, language)
    is_capitalised = word[:1].isupper() and (language == "de" or not is_listed(lower, language))
    found = lemma(word[:1] + lower[1:] if is_capitalised else lower, language)
    return found and plain(found, language)


def _lower(word: str, language: str) -> str:
    return (word.replace("I", "ı").replace("İ", "i") if language in ("tr", "az") else word).lower()


def _name_stems(word: str, language: str) -> list[str]:
    """The word less each ending that a name can have."""
    if has_only_plurals(language) or not word[0].isupper():
        return []
    own, longest = plain(word, language), _NAME_ENDING.get(language, _LONGEST_NAME_ENDING)
    return [own[:-size] for size in range(1, longest + 1) if len(own) - size >= 4 and (longest > 1 or own[-1] == "s")]


@lru_cache(maxsize=1 << 16)
def _family(word: str, language: str) -> frozenset[str]:
    own = plain(word, language)
    if language != "en":
        found = _lemma(word.lower(), language)  # of an adjective, which a heading may give a capital
        return frozenset((stem(own, language), *([found] if found and found[:3] == own[:3] else ())))
    adjective = _ADJECTIVE.fullmatch(own)
    return frozenset((*_roots(own), *([adjective[1]] if adjective else ())))


def _roots(noun: str) -> set[str]:
    return {noun, root[1]} if (root := _NOUN.fullmatch(noun)) else {noun}
