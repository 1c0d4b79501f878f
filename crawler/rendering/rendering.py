"""Running a page's scripts, and taking the page as they leave it."""

import asyncio
import re
import time
from base64 import b64encode
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from w3lib.url import safe_url_string

from ...document.parsing import Document, parse
from ...document.scripted import has_own_text, needs_scripts
from ...schemas.crawling import Scope, Target
from ...schemas.errors import Refusal, WebglossError
from ...schemas.records import Page
from ..admission import check_size
from ..fetching.agents import USER_AGENT
from ..fetching.fetching import Fetcher, FetchFailure
from ..fetching.replies import Reply
from ..fetching.robots import Rules
from ..urls import origin_of
from .browser import Chromium
from .outages import Outcomes
from .resources import Fetched, Resources

if TYPE_CHECKING:
    from playwright.async_api import CDPSession, Route
    from playwright.async_api import Page as BrowserPage

_WATCHER = Path(__file__).parent / "data" / "watcher.js"
_HTML = "text/html; charset=utf-8"
_PAGES_AT_ONCE = 3
_MOST_REQUESTS = 300
_PAGE_LIMITS_IN_ALL = 5
_CRAWL_DELAYS_ALLOWED = 10
_LONGEST_ALLOWANCE = 300
_OURS_TO_SET = re.compile(r"host|connection|cookie|content-length|accept-encoding|user-agent|range|if-.*|sec-.*")
_OF_THE_TRANSFER = frozenset({"content-length", "content-encoding", "transfer-encoding", "set-cookie", "link"})

# In seconds for which the text has stayed the same.
_GLANCE = 0.1
_IDLE = 0.4
_STEADY = 3.0
_GIVEN_UP = 8.0


class Renderer:
    """Renders a few pages at a time, each in a browser context of its own."""

    def __init__(self, fetcher: Fetcher) -> None:
        self._chromium, self._resources = Chromium(), Resources(fetcher)
        self._slots = asyncio.Semaphore(_PAGES_AT_ONCE)

    async def render(self, target: Target, source: str, reply: Reply, scope: Scope, rules: Rules) -> Reply:
        """The reply as if the server had sent the rendered page, or a redirect to where a script has gone."""
        async with self._slots:
            try:
                context = await self._chromium.new_context(scope.user_agent or USER_AGENT)
            except WebglossError as error:  # on Kafka, the crawl was seeded from another machine
                raise FetchFailure("no-browser", str(error)) from None
            from playwright.async_api import Error

            self._resources.note_page(target.link.url, rules)
            seconds = scope.fetch_timeout + min(_CRAWL_DELAYS_ALLOWED * rules.delay, _LONGEST_ALLOWANCE)
            tab = _Tab(target.link.url, source, reply, scope, self._resources)
            try:
                await context.add_init_script(path=_WATCHER)
                await context.route("**/*", tab.answer)
                page = await context.new_page()
                async with asyncio.timeout(seconds):
                    return await tab.render(page, seconds, target.data_sources)
            except TimeoutError:
                raise FetchFailure("time-out", f"its scripts had not settled after {seconds:g} s") from None
            except Error as error:
                raise FetchFailure("render-failed", error.message.splitlines()[0][:200]) from None
            finally:
                tab.abandon_requests()
                with suppress(Error):
                    await context.close()

    async def close(self) -> None:
        await self._chromium.close()


class _Tab:
    """One page in the browser, and the answers to its requests."""

    def __init__(self, url: str, source: str, reply: Reply, scope: Scope, resources: Resources) -> None:
        self._url, self._source, self._reply, self._scope, self._resources = url, source, reply, scope, resources
        self._page: BrowserPage | None = None
        self._is_served = False
        self._left_for: str | None = None
        self._in_hand: set[asyncio.Task[Fetched]] = set()
        self._requests = self._bytes = 0
        self._deadline = 0.0
        self._refused: list[str] = []
        self._outcomes = Outcomes()
        self._redirected: dict[str, Reply] = {}

    async def render(self, page: "BrowserPage", seconds: float, sources_before: frozenset[int]) -> Reply:
        self._page, self._deadline = page, time.monotonic() + seconds
        # Playwright does not route a request that was redirected, so that one is answered by Chromium's own protocol.
        session = await page.context.new_cdp_session(page)
        session.on("Fetch.requestPaused", lambda paused: self._answer_redirected(session, paused))
        await session.send("Fetch.enable")
        await page.goto(self._url, wait_until="commit", timeout=0)
        await self._settle(page)
        # The shell's validators say nothing of the data that fills it.
        headers = {name: value for name, value in self._reply.headers.items() if name in ("x-robots-tag", "link")}
        if self._left_for:
            return replace(self._reply, status=302, headers={"location": self._left_for}, content=b"")
        shown, shell = await self._shown(page), self._parsed(self._source)
        is_empty = needs_scripts(shown) and _texts(shown) <= _texts(shell)
        cause = f"; not fetched: {self._refused[0]}" if self._refused else ""
        return replace(
            self._reply,
            headers=headers | {"content-type": _HTML},
            content=(await self._html(page, scripts=False)).encode(errors="replace"),
            is_rendered=True,
            data_sources=self._outcomes.sources(_texts(shown) - _texts(shell), sources_before, is_empty=is_empty),
            empty_because=f"its scripts brought no text{cause}" if is_empty else None,
        )

    async def answer(self, route: "Route") -> None:
        from playwright.async_api import Error

        with suppress(Error):  # the page may have closed
            request = route.request
            if request.is_navigation_request():
                return await self._navigate(route)
            if request.resource_type == "stylesheet":  # some scripts wait for theirs
                return await route.fulfill(content_type="text/css", body="")
            is_preload = request.resource_type == "other" and request.headers.get("accept") == "*/*"  # of data
            if not (is_preload or request.resource_type in ("script", "xhr", "fetch")) or request.method not in (
                "GET",
                "POST",
            ):
                return await route.abort()
            self._in_hand.add(task := asyncio.create_task(self._fetch(route)))
            try:
                await asyncio.wait([task])
                if not task.cancelled():
                    await self._pass_on(route, *task.result())
            except (Refusal, ValueError) as refusal:
                self._refused.append(f"{request.url[:200]} ({refusal})")
                if isinstance(refusal, FetchFailure):
                    self._outcomes.failed(request.url, refusal.reason)
                await route.abort()
            finally:
                self._in_hand.discard(task)

    async def _pass_on(self, route: "Route", url: str, reply: Reply) -> None:
        """The browser is told of a redirect, since a module's imports are relative to where it ends."""
        if url == route.request.url:
            return await route.fulfill(status=reply.status, headers=_passed_on(reply, url), body=reply.content)
        self._redirected[url := safe_url_string(url).partition("#")[0]] = reply
        allowed = {"access-control-allow-origin": origin_of(self._url), "access-control-allow-credentials": "true"}
        return await route.fulfill(status=307, headers={"location": url, **allowed})

    async def _answer_redirected(self, session: "CDPSession", paused: dict[str, Any]) -> None:
        from playwright.async_api import Error

        request, url = {"requestId": paused["requestId"]}, paused["request"]["url"]
        with suppress(Error):  # the page may have closed
            if not (reply := self._redirected.get(url)) or paused["request"]["method"] == "OPTIONS":
                await session.send("Fetch.continueRequest", request)
                return
            headers = [{"name": name, "value": value} for name, value in _passed_on(reply, url).items()]
            answer = {
                "responseCode": reply.status,
                "responseHeaders": headers,
                "body": b64encode(reply.content).decode(),
            }
            await session.send("Fetch.fulfillRequest", request | answer)

    def abandon_requests(self) -> None:
        for task in self._in_hand:
            task.cancel()

    async def _navigate(self, route: "Route") -> None:
        """Answer the browser's request for a page.

        Frames and other pages are left to the frontier: they get status 204, at which the browser stays where it is.
        """
        from playwright.async_api import Error

        is_ours = False
        with suppress(Error):  # a new window has no frame yet
            is_ours = self._page is not None and route.request.frame == self._page.main_frame
        if is_ours and not self._is_served:
            self._is_served = True
            return await route.fulfill(content_type=_HTML, body=self._source)
        if is_ours and route.request.method == "GET" and route.request.url != self._url.partition("#")[0]:
            self._left_for = route.request.url
        return await route.fulfill(status=204)

    async def _fetch(self, route: "Route") -> Fetched:
        request, scope = route.request, self._scope
        self._requests += 1
        if self._requests > _MOST_REQUESTS:
            raise Refusal("too-large", f"the page makes over {_MOST_REQUESTS} requests")
        check_size(self._bytes, _PAGE_LIMITS_IN_ALL * scope.max_page_bytes)
        headers = {name: value for name, value in request.headers.items() if not _OURS_TO_SET.fullmatch(name)}
        if request.resource_type == "script":
            fetched = await self._resources.script(request.url, scope, headers, self._deadline)
        else:
            posted = request.post_data_buffer or b"" if request.method == "POST" else None
            fetched = await self._resources.fetch(request.url, scope, headers, posted, self._deadline)
        reply = fetched.reply
        self._bytes += len(reply.content)
        if reply.status >= 400:
            self._refused.append(f"{request.url[:200]} (http-{reply.status})")
        if reply.status >= 500 or reply.status in (408, 429):
            self._outcomes.failed(request.url, f"http-{reply.status}")
        elif request.resource_type != "script" or origin_of(request.url) == origin_of(self._url):
            self._outcomes.answered(request.url, reply.content)  # a stranger's script has all the common words
        return fetched

    async def _settle(self, page: "BrowserPage") -> None:
        """Wait until nothing is under way. A page that polls or ticks for ever is taken once its text is steady."""
        text, since = None, time.monotonic()
        busy_at = since
        while not self._left_for:
            await asyncio.sleep(_GLANCE)
            latest, is_waiting = await page.evaluate("webglossWatcher.glance()")
            moment = time.monotonic()
            if latest != text:
                text, since = latest, moment
            if is_waiting or self._in_hand:
                busy_at = moment
            if moment - max(since, busy_at) >= _IDLE or (moment - since >= _GIVEN_UP and not self._in_hand):
                return
            may_stop = not self._in_hand or self._deadline - moment < _STEADY
            if moment - since >= _STEADY and may_stop and has_own_text(await self._shown(page)):
                return

    async def _shown(self, page: "BrowserPage") -> Document:
        return self._parsed(await self._html(page, scripts=True))

    async def _html(self, page: "BrowserPage", *, scripts: bool) -> str:
        limit = self._scope.max_page_bytes
        source = str(await page.evaluate("given => webglossWatcher.html(...given)", [scripts, limit + 1]))
        check_size(len(source), limit)
        return source

    def _parsed(self, source: str) -> Document:
        return parse(Page.of(self._url, self._reply.received_at, source.encode(errors="replace"), _HTML))


def _texts(document: Document) -> set[str]:
    return {passage.text for passage in document.outline.passages}


def _passed_on(reply: Reply, url: str) -> dict[str, str]:
    """A reply's headers for the browser.

    They always name an origin that may read it, or Playwright would let every page do so.
    """
    headers = {name: value.replace("\n", ", ") for name, value in reply.headers.items() if name not in _OF_THE_TRANSFER}
    return {"access-control-allow-origin": origin_of(url)} | headers
