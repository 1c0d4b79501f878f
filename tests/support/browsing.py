"""A running bureau, and a browser to look at it with."""

import re
import shutil

import pytest
import requests
from playwright.sync_api import expect, sync_playwright

from support.commands import wait_for
from support.needs import require
from webgloss.crawler.rendering.browser import UNUSED_FEATURES

expect.set_options(timeout=60_000)


class Bureau:
    """`webgloss serve`, running in a user's folder."""

    def __init__(self, user, *options, command="serve"):
        self.user = user
        self.process = user.start(command, "--port", 0, *options)
        wait_for(lambda: "Ctrl-C" in self.process.log.read_text() or self.process.poll() is not None)
        self.url = re.search(r"is at (http://\S+)/ ", self.process.log.read_text())[1]

    def get(self, path, headers=None, **parameters):
        return requests.get(self.url + path, parameters, headers=headers, timeout=120)

    def post(self, path, data, headers=None, **parameters):
        return requests.post(self.url + path, data, params=parameters, headers=headers, timeout=120)


@pytest.fixture(scope="module")
def browser():
    require(shutil.which("chromium"), "Chromium (apt install chromium)")
    with sync_playwright() as playwright:
        options = ["--disable-gpu", UNUSED_FEATURES]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=options)


@pytest.fixture
def open_tab(browser):
    """Fails the test if a page asks for anything from elsewhere."""
    contexts, strays = [], []

    def open_on(bureau, **options):
        context = browser.new_context(base_url=bureau.url, permissions=["clipboard-read", "clipboard-write"], **options)
        context.route(
            lambda url: not url.startswith(f"{bureau.url}/"),
            lambda route: strays.append(route.request.url) or route.abort(),
        )
        context.set_default_timeout(60_000)
        contexts.append(context)
        return context.new_page()

    yield open_on
    for context in contexts:
        context.close()
    assert strays == []
