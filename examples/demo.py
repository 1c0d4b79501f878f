"""Crawl the sample site on loopback, or the site given, and show the result. `make demo` runs this."""

import functools
import json
import shlex
import shutil
import subprocess
import sys
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

HERE = Path(__file__).parent
OUTPUT = Path("demo-output")
WORKSPACE = ("--workspace", str(OUTPUT / "workspace"))


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


def webgloss(*arguments: str) -> str:
    print(f"\n$ webgloss {shlex.join(arguments)}", flush=True)
    result = subprocess.run([sys.executable, "-m", "webgloss", *arguments], stdout=subprocess.PIPE, encoding="utf-8")
    if result.returncode:
        sys.exit(result.returncode)
    return result.stdout


shutil.rmtree(OUTPUT, ignore_errors=True)
if len(sys.argv) > 1:
    webgloss("crawl", sys.argv[1], "--max-pages", "20", *WORKSPACE)
else:
    server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(QuietHandler, directory=HERE / "site"))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    taxonomy = HERE / "taxonomy.csv"
    taxonomy = taxonomy.relative_to(Path.cwd()) if taxonomy.is_relative_to(Path.cwd()) else taxonomy
    webgloss(
        "crawl", f"http://127.0.0.1:{server.server_port}/", "--delay", "0", "--taxonomy", str(taxonomy), *WORKSPACE
    )

for line in webgloss("export", "--format", "jsonl", *WORKSPACE).split("\n")[:-1]:
    page = json.loads(line)
    text = "".join(character if character.isprintable() else " " for character in page["text"])
    print(page["url"])
    for mention in page["mentions"][:4]:
        start, end = mention["start"], mention["end"]
        quote = f"{text[max(0, start - 28) : start]:>28}[{text[start:end]}]{text[end : end + 28]}"
        print(f"  {quote:70}  {mention['label']} ({mention['score']:.2f})")
    for review in page["reviews"][:4]:
        print(f"  review by {review['author']!r}, {review['rating']} of {review['best']}: {review['body'][:50]!r}")

webgloss("export", "--format", "turtle", "--output", str(OUTPUT / "annotations.ttl"), *WORKSPACE)
webgloss("export", "--format", "html", "--style", "layout", "--output", str(OUTPUT / "pages"), *WORKSPACE)
print(f"\nTo browse and search it all: {Path(sys.executable).with_name('webgloss')} serve {shlex.join(WORKSPACE)}")
