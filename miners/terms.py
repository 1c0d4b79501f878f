"""Words and phrases that the pages use much more than general text does, and that are linked to nothing."""

import re
from array import array
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from math import log, log10

import numpy as np

from ..document.language import TextLanguages
from ..streams.stages.tagging.senses.meanings import meanings, ramp
from ..streams.stages.tagging.terms.inflection import singular
from ..taxonomy.lemmas import is_listed
from ..taxonomy.words import LANGUAGES, usage
from .corpus import Line, Source
from .evidence import Tally
from .grammar import Grammar, grammar

# A word, or else whatever ends a phrase: punctuation, a number, an address or code.
_TOKEN = re.compile(
    r"(?<![\w./\\=$<-])([^\W\d_]\w*(?:-\w+)*)(?:['’](?!(?:t|s|ll|re|ve)\b)|(?![\w/\\=(>'’]|[.:-]\w|-))|\S+"
)
LONGEST_TERM = 4  # words
_FUNCTION_WORD_ZIPF = 5.9
_EVERYDAY_ZIPF, _RARE_ZIPF = 5.0, 2.0
_LEAST_EXCESS, _MOST_EXCESS = 0.5, 3.0  # in powers of ten over general text
# As shares of a candidate's uses.
_NOUN_SHARE, _WHOLE_SHARE = 0.08, 0.7
_NESTED = 0.8
_NO_NOUN = re.compile(r"\w\w(?:[^e]ed|[^bpi]ly|ous)$")
_SHORTEST_NAME, _LONGEST_BRAND = 3, 8  # characters
_LEAST_PROSE = 6  # words in a line
_MOST_USES_KEPT = 30
_REACH = 80  # characters

Key = tuple[str, ...]
"""A language, and a term's words without their inflections."""


@dataclass(slots=True)
class Term:
    """The uses of one candidate. Those that are `linked` to a concept are in no other count."""

    tally: Tally = field(default_factory=Tally)
    spellings: Counter[str] = field(default_factory=Counter)
    first_uses: dict[tuple[str, bool], tuple[str, str, int, int]] = field(default_factory=dict)
    """The page, the line and the span in it, by spelling and by whether it is a noun there."""
    linked: int = 0
    as_noun: int = 0
    as_verb: int = 0
    whole: int = 0
    """How often it ended where the noun phrase did."""
    contexts: list[str] = field(default_factory=list)
    score: float = 0
    """How strongly the pages say that it is a term of their field."""
    rarity: float = 0
    """0 for an everyday word, and 1 for one that general text has seldom, and far less than the pages."""

    @property
    def name(self) -> str:
        """The commonest spelling, in lower case if the pages often have that."""
        name = self.spellings.most_common(1)[0][0]
        lower = name[0].lower() + name[1:]
        return lower if 3 * self.spellings[lower] >= self.spellings[name] else name


class Terms:
    """Reads the pages twice, so that only the candidates on enough pages are kept in full."""

    def __init__(self) -> None:
        self._prose: list[tuple[str, str, str, list[tuple[int, int]]]] = []
        self._hashes = array("q")
        self._words: Counter[str] = Counter()
        """By language."""

    def read(self, source: Source, expected: list[str]) -> None:
        page, keys = source.page, set[int]()
        languages = TextLanguages(page.text, page.lang, [*filter(None, expected), "en"])
        for line in source.lines:
            text, language = page.text[line.start : line.end], languages.at(line.start) or "en"
            if (count := text.count(" ") + 1) >= _LEAST_PROSE:
                self._words[language] += count
                self._prose.append((page.url, text, language, _spans(line)))
                keys.update(hash(key) for key, *_ in _candidates(text, language))
        self._hashes.extend(keys)

    def _on_pages(self, least: int) -> dict[Key, Term]:
        hashes, counts = np.unique(np.asarray(self._hashes), return_counts=True)
        frequent, terms = set(hashes[counts >= least].tolist()), defaultdict[Key, Term](Term)
        for url, text, language, mentions in self._prose:
            for key, start, end, is_noun, is_verb, is_whole in _candidates(text, language):
                if hash(key) not in frequent:
                    continue
                term, place = terms[key], bisect_right(mentions, (start, len(text)))
                if place and mentions[place - 1][1] >= end:
                    term.linked += mentions[place - 1] == (start, end)
                    continue
                term.tally.add(url, text, start, end)
                term.spellings[spelling := text[start:end]] += 1
                term.first_uses.setdefault((spelling, is_noun), (url, text, start, end))
                term.as_noun += is_noun
                term.as_verb += is_verb
                term.whole += is_whole
                if len(term.contexts) < min(term.tally.pages, _MOST_USES_KEPT):
                    term.contexts.append(text[max(0, start - _REACH) : end + _REACH])
        return {key: term for key, term in terms.items() if term.tally.pages >= least}

    def scored(self, least_pages: int) -> dict[Key, Term]:
        """The candidates that are nouns of these pages' field, with their scores."""
        terms, longer = self._on_pages(least_pages), Counter[Key]()
        for key, term in terms.items():
            for part in (key[:1] + key[2:], key[:-1], key[:-2] if key[-2] in grammar(key[0]).joiners else key[:1]):
                longer[part] = max(longer[part], term.tally.mentions * _is_noun_phrase(key, term))
        scored = {}
        for key, term in terms.items():
            language, uses, is_phrase = key[0], term.tally.mentions, " " in term.name
            excess = log10(uses / self._words[language]) + 9 - _general_zipf_of(key, term)
            if excess < _LEAST_EXCESS or longer[key] > _NESTED * uses or not _is_noun_phrase(key, term):
                continue
            # A name that the pages mostly use alone makes no term of the word beside it, as in "Debian system".
            names = (terms.get(key_of(word, language)) for word in term.name.split() if word.istitle())
            has_name = is_phrase and language != "de" and any(each and each.whole > 2 * uses for each in names)
            term.score = 0.6 * log(uses) + min(excess, _MOST_EXCESS) + 2 * min(term.as_noun / uses, 0.3)
            term.score -= 2 * has_name + 0.8 * is_phrase + 1.2 * _is_like_a_name(key, term)
            zipf = min(general_zipf(word, language) for word in key[1:]) - is_phrase
            term.rarity = ramp(-zipf, (-_EVERYDAY_ZIPF, 1 - _EVERYDAY_ZIPF)) * ramp(excess, (0, _MOST_EXCESS / 2))
            scored[key] = term
        return scored


def _is_like_a_name(key: Key, term: Term) -> bool:
    """One short word that has a capital or is in no dictionary, and never stands in the plural, as "dpkg" does not."""
    name, is_inflected = term.name, len(set(map(str.lower, term.spellings))) > 1
    if " " in name or is_inflected or len(name) > _LONGEST_BRAND or name.isupper():
        return False
    return not is_listed(name, key[0]) or (name.istitle() and key[0] != "de")


def _is_noun_phrase(key: Key, term: Term) -> bool:
    name, uses = term.name, term.tally.mentions
    if len(name) < _SHORTEST_NAME or (key[0] == "en" and _NO_NOUN.search(name)) or (key[0] == "de" and name.islower()):
        return False
    # A rare word needs no article to show that it is a noun.
    is_rare = min(general_zipf(word, key[0]) for word in key[1:]) < _EVERYDAY_ZIPF - 1
    is_noun = term.as_noun >= _NOUN_SHARE * uses or (is_rare and term.whole >= _WHOLE_SHARE * uses)
    return is_noun and term.as_verb <= term.as_noun


def _general_zipf_of(key: Key, term: Term) -> float:
    """A phrase is rarer than its rarest word, the more so the rarer its other words are."""
    language, words = key[0], [word for word in key[1:] if word not in grammar(key[0]).joiners]
    zipfs = sorted(max(general_zipf(word, language), _RARE_ZIPF) for word in words)
    if len(words) == 1:
        return max(zipfs[0], general_zipf(term.name, language))
    return max(zipfs[0] - sum(min(1.5, (7 - zipf) / 2) for zipf in zipfs[1:]), _RARE_ZIPF)


def key_of(label: str, language: str) -> Key:
    return language, *(_folded(word, language)[0] for word in re.findall(r"\w+(?:-\w+)*", label))


@lru_cache(maxsize=1 << 17)
def general_zipf(word: str, language: str) -> float:
    table = meanings(language)
    zipf = float(table.zipfs[table.rows([word])[0]])
    return max(zipf, usage(word, language).zipf) if language in LANGUAGES else zipf


def _spans(line: Line) -> list[tuple[int, int]]:
    return [(mention.start - line.start, mention.end - line.start) for mention in line.mentions]


@lru_cache(maxsize=1 << 17)
def _folded(word: str, language: str) -> tuple[str, bool]:
    """The word as it stands in a key, and whether a term may have it."""
    lower = word.lower()
    is_little = lower in grammar(language).little_words or general_zipf(lower, language) > _FUNCTION_WORD_ZIPF
    return (lower, False) if is_little else (singular(word, language), True)


def _candidates(text: str, language: str) -> Iterator[tuple[Key, int, int, bool, bool, bool]]:
    """Each run of up to four words that has no little word but a joiner, with what its neighbours say of it."""
    rules, tokens = grammar(language), list(_TOKEN.finditer(text))
    folded = [_folded(token[1], language) if token[1] else ("", False) for token in tokens] + [("", False)]
    opener = ""
    for first, (word, is_content) in enumerate(folded):
        if not is_content:
            opener = word
            continue
        before, key = folded[first - 1][0], (language,)
        for last in range(first, min(first + LONGEST_TERM, len(tokens))):
            key += (folded[last][0],)
            if folded[last][1]:
                signs = _signs(rules, opener, before, *folded[last + 1])
                yield key, tokens[first].start(1), tokens[last].end(1), *signs
            elif folded[last][0] not in rules.joiners or not folded[last - 1][1]:
                break


def _signs(rules: Grammar, opener: str, before: str, after: str, goes_on: bool) -> tuple[bool, bool, bool]:
    """Whether a run is used as a noun, as a verb, and whole. `opener` is the little word before its phrase."""
    if rules.is_head_first:
        return before in rules.determiners, before in rules.before_verbs, before == opener
    is_verb = before in rules.before_verbs or after in rules.determiners
    is_opened = opener in rules.determiners or opener in rules.prepositions or not rules.determiners
    return is_opened and not goes_on and not is_verb, is_verb, not goes_on
