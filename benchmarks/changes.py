"""How many real changes are listed, and how many false ones: python benchmarks/changes.py FOLDER

It prints the data set's own score, and then each page that was handled wrongly, for reading.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds pages.warc.gz, gold.jsonl and score.py")
    folder = parser.parse_args().folder.resolve()
    with tempfile.TemporaryDirectory() as scratch:

        def run(*arguments: str | Path) -> bytes:
            return subprocess.run([sys.executable, *arguments], cwd=scratch, check=True, stdout=subprocess.PIPE).stdout

        run("-m", "webgloss", "ingest", folder / "pages.warc.gz", "--workers", "1")
        (output := Path(scratch, "changes.jsonl")).write_bytes(run("-m", "webgloss", "changes", "--json"))
        print(run(folder / "score.py", folder / "gold.jsonl", output).decode())
        listed = {
            row["url"]: row for row in map(json.loads, output.read_bytes().splitlines()) if row["change"] != "new"
        }
    for gold in map(json.loads, (folder / "gold.jsonl").read_bytes().splitlines()):
        change = listed.get(gold["url"])
        if gold["kind"] in ("edit", "price") and not change:
            print("missed", gold["kind"], gold["url"], *gold["new"])
        elif gold["kind"] in ("noise", "outage") and change:
            sides = (passage["after"] or passage["before"] for passage in change["passages"][:3])
            print("listed", gold["kind"], gold["url"], change["fields"], [side["text"][:80] for side in sides])


if __name__ == "__main__":
    main()
