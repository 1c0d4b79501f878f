"""A program that reads a workbook from standard input, and prints each visible sheet as tab-separated text, in JSON.

It runs apart and under a cap on memory, its argument. The library lays out every cell up to the furthest one, however
few are filled, up to 100 million, and aborts the process when that fails.
"""

import csv
import io
import json
import re
import resource
import sys
from contextlib import suppress

NO_WORKBOOK = 3


def _print_sheets(most_memory: int) -> None:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # the cap is lower already, or the system has none
        resource.setrlimit(resource.RLIMIT_AS, (most_memory, most_memory))
    texts = {}
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
        for sheet in workbook.sheets_metadata:
            if sheet.visible == SheetVisibleEnum.Visible:
                rows = workbook.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
                writer = csv.writer(text := io.StringIO(), delimiter="\t", lineterminator="\n")
                writer.writerows([_typed(cell) for cell in row] for row in rows)
                texts[sheet.name] = text.getvalue()
    except CalamineError as error:
        sys.exit(1 if "limit exceeded" in str(error) else NO_WORKBOOK)
    json.dump(texts, sys.stdout)


def _typed(cell: object) -> object:
    """The cell as it would be typed. A fraction gets a fourth digit, so that 1.125 is not taken for 1,125."""
    if not isinstance(cell, float):
        return cell
    return int(cell) if cell.is_integer() else re.sub(r"(\.\d{3})$", r"\g<1>0", repr(cell))


if __name__ == "__main__":
    _print_sheets(int(sys.argv[1]))
