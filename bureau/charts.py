"""Pages over time, as bars for a template to draw."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from ..schemas.timestamps import now
from ..sinks.view.periods import DAY, MONTH, YEAR

_MOST_BARS = 72
_FEWEST_BARS = 14
_AXIS_LABELS = 6
# A few pages with ancient dates must not squeeze all the others into one bar.
_OUTLIERS = 0.05


class Bar(NamedTuple):
    """One period's pages in a chart. `term` searches for them."""

    period: str
    pages: int
    labelled: bool
    term: str


@dataclass(frozen=True)
class Chart:
    """A bar chart of pages by their own dates, with the numbers of those that it leaves out."""

    unit: str
    bars: list[Bar]
    earlier: int
    later: int
    undated: int

    @property
    def highest(self) -> int:
        return max(bar.pages for bar in self.bars)


def chart(pages_by_day: Sequence[tuple[str | None, int]]) -> Chart | None:
    """By the finest unit that shows nearly all the pages. One dated in the future is left out."""
    if not pages_by_day:
        return None
    dated = [(date.fromisoformat(day), pages) for day, pages in pages_by_day if day]
    tomorrow = now().date().toordinal() + 1  # which has begun somewhere
    days = [(day, pages) for day, pages in dated if day.toordinal() <= tomorrow]
    total, undated = sum(pages for _, pages in days), sum(pages for day, pages in pages_by_day if not day)
    later = sum(pages for _, pages in dated) - total
    for unit in (DAY, MONTH, YEAR) if days else ():
        counts = Counter[int]()
        for day, pages in days:
            counts[unit.number_of(day)] += pages
        last = max(counts)
        first = min(last - _FEWEST_BARS + 1, *(number for number in counts if number > last - _MOST_BARS))
        earlier = sum(pages for number, pages in counts.items() if number < first)
        if earlier <= _OUTLIERS * total or unit is YEAR:
            step = -((first - last - 1) // _AXIS_LABELS)
            labelled = range(first + step // 2, last + 1 - step // 3, step)  # clear of the edges
            bars = [Bar(unit.label(n), counts[n], n in labelled, unit.term(n)) for n in range(first, last + 1)]
            return Chart(unit.name, bars, earlier, later, undated)
    return Chart(DAY.name, [], 0, later, undated)
