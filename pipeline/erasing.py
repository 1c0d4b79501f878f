"""Orders to erase: what one takes in, giving it, and lifting it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any

import msgspec
from msgspec import structs

from ..crawler.erased import canonical_and_sketch, is_erased_copy, may_name_canonical, order_on
from ..crawler.frontier.copies import known_copies
from ..crawler.frontier.hosts import known_hosts
from ..crawler.frontier.seeds import stored_url, url_spellings
from ..crawler.urls import normalise, typed_sites, without_session
from ..schemas.changes import Erasure
from ..schemas.errors import WebglossError
from ..schemas.models import digest
from ..schemas.timestamps import now
from ..schemas.topics import ANNOTATIONS, ERASURES, JUDGMENTS, PAGES, RECORD_TYPES, SKIPS
from ..schemas.urls import site_names
from ..streams.models.judgments import withdrawn
from ..streams.models.registry import chunks
from ..streams.storage.erasures import Erased, Order
from ..streams.storage.log import Message, Version
from ..streams.storage.outcomes import END_OF_TIME
from ..streams.storage.pages import fetched_before, has_heard_of
from .quotations import Quotations, find_quotations, quotation_id
from .workspace import Workspace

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
    texts = ((record.text, bool(erased.standing(record.url))) for record in _records(workspace, ANNOTATIONS))
    quotations = find_quotations(workspace.log, texts)
    erasure = structs.replace(
        erasure,
        quotations=tuple(sorted(map(quotation_id, quotations.judgments))),
        parts={part: digest(content) for part, content in quotations.parts.items()},
    )
    sites = [site for site in known_hosts(workspace.storage.database, workspace.topics) if site_names(site) & hosts]
    return ErasurePlan(erasure, stored, sites, quotations)


def give_order(workspace: Workspace, plan: ErasurePlan) -> None:
    """Publish the order, after all that it refers to."""
    topics = workspace.topics
    topics.publish(chain.from_iterable(map(chunks, plan.quotations.parts.values())))
    topics.publish(map(withdrawn, plan.quotations.judgments))
    topics.publish([Message.of(ERASURES, structs.replace(plan.erasure, at=now()))])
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


def _with_copies(workspace: Workspace, erasure: Erasure) -> tuple[Erasure, set[str]]:
    """The order with its pages' sketches and their other addresses, and all its URLs that have a page."""
    erased, stored = Erased([erasure]), set[str]()
    sketches, naming = dict[str, list[bytes]](), list[tuple[str, str, bytes]]()
    for page in _records(workspace, PAGES):
        if order := order_on(erased, page.url):
            stored.add(page.url)
            if order.kind == "url" and (sketch := canonical_and_sketch(page)[1]):
                sketches.setdefault(normalise(page.url) or page.url, []).append(sketch)
        elif may_name_canonical(page):
            canonical, sketch = canonical_and_sketch(page)
            naming += [(page.url, canonical, sketch)] if canonical and erased.standing(canonical) else []
    newest = {url: tuple(dict.fromkeys(found[::-1]))[:_SKETCHES_PER_URL] for url, found in sketches.items()}
    erased = Erased([erasure := structs.replace(erasure, sketches=newest)])
    stored.update(url for url, canonical, sketch in naming if is_erased_copy(erased, canonical, sketch))
    skipped = {url for url, original in known_copies(_records(workspace, SKIPS)) if erased.standing(original)}
    urls = {*erasure.urls, *(url for url in stored | skipped - stored if not erased.standing(url))}
    return structs.replace(erasure, urls=tuple(sorted(urls)), hosts=tuple(sorted(erasure.hosts))), stored


def _records(workspace: Workspace, topic: str) -> Iterator[Any]:
    """A topic's records, which on Kafka this workspace may have no copy of."""
    for message in chain.from_iterable(
        workspace.topics.batches(topic, follow=False, group=None, size=_RECORDS_PER_READ)
    ):
        with suppress(msgspec.MsgspecError, UnicodeDecodeError):  # not ours
            yield msgspec.json.decode(message.value, type=RECORD_TYPES[topic])
