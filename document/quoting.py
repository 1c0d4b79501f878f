"""The words around a span."""

import re

_WORDS = 10
# Bounds the context in scripts without spaces.
_CHARACTERS = 120
_SENTENCE_REACH = 500
# A full stop ends no sentence after an initial or a title such as Dr., nor before a word in lower case.
SENTENCE_END = re.compile(
    r"\n|[。！？]|(?:[!?]|(?<!\b[A-Z])(?<!\b(?:Dr|Mr|Ms|St|No|vs))(?<!\bMrs)\.)[\"'”’»)\]]* (?![a-zß-ÿа-я])"
)


def context(text: str, start: int, end: int) -> tuple[str, str]:
    """Up to ten words before and after `text[start:end]`, each on one line."""
    before = text[max(0, start - _CHARACTERS) : start].replace("\n", " ").replace("\r", "").split(" ")
    after = text[end : end + _CHARACTERS].replace("\n", " ").replace("\r", "").split(" ")
    return " ".join(before[-_WORDS - 1 :]), " ".join(after[: _WORDS + 1])


def in_context(text: str, start: int, end: int) -> str:
    before, after = context(text, start, end)
    return f"{before}{text[start:end]}{after}".strip()


def sentence(text: str, start: int, end: int) -> str:
    """The one that holds `text[start:end]`. Where it runs on for 500 characters, an ellipsis stands for the rest."""
    low, high = max(0, start - _SENTENCE_REACH), end + _SENTENCE_REACH
    first = max(
        (stop.end() for stop in SENTENCE_END.finditer(text, low, start + 1) if stop.end() <= start), default=low
    )
    last = stop.end() if (stop := SENTENCE_END.search(text, max(start, end - 1), high)) else high
    opening, closing = "…" * (first == low > 0), "…" * (last == high < len(text))
    return opening + " ".join(text[first:last].split()) + closing
