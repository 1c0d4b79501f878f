"""From a heading as cataloguers write it to the words that running text has."""

import re

# "P.04.01 ", "1.05 ", "2826 ", "C10 - " and "[A1] ", but not "3M Company", "20th century" or "1984 Olympics".
_NOTATION = re.compile(r"(?:\[[\w.]+\]|[A-Z]{0,2}\d*(?:\.\d+)+\.?|0\d+|[A-Z]{0,2}\d+ ?[-–:]) +(?=[^\W\d])")
_QUALIFIER = re.compile(r" (?:\([^()]*\)|\[[^\[\]]*\]|<[^<>]*>)$")
_LIFE_DATES = re.compile(r", (?:b\. |d\. |ca\. )?\d{3,4}\??(?:[-–](?:\d{3,4})?\??)?\.?$")
_NOT_INVERTED = re.compile(r"\b(?:and|or|und|oder|et|ou|y|e|ja|och|etc|Inc|Ltd|LLC|Jr|Sr)\b|&")


def without_notation(heading: str) -> str:
    notation = _NOTATION.match(heading)
    return heading[notation.end() :] if notation else heading


def plain_heading(heading: str) -> str:
    """Without underscores, a qualifier in brackets or a person's dates."""
    return _LIFE_DATES.sub("", _QUALIFIER.sub("", heading.replace("_", " ").strip()))


def uninverted(heading: str) -> str | None:
    """ "Myotonic Dystrophy" for "Dystrophy, Myotonic". A list such as "Oil, gas and coal" is not inverted."""
    parts = heading.split(", ")
    return " ".join(reversed(parts)) if 2 <= len(parts) <= 3 and not _NOT_INVERTED.search(heading) else None


def is_acronym(word: str) -> bool:
    """Whether the word has a capital after its first letter, as "DNA", "mRNA" and "eBay" do."""
    return word[1:] != word[1:].lower()
