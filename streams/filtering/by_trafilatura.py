"""The `trafilatura` filter. Its output has no way back to the source, so we keep the passages that it quotes."""

import re
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence

import trafilatura

from .outline import Passage

_NOT_LETTERS = re.compile(r"[\W_]+")
_PROBE = 20  # letters that identify a passage by its start or end
_LOOKAHEAD = 6


def choose(source: str, passages: Sequence[Passage]) -> list[Passage]:
    extracted = trafilatura.extract(source, include_comments=False) or ""
    return [passages[number] for number in quoted(extracted, [passage.text for passage in passages])]


def quoted(extracted: str, texts: Sequence[str]) -> list[int]:
    """The numbers of the texts that `extracted` quotes, whatever it did to their spaces and punctuation."""
    matcher = _Matcher([_letters(text) for text in texts])
    for line in extracted.splitlines():
        matcher.read(_letters(line))
    return sorted(matcher.taken)


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", unicodedata.normalize("NFC", text))


class _Matcher:
    """Follows the extracted lines through the passages. A line may hold several passages, or a part of one."""

    def __init__(self, keys: list[str]) -> None:
        self.keys = keys
        self.taken: set[int] = set()
        self.last = -1
        self.rest = ""  # of the passage taken last, if its line ended early
        self.rest_from = 0
        self.by_start: dict[str, list[int]] = defaultdict(list)
        self.by_end: dict[str, list[int]] = defaultdict(list)
        for number, key in enumerate(keys):
            self.by_start[key[:_PROBE]].append(number)
            self.by_end[key[-_PROBE:]].append(number)

    def read(self, line: str) -> None:
        if self.rest.startswith(line, self.rest_from):
            self.rest_from += len(line)
            return
        position = 0
        while position < len(line):
            number = self._whole_at(line, position)
            if number is None:
                self._take_changed(line[position:])
                return
            self._take(number)
            position += len(self.keys[number])

    def _whole_at(self, line: str, position: int) -> int | None:
        """The longest passage that the line spells out from `position` on; among equals, the next on the page."""
        following = range(self.last + 1, min(self.last + 1 + _LOOKAHEAD, len(self.keys)))
        candidates = [*following, *self._nearest(self.by_start, line[position : position + _PROBE])]
        spelled = [
            number for number in candidates if self.keys[number] and line.startswith(self.keys[number], position)
        ]
        return max(spelled, key=lambda number: len(self.keys[number]), default=None)

    def _take_changed(self, line: str) -> None:
        """Take the passage that starts or ends like the line: trafilatura drops some inline elements, and splits."""
        for number in self._nearest(self.by_start, line[:_PROBE]) or self._nearest(self.by_end, line[-_PROBE:]):
            self._take(number)
            self.rest, self.rest_from = self.keys[number], len(line)
            return

    def _nearest(self, index: dict[str, list[int]], probe: str) -> list[int]:
        """A few untaken passages with this probe, those after the last one taken first."""
        numbers = index.get(probe, [])
        split = bisect_right(numbers, self.last)
        near = numbers[split : split + _LOOKAHEAD] + numbers[max(split - _LOOKAHEAD, 0) : split][::-1]
        return [number for number in near if number not in self.taken]

    def _take(self, number: int) -> None:
        self.taken.add(number)
        self.last = number
