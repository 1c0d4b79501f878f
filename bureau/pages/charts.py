"""Pages over time, as bars for a template to draw."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

from ...schemas.timestamps import now
from ...sinks.view.periods import DAY, MONTH, YEAR, Period, Unit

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


def chart(pages_by: Callable[[Unit], Counter[Period]]) -> Chart | None:
    """The chart by the finest unit that shows nearly all the pages, less the periods that have not begun."""
    tomorrow = now().date() + timedelta(days=1)  # which has begun somewhere
    for unit in (DAY, MONTH, YEAR):
        pages = pages_by(unit)
        begun = Counter({n: each for n, each in pages.items() if n is not None and n <= unit.number_of(tomorrow)})
        later = pages.total() - pages[None] - begun.total()
        if not begun:
            return Chart(unit.name, [], 0, later, pages[None]) if pages else None
        last = max(begun)
        first = min(last - _FEWEST_BARS + 1, *(number for number in begun if number > last - _MOST_BARS))
        earlier = sum(each for number, each in begun.items() if number < first)
        if earlier <= _OUTLIERS * begun.total() or unit is YEAR:
            step = -((first - last - 1) // _AXIS_LABELS)
            labelled = range(first + step // 2, last + 1 - step // 3, step)  # clear of the edges
            bars = [Bar(unit.label(n), begun[n], n in labelled, unit.term(n)) for n in range(first, last + 1)]
            return Chart(unit.name, bars, earlier, later, pages[None])
    return None
