"""When to visit a page again."""

import math
import re
from collections.abc import Sequence

from ...schemas.crawling import DAY, ChangeHistory, RevisitInterval

# A page that changes once in this time is visited once in this time.
TYPICAL_INTERVAL = DAY
_MEMORY = 0.95
_FIRST_BACK_OFF = 300.0


def bounds_for(url: str, bounds: Sequence[RevisitInterval]) -> RevisitInterval:
    return next((candidate for candidate in bounds if re.search(candidate.pattern, url)), RevisitInterval())


def observe(
    history: ChangeHistory, seconds: float, *, changed: bool, typical: float = TYPICAL_INTERVAL
) -> ChangeHistory:
    """The history with one more visit.

    If that came so early that finding no change would raise the estimated rate of change, only its time is added.
    """
    seconds = max(0, seconds)
    later = ChangeHistory(
        history.visits * _MEMORY + 1, history.changes * _MEMORY + changed, history.seconds * _MEMORY + seconds
    )
    if changed or _between_changes(later, typical) >= _between_changes(history, typical):
        return later
    return ChangeHistory(history.visits, history.changes, history.seconds + seconds)


def interval(history: ChangeHistory, bounds: RevisitInterval, typical: float = TYPICAL_INTERVAL) -> float:
    """The time until the next visit, which grows with the square root of the time between changes.

    Visiting in proportion to the rate of change would spend the fetches on pages that are stale again at once, and
    keeps a collection less fresh than a fixed interval does.
    """
    typical = min(max(typical, bounds.shortest), bounds.longest)
    return min(max(math.sqrt(typical * _between_changes(history, typical)), bounds.shortest), bounds.longest)


def _between_changes(history: ChangeHistory, typical: float) -> float:
    if not history.visits:
        return typical
    # A visit sees one change where there may have been several; the logarithm corrects for that.
    changes_per_visit = -math.log(1 - (history.changes + 0.5) / (history.visits + 1))
    return history.seconds / history.visits / changes_per_visit


def back_off(failures: int, bounds: RevisitInterval) -> float:
    return min(min(_FIRST_BACK_OFF, bounds.shortest) * 2 ** min(failures - 1, 20), DAY, bounds.longest)
