"""The language of a page and of its paragraphs, as the primary subtag of a BCP 47 tag."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

import turbohtml

from ..taxonomy.languages import detect_language, is_detectable, language_group, primary_language

_SAMPLE = 2000
_FEWEST_LATIN = 60
_PARAGRAPH = re.compile(r"^.{30,}", re.MULTILINE)
_LONG_PARAGRAPH = 200
_PARAGRAPH_SAMPLE = 400


def declared_language(tree: turbohtml.Document) -> str | None:
    root = tree.root
    tag = None if root is None else root.attr("lang") or root.attr("xml:lang")
    if not tag and (meta := tree.select_one("meta[http-equiv=content-language i]")):
        tag = meta.attr("content")
    return primary_language(tag) or None


def detected_language(text: str) -> str | None:
    """None where the text is too short or too mixed to tell."""
    if len(text) < _FEWEST_LATIN and all(character < "\u0250" or not character.isalpha() for character in text):
        return None  # a line or two in a script that many languages share is often guessed wrong
    return detect_language(text[:_SAMPLE]) or None


class TextLanguages:
    """The language at each place of a text: what the text clearly is, or else what its page declares.

    `expected` are the languages that the caller has terms in. Without any, paragraphs are not told apart. Languages
    are given by their `language_group`, and "" is an unknown one.
    """

    def __init__(self, text: str, declared: str | None = None, expected: Sequence[str] = ()) -> None:
        declared = language_group(primary_language(declared))
        self.main = _main_language(text, declared, expected)
        self._length = len(text)
        self._starts, self._languages = [0], [self.main]
        likely = {"en", declared, *expected}
        for paragraph in _PARAGRAPH.finditer(text) if expected and "\n" in text else ():
            language = _language(paragraph[0][:_PARAGRAPH_SAMPLE], self.main, expected) or self.main
            if language != self.main and (language in likely or len(paragraph[0]) >= _LONG_PARAGRAPH):
                self._starts += paragraph.span()
                self._languages += (language, self.main)

    def at(self, offset: int) -> str:
        return self._languages[bisect_right(self._starts, offset) - 1]

    def stretches(self) -> Iterator[tuple[int, int, str]]:
        """Start, end and language, in order."""
        return zip(self._starts, [*self._starts[1:], self._length], self._languages, strict=True)


def _main_language(text: str, declared: str, expected: Sequence[str]) -> str:
    size = _SAMPLE // 4 if expected else _SAMPLE // 16  # names hang less on the language than terms do
    sample = " ".join(text[low : low + size] for low in range(0, len(text), max(len(text) // 4, size)))
    likeliest = declared or ("" if "en" in expected else next(iter(expected), ""))
    found = _language(sample, likeliest, expected)
    if found and (len(text) >= _FEWEST_LATIN or found in ("en", *expected) or not (declared or any(expected))):
        return found
    return declared or next((each for each in ("en", *expected) if each in expected and each), "")


def _language(text: str, likeliest: str, expected: Sequence[str]) -> str:
    """The detector would take a language that it does not know for another, so there only English counts against it."""
    if likeliest and likeliest in expected and not is_detectable(likeliest):
        return "en" if detect_language(text) == "en" else likeliest
    return language_group(detect_language(text, likeliest or "en"))
