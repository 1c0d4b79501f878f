"""What a table's cell says: nothing, a list, a number, or yes or no."""

import math
import re
from collections.abc import Iterable, Sequence

from ...schemas.errors import WebglossError
from ..drafts import tidy

# How people, databases and statistics packages write an empty cell.
NO_VALUE: frozenset[str] = frozenset(("", "-", "--", "–", "—", "?", "n/a", "#n/a", "na", "null", "none", "nan", "\\n"))

_SEPARATOR = re.compile(r"[|;\n]")
_SEPARATING_COMMA = re.compile(r",(?! ?(?:Inc|Ltd|LLC|Jr)\b|\d{3})")
_GROUPED_NUMBER = re.compile(r"[1-9]\d{0,2}([,. '’])\d{3}(?:\1\d{3})*(?:[.,]\d+)?")
_FRACTION = re.compile(r"-?\d*([.,])\d+")
# With the words that Excel writes for TRUE and FALSE in some other languages.
_YES = "yes y true t 1 1.0 correct right ok ✓ ja oui sí sim wahr waar vrai vero verdadero verdadeiro"
_NO = "no n false f 0 0.0 incorrect wrong ✗ nein nee non não falsch onwaar faux falso"
_ANSWERS: dict[str, bool] = {word: words is _YES for words in (_YES, _NO) for word in words.split()}


def items(cells: Sequence[str]) -> tuple[str, ...]:
    """Commas separate only where nothing else does, so that 'Washington, D.C.|DC' has two items."""
    if not cells:
        return ()
    joined = "|".join(cells)
    parts = _SEPARATOR.split(joined) if _SEPARATOR.search(joined) else _SEPARATING_COMMA.split(joined)
    return tuple(filter(None, map(str.strip, parts)))


def decimal_marks(column: Iterable[str]) -> set[str]:
    """Those that some number of the column can only be using for a fraction, as 0.125 and 1,5 do."""
    fractions = filter(None, map(_FRACTION.fullmatch, column))
    return {fraction[1] for fraction in fractions if not _GROUPED_NUMBER.fullmatch(fraction[0])}


def number(cell: str, where: str, decimal: Iterable[str] = ".,") -> float | None:
    """A separator before exactly three digits marks thousands, unless it is one of the `decimal` marks."""
    if not cell or (cell := tidy(cell)).casefold() in NO_VALUE:
        return None
    grouped = _GROUPED_NUMBER.fullmatch(cell)
    digits = cell.replace(grouped[1], "") if grouped and grouped[1] not in decimal else cell
    try:
        value = float(digits.replace(",", ".").replace("−", "-"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise WebglossError(f"{where}: {cell!r} is not a number. Write it in digits or leave the cell empty.")
    return value


def yes_or_no(cell: str, where: str) -> bool:
    if (answer := _ANSWERS.get(cell.strip().casefold())) is None:
        raise WebglossError(f"{where}: {cell!r} is neither yes nor no. Write one of those.")
    return answer
