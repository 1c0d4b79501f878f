"""Pages, mentions and share of voice in each period, by entity, class or site."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple

import msgspec

from ...schemas.errors import WebglossError
from ...schemas.urls import site_names, site_of
from .archive import Archive
from .counts import top_sites
from .lookups import mentioned, most_mentioned
from .periods import Unit
from .rollups import Groups

By = Literal["entity", "class", "site"]
Period = int | None
"""A period's number, or None for the pages that have no date of their own."""

NO_CLASS = "(no class)"
NO_SITE = "(files)"

_DAY = "iif(is_dated, day, NULL)"


class Share(NamedTuple):
    """One entity, class or site in one period. `share` is its part of the mentions of all that are compared."""

    pages: int = 0
    mentions: int = 0
    share: float = 0


@dataclass(frozen=True)
class Shares:
    """A report's figures. The keys are IRIs or sites, and `pages` are all those of a period that were looked at."""

    by: By
    unit: Unit
    labels: dict[str, str]
    pages: Counter[Period]
    periods: dict[Period, dict[str, Share]]

    @property
    def dated(self) -> list[int]:
        return sorted(period for period in self.pages if period is not None)

    def of(self, period: Period, key: str) -> Share:
        return self.periods.get(period, {}).get(key, Share())

    def ranked(self, period: Period) -> list[str]:
        """The keys with pages in the period or in the one before, the most mentioned first."""
        keys = {*self.periods.get(period, ()), *(() if period is None else self.periods.get(period - 1, ()))}
        return sorted(keys, key=lambda k: (-self.of(period, k).mentions, -self.of(period, k).pages, self.labels[k], k))


def count_shares(archive: Archive, by: By, unit: Unit, urls: list[str] | None, compared: Sequence[str]) -> Shares:
    """Over `urls`, or the whole view less its mirrors. `compared` names the rows; without it, all have one."""
    members, labels = _sites(archive, compared) if by == "site" else _concepts(archive, by, compared)
    chosen = "url NOT IN (SELECT url FROM folded)" if urls is None else "+url IN (SELECT value FROM json_each(?1))"
    of_urls, execute = msgspec.json.encode(urls).decode(), archive.database.execute
    source = f"(SELECT url, site, mentions, {_DAY} AS own_day FROM view WHERE ?1 NOT NULL AND {chosen})"
    pairs = "(SELECT heads.key AS head, each.value AS member FROM json_each(?2) heads, json_each(heads.value) each)"
    if by == "site":
        sql = f"SELECT own_day, head, count(*), sum(mentions) FROM {source} JOIN {pairs} ON site = member GROUP BY 1, 2"
    else:
        sql = f"""SELECT own_day, head, count(DISTINCT url), sum(count) FROM {pairs}
                  CROSS JOIN view_mentions ON iri = member CROSS JOIN {source} USING (url)
                  GROUP BY 1, 2"""

    def period(day: str | None) -> Period:
        return unit.number_of(date.fromisoformat(day)) if day else None

    totals, pages, mentions = (
        Counter[Period](),
        defaultdict[Period, Counter[str]](Counter),
        Counter[tuple[Period, str]](),
    )
    for day, count in execute(f"SELECT own_day, count(*) FROM {source} GROUP BY 1", of_urls):
        totals[period(day)] += count
    for day, key, count, said in execute(sql, of_urls, msgspec.json.encode(members).decode()):
        pages[period(day)][key] += count
        mentions[period(day), key] += said
    periods = {}
    for each, counts in pages.items():
        voice = sum(mentions[each, key] for key in counts) or 1
        periods[each] = {key: Share(n, mentions[each, key], mentions[each, key] / voice) for key, n in counts.items()}
    return Shares(by, unit, labels, totals, periods)


def _sites(archive: Archive, compared: Sequence[str]) -> tuple[dict[str, list[str]], dict[str, str]]:
    """A site that is named takes in its subdomains."""
    sites = [site for site, _ in top_sites(archive, -1)]
    named = [site_of(name if "://" in name else f"http://{name}") for name in compared]
    members = {name: [site for site in sites if name in site_names(site)] for name in named}
    if missing := next((name for name, found in members.items() if not found), None):
        raise WebglossError(f"no current page is on {missing}: check the name")
    members = members or {site: [site] for site in (*sites, "")}
    return members, {site: site or NO_SITE for site in members}


def _concepts(archive: Archive, by: By, compared: Sequence[str]) -> tuple[dict[str, list[str]], dict[str, str]]:
    """An entity counts under its parents, or under each named class that is anywhere above it.

    An entity's name stands for the most mentioned of those that have it.
    """
    taxonomy, present = archive.taxonomy(), mentioned(archive)
    groups, named = Groups(taxonomy), dict[str, None]()
    for name in compared:
        if not (found := groups.named(name)):
            raise WebglossError(f"the taxonomy has nothing called {name}: give an IRI or a label")
        named |= dict.fromkeys([most_mentioned(archive, found)] if by == "entity" else found)

    def heads(iri: str) -> Iterable[str]:
        if by == "class":
            parents = taxonomy.concepts[iri].parents if iri in taxonomy.concepts else ()
            return groups.of(iri).intersection(named) if named else parents or [""]
        # A class or collection that is never spotted stands for the entities under it.
        return [iri] if not named or iri in named or not groups.of(iri).isdisjoint(classes) else []

    classes = {iri for iri in named if iri not in taxonomy.concepts or taxonomy.concepts[iri].is_class}
    members = defaultdict[str, list[str]](list)
    for iri in present:
        for head in heads(iri):
            members[head].append(iri)
    return members, {head: groups.label(head) if head else NO_CLASS for head in members}
