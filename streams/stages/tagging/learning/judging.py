"""Reading judgments from a file."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path

import msgspec

from .....schemas.errors import WebglossError
from .....schemas.linking import Judgment
from .....taxonomy.decoding import decode
from .....taxonomy.formats.cells import NO_VALUE, yes_or_no
from .....taxonomy.formats.tables import Row, header_key, header_spellings, read_table
from .....taxonomy.identifiers import concept_iri

logger = logging.getLogger(__name__)

_HEADERS = header_spellings(
    iri="iri uri entityiri entity concept id",
    before="before left leftcontext",
    label="mention label spot surface surfaceform",
    after="after right rightcontext",
    context="context sentence text",
    correct="correct answer judgment judgement verdict ontopic",
)
_NO_ANSWER = NO_VALUE | {"unsure", "skip", "maybe", "unknown"}
_REQUIRED = ("iri", "label", "correct")


def read_judgments(path: Path | str) -> list[Judgment]:
    """From CSV, TSV or JSON lines. Rows with no answer are left out."""
    try:
        text = decode(Path(path).read_bytes(), str(path), logger.warning)
    except OSError as error:
        raise WebglossError(f"Cannot read the judgments {path}: {error.strerror}. Check the path.") from error
    if text.lstrip().startswith("{"):
        rows = list(_json_rows(text, str(path)))
    elif table := read_table(text, str(path), _HEADERS, _REQUIRED):
        rows = table.rows
    else:
        missing = next((c for c in _REQUIRED if not read_table(text, str(path), _HEADERS, [c])), _REQUIRED[0])
        raise WebglossError(
            f"{path}, line 1: no column is headed {missing!r}. Head the columns iri, before, label, after and correct."
        )
    answered = (row for row in rows if row.get("correct").casefold() not in _NO_ANSWER)
    return [_judgment(row, f"{path}, line {row.line}") for row in answered]


def _json_rows(text: str, name: str) -> Iterator[Row]:
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            record = msgspec.json.decode(line, type=dict[str, object])
        except msgspec.DecodeError as error:
            raise WebglossError(f"{name}, line {number}: {error}. Write one JSON object a line.") from error
        known = {_HEADERS[header_key(key)]: value for key, value in record.items() if header_key(key) in _HEADERS}
        if "correct" not in known:
            raise WebglossError(f'{name}, line {number}: there is no "correct". Add it, as true or false.')
        yield Row(number, {column: [str(value)] for column, value in known.items() if value is not None})


def _judgment(row: Row, where: str) -> Judgment:
    if missing := [column for column in _REQUIRED if not row.get(column).strip()]:
        raise WebglossError(f"{where}: the {missing[0]} is missing. Add it or remove the row.")
    before, label, after = row.get("before"), row.get("label"), row.get("after")
    if (context := row.get("context")) and not (before or after):
        # As a whole word if it can be, and not as in "Shellfish".
        patterns = (pattern.format(re.escape(label)) for pattern in (r"(?<!\w){}(?!\w)", r"(?i)(?<!\w){}(?!\w)", "{}"))
        if not (found := next(filter(None, (re.search(pattern, context) for pattern in patterns)), None)):
            raise WebglossError(f"{where}: the context does not contain {label!r}. Correct one of them.")
        before, label, after = context[: found.start()].strip(), found[0], context[found.end() :].strip()
    return Judgment(concept_iri(row.get("iri")), before, label, after, yes_or_no(row.get("correct"), where))
