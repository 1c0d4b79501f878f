"""A page's `sh` and `python` blocks run in order, in a folder of their own, with the sample site as example.org."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.broker import free_port
from support.commands import EXAMPLES, ROOT, TAXONOMY, wait_for
from support.sites import Answer
from webgloss.cli.main import webgloss as commands

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    return [(language, code) for language, code in found if language in languages]


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh", "python")], ids=lambda page: page.name)
def test_the_examples_run(page, webgloss, new_site):
    shutil.copytree(EXAMPLES, webgloss.folder / "examples")
    site = new_site({f"/{file.name}": file.read_text() for file in (EXAMPLES / "site").glob("*.html")})
    site.pages |= {"/": site.pages["/index.html"], "/robots.txt": Answer(status=404)}
    script = "".join(code for _, code in blocks(page, "sh"))
    if not re.search(r"webgloss (crawl|ingest)", script):
        webgloss("ingest", "examples/site", "--base-url", "https://example.org/", "--taxonomy", TAXONOMY)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, code in blocks(page, "sh", "python"):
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
            [*runner, code], cwd=webgloss.folder, env=environment, capture_output=True, text=True, timeout=240
        )
        assert result.returncode == 0, f"{code}\n{result.stderr}"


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
