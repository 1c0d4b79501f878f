"""Cutting a record into passages: the one way for `export`, `sync` and `mcp`."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import accumulate, pairwise
from zlib import crc32

from msgspec import Struct

from ...document.quoting import SENTENCE_END
from ...schemas.limits import PASSAGE_SIZE
from ...schemas.models import digest
from ...schemas.records import Annotation
from ...schemas.structure import HEADINGS
from ...streams.stages.tagging.spotting.headlines import body_of
from ...taxonomy.taxonomy import Taxonomy
from .markdown import StructuredText

Range = tuple[int, int]

# Where a text may be cut, from the best place to the worst.
_SEAMS = (re.compile("\n"), SENTENCE_END, re.compile(r"\s"))
_OPENING = 24


class Passage(Struct, frozen=True, kw_only=True):
    """`text[start:end]` of a record. `ancestors` are above its `entities`, and `page` counts a PDF's from 1."""

    id: str
    url: str
    fetched_at: datetime
    title: str | None
    published: str | None
    lang: str | None
    start: int
    end: int
    page: int | None
    headings: list[str]
    markdown: str
    entities: list[str]
    ancestors: list[str]


def passages_of(page: Annotation, taxonomy: Taxonomy, size: int = PASSAGE_SIZE) -> Iterator[Passage]:
    text, body_end, repeats = StructuredText(page), len(body_of(page)), Counter[str]()
    starts, upcoming, headings = [mention.start for mention in page.mentions], text.headings[::-1], dict[str, str]()
    for start, end in _Cutter(page, text, size).ranges(body_end):
        while upcoming and upcoming[-1].start < end:
            heading = upcoming.pop()
            headings = {tag: words for tag, words in headings.items() if tag < heading.tag}
            headings[heading.tag] = text.words_of(heading)
        repeats[words := page.text[start:end]] += 1
        mentions = page.mentions[bisect_left(starts, start) : bisect_left(starts, end)]
        entities = list(dict.fromkeys(mention.iri for mention in mentions))
        yield Passage(
            id=digest(f"{page.url}\n{repeats[words]}\n{words}".encode())[:32],
            url=page.url,
            fetched_at=page.fetched_at,
            title=page.title,
            published=page.published,
            lang=page.lang,
            start=start,
            end=end,
            page=(start < body_end and bisect_right(page.page_starts, start)) or None,
            headings=list(filter(None, headings.values())) if start < body_end else [],
            markdown=text.markdown(start, end, size // 2),
            entities=entities,
            ancestors=ancestors_of(entities, taxonomy),
        )


def ancestors_of(entities: Iterable[str], taxonomy: Taxonomy) -> list[str]:
    return sorted({ancestor for iri in entities for ancestor in taxonomy.ancestors(iri)})


class _Cutter:
    """It cuts a section into small pieces, and joins neighbours for as long as they fit, the closest first.

    Among equals a checksum of the words decides. To fill passages from the top would let one edit move every later cut.
    """

    def __init__(self, page: Annotation, text: StructuredText, size: int) -> None:
        self._page, self._text, self._size = page, text, size
        extras = [each for each in page.structure or () if each.tag in ("a", "code", "tr")]
        self._extra_starts = [each.start for each in extras]
        copies = (sum(len(cell) for row in each.rows for cell in row if isinstance(cell, str)) for each in extras)
        self._extra = [0, *accumulate(len(each.value) + more for each, more in zip(extras, copies, strict=True))]

    def ranges(self, body_end: int) -> Iterator[Range]:
        headings, text = self._text.headings, self._page.text
        cuts = {0, body_end, len(text), *self._page.page_starts, *(heading.start for heading in headings[:1])}
        # A heading with nothing under it but a lower one stays with that.
        cuts.update(
            low.start for high, low in pairwise(headings) if high.tag >= low.tag or text[high.end : low.start].strip()
        )
        for start, end in pairwise(sorted(cuts)):
            yield from self._joined(list(self._pieces(start, end, 0, self._size)))

    def _length(self, start: int, end: int) -> int:
        """With what the Markdown has besides the text: addresses, and the words of spanned cells."""
        first, last = bisect_left(self._extra_starts, start), bisect_left(self._extra_starts, end)
        return end - start + self._extra[last] - self._extra[first]

    def _pieces(self, start: int, end: int, level: int, most: int) -> Iterator[tuple[int, int, int]]:
        """Ranges of at most `most`, each with the level of the seam before it."""
        words = self._page.text[start:end]
        if not words.strip():
            return
        blank = words[: len(words) - len(words.lstrip())]
        # A line keeps its indentation.
        start, end = start + (blank.rfind("\n") + 1 if level < 2 else len(blank)), start + len(words.rstrip())
        if self._length(start, end) <= most:
            yield start, end, level
        elif level == len(_SEAMS):
            yield from ((at, min(at + most, end), level + 1) for at in range(start, end, most))
        else:
            seams = (seam.end() for seam in _SEAMS[level].finditer(self._page.text, start, end))
            # Half the size leaves room for a heading.
            parts = (self._pieces(*part, level + 1, self._size // 2) for part in pairwise([start, *seams, end]))
            for part in parts:
                yield from ((*piece[:2], piece[2] if number else level + 1) for number, piece in enumerate(part))

    def _joined(self, pieces: list[tuple[int, int, int]]) -> Iterator[Range]:
        first_of, last_of = list(range(len(pieces))), list(range(len(pieces)))
        for seam in sorted(range(1, len(pieces)), key=lambda n: self._bond(pieces[n - 1][1], *pieces[n]), reverse=True):
            first, last = first_of[seam - 1], last_of[seam]
            if self._length(pieces[first][0], pieces[last][1]) <= self._size:
                first_of[last], last_of[first] = first, last
        first = 0
        while first < len(pieces):
            yield pieces[first][0], pieces[last_of[first]][1]
            first = last_of[first] + 1

    def _bond(self, end_before: int, start: int, end: int, level: int) -> tuple[int, ...]:
        """How closely a piece belongs to the one before it."""
        around, text = self._text.around(end_before - 1), self._page.text
        follows_head = bool(around) and (around[-1].tag in HEADINGS or around[-1].tag == "thead")
        depth, gap = sum(start < each.end for each in around), text.count("\n", end_before, start)
        words = text[start:end].encode()
        return follows_head, level, depth, -gap, crc32(words[:_OPENING]), crc32(words)
