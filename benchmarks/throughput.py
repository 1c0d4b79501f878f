"""The whole pipeline's speed and memory, as ratios within one run. CPU time includes child processes.

Usage: python benchmarks/throughput.py PAGES.warc.gz TAXONOMY [PART...]
The parts are ingest, workers, kafka, faults, crawl, scale, start and stages; the default is all.
"""

import gzip
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from msgspec import structs

from webgloss.crawler.admission import SizeLimits
from webgloss.crawler.ingest.archives import read_archive
from webgloss.crawler.ingest.captures import Capture
from webgloss.pipeline.workspace import Workspace
from webgloss.schemas.records import Page
from webgloss.sinks.exports.warc import write_warc
from webgloss.sinks.rdf.triples import all_statements
from webgloss.sinks.view.counts import view_counts
from webgloss.taxonomy.loading import compile_taxonomy
from webgloss.taxonomy.taxonomy import Taxonomy

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent / "tests"))

from stages import report_stages  # noqa: E402

from support.broker import Broker  # noqa: E402
from support.sites import Site, html  # noqa: E402


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    megabytes: float
    """The peak of the largest process."""
    output: str


class Running:
    def __init__(self, *arguments: object) -> None:
        self.started = time.monotonic()
        self._output = tempfile.TemporaryFile("w+")  # noqa: SIM115
        self.process = subprocess.Popen(
            [sys.executable, *map(str, arguments)], stdout=self._output, stderr=self._output
        )

    def output_so_far(self) -> str:
        return os.pread(self._output.fileno(), 1 << 20, 0).decode()

    def cost(self) -> Cost:
        _, status, usage = os.wait4(self.process.pid, 0)
        self.process.returncode = status
        self._output.seek(0)
        if status:
            sys.exit(f"{self.process.args} failed: {self._output.read()}")
        return Cost(
            usage.ru_utime + usage.ru_stime,
            time.monotonic() - self.started,
            usage.ru_maxrss / 1024,
            self._output.read(),
        )


def webgloss(*arguments: object) -> Running:
    return Running("-m", "webgloss", *arguments)


def report(what: str, figure: float, detail: str) -> None:
    print(f"{what:58} {figure:6.2f}   {detail}", flush=True)


class Benchmark:
    def __init__(self, archive: Path, taxonomy: Path, scratch: Path) -> None:
        self.archive, self.taxonomy, self.scratch = archive, taxonomy, scratch
        os.environ["WEBGLOSS_CACHE"] = str(scratch / "cache")
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package is compiled
        self.count = sum(1 for _ in self.pages())

    def pages(self) -> Iterator[Page]:
        captures = (record for record in read_archive(self.archive, SizeLimits()) if isinstance(record, Capture))
        return (capture.outcome for capture in captures if isinstance(capture.outcome, Page))

    def ingest_into(self, name: str, *options: object, archive: Path | None = None) -> Cost:
        where = "--workspace", self.scratch / name
        return webgloss("ingest", archive or self.archive, "--taxonomy", self.taxonomy, *where, *options).cost()

    @cached_property
    def fast(self) -> Cost:
        """The first to run, so it also pays for compiling the taxonomy."""
        return self.ingest_into("fast", "--filter", "fast")

    @cached_property
    def default(self) -> Cost:
        return self.ingest_into("default", "--workers", 2)

    def ingest(self) -> None:
        fast, default = self.fast, self.default
        concepts = Taxonomy.from_bytes(compile_taxonomy([str(self.taxonomy)]).content).concepts.values()
        labels = self.scratch / "labels.txt"
        labels.write_text(
            "\n".join({" ".join(label.split()) for concept in concepts for label in concept.labels} - {""})
        )
        bare = Running(HERE / "baselines.py", "bare_loop", self.archive, labels).cost()
        report("the bare loop, pages per CPU-second", self.count / bare.cpu, f"{bare.cpu:.1f} s")
        for name, cost in (("ingest --filter fast", fast), ("ingest with the default filter", default)):
            detail = f"{cost.cpu:.1f} s of CPU, {self.count / cost.wall:.0f} pages/s, {cost.megabytes:.0f} MB"
            report(f"{name} / bare loop", bare.cpu / cost.cpu, detail)
        for part in ("log.sqlite*", "rdf/store/*", "index/*"):
            size = sum(file.stat().st_size for file in (self.scratch / "default").glob(part))
            report(f"kB a page in {part}", size / self.count / 1000, "")

        label = b'\n<https://example.org/%b> <http://www.w3.org/2004/02/skos/core#prefLabel> "%b" .\n'
        (second := self.scratch / "second.ttl").write_bytes(label % (b"a", b"Kubernetes"))
        edited, turtle = self.scratch / "edited.ttl", self.taxonomy.read_bytes()
        edited.write_bytes(
            (gzip.decompress(turtle) if self.taxonomy.suffix == ".gz" else turtle) + label % (b"b", b"Redis")
        )
        for name, workspace, files in (
            ("a second file", "default", [self.taxonomy, second]),
            ("the file itself", "fast", [edited]),
        ):
            log = self.scratch / workspace / "log.sqlite"
            before, options = log.stat().st_size, [word for file in files for word in ("--taxonomy", file)]
            replay = webgloss("replay", *options, "--workspace", log.parent).cost()
            report(f"replay of one label in {name} / bare loop", bare.cpu / replay.cpu, f"{replay.cpu:.1f} s of CPU")
            report("growth of the log in that replay, percent", 100 * (log.stat().st_size / before - 1), "")

    def workers(self) -> None:
        two, one = self.default, self.ingest_into("one", "--workers", 1)
        report("two workers / one, wall clock", one.wall / two.wall, f"{two.wall:.1f} s and {one.wall:.1f} s")

    def kafka(self) -> None:
        embedded, broker = self.fast, Broker(self.scratch / "kafka").start()
        try:
            sinks = Workspace(self.scratch / "sinks", create=True)
            workers = webgloss(
                "worker", "filter", "spot", "annotate", "sinks", "--broker", broker.address, "--workspace", sinks.path
            )
            ingest = self.ingest_into("producer", "--filter", "fast", "--broker", broker.address)
            while view_counts(sinks.archive).pages < self.count and workers.process.poll() is None:
                time.sleep(0.2)
            wall = time.monotonic() - workers.started
            workers.process.send_signal(signal.SIGTERM)
            cpu = ingest.cpu + workers.cost().cpu
        finally:
            broker.kill()
        report(
            "Kafka / embedded, CPU of our processes (fast)",
            embedded.cpu / cpu,
            f"{cpu:.1f} s of CPU, {self.count / wall:.0f} pages/s",
        )
        self._compare_with_embedded(sinks)

    def faults(self) -> None:
        """Kill each role in mid-stream, add a second worker, and restart the broker."""
        broker, sinks = Broker(self.scratch / "shaken-kafka").start(), Workspace(self.scratch / "shaken", create=True)
        where = "--broker", broker.address, "--workspace", sinks.path
        workers: dict[str, Running] = {}

        def wait_until(share: float) -> None:
            while view_counts(sinks.archive).pages < share * self.count:
                for worker in workers.values():
                    if (status := worker.process.poll()) is not None:
                        sys.exit(f"{worker.process.args} ended with status {status}")
                time.sleep(0.1)

        try:
            self.ingest_into("shaken-producer", "--filter", "fast", "--broker", broker.address)
            workers |= {role: webgloss("worker", role, *where) for role in ("filter", "spot", "annotate", "sinks")}
            for number, role in enumerate(list(workers), 1):
                wait_until(number / 10)
                workers[role].process.kill()
                workers[role] = webgloss("worker", role, *where)
            workers["second"] = webgloss("worker", "filter", "spot", "annotate", *where)
            wait_until(0.6)
            broker.stop()
            report(
                "share in the view when the broker stopped",
                view_counts(sinks.archive).pages / self.count,
                "",
            )
            broker.start()
            wait_until(1)
            self._compare_with_embedded(sinks)
        finally:
            for worker in workers.values():
                worker.process.kill()
            broker.kill()

    def _compare_with_embedded(self, sinks: Workspace) -> None:
        _ = self.fast
        pairs = zip(sinks.archive.versions(), Workspace(self.scratch / "fast").archive.versions(), strict=True)
        same = sum(
            ours == theirs and set(all_statements(ours)) == set(all_statements(theirs)) for ours, theirs in pairs
        )
        report("share with the same records and triples on both", same / self.count, f"{same} of {self.count}")

    def crawl(self) -> None:
        """20 hosts of 75 pages, each page about 40 kB with 50 links."""
        chance = random.Random(0)
        words = ["".join(chance.choices("abcdefghijklmnop", k=7)) for _ in range(5000)]

        def page(number: int) -> str:
            paragraphs = "</p><p>".join(" ".join(chance.choices(words, k=50)) for _ in range(95))
            return html(paragraphs, *(f"/page/{n % 75}" for n in range(number + 1, number + 51)))

        sites = [Site({f"/page/{n}": page(n) for n in range(75)}, host=f"127.0.0.{host}") for host in range(1, 21)]
        seeds = [f"{site.url}/page/0" for site in sites]
        ours = Running(HERE / "baselines.py", "crawl_without_stages", self.scratch / "crawl", *seeds).cost()
        bare = Running(HERE / "baselines.py", "bare_spider", *seeds).cost()
        rates = [int(cost.output.split()[-1]) / cost.cpu for cost in (ours, bare)]
        report(
            "crawler / bare Scrapy spider, pages per CPU-second",
            rates[0] / rates[1],
            f"{rates[0]:.0f} and {rates[1]:.0f}",
        )

    def scale(self) -> None:
        once, larger = self.fast, self.scratch / "ten-times.warc"
        with larger.open("wb") as file:
            copies = (structs.replace(page, url=f"{page.url}?copy={n}") for n in range(10) for page in self.pages())
            write_warc(copies, file, compress=True)
        ten = self.ingest_into("ten", "--filter", "fast", archive=larger)
        report("ten times the pages: time per page", ten.cpu / 10 / once.cpu, f"{ten.cpu:.0f} s of CPU")
        report("ten times the pages: peak memory", ten.megabytes / once.megabytes, f"{ten.megabytes:.0f} MB")

    def start(self) -> None:
        file = self.scratch / "page.html"
        file.write_bytes(sorted(self.pages(), key=lambda page: len(page.body))[self.count // 2].content)
        for name, command in (
            ("--help", ["--help"]),
            ("annotate of the median page", ["annotate", file, "--taxonomy", self.taxonomy]),
        ):
            report(f"{name}, seconds", sorted(webgloss(*command).cost().wall for _ in range(5))[2], "median of 5")

    def stages(self) -> None:
        report_stages(list(self.pages())[::3], self.taxonomy, report)


def main(archive: str, taxonomy: str, *parts: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(Path(archive), Path(taxonomy), Path(scratch))
        for part in parts or ("ingest", "workers", "kafka", "faults", "crawl", "scale", "start", "stages"):
            getattr(benchmark, part)()


if __name__ == "__main__":
    main(*sys.argv[1:])
