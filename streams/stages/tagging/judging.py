"""Judgments: reading them from a file, and choosing which spots to ask about."""

import heapq
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from ....schemas.errors import WebglossError
from ....schemas.linking import Judgment
from ....taxonomy.cells import NO_VALUE, yes_or_no
from ....taxonomy.identifiers import concept_iri
from ....taxonomy.tables import Row, decode, header_key, header_spellings, read_table
from .context import ContextKey, context_key, sides
from .forms import skeleton
from .tagger import Tagger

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


class Question(Struct, frozen=True):
    """Does `label`, between `before` and `after`, name `iri`? `score` is what the linker thinks."""

    iri: str
    before: str
    label: str
    after: str
    score: float

    def answer(self, correct: bool) -> Judgment:
        return Judgment(self.iri, self.before, self.label, self.after, correct)


def read_judgments(path: Path | str) -> list[Judgment]:
    """From CSV, TSV or JSON lines. Rows with no answer are left out."""
    try:
        text = decode(Path(path).read_bytes(), str(path))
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


def questions(tagger: Tagger, texts: Iterable[str], judged: Sequence[Judgment], limit: int) -> list[Question]:
    """Most informative first: doubtful spots of frequent labels, and less so with each answer about the same label."""
    answered = {(j.iri, context_key(j.before, j.label, j.after)) for j in judged}
    asked = Counter((j.iri, skeleton(j.label)) for j in judged)
    total_doubt: dict[tuple[str, str], float] = {}
    doubtful: dict[tuple[str, str], list[tuple[float, ContextKey, int, Question]]] = {}
    for text in texts:
        for reading in tagger.read(text, tagger.spot(text)):
            best, (before, label, after) = reading.best, sides(text, reading.spot)
            key = context_key(before, label, after)
            if (best.iri, key) in answered:
                continue
            answered.add((best.iri, key))
            group, doubt = (best.iri, skeleton(label)), best.score * (1 - best.score) + 0.001
            total_doubt[group] = total_doubt.get(group, 0) + doubt
            heap = doubtful.setdefault(group, [])
            entry = (doubt, key, len(answered), Question(best.iri, before, label, after, round(best.score, 3)))
            (heapq.heappush if len(heap) < limit else heapq.heappushpop)(heap, entry)
    ranked = [
        (-doubt * total_doubt[group] ** 0.5 / (1 + asked[group] + position) ** 2, group, key, question)
        for group, heap in doubtful.items()
        for position, (doubt, key, _, question) in enumerate(sorted(heap, reverse=True))
    ]
    return [question for *_, question in heapq.nsmallest(limit, ranked, key=lambda entry: entry[:3])]
