from collections import Counter
from datetime import date

import pytest

from webgloss.bureau.pages import charts


def chart(pages_by_day):
    days = [day and date.fromisoformat(day) for day, pages in pages_by_day for _ in range(pages)]
    return charts.chart(lambda unit: Counter(day and unit.number_of(day) for day in days))


@pytest.mark.parametrize(
    ("days", "unit", "filled", "earlier"),
    [
        ([("2025-03-01", 2)], "day", {"2025-03-01": 2}, 0),
        ([("2024-12-30", 1), ("2024-12-31", 1), ("2025-06-01", 3)], "month", {"2024-12": 2, "2025-06": 3}, 0),
        ([("2001-01-01", 1), ("2025-06-01", 1)], "year", {"2001": 1, "2025": 1}, 0),
        ([("1970-01-01", 1), ("2025-06-01", 99)], "day", {"2025-06-01": 99}, 1),
    ],
)
def test_the_finest_unit_that_shows_nearly_all_pages(days, unit, filled, earlier):
    drawn = chart(days)
    assert (drawn.unit, drawn.earlier) == (unit, earlier)
    assert {bar.period: bar.pages for bar in drawn.bars if bar.pages} == filled


def test_pages_without_a_date_or_with_one_to_come_are_counted_apart():
    drawn = chart([(None, 50), ("2025-06-01", 3), ("2099-01-01", 1)])
    assert (drawn.unit, drawn.bars[-1].period, drawn.undated, drawn.later) == ("day", "2025-06-01", 50, 1)
    assert chart([(None, 2)]).bars == []
