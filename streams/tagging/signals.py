"""The default linker's signals: each one's weight in log-odds, its group, and the words that `explain` uses for it."""

from msgspec import Struct

Signals = dict[str, float]


class Signal(Struct, frozen=True):
    weight: float
    group: str
    reason: str


SIGNALS = {
    "label": Signal(1.3, "base", "a label of the concept"),
    "hand_picked": Signal(1.2, "base", "the taxonomy is small, so its concepts are expected"),
    "term": Signal(0.5, "base", "a subject term, written in any case"),
    "phrase": Signal(1.6, "form", "a name of several words"),
    "alias": Signal(-0.2, "form", "not the preferred label"),
    "shortened": Signal(-1.1, "form", "only a part of the name"),
    "respelled": Signal(-1.5, "form", "accents or capitals differ from the label"),
    "lower_case": Signal(-2.2, "form", "a name in lower case"),
    "code": Signal(-1.1, "form", "a short code, which can stand for many things"),
    "less_popular": Signal(-1.6, "popularity", "a namesake is more popular"),
    "inside_namesake": Signal(-1.8, "popularity", "it lies in a region of the same name"),
    "runner_up": Signal(-0.8, "popularity", "not the best-known concept of this name"),
    "undescribed": Signal(-0.6, "popularity", "the taxonomy knows little about it"),
    "obscure": Signal(-0.5, "popularity", "far down the taxonomy by popularity"),
    "overshadowed": Signal(-0.55, "popularity", "the word is more common than this concept would make it"),
    "title_of_work": Signal(-0.4, "ordinary words", "works are often titled with words that mean something else"),
    "ordinary": Signal(-0.3, "ordinary words", "also an ordinary word or phrase"),
    "ordinary_phrase": Signal(-0.6, "ordinary words", "made of ordinary words"),
    "ordinary_obscure": Signal(-0.7, "ordinary words", "an ordinary word, and a little-known concept"),
    "function_word": Signal(-3.0, "ordinary words", "a very common word, or a date"),
    "capital_by_position": Signal(-2.9, "ordinary words", "the capital may come from its place in a sentence or title"),
    "lower_on_page": Signal(-1.2, "ordinary words", "the page also uses it as an ordinary word"),
    "subject": Signal(2.0, "ordinary words", "used as a name is, before a verb or a possessive"),
    "personal_name": Signal(-0.8, "personal names", "also a common personal name"),
    "lone_name": Signal(-0.7, "personal names", "one word of a person's name"),
    "in_personal_name": Signal(-4.5, "personal names", "part of a person's name"),
    "name_elsewhere": Signal(-3.2, "personal names", "part of a person's name elsewhere on the page"),
    "joined_left": Signal(-2.4, "longer names", "the end of a longer capitalised name"),
    "joined_right": Signal(-3.1, "longer names", "the start of a longer capitalised name"),
    "joined_by_of": Signal(-1.8, "longer names", "joined to another capitalised word by 'of'"),
    "joined_elsewhere": Signal(-1.5, "longer names", "part of a longer name elsewhere on the page"),
    "in_address": Signal(-4.0, "longer names", "part of an address, a file name or code"),
    "after_preposition": Signal(1.0, "context", "a place after a word such as 'in'"),
    "region_code": Signal(4.0, "context", "a region's code after a name and a comma"),
    "borrowed": Signal(-1.5, "context", "in quotes or before a number, as when a thing is named after it"),
    "quoted": Signal(2.0, "context", "a title in quotes or before a year"),
    "described_nearby": Signal(1.0, "descriptions", "words of its description or classes are close by"),
    "described_on_page": Signal(0.4, "descriptions", "words of its description or classes are on the page"),
    "required_word": Signal(6.0, "rules", "a word that it requires is close by"),
    "introduced": Signal(3.2, "short names", "the page gives the concept's full name"),
    "other_name": Signal(0.5, "short names", "the page also calls the concept by another name"),
    "related": Signal(1.2, "agreement", "related concepts are on the page"),
    "in_list": Signal(1.5, "agreement", "listed beside a concept of its kind"),
    "qualified": Signal(2.5, "agreement", "followed by the region that it is in"),
    "misplaced": Signal(-4.0, "agreement", "followed by a region that it is not in"),
    "on_topic": Signal(0.3, "learned", "the context fits its part of the taxonomy"),
    "judged_label": Signal(1.0, "learned", "judgments of this label elsewhere"),
    "judged_context": Signal(1.0, "learned", "the context resembles judged ones"),
}
WEIGHTS = {name: signal.weight for name, signal in SIGNALS.items()}
