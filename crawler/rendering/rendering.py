"""Running a page's scripts, and taking the page as they leave it."""

import asyncio
import re
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ...document.parsing import Document, parse
from ...document.scripted import has_own_text, needs_scripts
from ...schemas.crawling import Scope
from ...schemas.errors import Refusal, WebglossError
from ...schemas.records import Page
from ..admission import check_size
from ..fetching.agents import USER_AGENT
from ..fetching.fetching import Fetcher, FetchFailure
from ..fetching.replies import Reply
from ..fetching.robots import Rules
from ..urls import origin_of
from .browser import Chromium
from .resources import Resources

if TYPE_CHECKING:
    from playwright.async_api import Page as BrowserPage
    from playwright.async_api import Route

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

    async def render(self, url: str, source: str, reply: Reply, scope: Scope, rules: Rules) -> Reply:
        """The reply as if the server had sent the rendered page, or a redirect to where a script has gone."""
        async with self._slots:
            try:
                context = await self._chromium.new_context(scope.user_agent or USER_AGENT)
            except WebglossError as error:  # on Kafka, the crawl was seeded from another machine
                raise FetchFailure("no-browser", str(error)) from None
            from playwright.async_api import Error

            self._resources.note_page(url, rules)
            seconds = scope.fetch_timeout + min(_CRAWL_DELAYS_ALLOWED * rules.delay, _LONGEST_ALLOWANCE)
            tab = _Tab(url, source, reply, scope, self._resources)
            try:
                await context.add_init_script(path=_WATCHER)
                await context.route("**/*", tab.answer)
                page = await context.new_page()
                async with asyncio.timeout(seconds):
                    return await tab.render(page, seconds)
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
        self._in_hand: set[asyncio.Task[Reply]] = set()
        self._requests = self._bytes = 0
        self._deadline = 0.0
        self._refused: list[str] = []

    async def render(self, page: "BrowserPage", seconds: float) -> Reply:
        self._page, self._deadline = page, time.monotonic() + seconds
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
            if request.resource_type not in ("script", "xhr", "fetch") or request.method not in ("GET", "POST"):
                return await route.abort()
            self._in_hand.add(task := asyncio.create_task(self._fetch(route)))
            try:
                await asyncio.wait([task])
                if not task.cancelled():
                    reply = task.result()
                    await route.fulfill(status=reply.status, headers=_passed_on(reply, request.url), body=reply.content)
            except (Refusal, ValueError) as refusal:
                self._refused.append(f"{request.url[:200]} ({refusal})")
                await route.abort()
            finally:
                self._in_hand.discard(task)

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

    async def _fetch(self, route: "Route") -> Reply:
        request, scope = route.request, self._scope
        self._requests += 1
        if self._requests > _MOST_REQUESTS:
            raise Refusal("too-large", f"the page makes over {_MOST_REQUESTS} requests")
        check_size(self._bytes, _PAGE_LIMITS_IN_ALL * scope.max_page_bytes)
        headers = {name: value for name, value in request.headers.items() if not _OURS_TO_SET.fullmatch(name)}
        if request.resource_type == "script":
            reply = await self._resources.script(request.url, scope, headers, self._deadline)
        else:
            posted = request.post_data_buffer or b"" if request.method == "POST" else None
            reply = await self._resources.fetch(request.url, scope, headers, posted, self._deadline)
        self._bytes += len(reply.content)
        if reply.status >= 400:
            self._refused.append(f"{request.url[:200]} (http-{reply.status})")
        return reply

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
