"""CSV that opens safely in a spreadsheet."""

import codecs
import csv
from collections.abc import Iterable, Sequence
from typing import BinaryIO

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
# Excel cuts the row where a cell is longer.
_LONGEST_CELL = 32_000


def as_text(cell: str) -> str:
    """The cell, behind an apostrophe if a spreadsheet would run it as a formula."""
    return f"'{cell}" if cell.startswith(("\t", "\r")) or cell.lstrip().startswith(_FORMULA_STARTS) else cell


def write_spreadsheet(header: Sequence[str], rows: Iterable[Sequence[object]], output: BinaryIO) -> None:
    """Write CSV with a byte-order mark, without which Excel does not take it for UTF-8."""
    writer = csv.writer(codecs.getwriter("utf-8-sig")(output))
    writer.writerow(header)
    for row in rows:
        writer.writerow([as_text(cell[:_LONGEST_CELL]) if isinstance(cell, str) else cell for cell in row])
