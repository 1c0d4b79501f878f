"""Pages over time, as bars for a template to draw."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

_MOST_BARS = 72
_FEWEST_BARS = 14
_AXIS_LABELS = 6
# A few pages with ancient dates must not squeeze all the others into one bar.
_OUTLIERS = 0.05


class Bar(NamedTuple):
    """One period's pages in a chart. `period` is as `date:` takes it."""

    period: str
    pages: int
    labelled: bool


@dataclass(frozen=True)
class Chart:
    """A bar chart of pages over time."""

    unit: str
    bars: list[Bar]
    earlier: int

    @property
    def highest(self) -> int:
        return max(bar.pages for bar in self.bars)


_UNITS: dict[str, tuple[Callable[[date], int], Callable[[int], str]]] = {
    "day": (date.toordinal, lambda number: date.fromordinal(max(number, 1)).isoformat()),
    "month": (lambda day: day.year * 12 + day.month - 1, lambda number: f"{number // 12:04}-{number % 12 + 1:02}"),
    "year": (lambda day: day.year, lambda number: f"{number:04}"),
}


def chart(pages_by_day: Sequence[tuple[str, int]]) -> Chart | None:
    """By the finest unit that shows nearly all the pages."""
    days = [(date.fromisoformat(day), pages) for day, pages in pages_by_day]
    total = sum(pages for _, pages in days)
    for unit, (number_of, name_of) in _UNITS.items() if days else ():
        counts = Counter[int]()
        for day, pages in days:
            counts[number_of(day)] += pages
        last = max(counts)
        first = min(last - _FEWEST_BARS + 1, *(number for number in counts if number > last - _MOST_BARS))
        earlier = sum(pages for number, pages in counts.items() if number < first)
        if earlier <= _OUTLIERS * total or unit == "year":
            step = -((first - last - 1) // _AXIS_LABELS)
            labelled = range(first + step // 2, last + 1 - step // 3, step)  # clear of the edges
            bars = [Bar(name_of(n), counts[n], n in labelled) for n in range(first, last + 1)]
            return Chart(unit, bars, earlier)
    return None
