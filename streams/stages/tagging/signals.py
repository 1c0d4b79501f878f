"""The default linker's signals: each one's weight in log-odds, its group, and the words that `explain` uses for it."""

from msgspec import Struct

Signals = dict[str, float]

# Signals share these six weights, so that a small gold set has few numbers to fit. benchmarks/linking.py fits them.
BASE, SLIGHT, FAIR, STRONG, HEAVY, DECISIVE = 1.3, 0.4, 0.9, 1.6, 2.7, 4.0


class Signal(Struct, frozen=True):
    weight: float
    group: str
    reason: str
    against: str = ""
    """The reason where the signal's value is below zero, if it can be."""


SIGNALS = {
    "label": Signal(BASE, "base", "a label of the concept"),
    "hand_picked": Signal(BASE, "base", "the taxonomy is small, so its concepts are expected"),
    "term": Signal(FAIR, "base", "a subject term, written in any case"),
    "phrase": Signal(STRONG, "form", "a label of several words"),
    "alias": Signal(-SLIGHT, "form", "not the preferred label"),
    "nickname": Signal(-FAIR, "form", "an alias that is unlike the name"),
    "shortened": Signal(-FAIR, "form", "only a part of the name"),
    "respelled": Signal(-STRONG, "form", "accents or capitals differ from the label"),
    "lower_case": Signal(-HEAVY, "form", "a name in lower case"),
    "code": Signal(-FAIR, "form", "a short code, which can stand for many things"),
    "foreign": Signal(-HEAVY, "form", "the concept's name in another language"),
    "word_family": Signal(-STRONG, "terms", "a word of the label's family, not an inflection of it"),
    "in_compound": Signal(-FAIR, "terms", "the label is a part of this compound"),
    "commoner_word": Signal(-HEAVY, "terms", "mostly another word than the label, as 'good' is beside 'goods'"),
    "used_as_noun": Signal(STRONG, "terms", "after a word such as 'the'"),
    "used_as_verb": Signal(-HEAVY, "terms", "used as a verb, as after 'we' or 'can'"),
    "gerund": Signal(-STRONG, "terms", "likely a verb, as 'building' without 'the' is beside 'buildings'"),
    "set_phrase": Signal(-STRONG, "terms", "in a set phrase, such as 'in order to'"),
    "generic": Signal(-HEAVY, "terms", "the last word of many labels that are not below it"),
    "outranked": Signal(-DECISIVE, "terms", "another concept's label fits more closely"),
    "in_name": Signal(-HEAVY, "terms", "a capitalised word inside a name"),
    "abbreviation": Signal(FAIR, "short names", "the page defines it as short for the concept"),
    "defined_otherwise": Signal(-DECISIVE, "short names", "the page defines it as short for something else"),
    "less_popular": Signal(-STRONG, "popularity", "a namesake is more popular"),
    "inside_namesake": Signal(-STRONG, "popularity", "it lies in a region of the same name"),
    "runner_up": Signal(-FAIR, "popularity", "not the best-known concept of this name"),
    "undescribed": Signal(-SLIGHT, "popularity", "the taxonomy knows little about it"),
    "obscure": Signal(-SLIGHT, "popularity", "far down the taxonomy by popularity"),
    "overshadowed": Signal(-SLIGHT, "popularity", "the word is more common than this concept would make it"),
    "title_of_work": Signal(-SLIGHT, "ordinary words", "works are often titled with words that mean something else"),
    "ordinary": Signal(-SLIGHT, "ordinary words", "also an ordinary word or phrase"),
    "ordinary_phrase": Signal(-SLIGHT, "ordinary words", "made of ordinary words"),
    "ordinary_obscure": Signal(-FAIR, "ordinary words", "an ordinary word, and a little-known concept"),
    "function_word": Signal(-HEAVY, "ordinary words", "a very common word, or a date"),
    "capital_by_position": Signal(
        -HEAVY, "ordinary words", "the capital may come from its place in a sentence or title"
    ),
    "lower_on_page": Signal(-FAIR, "ordinary words", "the page also uses it as an ordinary word"),
    "subject": Signal(STRONG, "ordinary words", "used as a name is, before a verb or a possessive"),
    "personal_name": Signal(-FAIR, "personal names", "also a common personal name"),
    "lone_name": Signal(-FAIR, "personal names", "one word of a person's name"),
    "in_personal_name": Signal(-DECISIVE, "personal names", "part of a person's name"),
    "name_elsewhere": Signal(-HEAVY, "personal names", "part of a person's name elsewhere on the page"),
    "joined_left": Signal(-HEAVY, "longer names", "the end of a longer capitalised name"),
    "joined_right": Signal(-HEAVY, "longer names", "the start of a longer capitalised name"),
    "joined_by_of": Signal(-STRONG, "longer names", "joined to another capitalised word by 'of'"),
    "joined_elsewhere": Signal(-STRONG, "longer names", "part of a longer name elsewhere on the page"),
    "in_address": Signal(-DECISIVE, "longer names", "part of an address, a file name or code"),
    "fragment": Signal(-DECISIVE, "longer names", "part of a word such as 'X-ray' or 'R&D'"),
    "furniture": Signal(-DECISIVE, "context", "in an invitation to follow or share, or in a running head"),
    "after_preposition": Signal(FAIR, "context", "a place after a word such as 'in'"),
    "region_code": Signal(DECISIVE, "context", "a region's code after a name and a comma"),
    "legal_form": Signal(FAIR, "context", "before a word such as 'Inc'"),
    "borrowed": Signal(-STRONG, "context", "in quotes or before a number, as when a thing is named after it"),
    "quoted": Signal(STRONG, "context", "a title in quotes or before a year"),
    "described": Signal(FAIR, "descriptions", "words of its description or classes are close by"),
    "name_sense": Signal(HEAVY, "senses", "the words around fit its description", "the words around do not fit it"),
    "medium": Signal(DECISIVE, "senses", "the words around speak of its medium", "the words are of another medium"),
    # These two come in log-odds, from the weights in term_senses.py.
    "context_sense": Signal(1, "term senses", "the words around fit its sense", "the words suggest another sense"),
    "word_sense": Signal(1, "term senses", "the word mostly has this sense", "the word often means something else"),
    "required_word": Signal(DECISIVE, "rules", "a word that it requires is close by"),
    "own_site": Signal(DECISIVE, "rules", "the page is on a site of its own"),
    "introduced": Signal(HEAVY, "short names", "the page gives the concept's full name"),
    "other_name": Signal(SLIGHT, "short names", "the page also calls the concept by another name"),
    "related": Signal(STRONG, "agreement", "related concepts are on the page"),
    "kindred": Signal(STRONG, "agreement", "the page names others of its class"),
    "in_list": Signal(STRONG, "agreement", "listed beside a concept of its kind"),
    "qualified": Signal(HEAVY, "agreement", "followed by the region that it is in"),
    "misplaced": Signal(-DECISIVE, "agreement", "followed by a region that it is not in"),
    "on_topic": Signal(SLIGHT, "learned", "the context fits its part of the taxonomy"),
    "judged_label": Signal(FAIR, "learned", "many varied judgments of this label"),
    "judged_context": Signal(DECISIVE, "learned", "it resembles judged spots"),
}
# `explain` adds the words that decided to these.
WORDED = ("name_sense", "medium", "context_sense")
WEIGHTS = {name: signal.weight for name, signal in SIGNALS.items()}
