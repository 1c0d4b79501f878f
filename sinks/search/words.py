"""What counts as a word, for the index, for queries and for highlighting alike."""

import codecs
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate

Range = tuple[int, int]

_ASCII = bytes(ord(chr(n).lower()) if chr(n).isalnum() else 32 for n in range(128)) + bytes(range(128, 256))
# Accents, the vowel points of Hebrew and Arabic, and variation selectors. In other scripts a mark is a letter.
_OPTIONAL = re.compile("[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670\ufe00-\ufe0f]")
# Thai, Lao, Burmese, Khmer, kana, Han, and Korean, whose particles stick to their nouns.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1100-\u11ff\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff]"
)
_UNDECOMPOSED = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
_ZERO_WIDTH_SPACE = "\u200b"
_SIGNS = re.compile(r"(?<=\w)(\+\++|[+#](?!\w))")
_STRIDE = 512
_WORD_CHARACTERS = 8


class _Folds(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        kind = unicodedata.category(character)
        if kind == "Cf" and character != _ZERO_WIDTH_SPACE:
            folded = ""
        elif kind[0] in "LMN":
            plain = _OPTIONAL.sub("", unicodedata.normalize("NFKD", character).casefold())
            folded = "".join(map(_fold_letter, plain))
        else:
            folded = " "
        self[code] = folded
        return folded


def _fold_letter(letter: str) -> str:
    if unicodedata.category(letter)[0] not in "LMN":
        return " "
    return f" {letter} " if _UNSPACED.match(letter) else _UNDECOMPOSED.get(letter, letter)


def _fold_run(run: UnicodeError) -> tuple[bytes, int]:
    assert isinstance(run, UnicodeEncodeError)
    return run.object[run.start : run.end].translate(_FOLDS).encode(), run.end


_FOLDS = _Folds()
# The ASCII encoder finds the runs of other characters several times faster than a regular expression does.
codecs.register_error("webgloss-fold", _fold_run)


def fold(text: str) -> str:
    """Words in lower case and without accents, between spaces. In a script without spaces each letter is a word.

    It goes a character at a time, so `fold(a + b) == fold(a) + fold(b)`.
    """
    return text.encode("ascii", "webgloss-fold").translate(_ASCII).decode()


def signed_words(text: str) -> tuple[str, ...]:
    """The folded words, each with the sign that ends it in C++, C# or Disney+."""
    pieces = _SIGNS.split(text)
    return tuple("".join(f"{piece} " if n % 2 else fold(piece).rstrip() for n, piece in enumerate(pieces)).split())


def words_after(text: str, start: int, count: int, end: int | None = None) -> list[str]:
    """The first `count` words of `text[start:end]`, folding little more than those."""
    size, end = _WORD_CHARACTERS * (count + 1), len(text) if end is None else end
    while len(words := fold(text[start : min(end, start + size)]).split()) <= count and start + size < end:
        size *= 4
    return words[:count]


def words_before(text: str, end: int, count: int) -> list[str]:
    size = _WORD_CHARACTERS * (count + 1)
    while len(words := fold(text[max(0, end - size) : end]).split()) <= count and size < end:
        size *= 4
    return words[-count:]


class FoldedText:
    """A text's folded form, with the way there and back for offsets."""

    def __init__(self, original: str) -> None:
        self.original = original
        self._pieces = [fold(original[start : start + _STRIDE]) for start in range(0, len(original), _STRIDE)]
        self.folded = "".join(self._pieces)

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate(map(len, self._pieces), initial=0))

    def find(self, words: Sequence[str], signed: Sequence[str] = ()) -> Iterator[Range]:
        """Where these folded words stand in a row, in the folded form. Each sign of `signed` must be there too."""
        first, *others = map(re.escape, words)
        # With the look-behind after the first word, the engine can skip ahead to that literal.
        pattern = f"{first}(?<![^ ]{first}){''.join(f' +{word}' for word in others)}(?![^ ])"
        places = (match.span() for match in re.finditer(pattern, self.folded))
        return (place for place in places if self._has_signs(place, words, signed)) if signed else places

    def _has_signs(self, place: Range, words: Sequence[str], signed: Sequence[str]) -> bool:
        start, end = self.to_original(place)
        written = signed_words(self.original[start : end + _WORD_CHARACTERS])
        return all(wanted in (bare, found) for wanted, bare, found in zip(signed, words, written, strict=False))

    def to_folded(self, offset: int) -> int:
        piece = offset // _STRIDE
        return self._starts[piece] + len(fold(self.original[piece * _STRIDE : offset]))

    def to_original(self, place: Range) -> Range:
        start, end = place
        offsets = range(len(self.original) + 1)
        first = bisect_right(offsets, start, key=self.to_folded) - 1
        last = bisect_left(offsets, end, first, min(len(offsets), first + 2 * _STRIDE), key=self.to_folded)
        while last < len(self.original) and not fold(self.original[last]):
            last += 1  # an accent that stands apart
        return first, last
