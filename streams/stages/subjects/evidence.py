"""What a page shows of each concept that it may be about."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from ....schemas.linking import Mention
from ....schemas.records import Annotation
from .loose_matches import LooseMatch, LooseMatcher, LooseReading

# What a sentence with a loose match counts for, beside a mention: one of several words, and one of a single word.
_LOOSE_PHRASE, _LOOSE_WORD = 0.3, 0.15
_OPENING_CHARACTERS = 300
# A subject comes once in this many characters, or often enough for a text of any length. Writers repeat a name, but
# vary their words.
_CHARACTERS_PER_NAME, _CHARACTERS_PER_TERM, _ENOUGH_MENTIONS = 3000, 15_000, 4


@dataclass
class Evidence:
    """A concept's mentions and loose matches on one page."""

    mentions: list[Mention] = field(default_factory=list)
    loose: list[LooseMatch] = field(default_factory=list)
    is_in_title: bool = False

    @property
    def count(self) -> float:
        """A mention is a loose match too, and counts once."""
        sentences = {match.start: _LOOSE_PHRASE if len(match.term.stems) > 1 else _LOOSE_WORD for match in self.loose}
        return len(self.mentions) + sum(sorted(sentences.values(), reverse=True)[len(self.mentions) :])

    @property
    def first(self) -> int:
        return min(each[0].start for each in (self.mentions, self.loose) if each)

    @property
    def last(self) -> int:
        return max(each[-1].start for each in (self.mentions, self.loose) if each)

    def is_passing(self, length: int, is_term: bool) -> bool:
        """Whether a text of this `length` only touches on the concept. A name that comes once, and late, always is."""
        if self.is_in_title:
            return False
        needed = length / _CHARACTERS_PER_TERM if is_term else max(length / _CHARACTERS_PER_NAME, 2)
        return self.count + (self.first < _OPENING_CHARACTERS) < min(needed, _ENOUGH_MENTIONS)


def gather(page: Annotation, matcher: LooseMatcher, ruled: Collection[str]) -> tuple[dict[str, Evidence], LooseReading]:
    """By IRI. A concept that the user has `ruled` on needs a mention, or a loose match could undo the user's word."""
    found: dict[str, Evidence] = {}
    for mention in page.mentions:
        found.setdefault(mention.iri, Evidence()).mentions.append(mention)
    language = matcher.language_of(page.text, page.lang)
    reading = matcher.read(page.text, language)
    # Words that a mention accounts for suggest nothing else: "marketing" is no sign of "Markets".
    taken = {match.term.stems for iri in found for match in reading.matches.get(iri, ())}
    for iri, matches in sorted(reading.matches.items()):
        if iri not in found:
            # A word that the linker saw and left unlinked has another sense.
            terms = {match.term for match in matches} if iri not in ruled else ()
            terms = {term for term in terms if term.stems not in taken and not matcher.was_spotted(term, reading)}
            matches = [match for match in matches if match.term in terms]
        if matches:
            found.setdefault(iri, Evidence()).loose = matches
    if title := (page.title or "").casefold():
        loosely = matcher.read(page.title or "", language).matches
        for iri, evidence in found.items():
            names = {page.text[mention.start : mention.end].casefold() for mention in evidence.mentions}
            is_loosely_there = any(names or len(match.term.stems) > 1 for match in loosely.get(iri, ()))
            evidence.is_in_title = is_loosely_there or any(name in title and _has_word(title, name) for name in names)
    return found, reading


def _has_word(text: str, word: str) -> bool:
    return re.search(rf"(?<![a-z]){re.escape(word)}(?![a-z])", text) is not None
