"""A page's `sh` and `python` blocks run in order, in a folder of their own, with the sample site as example.org.

A `text` block right after one is what it prints: those lines, in that order, among others. `…` stands for anything, and
spacing, times and model ids may differ.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from support.broker import free_port
from support.commands import EXAMPLES, ROOT, TAXONOMY, wait_for
from support.mailing import Mailbox
from support.shell import forking_path
from support.sites import Answer
from webgloss.cli.main import webgloss as commands

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    return [(language, code) for language, code in found if language in languages]


def examples(page):
    """Each block that runs, with the lines that the page says it prints."""
    pattern = r"^```(sh|python)\n(.*?)^```$(?:\n\n```text\n(.*?)^```$)?"
    return re.findall(pattern, page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def not_printed(shown, printed):
    """The first line of `shown` that is missing from `printed`, or is out of its order."""

    def plain(line):
        line = re.sub(r"\b[0-9a-f]{12}\b|\d{4}-\d\d-\d\dT[\d:.]+Z|[\d.]+ m?s\b", "_", line.lstrip("\ufeff"))
        return " ".join(line.split())

    lines = map(plain, printed.splitlines())
    for line in filter(str.strip, shown.splitlines()):
        pattern = ".*".join(re.escape(part.strip()) for part in plain(line).split("…"))
        if not any(re.fullmatch(pattern, each) for each in lines):
            return line
    return None


def commands_in(page):
    return {name for _, code in blocks(page, "sh") for name in re.findall(r"\bwebgloss ([a-z]+)", code)}


@pytest.fixture
def path(page):
    """Each command starts as a user's does where the manual first shows it. After that it is forked, to save time."""
    with forking_path(commands_in(page).difference(*map(commands_in, PAGES[: PAGES.index(page)]))) as path:
        yield path


def test_shown_output_is_compared():
    printed = "Model 0123456789ab, in 1.5 s\n3 pages\nBrazil   2, Coventry 1"
    assert not_printed("Model ba9876543210, in 12.0 s\nBrazil 2, …", printed) is None
    assert not_printed("4 pages", printed) == "4 pages"
    assert not_printed("Brazil …\n3 pages", printed) == "3 pages"


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh", "python")], ids=lambda page: page.name)
def test_the_examples_run(page, webgloss, new_site, path, request):
    shutil.copytree(EXAMPLES, webgloss.folder / "examples")
    site = new_site({f"/{file.name}": file.read_text() for file in (EXAMPLES / "site").glob("*.html")})
    site.pages |= {"/": site.pages["/index.html"], "/robots.txt": Answer(status=404)}
    script = "".join(code for _, code in blocks(page, "sh"))
    if not re.search(r"webgloss (crawl|ingest|run)", script):
        webgloss("ingest", "examples/site", "--base-url", "https://example.org/", "--taxonomy", TAXONOMY)
    environment = os.environ | {"PYTHONUNBUFFERED": "1", "PATH": path}
    if "DIGEST_TO" in script:
        request.addfinalizer((mailbox := Mailbox()).close)
        environment["DIGEST_TO"] = mailbox.address
        site.pages["/prices.html"] = lambda handler: (webgloss.folder / "site" / "prices.html").read_text()
    for language, code, shown in examples(page):
        code = re.sub(r"(?m)^python3 -m http.server.*", "", code).replace("http://127.0.0.1:8001", site.url)
        code = code.replace('every = "1s"', 'every = "0.01s"')
        code = re.sub(r"(?m)^webgloss serve.*", "", code)
        if "127.0.0.1:8000" in code:
            port = free_port()
            code = code.replace("127.0.0.1:8000", f"127.0.0.1:{port}")
            server = webgloss.start("serve", "--port", port)
            wait_for(server.log.read_text)
        if "webgloss crawl" in script:
            code = code.replace("https://example.org", site.url).replace("webgloss crawl", "webgloss crawl --delay 0")
        assert not re.search(r"(crawl|annotate|seed) (--delay 0 )?https?://(?!127\.0\.0\.1)", code), "only our own site"
        runner = ["bash", "-e", "-o", "pipefail", "-c"] if language == "sh" else [sys.executable, "-c"]
        result = subprocess.run(
            [*runner, code],
            cwd=webgloss.folder,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=240,
        )
        assert result.returncode == 0, f"{code}\n{result.stdout}"
        assert not_printed(shown, result.stdout.replace(site.url, "https://example.org")) is None, result.stdout
    if "DIGEST_TO" in script:
        digest = mailbox.take()[-1][1].replace(site.url, "http://127.0.0.1:8001")
        assert not_printed(blocks(page, "text")[-1][1], digest) is None, digest


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_commands_and_options_exist(page):
    text = page.read_text("utf-8")
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-")) for heading in headings]
    for _, code in blocks(page, "bash", "text"):
        for line in re.findall(r"\bwebgloss ([a-z]+ [^|>&#\n]*)", code):
            name, *words = shlex.split(line)
            known = {
                flag for option in commands.commands[name].params for flag in (*option.opts, *option.secondary_opts)
            }
            assert {word for word in words if word.startswith("--")} <= known | {"--help"}


def test_the_docs_show_the_example_annotator_as_it_is():
    assert ("python", (EXAMPLES / "prices.py").read_text("utf-8")) in blocks(ROOT / "docs" / "annotators.md", "python")
