"""Names and acronym definitions in running text, by their shape and by how their words are generally used."""

import re
from collections.abc import Iterator

from ..streams.stages.tagging.surroundings import ROLES
from ..taxonomy.words import GIVEN_NAME, IN_DICTIONARY, WORD, ordinariness, skeleton, usage

_TOKEN = re.compile(r"\w+(?:[.&'’-](?!s\b)\w+)*\+{0,2}")
_BRACKETED = re.compile(r" \([\"“]?([A-Z][A-Za-z&]{0,6}[A-Z])s?[\"”]?\)")
_SPELLED_OUT = re.compile(r"\b([A-Z][A-Za-z&]{0,6}[A-Z])s? \((\w[\w &'’-]{4,80})\)")
_NAME = re.compile(r"(?:[^\W\d_]|\d[^\W\d_]{2})[\w.&'’+ -]*")
_NUMERAL_OR_PLURAL = re.compile("[IVX]+|[A-Z]+s")
_NATIONALITY = re.compile("[A-Z][a-z]+(?:[ei]an|ican|ese|ish)s?")
_CONTRACTION = re.compile(r"['’](?:m|d|t|ll|re|ve)$", re.IGNORECASE)
_JOINERS = frozenset(("of", "de", "del", "da", "van", "von", "&"))
_MINOR_WORDS = frozenset(("of", "and", "for", "the", "on", "in", "to", "a", "as", "de", "du", "des", "für", "und"))
_LONGEST_NAME = 5
_LONGEST_EXPANSION = 120


def names_in(line: str, language: str) -> Iterator[tuple[int, int, bool]]:
    """Each run of capitalised words in prose, and whether it opens a sentence, where a capital proves nothing."""
    tokens = list(_TOKEN.finditer(line))
    # In headings and menus, every word has a capital.
    if 4 * sum(token[0].islower() and token[0] not in _MINOR_WORDS for token in tokens) < len(tokens):
        return
    run: list[re.Match[str]] = []
    for token in [*tokens, None]:
        continues = bool(run and token and line[run[-1].end() : token.start()] in (" ", "\u00a0", " & "))
        if token and continues and (_is_capitalised(token[0]) or token[0] in _JOINERS):
            run.append(token)
            continue
        if run and (name := _trimmed(run, line, language)):
            yield name
        run = [token] if token and _is_capitalised(token[0]) else []


def is_distinctive(name: str, language: str) -> bool:
    """Whether a taxonomy could use this label without matching everyday words, or anyone called Sarah."""
    if len(name) < 3 or not _NAME.fullmatch(name) or _NUMERAL_OR_PLURAL.fullmatch(name) or name in ROLES:
        return False
    words = WORD.findall(name)
    if any(usage(word).is_date or usage(word.removesuffix("s")).is_date for word in words):
        return False
    if _NATIONALITY.fullmatch(words[-1]) and usage(words[-1]).zipf >= 3.5:
        return False
    if " " in name:
        return not (name.isupper() and ordinariness(name) > 0.5)
    if "-" in name and words[-1].islower():  # "AI-powered"
        return False
    known = usage(name, language)
    if name.istitle() and known.flags & GIVEN_NAME:
        return False
    return ordinariness(name, language) < 0.5 and not (known.flags & IN_DICTIONARY and known.ordinary > 0.3)


def is_name_alone(text: str, language: str) -> bool:
    """Whether text with no sentence around it is a name, as "Read More" is not."""
    words = text.split()
    has_shape = len(words) <= _LONGEST_NAME and all(_is_capitalised(word) or word in _JOINERS for word in words)
    return has_shape and is_distinctive(text, language) and ordinariness(words[0], language) < 0.5


def definitions_in(line: str) -> Iterator[tuple[str, int, int]]:
    """Each acronym, with the span of its long form: "Long Form (LF)" or "LF (Long Form)"."""
    for bracket in _BRACKETED.finditer(line):
        words = list(WORD.finditer(line, max(0, bracket.start() - _LONGEST_EXPANSION), bracket.start()))
        for first in reversed(words[-2 * len(bracket[1]) :]):
            if _abbreviates(bracket[1], line[first.start() : bracket.start()]):
                yield bracket[1], first.start(), bracket.start()
                break
    for spelled in _SPELLED_OUT.finditer(line):
        if _abbreviates(spelled[1], spelled[2]):
            yield spelled[1], *spelled.span(2)


def _abbreviates(acronym: str, phrase: str) -> bool:
    words = WORD.findall(phrase.replace("'s", "").replace("’s", ""))
    if len(words) < 2 or not _NAME.fullmatch(phrase) or ". " in phrase or words[0] in _MINOR_WORDS:
        return False
    major = [word for word in words if word.lower() not in _MINOR_WORDS]
    spellings = (
        "".join(word[0] for word in words),
        "".join(word[0] for word in major),
        "".join(word[0] + "".join(filter(str.isupper, word[1:])) for word in major),  # "HyperText"
    )
    return skeleton(acronym) in map(skeleton, spellings)


def _is_capitalised(word: str) -> bool:
    return word != word.lower() and not word[0].isdigit() and word != "I" and not _CONTRACTION.search(word)


def _trimmed(run: list[re.Match[str]], line: str, language: str) -> tuple[int, int, bool] | None:
    before = line[max(0, run[0].start() - 4) : run[0].start()]
    if before.endswith(("/", "@", "#", "$", "<", "=", "\\")):
        return None
    opens_sentence = not (before.endswith(" ") and (before[-2:-1].isalnum() or before[-2:-1] == ","))
    words = [token[0] for token in run]
    first, last = 0, len(run) - 1
    while first <= last and (
        words[first] in ROLES or words[first] in _JOINERS or _is_function_word(words[first], language)
    ):
        first += 1
    while last >= first and (words[last] in _JOINERS or _is_function_word(words[last], language)):
        last -= 1
    if not 0 <= last - first < _LONGEST_NAME:
        return None
    return run[first].start(), run[last].end(), opens_sentence and first == 0


def _is_function_word(word: str, language: str) -> bool:
    known = usage(word, language)
    return known.zipf >= 6 and known.ordinary > 0.8 and word not in ("New", "One", "US", "IT", "WHO")
