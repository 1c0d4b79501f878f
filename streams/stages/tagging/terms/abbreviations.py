"""Abbreviations that a page defines, as in "myotonic dystrophy (DM)"."""

import re
from collections.abc import Iterator

from .....taxonomy.taxonomy import Concept
from .....taxonomy.words import WORD, skeleton, usage
from .terms import Match, Terms

_BRACKETED = re.compile(r" \( ?(\w+(?:[-/&]\w+)?) ?[);,]")
_CLAUSE_END = re.compile(r".*(?:[\n;:()]|[.,] )", re.DOTALL)
_TAIL = re.compile(r"\)?[ -](\w+)")
_REACH = 120
_LONGEST, _MOST = 10, 200
_TAIL_WORDS = 2


class Abbreviations:
    """The first definition of each counts for the whole text."""

    def __init__(self, text: str) -> None:
        self._long_forms: dict[str, str] = {}
        self._heads: dict[str, str] = {}  # the last word of "von Hippel-Lindau (VHL) disease"
        for found in _BRACKETED.finditer(text):
            short = found[1].removesuffix("s")
            if 2 <= len(short) <= _LONGEST and not short.islower() and short not in self._long_forms:
                clause = _CLAUSE_END.sub("", text[max(found.start() - _REACH, 0) : found.start()], 1)
                if (long_form := _long_form(short, clause)) and len(self._long_forms) < _MOST:
                    self._long_forms[short] = long_form
                    if head := _TAIL.match(text, found.end()):
                        self._heads[short] = head[1]
        shorts = "|".join(map(re.escape, sorted(self._long_forms, key=len, reverse=True)))
        self._use = re.compile(rf"\b({shorts})s?\b\)?") if shorts else None

    def uses(self, text: str) -> Iterator[tuple[int, int]]:
        """The span of each use, alone and with the next words: "ES", and "ES cells"."""
        for use in self._use.finditer(text) if self._use else ():
            start, end = use.start(), use.end() - use[0].endswith(")")
            yield start, end
            if text.endswith(definition := f"{self._long_forms[use[1]]} (", 0, start):
                start -= len(definition)
            for _ in range(_TAIL_WORDS):
                if tail := _TAIL.match(text, end):
                    yield start, (end := tail.end())

    def spelled_out(self, surface: str) -> tuple[str, ...]:
        """What the surface may be in full, likeliest first. It is nothing unless it holds an abbreviation."""
        if not self._use or not (use := self._use.search(surface)):
            return ()
        before, after, long_form = surface[: use.start()], surface[use.end() :], self._long_forms[use[1]]
        if before:
            return (before[:-2] + after,) if before.endswith(" (") else ()
        return (
            (long_form + after,)
            if after or use[1] not in self._heads
            else (long_form, f"{long_form} {self._heads[use[1]]}")
        )


def spelled_out_matches(long_forms: tuple[str, ...], terms: Terms, language: str) -> list[Match]:
    return next(filter(None, (terms.matches(long_form, language) for long_form in long_forms)), [])


def shares_a_word(long_form: str, concept: Concept) -> bool:
    """Whether the long form may be the concept's. One that has nothing but acronyms for labels may have any."""
    theirs = {word[:5] for label in concept.labels if not label.isupper() for word in WORD.findall(label.lower())}
    ours = {word[:5] for word in WORD.findall(long_form.lower()) if usage(word).information}
    return not theirs or len(ours & theirs) > len(ours) / 2


def _long_form(short: str, clause: str) -> str | None:
    """The clause's last words whose initials are the letters in any order, or the fewest that hold them in order."""
    letters = "".join(filter(str.isalpha, skeleton(short)))
    words = list(WORD.finditer(clause))[-min(len(letters) + 5, 2 * len(letters) + 1) :]
    words = [word for word in words if word[0] != "s"]
    if not letters or not words:
        return None
    if sorted(skeleton(word[0])[:1] for word in words[-len(letters) :]) == sorted(letters):
        return clause[words[-len(letters)].start() :]
    for word in reversed(words):
        long_form = clause[word.start() :]
        rest = iter(skeleton(long_form))
        if next(rest, "") == letters[0] and all(letter in rest for letter in letters[1:]):
            return long_form if len(long_form) > len(short) + 2 else None
    return None
