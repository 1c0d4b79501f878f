"""How words are used in general text: how often, how often in lower case, and whether as a name.

benchmarks/linking_words.py builds the tables, and data/CREDITS.txt names their sources.
"""

import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path

from msgspec import Struct

from .packing import unpack

WORDS_FORMAT = 1
LANGUAGES = ("en", "de", "es", "fr", "it", "nl", "pt", "sv")
GIVEN_NAME, SURNAME, PLACE, IN_DICTIONARY = 1, 2, 4, 8
WORD = re.compile(r"[^\W_]+")

# Capitalised in English without being anyone's name.
_CALENDAR = re.compile(
    "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|(nov|dec)(ember)?"
    "|(mon|tues|wednes|thurs|fri|satur|sun)day|mon|tue|wed|thu|fri|sat|christmas|easter|halloween|thanksgiving|i"
)


class Usage(Struct, frozen=True, gc=False):
    """`zipf` is log10 of the uses in a billion words. `ordinary` runs from 0 (only a name) to 1 (an everyday word)."""

    zipf: float
    lower_share: float
    flags: int
    ordinary: float
    is_date: bool = False

    @property
    def is_name(self) -> bool:
        """Whether the table has the word, and nearly always with a capital."""
        return self.zipf > 0 and self.lower_share < 0.3

    @property
    def information(self) -> float:
        """How much the word says about a topic: 0 for the commonest words, and 1 for all that are not frequent."""
        return min((6.0 - self.zipf) / 1.5, 1) if self.zipf < 5.7 else 0


def encode(zipf: float, lower_share: float, flags: int) -> int:
    return round(zipf * 4) << 8 | round(lower_share * 15) << 4 | flags


def decode(code: int) -> Usage:
    zipf, lower_share, flags = (code >> 8) / 4, (code >> 4 & 15) / 15, code & 15
    # The corpus is informal, so even plain names are in lower case a quarter of the time.
    ordinary = min(max((lower_share - 0.25) / 0.55, 0), 1)
    if not flags & IN_DICTIONARY:
        ordinary *= 0.4
    elif zipf >= 5.25:
        ordinary = max(ordinary, min(lower_share * 2, 1))  # "However" mostly opens sentences
    return Usage(zipf, lower_share, flags, ordinary)


@lru_cache(maxsize=1 << 16)
def usage(word: str, language: str = "en") -> Usage:
    """English stands in for a language without a table, and for words that another language's table lacks."""
    word = word.lower()
    if _CALENDAR.fullmatch(word):
        return Usage(5.0, 1.0, IN_DICTIONARY, 1.0, is_date=True)
    return decode(_table(table_language(language)).get(word) or _table("en").get(word, 0))


def skeleton(text: str) -> str:
    """Letters and digits alone, without case or accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def ordinariness(phrase: str, language: str = "en") -> float:
    """A phrase is as ordinary as its least ordinary word."""
    words = [word for word in WORD.findall(phrase) if not word.isdigit()]
    return min((usage(word, language).ordinary for word in words), default=1.0)


@cache
def everyday_words(language: str) -> frozenset[str]:
    """Those used once in a million words or more, less names. A language without a table has none."""
    table = _table(language) if language in LANGUAGES else {}
    usages = {code: decode(code) for code in set(table.values())}
    # The English table also lists names, and its dictionary lacks words such as "the".
    kept = {c for c, u in usages.items() if u.zipf >= (3 if language != "en" or u.flags & IN_DICTIONARY else 5.5)}
    return frozenset(word for word, code in table.items() if code in kept)


def table_language(tag: str | None) -> str:
    language = (tag or "")[:2].lower()
    return language if language in LANGUAGES else "en"


def table_path(language: str) -> Path:
    return Path(__file__).parent / "data" / f"words-{language}.bin"


@cache
def _table(language: str) -> dict[str, int]:
    words, codes = unpack(table_path(language).read_bytes(), "word table", WORDS_FORMAT, tuple[str, list[int]])
    return dict(zip(words.split(" "), codes, strict=True))
