"""An installed Chromium, started so that it reaches nothing by itself."""

import asyncio
import logging
import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_cache_path

from ...schemas.errors import WebglossError
from ...schemas.extras import require_extra

if TYPE_CHECKING:
    from playwright.async_api import Browser, BrowserContext, Playwright

_COMMANDS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge", "brave-browser")
_MAC_APPLICATIONS = ("Chromium", "Google Chrome", "Microsoft Edge", "Brave Browser")
# Chromium draws an address bar for each window as a web page of its own, which costs as much as a small page.
_OWN_PAGES = "WebUIOmniboxPopup WebUIOmniboxAimPopup PreloadTopChromeWebUI SpareRendererForSitePerProcess"
# The option replaces Playwright's own list, so that is repeated.
_AS_PLAYWRIGHT = """
    AvoidUnnecessaryBeforeUnloadCheckSync DestroyProfileOnBrowserClose HttpsUpgrades HttpsFirstBalancedModeAutoEnable
    LensOverlay MediaRouter PaintHolding ThirdPartyStoragePartitioning AvoidCorsURLLoaderRestartOnRedirect
    OptimizationHints NetworkTimeServiceQuerying AimEnabled PreconnectToSearch SuppressFullscreenFromUnfocusedView
    msForceBrowserSignIn msEdgeUpdateLaunchServicesPreferredVersion
"""
UNUSED_FEATURES = "--disable-features=" + ",".join([*_OWN_PAGES.split(), *_AS_PLAYWRIGHT.split()])
_ARGUMENTS = [
    # No name or address resolves. So what the crawler is not asked to fetch, such as a WebSocket, goes nowhere.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    UNUSED_FEATURES,
    "--js-flags=--max-old-space-size=1024",
]
_CLOSING_SECONDS = 10

logger = logging.getLogger(__name__)


def find_browser() -> str:
    require_extra("browser", "playwright", "--render")
    if named := os.environ.get("WEBGLOSS_BROWSER"):
        if found := shutil.which(named):
            return found
        raise WebglossError(f"WEBGLOSS_BROWSER names {named}, which is not a program: give the path of Chromium")
    downloads = Path(os.environ.get("PLAYWRIGHT_BROWSERS_PATH") or user_cache_path("ms-playwright"))
    candidates = (
        *_COMMANDS,
        *(f"/Applications/{name}.app/Contents/MacOS/{name}" for name in _MAC_APPLICATIONS),
        *sorted(downloads.glob("chromium_headless_shell-*/*/*headless?shell"), reverse=True),
    )
    if found := next(filter(None, map(shutil.which, map(str, candidates))), None):
        return found
    raise WebglossError("--render needs Chromium, Chrome or Edge: install one, or set WEBGLOSS_BROWSER to its path")


class Chromium:
    """One browser for a run. It starts on first use, and again if it has died."""

    def __init__(self) -> None:
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
        self._starting = asyncio.Lock()

    async def new_context(self, user_agent: str) -> "BrowserContext":
        async with self._starting:
            if not (self._browser and self._browser.is_connected()):
                self._browser = await self._launch(find_browser())
        return await self._browser.new_context(user_agent=user_agent, service_workers="block", accept_downloads=False)

    async def close(self) -> None:
        with suppress(Exception):  # after Ctrl-C it has ended already
            async with asyncio.timeout(_CLOSING_SECONDS):
                if self._playwright:
                    await self._playwright.stop()

    async def _launch(self, path: str) -> "Browser":
        from playwright.async_api import Error, async_playwright

        self._playwright = self._playwright or await async_playwright().start()
        launch = self._playwright.chromium.launch
        if os.geteuid():  # Chromium has no sandbox for root
            with suppress(Error):
                return await launch(executable_path=path, args=_ARGUMENTS, chromium_sandbox=True)
            logger.warning("Warning: Chromium's sandbox does not start here, so pages' scripts run without it.")
        try:
            return await launch(executable_path=path, args=_ARGUMENTS)
        except Error as error:
            raise WebglossError(f"{path} did not start ({error.message.splitlines()[0]}): check it") from None
