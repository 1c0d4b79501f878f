"""The whole pipeline's speed and memory, as ratios within one run. CPU time includes child processes.

Usage: python benchmarks/throughput.py PAGES.warc.gz TAXONOMY [PART...]
The parts are ingest, workers, kafka, faults, crawl, scale, start and stages; the default is all. It needs Linux.
"""

import os
import random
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
    own_cpu: float
    """Without the child processes."""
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

    def cpu_so_far(self) -> float:
        return _cpu_with_children(self.process.pid)

    def cost(self) -> Cost:
        os.waitid(os.P_PID, self.process.pid, os.WEXITED | os.WNOWAIT)
        own_cpu = _cpu(self.process.pid)
        _, status, usage = os.wait4(self.process.pid, 0)
        self.process.returncode = status
        self._output.seek(0)
        if status:
            sys.exit(f"{self.process.args} failed: {self._output.read()}")
        return Cost(
            usage.ru_utime + usage.ru_stime,
            own_cpu,
            time.monotonic() - self.started,
            usage.ru_maxrss / 1024,
            self._output.read(),
        )


def _cpu(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def _cpu_with_children(pid: int) -> float:
    children = (child for file in Path(f"/proc/{pid}/task").glob("*/children") for child in file.read_text().split())
    return _cpu(pid) + sum(_cpu_with_children(int(child)) for child in children)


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
        # This also fills the cache, so that no job pays for compiling.
        self.concepts = Taxonomy.from_bytes(compile_taxonomy([str(taxonomy)]).content).concepts.values()

    def pages(self) -> Iterator[Page]:
        captures = (record for record in read_archive(self.archive, SizeLimits()) if isinstance(record, Capture))
        return (page for capture in captures if isinstance(page := capture.read(), Page))

    def ingest_into(self, name: str, *options: object, archive: Path | None = None) -> Cost:
        where = "--workspace", self.scratch / name
        return webgloss("ingest", archive or self.archive, "--taxonomy", self.taxonomy, *where, *options).cost()

    @cached_property
    def fast(self) -> Cost:
        return self.ingest_into("fast", "--filter", "fast")

    @cached_property
    def stored(self) -> int:
        """How many of the pages an ingest stores, since it may skip some."""
        _ = self.fast
        return view_counts(Workspace(self.scratch / "fast").archive).pages

    @cached_property
    def one_worker(self) -> Cost:
        return self.ingest_into("default", "--workers", 1)

    @cached_property
    def rare_label(self) -> tuple[object, ...]:
        """The options for the taxonomy with a second file, which has one label."""
        label = '<https://example.org/a> <http://www.w3.org/2004/02/skos/core#prefLabel> "Kubernetes" .'
        (second := self.scratch / "second.ttl").write_text(label)
        return "--taxonomy", self.taxonomy, "--taxonomy", second

    def ingest(self) -> None:
        """The bare loop runs at the same time on the other core, so that both meet the machine at one speed."""
        labels, log = self.scratch / "labels.txt", self.scratch / "default" / "log.sqlite"
        names = {" ".join(label.split()) for concept in self.concepts for label in concept.labels}
        labels.write_text("\n".join(names - {""}))
        loop = Running(HERE / "baselines.py", "bare_loop", self.archive, labels)
        ingest, before = self.one_worker, log.stat().st_size
        for part in ("log.sqlite*", "rdf/store/*", "index/*"):
            size = sum(file.stat().st_size for file in log.parent.glob(part))
            report(f"kB a page in {part}", size / self.count / 1000, "")
        replay = webgloss("replay", *self.rare_label, "--workers", 1, "--workspace", log.parent).cost()
        bare = loop.cost()
        report("the bare loop, pages per CPU-second", self.count / bare.cpu, f"{bare.cpu:.1f} s")
        report("ingest / bare loop", bare.cpu / ingest.cpu, f"{ingest.cpu:.1f} s of CPU, {ingest.megabytes:.0f} MB")
        report("the main process's share, percent", 100 * ingest.own_cpu / ingest.cpu, f"{ingest.own_cpu:.1f} s")
        report("replay of one rare label / bare loop", bare.cpu / replay.cpu, f"{replay.cpu:.1f} s of CPU")
        report("growth of the log in that replay, percent", 100 * (log.stat().st_size / before - 1), "")

    def workers(self) -> None:
        two, one = self.ingest_into("two", "--workers", 2), self.ingest_into("one", "--workers", 1)
        report("two workers / one, wall clock", one.wall / two.wall, f"{two.wall:.1f} s and {one.wall:.1f} s")

    def kafka(self) -> None:
        embedded, broker = self.fast, Broker(self.scratch / "kafka").start()
        sinks = Workspace(self.scratch / "sinks", create=True)
        where = "--broker", broker.address, "--workspace", sinks.path
        stages, others = webgloss("worker", "filter", "spot", "annotate", *where), webgloss("worker", "sinks", *where)
        try:
            ingest = self.ingest_into("producer", "--filter", "fast", "--broker", broker.address)
            while view_counts(sinks.archive).pages < self.stored and stages.process.poll() is None:
                time.sleep(0.2)
            wall, cpu = time.monotonic() - stages.started, ingest.cpu + stages.cpu_so_far() + others.cpu_so_far()
            detail = f"{cpu:.1f} s of CPU, {self.count / wall:.0f} pages/s"
            report("Kafka / embedded, CPU of our processes (fast)", embedded.cpu / cpu, detail)
            self._compare_with_embedded(sinks)
            spent = [stages.cpu_so_far()]
            for options in (self.rare_label, ("--min-score", 0.4)):
                webgloss("replay", *options, *where).cost()
                spent.append(stages.cpu_so_far())
            few, every = spent[1] - spent[0], spent[2] - spent[1]
            report("stages' CPU: replay of one rare label / of every page", few / every, f"{few:.1f} s, {every:.1f} s")
        finally:
            stages.process.kill()
            others.process.kill()
            broker.kill()

    def faults(self) -> None:
        """Kill each role in mid-stream, add a second worker, and restart the broker."""
        _ = self.stored  # before any worker shares the machine
        broker, sinks = Broker(self.scratch / "shaken-kafka").start(), Workspace(self.scratch / "shaken", create=True)
        where = "--broker", broker.address, "--workspace", sinks.path
        workers: dict[str, Running] = {}

        def wait_until(share: float) -> None:
            while view_counts(sinks.archive).pages < share * self.stored:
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
                view_counts(sinks.archive).pages / self.stored,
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
        pairs = zip(sinks.archive.versions(), Workspace(self.scratch / "fast").archive.versions(), strict=True)
        same = sum(
            ours == theirs and set(all_statements(ours)) == set(all_statements(theirs)) for ours, theirs in pairs
        )
        report("share with the same records and triples on both", same / self.stored, f"{same} of {self.stored}")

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
