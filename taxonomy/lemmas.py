"""Lemmas from simplemma's dictionaries and stems from Snowball. A dictionary is loaded when it is first asked."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from ..schemas.loading import loading

if TYPE_CHECKING:
    from simplemma.strategies import DefaultStrategy

_DICTIONARY = {"no": "nb", "hr": "hbs", "bs": "hbs", "sr": "hbs", "sh": "hbs"}
_STEMMER = {"nb": "no", "nn": "no", "hr": "sr", "bs": "sr", "sh": "sr", "ms": "id"}
_LONGEST_WORD = 60


@cache
def has_dictionary(language: str) -> bool:
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return _DICTIONARY.get(language, language) in SUPPORTED_LANGUAGES


@lru_cache(maxsize=1 << 17)
def lemma(word: str, language: str) -> str | None:
    """None if neither the dictionary nor the language's rules know the word."""
    if not has_dictionary(language) or not 0 < len(word) <= _LONGEST_WORD:
        return None
    return _lemmatiser(language).get_lemma(word, _DICTIONARY.get(language, language))


@lru_cache(maxsize=1 << 17)
def is_listed(word: str, language: str) -> bool:
    """Whether the dictionary has the word in just this case."""
    code = _DICTIONARY.get(language, language)
    return has_dictionary(language) and _lemmatiser(language).is_dictionary_member(word, code)


def stem(word: str, language: str) -> str:
    """Of a word in lower case, which stays as it is in a language that has no stemmer."""
    return _stemmer(language)(word)


@cache
def _lemmatiser(language: str) -> "DefaultStrategy":
    with loading():
        from simplemma.strategies import DefaultStrategy

        # As a hash table Finnish takes 430 MB, and packed 50. English is small, and asked most.
        strategy = DefaultStrategy(low_memory=language != "en")
        strategy.is_dictionary_member("a", _DICTIONARY.get(language, language))
    return strategy


@cache
def _stemmer(language: str) -> Callable[[str], str]:
    from Stemmer import Stemmer

    try:
        return Stemmer(_STEMMER.get(language, language), 0).stemWord
    except KeyError:
        return str
