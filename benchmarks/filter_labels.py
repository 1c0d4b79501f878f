"""Labels for training the fast filter: how many words of each passage the page's main text quotes."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, pairwise

_SEED = 3  # words that two texts must share for a run to count
_PLACES_TRIED = 50


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def quoted_words(passages: Sequence[str], main_text: str) -> list[int]:
    """Each word of the main text is credited once, to the place where the page has the longest run of it."""
    by_passage = [tuple(words(passage)) for passage in passages]
    bounds = [0, *accumulate(map(len, by_passage))]
    page = [word for passage in by_passage for word in passage]
    lines = [tuple(words(line)) for line in main_text.splitlines()]
    main = [word for line in lines for word in line]
    quoted, places = _long_runs(page, main)

    # Short headings and labels that stand apart from any run: take the copy nearest to the text before them.
    starts_of: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for passage, start in zip(by_passage, bounds, strict=False):
        starts_of[passage].append(start)
    position, near = 0, next((place for place in places if place is not None), 0)
    for line in filter(None, lines):
        found = [place for place in places[position : position + len(line)] if place is not None]
        position += len(line)
        if found:
            near = found[-1]
        elif free := [start for start in starts_of[line] if not quoted[start]]:
            _, start = min((abs(start - near), start) for start in free)
            quoted[start : start + len(line)] = [True] * len(line)
    return [sum(quoted[start:end]) for start, end in pairwise(bounds)]


def _long_runs(page: list[str], main: list[str]) -> tuple[list[bool], list[int | None]]:
    """Which words of the page are quoted, and where on the page each word of the main text was found."""
    seeds: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for start in range(len(page) - _SEED + 1):
        seeds[tuple(page[start : start + _SEED])].append(start)
    quoted = [False] * len(page)
    places: list[int | None] = [None] * len(main)

    def run(start: int, position: int) -> int:
        length, limit = 0, min(len(page) - start, len(main) - position)
        while length < limit and not quoted[start + length] and page[start + length] == main[position + length]:
            length += 1
        return length

    # Long runs go first, so that a table of contents cannot claim a heading from the body.
    for shortest in (12, _SEED):
        position = near = 0
        while position < len(main):
            if (place := places[position]) is not None:
                position, near = position + 1, place
                continue
            free = [start for start in seeds.get(tuple(main[position : position + _SEED]), ()) if not quoted[start]]
            runs = [(run(start, position), -abs(start - near), start) for start in free[:_PLACES_TRIED]]
            length, _, start = max(runs, default=(0, 0, 0))
            length = next((step for step in range(length) if places[position + step] is not None), length)
            if length < shortest:
                position += 1
                continue
            quoted[start : start + length] = [True] * length
            places[position : position + length] = range(start, start + length)
    return quoted, places
