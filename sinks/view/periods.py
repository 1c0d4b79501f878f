"""Days, weeks, months and years, each numbered so that the one before is one less."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

Period = int | None
"""A period's number, or None for the pages that have no date of their own."""


@dataclass(frozen=True)
class Unit:
    """A kind of period. `pattern` writes one's name, from its first day."""

    name: str
    number_of: Callable[[date], int]
    _start_of: Callable[[int], date]
    pattern: str

    def first_day(self, number: int) -> date:
        """The period's first day, kept within the calendar whatever year a page claims."""
        return self._start_of(min(max(number, self.number_of(date.min)), self.number_of(date.max)))

    def last_day(self, number: int) -> date:
        return date.max if number >= self.number_of(date.max) else self.first_day(number + 1) - timedelta(days=1)

    def label(self, number: int) -> str:
        day = self.first_day(number)
        return self.pattern.format(day=day, week=day.isocalendar())

    def term(self, number: int) -> str:
        """The search for the pages whose own date is in the period."""
        days = f"{self.first_day(number)}..{self.last_day(number)}" if self.name == "week" else self.label(number)
        return f"date:{days} has:date"


DAY = Unit("day", date.toordinal, date.fromordinal, "{day}")
# As in ISO 8601, a week starts on Monday, and so did the calendar.
WEEK = Unit(
    "week",
    lambda day: (day.toordinal() - 1) // 7,
    lambda n: date.fromordinal(7 * n + 1),
    "{week.year:04}-W{week.week:02}",
)
MONTH = Unit(
    "month",
    lambda day: 12 * day.year + day.month - 1,
    lambda n: date(n // 12, n % 12 + 1, 1),
    "{day.year:04}-{day.month:02}",
)
YEAR = Unit("year", lambda day: day.year, lambda n: date(n, 1, 1), "{day.year:04}")
UNITS = {unit.name: unit for unit in (DAY, WEEK, MONTH, YEAR)}
