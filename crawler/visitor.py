"""Visiting one site: what each URL's answer does to the log and to the frontier."""

import time
from collections import Counter
from contextlib import suppress
from dataclasses import replace

from msgspec import structs

from ..schemas.crawling import Host, Link, RevisitInterval, Target
from ..schemas.errors import Refusal
from ..schemas.records import Page
from ..schemas.timestamps import from_micros, now, to_micros
from ..schemas.topics import PAGES
from ..schemas.urls import site_of
from ..streams.storage.log import Message
from .admission import check_fit, retirement, skip
from .erased import ERASED, copies_erased, is_erased_copy
from .fetching.addresses import GuardedResolver
from .fetching.fetching import FetchFailure
from .fetching.replies import ParsedReply, Reply, read_reply
from .fetching.requester import Requester, Withdrawn, can_wait_for
from .fetching.robots import Rules
from .fetching.stand_ins import OUTAGE, SOFT_404, WALL
from .frontier import copies, schedule
from .frontier.doubts import doubt_about
from .frontier.scope import FrontierUpdate, covers, is_wanted, kept_entry
from .frontier.signatures import differs_as_little, is_copy, is_new_version, is_replaced
from .frontier.traps import repeat_limits
from .output import CrawlOutput
from .tools import Tools
from .urls import hostname_of, is_root, resolve, without_session

_FAILURES_BEFORE_REST = 10
_GONE = "gone"


class Visitor:
    """The crawler of one site, a URL at a time."""

    def __init__(self, host: Host, tools: Tools, output: CrawlOutput, tally: Counter[str]) -> None:
        self.host = host
        self._tools = tools
        self._output = output
        self._frontier = output.frontier
        self._tally = tally
        self._requester = Requester(
            host, tools.fetcher, tally, lambda url: covers(self._frontier, host.scope, Link(url))
        )

    async def visit(self, target: Target, asked_at: float) -> None:
        """Fetch a URL and store the result, unless the scope has changed since and excludes it."""
        if self._output.topics.erased().standing(target.link.url):
            return await self._output.forget([target.link.url], [])
        is_needless = not target.visited_at and copies.has_idle_session(self._frontier, target.link.url)
        if is_needless or not is_wanted(self.host, target):
            return await self._output.commit(FrontierUpdate([structs.replace(target, state="held", due=0)]))
        with suppress(Withdrawn):
            return await self._visit(target, asked_at, is_original=False)

    async def _visit(self, target: Target, asked_at: float, *, is_original: bool) -> None:
        if self.host.seeded:
            GuardedResolver.trust(hostname_of(self.host.site))
        try:
            rules = await self._requester.rules_for(target.link.url)
        except Refusal as refusal:
            return await self._block_site(target, refusal)
        if not can_wait_for(self.host) or not is_wanted(self.host, target):
            return await self._output.commit(FrontierUpdate([self.host]))
        try:
            reply, reading = await self._read(target, rules, asked_at)
            if not target.doubted and is_replaced(reading.sketch, target.sketch):
                reply, reading = await self._read(target, rules, asked_at)  # one server of several may be at fault
        except FetchFailure as failure:
            return await self._postpone(target, failure)
        except Refusal as refusal:
            return await self._settle(target, None, ParsedReply(refusal=refusal), rules)
        if reading.refusal and reading.refusal.reason in (WALL, OUTAGE):
            return await self._postpone(target, reading.refusal)
        if doubt := doubt_about(self._frontier, target, reply, reading):
            target.doubted = True
            return await self._postpone(target, doubt)
        return await self._take(target, reply, reading, rules, asked_at, is_original=is_original)

    async def _take(
        self, target: Target, reply: Reply, reading: ParsedReply, rules: Rules, asked_at: float, *, is_original: bool
    ) -> None:
        """Settle an answer, as a copy if another address has the same page."""
        erased, bare = self._output.topics.erased(), without_session(target.link.url)
        page, names_erased = reading.page, reading.canonical and erased.standing(reading.canonical)
        if page and (is_erased_copy(erased, bare, reading.sketch) or (names_erased and copies_erased(erased, page))):
            refusal = Refusal(ERASED, f"a copy of {reading.canonical or bare}")
            return await self._settle(target, reply, ParsedReply(refusal=refusal, retires=True), rules)
        if bare != target.link.url and await self._is_same_at(bare, target, reading, rules, asked_at):
            return await self._settle(target, reply, ParsedReply(refusal=copies.copy_of(bare), retires=True), rules)
        original = None if is_original else copies.original_to_visit(self._frontier, self.host, target, reading)
        if original and not erased.standing(original.link.url):
            await self._visit(original, asked_at, is_original=True)
        if refusal := copies.refusal_of_copy(self._frontier, target, reading):
            reading = replace(reading, page=None, signature=None, refusal=refusal, retires=True)
        if reading.page and reading.canonical and not target.counted and not self._frontier.has_budget(self.host):
            return None  # the canonical page has taken the last of the budget
        return await self._settle(target, reply, reading, rules)

    async def _read(self, target: Target, rules: Rules, asked_at: float) -> tuple[Reply, ParsedReply]:
        link, scope = target.link, self.host.scope
        if not rules.allows(link.url):
            raise Refusal("robots", "robots.txt disallows it")
        reply = await self._requester.fetch_page(target, rules)
        reading = read_reply(link, reply, scope, asked_at)
        if reading.source is not None and (
            scope.render == "always" or (scope.render == "auto" and reading.needs_scripts)
        ):
            reply = await self._tools.renderer.render(target, reading.source, reply, scope, rules)
            reading = replace(read_reply(link, reply, scope, asked_at), needs_scripts=reading.needs_scripts)
        if reading.page:
            check_fit(reading.page, self._output.topics.largest_record)
        if reading.page and not reading.signature:
            reading = replace(reading, signature=await self._tools.document_signature(reading.page, target))
        return reply, reading

    async def _is_same_at(self, url: str, target: Target, reading: ParsedReply, rules: Rules, asked_at: float) -> bool:
        """Whether `url`, the target's without its session id, gives the same page, which is then stored there."""
        bare = self._frontier.target(url) or Target(link=structs.replace(target.link, url=url), state="queued")
        may_ask = is_wanted(self.host, bare) and not self._output.topics.erased().standing(url)
        if target.counted or not (may_ask and (reading.signature or reading.skeleton)):
            return False
        is_same = bool(reading.signature and reading.signature[:2] == (bare.fingerprint, bare.head))
        if not is_same:
            unconditional = structs.replace(bare, etag=None, last_modified=None)
            with suppress(Refusal, FetchFailure):
                reply, other = await self._read(unconditional, rules, asked_at)
                is_same = copies.is_same_page(reading, other)
                if not is_same and (reading.skeleton == other.skeleton or is_copy(reading.sketch, other.sketch)):
                    # The page may show a clock.
                    again = (await self._read(unconditional, rules, asked_at))[1]
                    is_same = differs_as_little(reading.sketch, other.sketch, again.sketch)
                if is_same:
                    await self._take(bare, reply, other, rules, asked_at, is_original=False)
        if bare.visited_at:
            bare.idle_sessions = bare.idle_sessions + (not target.visited_at) if is_same else 0
            await self._output.commit(FrontierUpdate([bare]))
        return is_same

    async def _block_site(self, target: Target, refusal: Refusal) -> None:
        """Note that robots.txt could not be read. Nothing may be fetched without it, so the site stays queued."""
        self.host.failures += 1
        self._rest(refusal)
        await self._output.commit(
            FrontierUpdate([self.host], [skip("crawl", target.link.url, now(), refusal.reason, refusal.detail)])
        )

    async def _postpone(self, target: Target, failure: Refusal) -> None:
        self._note_wall(target, is_walled=target.walled or failure.reason == WALL)
        target.failures += 1
        target.due = time.time() + schedule.back_off(target.failures, self._bounds(target))
        self.host.failures += 1
        if can_wait_for(self.host):
            self.host.blocked = f"the last request failed: {failure}"
        if self.host.failures >= _FAILURES_BEFORE_REST and failure.reason != "http-500":
            self._rest(failure)
        message = skip("crawl", target.link.url, now(), failure.reason, failure.detail)
        await self._output.commit(FrontierUpdate([target, self.host], [message]))

    def _rest(self, cause: Refusal) -> None:
        bounds = schedule.bounds_for(self.host.site, self.host.scope.revisit)
        self.host.blocked = str(cause)
        self.host.retry_at = time.time() + schedule.back_off(self.host.failures, bounds)

    async def _settle(self, target: Target, reply: Reply | None, reading: ParsedReply, rules: Rules) -> None:
        url, update = target.link.url, FrontierUpdate()
        signature = reading.signature
        changed = signature is not None and is_new_version(signature, target)
        if reading.page and signature and changed:
            page = structs.replace(reading.page, after_quiet_visit=target.had_quiet_visit)
            await self._add_version(target, page, signature.fingerprint, update)
            update.entries += copies.stored_copies(self._frontier, url, signature)
        elif reply and reading.retires and (target.fingerprint or target.publishing) and not target.link.listing:
            status = 404 if reading.refusal and reading.refusal.reason == SOFT_404 else reply.status
            moved_to = resolve(url, reply.location) if reply.location else None
            await self._add_version(target, retirement(url, reply.received_at, status, moved_to), _GONE, update)
        elif reply and (reading.page or reply.status == 304):
            self._tally["unchanged"] += not target.link.listing
        self._follow(target, reading, rules, update)

        if reply and signature:
            target.fingerprint, target.head, target.sketch, target.content_hash = signature
            target.canonical, target.data_sources = reading.canonical, reply.data_sources
            target.etag, target.last_modified = (
                reply.headers.get(name, "").split("\n")[0] or None for name in ("etag", "last-modified")
            )
        elif reading.retires:
            target.fingerprint, target.sketch = None, b""
        if reading.source is not None:
            target.needs_scripts = reading.needs_scripts
            self.host.shells += reading.needs_scripts and not reading.page and target.state != "visited"
        target.skeleton = reading.skeleton or target.skeleton
        if reading.is_listing:
            target.link = structs.replace(target.link, listing=True)
        if reply and not reply.location:
            # The chain has ended. Kept, it would look like a loop on the day that the site turns a redirect around.
            target.link = structs.replace(target.link, via=())
        self._reschedule(target, changed=changed)
        target.link = structs.replace(target.link, entry=kept_entry(target, target.link.entry))
        if reading.refusal:  # dated after the visit, since a visit lifts the skips from before it
            update.messages.append(skip("crawl", url, now(), reading.refusal.reason, reading.refusal.detail))
        self._note_on_host(target, reply, reading)
        update.entries = [entry for entry in update.entries if isinstance(entry, Host) or entry.link.url != url]
        update.entries += [target, self.host]
        await self._output.commit(update)

    async def _add_version(self, target: Target, page: Page, fingerprint: str, update: FrontierUpdate) -> None:
        """Publish a new version.

        Its time is stored first, so that a fetch after a kill keeps that time and doubles nothing.
        """
        if target.publishing and target.publishing[0] == fingerprint:
            page = structs.replace(page, fetched_at=from_micros(target.publishing[1]))
        else:
            target.publishing = fingerprint, to_micros(page.fetched_at)
            await self._output.commit(FrontierUpdate([target]))
        target.publishing = None
        update.messages.append(Message.of(PAGES, page))
        self._tally["retired" if page.gone else "changed" if target.counted else "new"] += 1

    def _follow(self, target: Target, reading: ParsedReply, rules: Rules, update: FrontierUpdate) -> None:
        source, scope, links = target.link, self.host.scope, [self._plainest(link, rules) for link in reading.links]
        if not source.seed and target.state != "visited" and self._repeats_the_site(source.url, reading):
            update.messages += [
                skip("crawl", link.url, now(), "trap", f"linked from {source.url}, which repeats other pages")
                for link in links[:1000]
                if covers(self._frontier, scope, link) and not self._frontier.target(link.url)
            ]
            return
        if source.watch:
            came_with = None if target.visited_at else source.url
            links = [structs.replace(link, watch=source.watch, came_with=came_with) for link in links]
        is_redirect = bool(links and links[0].via)
        # Pages link elsewhere all the time. A redirect, a listing or a robots.txt that does so is worth telling.
        notable = list(links) if reading.is_listing or is_redirect else []
        if source.seed and scope.sitemaps and not source.watch and any(map(is_root, (*source.via, source.url))):
            urls = (resolve(source.url, href) for href in rules.parser.sitemaps)
            sitemaps = [Link(url, 1, listing=True) for url in urls if url]
            links += sitemaps
            notable += [] if is_redirect else sitemaps  # the redirect may be about to bring their site in
        update.messages += [
            skip("crawl", link.url, now(), "out-of-scope", f"--allow-host {site_of(link.url)} would follow it")
            for link in notable
            if not covers(self._frontier, scope, link)
        ]
        self._output.route(scope, [link for link in links if covers(self._frontier, scope, link)], update)

    def _plainest(self, link: Link, rules: Rules) -> Link:
        """The link without its session id, if that makes no difference, or robots.txt forbids it."""
        if (bare := without_session(link.url)) == link.url or link.via:
            return link
        is_idle = copies.has_idle_session(self._frontier, link.url) or not rules.allows(link.url)
        return structs.replace(link, url=bare) if is_idle else link

    def _repeats_the_site(self, url: str, reading: ParsedReply) -> bool:
        copies, look_alikes = repeat_limits(url, self.host.scope.max_repeats)
        site, has_more_than = self.host.site, self._frontier.has_more_than
        return has_more_than(copies, site, "fingerprint", reading.fingerprint) or has_more_than(
            look_alikes, site, "skeleton", reading.skeleton
        )

    def _reschedule(self, target: Target, *, changed: bool) -> None:
        moment, bounds = time.time(), self._bounds(target)
        # A feed forgets its older entries, so it starts at the shortest interval.
        typical = bounds.shortest if target.link.listing else schedule.TYPICAL_INTERVAL
        if target.visited_at:
            seconds = moment - target.visited_at
            target.history = schedule.observe(target.history, seconds, changed=changed, typical=typical)
        target.state, target.visited_at, target.failures = "visited", moment, 0
        target.doubted, target.had_quiet_visit = False, bool(target.fingerprint) and not changed
        target.due = moment + schedule.interval(target.history, bounds, typical)

    def _note_on_host(self, target: Target, reply: Reply | None, reading: ParsedReply) -> None:
        host = self.host
        self._note_wall(target, is_walled=False)
        if reading.page and not target.counted:
            target.counted = True
            host.pages += 1
            host.spent += 1
        if reply:
            host.failures = 0
        if reply and (not reading.refusal or reading.refusal.reason == copies.DUPLICATE):
            host.last_success = time.time()
            host.blocked = None if can_wait_for(host) else host.blocked
        elif reading.refusal and (target.link.seed or not host.last_success or (reply and reply.status in (401, 403))):
            host.blocked = f"{target.link.url}: {reading.refusal}"

    def _note_wall(self, target: Target, *, is_walled: bool) -> None:
        self.host.walled += is_walled - target.walled
        target.walled = is_walled

    def _bounds(self, target: Target) -> RevisitInterval:
        return schedule.bounds_for(target.link.url, self.host.scope.revisit)
