"""Labels inside the compounds of German and Dutch: "Klimaschutz" in "Klimaschutzgesetz"."""

from collections.abc import Container, Iterator

from .....taxonomy.lemmas import is_listed
from .....taxonomy.words import usage

COMPOUNDING = ("de", "nl")

_SHORTEST_LABEL, _SHORTEST_REST, _LONGEST_WORD = 5, 4, 50
_JOINTS = ("", "s", "n", "e", "en", "es")
# They make a new word, although the dictionaries list them as words.
_AFFIXES = frozenset(
    "schaft schaften schap schappen haft heid loos lijk lijke baar bare ling linge ster sters erin innen"  # noqa: SIM905
    " unter über gegen nach haupt onder over tegen hoofd".split()
)
_EVERYDAY_ZIPF = 4.25  # so common a compound has a meaning of its own


def compound_parts(word: str, language: str, labels: Container[str]) -> list[str]:
    """The longest of the lower-case `labels` that the word is made of, together with other words."""
    if not _SHORTEST_LABEL + _SHORTEST_REST <= len(word) <= _LONGEST_WORD or (language == "de" and word[0].islower()):
        return []
    found = list(_parts(word.lower(), language, labels))
    if not found or usage(word, language).zipf >= _EVERYDAY_ZIPF:
        return []
    return [max(found, key=len)]


def _parts(word: str, language: str, labels: Container[str]) -> Iterator[str]:
    for start in (0, *range(_SHORTEST_REST, len(word) - _SHORTEST_LABEL + 1)):
        for end in range(start + _SHORTEST_LABEL, len(word) + 1):
            if (part := word[start:end]) in labels and part != word:
                before, after = word[:start], word[end:]
                heads = (after.removeprefix(joint) for joint in _JOINTS)
                modifiers = (before.removesuffix(joint) for joint in _JOINTS)
                if (not before or any(_is_word(each, language) for each in modifiers)) and (
                    (before and after in _JOINTS) or any(_is_word(each, language) for each in heads)
                ):
                    yield part


def _is_word(part: str, language: str) -> bool:
    written = part.capitalize() if language == "de" else part  # a noun
    return len(part) >= _SHORTEST_REST and part not in _AFFIXES and is_listed(written, language)
