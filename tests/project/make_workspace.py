"""Make the workspace that later releases must open: PYTHONPATH=tests python tests/project/make_workspace.py"""

import json
import shutil
import tempfile
from pathlib import Path

from support.commands import EXAMPLES, IRI, Webgloss
from support.packing import pack
from support.sites import Answer, Site, html
from webgloss.streams.storage.storage import WORKSPACE_FORMAT


def main():
    with tempfile.TemporaryDirectory() as folder:
        user = Webgloss(Path(folder))
        shutil.copytree(EXAMPLES, user.folder / "examples")
        site = Site({f"/{file.name}": file.read_text() for file in (EXAMPLES / "site").glob("*.html")})
        site.pages |= {
            "/": site.pages["/index.html"],
            "/old": html("Soon gone."),
            "/junk": Answer(b"\x89PNG", type="image/png"),
        }
        seeds = (site.url + path for path in ("/", "/old", "/junk"))
        user(
            "crawl",
            *seeds,
            "--delay",
            0,
            "--taxonomy",
            "examples/taxonomy.csv",
            "--annotator",
            "examples/prices.py:prices",
        )
        site.pages |= {
            "/old": Answer(status=410),
            "/wetlands.html": site.pages["/wetlands.html"].replace("third", "fourth"),
        }
        user("recrawl", "--all")
        (user.folder / "junk.html").write_bytes(bytes(range(256)))
        user("ingest", "junk.html", "--base-url", "https://example.org/")
        (user.folder / "judgments.csv").write_text(
            f"iri,before,label,after,correct\n{IRI}jaguar-cat,a,Jaguar,hunts along,yes\n"
        )
        user("judge", "--import", "judgments.csv")
        user("learn")
        user("replay")
        user("mine", "rank")
        commands = [
            ["export", "--format", "jsonl", "--all-versions"],
            ["status", "--json"],
            ["status", "--by-host", "--json"],
            ["history", f"{site.url}/old", "--json"],
            ["models", "--json"],
        ]
        expected = [(command, user.lines(*command)) for command in commands]
        expected.append((["search", "capybara", "--json"], [{"url": f"{site.url}/wetlands.html"}]))
        (user.folder / "expected.json").write_text(json.dumps(expected))

        target = Path(__file__).parent / "workspaces" / f"format-{WORKSPACE_FORMAT}.tar.xz"
        pack(user.folder, ("webgloss-data", "expected.json"), target)


if __name__ == "__main__":
    main()
