"""The words around a span."""

_WORDS = 10
# RevisitInterval the context in scripts without spaces.
_CHARACTERS = 120


def context(text: str, start: int, end: int) -> tuple[str, str]:
    """Up to ten words before and after `text[start:end]`, each on one line."""
    before = text[max(0, start - _CHARACTERS) : start].replace("\n", " ").replace("\r", "").split(" ")
    after = text[end : end + _CHARACTERS].replace("\n", " ").replace("\r", "").split(" ")
    return " ".join(before[-_WORDS - 1 :]), " ".join(after[: _WORDS + 1])


def in_context(text: str, start: int, end: int) -> str:
    before, after = context(text, start, end)
    return f"{before}{text[start:end]}{after}".strip()
