"""Simulate the adaptive schedule against a fixed interval with the same number of fetches.

Pages change at random (Poisson) moments. Freshness is the share of time for which the stored copy is the live one.
Usage: python benchmarks/freshness.py
"""

import math
import random
from collections.abc import Callable

from webgloss.crawler.frontier.schedule import interval, observe
from webgloss.schemas.crawling import DAY, HOUR, ChangeHistory, RevisitInterval

PAGES = 2000
DURATION = 365 * DAY

COLLECTIONS: dict[str, Callable[[random.Random], float]] = {
    "from hourly to yearly, evenly on a log scale": lambda chance: HOUR * (365 * 24) ** chance.random(),
    "from daily to yearly": lambda chance: DAY * 365 ** chance.random(),
    "a tenth daily, the rest yearly": lambda chance: DAY if chance.random() < 0.1 else 365 * DAY,
    "all weekly": lambda chance: 7 * DAY,
}


def simulate(between_changes: list[float], wait_after: Callable[[ChangeHistory], float]) -> tuple[float, int]:
    chance, fresh, fetches = random.Random(1), 0.0, 0
    for mean in between_changes:
        history, clock = ChangeHistory(), 0.0
        while clock < DURATION:
            wait, first_change = wait_after(history), chance.expovariate(1 / mean)
            fresh += min(wait, first_change, DURATION - clock)
            history = observe(history, wait, changed=first_change < wait)
            clock, fetches = clock + wait, fetches + 1
    return fresh / (len(between_changes) * DURATION), fetches


def main() -> None:
    print(f"{'pages change':46} adaptive  fixed  fetches a page")
    for name, draw in COLLECTIONS.items():
        chance = random.Random(0)
        pages = [draw(chance) for _ in range(PAGES)]
        adaptive, budget = simulate(pages, lambda history: interval(history, RevisitInterval()))
        each = math.ceil(budget / PAGES)
        fixed, _ = simulate(pages, lambda history, each=each: DURATION / each)
        print(f"{name:46} {adaptive:8.3f} {fixed:6.3f} {each:8}")


if __name__ == "__main__":
    main()
