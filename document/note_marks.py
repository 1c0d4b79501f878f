"""Raised marks that are no part of the word beside them, such as the number of a footnote."""

import re

_NUMBERS = re.compile(r"\d{1,3}(?: ?[,–-] ?\d{1,3})*[,)]?")
_LETTERS = re.compile(r"[a-z]|[ivx]{2,4}")
_LAST_WORD = re.compile(r"[\w-]*\w\Z")
_FIRST_WORD = re.compile(r"[^\W\d_]{3}")
_LONGEST_WORD = 40
_SHORTEST_NAME = 3  # letters; what is shorter is a symbol or a unit


def follows_as_mark(before: str, raised: str) -> bool:
    """Whether `raised` is a mark on the word that ends `before`. It is not in m², CO², 10³, 1st or XIXe."""
    if not (word := _LAST_WORD.search(before[-_LONGEST_WORD:])):
        return False
    letters = sum(map(str.isalpha, word[0]))
    if _NUMBERS.fullmatch(raised):
        return letters >= _SHORTEST_NAME or (letters == 2 and raised not in ("2", "3"))
    if _LETTERS.fullmatch(raised):
        return letters >= _SHORTEST_NAME and bool(word[0].strip("IVXLC"))
    return raised in ("TM", "SM")


def leads_as_mark(raised: str, after: str) -> bool:
    """Whether `raised` is the number that opens a note. It is not in ¹⁴C."""
    return bool(_NUMBERS.fullmatch(raised) and _FIRST_WORD.match(after))
