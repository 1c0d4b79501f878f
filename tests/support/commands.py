"""Running webgloss as users do: as a process."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import msgspec

from . import forking

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
TAXONOMY = str(EXAMPLES / "taxonomy.csv")
WEBGLOSS = [sys.executable, "-m", "webgloss"]
IRI = "https://example.org/id/"
# The quickest way through the pipeline, for tests that are about something else.
QUICK = ("--taxonomy", TAXONOMY, "--filter", "none", "--workers", "1")
_SECONDS = 240


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return result


class Webgloss:
    """Runs commands in `folder`, whose default workspace they share."""

    def __init__(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.workspace = folder / "webgloss-data"
        self.env = {}
        self._started = []

    def run(self, *arguments, check=True, text=True, input=None, **options):
        """A command that needs an environment or options of its own gets a new interpreter. The others are forked."""
        if self.env or options:
            result = subprocess.run(
                [*WEBGLOSS, *map(str, arguments)],
                cwd=self.folder,
                env=os.environ | self.env,
                capture_output=True,
                encoding="utf-8" if text else None,
                input=input,
                timeout=_SECONDS,
                **options,
            )
        else:
            result = self._run_forked(arguments, text, input)
        assert not check or result.returncode == 0, result.stderr
        assert "Traceback" not in str(result.stderr), result.stderr
        return result

    __call__ = run

    def _run_forked(self, arguments, text, input):
        with tempfile.TemporaryDirectory() as folder:
            given, *outputs = (Path(folder, name) for name in ("in", "out", "err"))
            given.write_bytes(input.encode() if isinstance(input, str) else input or b"")
            status = forking.start(self.folder, arguments, *outputs, partial(forking.read_from, given)).wait(_SECONDS)
            written = (file.read_text("utf-8") if text else file.read_bytes() for file in outputs)
            return subprocess.CompletedProcess(arguments, status, *written)

    def error(self, *arguments, **options):
        """The one line with which a command fails."""
        result = self.run(*arguments, check=False, **options)
        assert result.returncode != 0
        assert result.stderr.count("\n") == 1, result.stderr
        return result.stderr

    def lines(self, *arguments):
        return [json.loads(line) for line in self.run(*arguments).stdout.split("\n") if line]

    def crawl(self, *arguments):
        return self.run("crawl", *arguments, *QUICK, *(() if "--delay" in arguments else ("--delay", 0)))

    def view(self, *arguments):
        return {record["url"]: record for record in self.lines("export", "--format", "jsonl", *arguments)}

    def status(self):
        return self.lines("status", "--json")[0]

    def start(self, *arguments, forked=False):
        """Its output goes to the file `process.log`. Unless it is forked, as a bureau is, it has a process group."""
        (log := self.folder / f"process-{len(self._started)}.log").write_bytes(b"")
        if (forked or arguments[0] in ("serve", "run")) and not self.env:
            process = forking.start(self.folder, arguments, log, log)
        else:
            with log.open("wb") as stderr:
                process = subprocess.Popen(
                    [*WEBGLOSS, *map(str, arguments)],
                    cwd=self.folder,
                    env=os.environ | self.env,
                    stdout=stderr,
                    stderr=stderr,
                    start_new_session=True,
                    preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
                )
        process.log = log
        self._started.append(process)
        return process

    def count(self, topic):
        """Read straight from the log, which is quick enough to catch a command in the act."""
        from webgloss.pipeline.workspace import Workspace

        return Workspace(self.workspace).log.count(topic) if Workspace.exists(self.workspace) else 0

    def close(self):
        for process in self._started:
            process.kill()
            process.wait()


def entities(record):
    return [mention["iri"].removeprefix(IRI) for mention in record["mentions"]]


def timeless(view):
    return {url: record | {"fetched_at": None} for url, record in view.items()}


def modelless(view):
    """`current` does not send a record again that differs only in its model."""
    return {url: record | {"model": None} for url, record in view.items()}


def typed(view):
    """A stored record lacks the fields that were added since, which so get their defaults."""
    from webgloss.schemas.records import Annotation

    return {url: msgspec.json.decode(json.dumps(record), type=Annotation) for url, record in view.items()}


def upserted(records):
    """What a consumer of `current` holds."""
    newest = {record["url"]: record for record in records}
    return modelless({url: record for url, record in newest.items() if not record["gone"]})
