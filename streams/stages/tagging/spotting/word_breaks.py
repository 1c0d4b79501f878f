"""Where words begin and end in Chinese, Japanese and Korean: the likeliest way to cut a stretch into known words.

benchmarks/linking_words.py builds the tables, and taxonomy/data/CREDITS.txt names their source.
"""

import re
from functools import cache, lru_cache

from .....taxonomy.packing import unpack
from .....taxonomy.words import WORDS_FORMAT, table_path

BROKEN_LANGUAGES = ("ja", "ko", "zh")

_KATAKANA, _HANGUL = "\u30a1-\u30fa\u30fc", "\uac00-\ud7a3"
_LETTER = f"[\u3005\u3041-\u3096\u3400-\u9fff{_KATAKANA}{_HANGUL}]"
_REACH = 8
_BEFORE, _AFTER = re.compile(f"{_LETTER}*\\Z"), re.compile(f"{_LETTER}*")
_IS_LETTER, _KANA = re.compile(_LETTER), re.compile(f"[\u3041-\u3096{_KATAKANA}]")
_ALL_KATAKANA, _ALL_HANGUL = re.compile(f"[{_KATAKANA}]+"), re.compile(f"[{_HANGUL}]+")
# A place with its kind, its people or its language after it is still that place: 上海市, 日本人, 한국어.
_SUFFIX = re.compile("[市省县縣県府都州区區町村人语語产產産製制시인]")
# Costs are in powers of ten of rarity. A label counts as a word at least this likely.
_EVERYDAY, _LABEL, _UNKNOWN = 4.5, 5.5, 9.0
_SHORTEST_LOANWORD = 3


def script_language(text: str) -> str:
    """The language of the Chinese characters in a text: Japanese if it has kana too."""
    return "ja" if _KANA.search(text) else "zh"


def is_whole_word(text: str, start: int, end: int, language: str) -> bool:
    """Whether `text[start:end]` does not begin or end inside a word. So it is in any other script."""
    before = _BEFORE.search(text[max(start - _REACH, 0) : start]) if _IS_LETTER.match(text, start) else None
    after = _AFTER.match(text, end, end + _REACH) if _IS_LETTER.match(text, end - 1) else None
    left, right = before[0] if before else "", after[0] if after else ""
    return not (left or right) or _stands_apart(left, text[start:end], right, language)


@lru_cache(maxsize=1 << 12)
def _stands_apart(left: str, label: str, right: str, language: str) -> bool:
    if _ALL_HANGUL.search(label):
        if _ALL_HANGUL.fullmatch(left[-1:]):
            return False  # Korean has spaces, and only endings are joined on
        language = "ko"
    costs, simplified = _table(language)
    stretch, start, end = (left + label + right).translate(simplified), len(left), len(left) + len(label)
    words = _likeliest_words(stretch, (start, end), costs)
    starts, ends = dict(words), {high: low for low, high in words}
    if start not in starts:
        return False
    if end not in ends:
        rest = stretch[end : starts[start]]  # the tables have phrases too, such as 中国经济
        is_word = len(rest) > 1 and costs.get(rest, _UNKNOWN) <= _EVERYDAY and not _ALL_KATAKANA.match(right)
        return len(label) > 1 and (is_word or _SUFFIX.fullmatch(rest) is not None)
    # A loanword that the table lacks falls into scraps.
    beside = [(ends[start], start, start - 1)] if left else []
    beside += [(end, starts[end], end - 1)] if right else []
    return not any(
        _ALL_KATAKANA.fullmatch(stretch, joint, joint + 2) and high - low < _SHORTEST_LOANWORD
        for low, high, joint in beside
    )


def _likeliest_words(stretch: str, label: tuple[int, int], costs: dict[str, float]) -> list[tuple[int, int]]:
    """Viterbi's algorithm."""
    best: list[tuple[float, int]] = [(0, 0)]
    for end in range(1, len(stretch) + 1):
        ways = [(best[label[0]][0] + _LABEL, label[0])] if end == label[1] else []
        for start in range(max(end - _REACH, 0), end):
            if cost := costs.get(stretch[start:end], _UNKNOWN * (end - start == 1)):
                ways.append((best[start][0] + cost, start))
        best.append(min(ways))
    words, end = [], len(stretch)
    while end:
        words.append((best[end][1], end))
        end = best[end][1]
    return words


@cache
def _table(language: str) -> tuple[dict[str, float], dict[int, int]]:
    """Each word's cost, and the simplified form of each traditional character."""
    shape = tuple[str, list[int], str, str]
    words, costs, traditional, simplified = unpack(table_path(language).read_bytes(), "word table", WORDS_FORMAT, shape)
    by_word = {word: cost / 10 for word, cost in zip(words.split(" "), costs, strict=True)}
    return by_word, str.maketrans(traditional, simplified)
