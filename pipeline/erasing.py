"""Orders to erase: what one takes in, giving it, and lifting it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from typing import Any

import msgspec
from msgspec import structs

from ..crawler.erased import canonical_and_sketch, is_erased_copy, may_name_canonical, order_on
from ..crawler.frontier.copies import known_copies
from ..crawler.frontier.hosts import known_hosts
from ..crawler.frontier.seeds import stored_url, url_spellings
from ..crawler.frontier.signatures import is_copy
from ..crawler.urls import normalise, typed_sites, without_session
from ..schemas.changes import Erasure
from ..schemas.errors import WebglossError
from ..schemas.timestamps import now
from ..schemas.topics import ANNOTATIONS, ERASURES, JUDGMENTS, PAGES, RECORD_TYPES, SKIPS
from ..schemas.urls import site_names
from ..streams.models.judgments import withdrawn
from ..streams.models.registry import chunks
from ..streams.storage.erasures import Erased, Order
from ..streams.storage.log import Message, Version
from ..streams.storage.outcomes import END_OF_TIME
from ..streams.storage.pages import fetched_before, has_heard_of
from .quotations import Quotations, dropped_traces, find_quotations
from .workspace import Workspace

_ANSWERED = "erasures-answered"
_RECORDS_PER_READ = 16
_SKETCHES_PER_URL = 8


@dataclass(frozen=True)
class ErasurePlan:
    """An order, with the `urls` that have pages to lose, the `sites` that leave the frontier, and what quotes them."""

    erasure: Erasure
    urls: set[str]
    sites: list[str]
    quotations: Quotations


def plan_erasure(workspace: Workspace, typed_urls: Sequence[str], typed_hosts: Sequence[str]) -> ErasurePlan:
    hosts = typed_sites(typed_hosts)
    if "" in hosts or "" in typed_urls:
        raise WebglossError("--host or --url is empty: name what to erase")
    urls = {spelling for url in typed_urls for spelling in _spellings(workspace, url)}
    erasure, stored = _with_copies(workspace, Erasure(at=now(), action="erase", urls=tuple(urls), hosts=tuple(hosts)))
    workspace.topics.copy(JUDGMENTS)
    erased = Erased([erasure])
    texts = ((each.url, each.text, bool(erased.standing(each.url))) for each in _records(workspace, ANNOTATIONS))
    quotations = find_quotations(workspace.log, texts, dropped_traces(workspace.storage, erased))
    erasure = quotations.noted_in(erasure)
    sites = [site for site in known_hosts(workspace.storage.database, workspace.topics) if site_names(site) & hosts]
    return ErasurePlan(erasure, stored, sites, quotations)


def give_order(workspace: Workspace, plan: ErasurePlan) -> None:
    _publish(workspace, structs.replace(plan.erasure, at=now()), plan.quotations)


def answer_orders(workspace: Workspace) -> None:
    """For a second team: take what quotes the pages that the first one has erased out of its judgments and models."""
    kafka, settings = workspace.kafka, workspace.storage.settings
    erased = kafka.erased()
    due = [each for each in erased.after(settings.get(_ANSWERED, int) or 0).erasures if each.urls or each.hosts]
    if kafka.settings.pages_from is None or not due:
        return
    kafka.copy(JUDGMENTS)
    quotations = find_quotations(workspace.log, kafka.texts_with_erased())
    if quotations.judgments or quotations.parts:
        # With the time of the first team's order, it ends when that is lifted.
        _publish(workspace, quotations.noted_in(Erasure(at=due[-1].at, action="erase")), quotations)
    settings.set(_ANSWERED, len(erased.erasures))


def _publish(workspace: Workspace, erasure: Erasure, quotations: Quotations) -> None:
    """Publish an order, after all that it refers to."""
    topics = workspace.topics
    topics.publish(chain.from_iterable(map(chunks, quotations.parts.values())))
    topics.publish(map(withdrawn, quotations.judgments))
    topics.publish([Message.of(ERASURES, erasure)])
    topics.registry()


def lift(workspace: Workspace, typed: Sequence[str]) -> list[Order]:
    """End the orders on some URLs and hosts, and return them."""
    erased, orders = workspace.topics.erased(refresh=True), list[Order]()
    for text in typed:
        names = {"url": url_spellings(text), "host": typed_sites([text])}
        found = [order for order in erased.in_force() if order.address in names[order.kind]]
        # A page's address also names its host, whose order only the bare host lifts.
        found = [order for order in found if order.kind == "url" or "/" not in text.split("://")[-1].rstrip("/")]
        if not found:
            wider = next(filter(None, (erased.standing(url) for url in names["url"])), None)
            cure = f"it is under the one on {wider.address}" if wider else "`webgloss erasures` lists them"
            raise WebglossError(f"there is no order on {text}: {cure}")
        orders += found
    urls, hosts = (tuple(order.address for order in orders if order.kind == kind) for kind in ("url", "host"))
    times = tuple({order.erasure.at for order in orders})
    workspace.topics.publish(
        [Message.of(ERASURES, Erasure(at=now(), action="lift", urls=urls, hosts=hosts, lifts=times))]
    )
    workspace.topics.registry()
    return orders


def _spellings(workspace: Workspace, typed: str) -> list[str]:
    """The URLs that a typed one stands for: the stored one or, if this machine has no copy, every spelling."""
    if has_heard_of(workspace.log, url := stored_url(workspace.log, typed)):
        has_page = fetched_before(workspace.log, Version(url, END_OF_TIME)) is not None
        return [url, normalise(url) or url] if has_page else [url, without_session(normalise(url) or url)]
    spellings = [url for url in url_spellings(typed) if "://" in url]
    return [url for url in spellings if normalise(url)] or spellings or [typed]


def _with_copies(workspace: Workspace, erasure: Erasure, *, and_originals: bool = True) -> tuple[Erasure, set[str]]:
    """The order with its pages' sketches and their other addresses, and all its URLs that have a page."""
    erased, stored = Erased([erasure]), set[str]()
    sketches, naming = dict[str, list[bytes]](), list[tuple[str, str, bytes]]()
    named, last_seen = dict[str, set[bytes]](), dict[str, datetime]()
    for page in _records(workspace, PAGES):
        if order := order_on(erased, page.url):
            stored.add(page.url)
            canonical, sketch = canonical_and_sketch(page) if order.kind == "url" else (None, b"")
            if sketch:
                sketches.setdefault(normalise(page.url) or page.url, []).append(sketch)
                last_seen[page.url] = max(page.fetched_at, last_seen.get(page.url, page.fetched_at))
            if sketch and canonical and not erased.standing(canonical):
                named.setdefault(canonical, set()).add(sketch)
        elif may_name_canonical(page):
            canonical, sketch = canonical_and_sketch(page)
            naming += [(page.url, canonical, sketch)] if canonical and erased.standing(canonical) else []
    if and_originals and (originals := _originals(workspace, erasure, named, last_seen)):
        return _with_copies(workspace, structs.replace(erasure, urls=(*erasure.urls, *originals)), and_originals=False)
    newest = {url: tuple(dict.fromkeys(found[::-1]))[:_SKETCHES_PER_URL] for url, found in sketches.items()}
    erased = Erased([erasure := structs.replace(erasure, sketches=newest)])
    stored.update(url for url, canonical, sketch in naming if is_erased_copy(erased, canonical, sketch))
    skipped = {url for url, original in known_copies(_records(workspace, SKIPS)) if erased.standing(original)}
    urls = {*erasure.urls, *(url for url in stored | skipped - stored if not erased.standing(url))}
    return structs.replace(erasure, urls=tuple(sorted(urls)), hosts=tuple(sorted(erasure.hosts))), stored


def _originals(
    workspace: Workspace, erasure: Erasure, named: dict[str, set[bytes]], last_seen: dict[str, datetime]
) -> set[str]:
    """The pages of which the order's URLs are copies: by the crawler's finding, or `named` and with such a sketch."""
    skips = (skip for skip in _records(workspace, SKIPS) if skip.url in erasure.urls)
    standing = (skip for skip in skips if skip.fetched_at >= last_seen.get(skip.url, skip.fetched_at))
    originals = {original for _, original in known_copies(standing)}
    for page in _records(workspace, PAGES) if named else ():
        url = normalise(page.url) or page.url
        if any(is_copy(sketch, canonical_and_sketch(page)[1]) for sketch in named.get(url, ())):
            originals.add(url)
    return originals - set(erasure.urls)


def _records(workspace: Workspace, topic: str) -> Iterator[Any]:
    """A topic's records, which on Kafka this workspace may have no copy of."""
    for message in chain.from_iterable(
        workspace.topics.batches(topic, follow=False, group=None, size=_RECORDS_PER_READ)
    ):
        with suppress(msgspec.MsgspecError, UnicodeDecodeError):  # not ours
            yield msgspec.json.decode(message.value, type=RECORD_TYPES[topic])
