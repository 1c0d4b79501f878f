"""How two view workers scale on Kafka: CPU a page, peak memory and the split of the work. It needs Linux.

Usage: python benchmarks/view.py [PAGES...]    The default is 10000 100000.

The stages' records are made here and published directly, so that the view is all that is measured.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
import urllib.request
from itertools import islice
from pathlib import Path

from msgspec import structs

from webgloss.pipeline.models import prepare_model
from webgloss.pipeline.workspace import Workspace
from webgloss.schemas import topics
from webgloss.schemas.records import Page
from webgloss.schemas.timestamps import now
from webgloss.streams.models.bundles import read_bundle
from webgloss.streams.models.recipes import ModelOverrides
from webgloss.streams.runners.kafka.progress import read_progress
from webgloss.streams.runners.kafka.settings import KafkaSettings
from webgloss.streams.stages.engine import Engine
from webgloss.streams.storage.log import Message

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))

from support.broker import Broker, free_port  # noqa: E402


class ViewProcess:
    def __init__(self, folder: Path, settings: KafkaSettings) -> None:
        self.folder, self.port = folder, free_port()
        where = "--broker", settings.broker, "--topic-prefix", settings.prefix, "--workspace", str(folder)
        command = [sys.executable, "-m", "webgloss", "worker", "view", "--metrics-port", str(self.port), *where]
        self.process = subprocess.Popen(command, stderr=subprocess.DEVNULL)

    def cpu(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().split()
        return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

    def megabytes(self) -> float:
        return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[0]) / 1024

    def sent(self) -> float:
        with urllib.request.urlopen(f"http://127.0.0.1:{self.port}/metrics") as metrics:
            return float(re.findall(r'out_total\{role="view",topic="current"\} (\S+)', metrics.read().decode())[0])


def publish_pages(workspace: Workspace, count: int) -> None:
    engine = Engine(read_bundle(workspace.storage, workspace.registry().active or ""))
    samples = []
    for file in sorted((ROOT / "examples" / "site").glob("*.html")):
        text = engine.filter(page := Page.of("", now(), file.read_bytes()))
        samples.append({topics.PAGES: page, topics.TEXTS: text, topics.ANNOTATIONS: engine.annotate(engine.spot(text))})
    messages = (
        Message.of(topic, structs.replace(record, url=f"https://site{n % 500}.example/{n}"))
        for n in range(count)
        for topic, record in samples[n % len(samples)].items()
    )
    while batch := list(islice(messages, 3000)):
        workspace.topics.publish(batch)


def measure(broker: Broker, scratch: Path, count: int) -> tuple[float, float]:
    """Milliseconds of CPU a page, start-up aside, and the larger worker's peak in megabytes."""
    workspace, settings = Workspace(scratch / f"{count}", create=True), KafkaSettings(broker.address, f"n{count}.")
    workspace.use_kafka(settings)
    prepare_model(workspace, ModelOverrides(taxonomy=(str(ROOT / "examples" / "taxonomy.csv"),)))
    workers = [ViewProcess(scratch / f"{count}-{n}", settings) for n in range(2)]
    try:
        while workspace.kafka.workers()["view"] < 2 or not all(r.plan for r in read_progress(workspace.kafka.cluster)):
            time.sleep(1)
        time.sleep(5)  # for the rebalance
        idle = sum(worker.cpu() for worker in workers)
        publish_pages(workspace, count)
        while workspace.topics.count(topics.CURRENT) < count:
            time.sleep(0.5)
        cost = (sum(worker.cpu() for worker in workers) - idle) / count * 1000
        peak, shares = max(worker.megabytes() for worker in workers), [worker.sent() / count for worker in workers]
        disk = sum(file.stat().st_size for worker in workers for file in worker.folder.glob("view/*/*"))
        print(
            f"{count:>9,} pages: {cost:.2f} ms of CPU a page, {peak:.0f} MB at most,"
            f" split {shares[0]:.1%} to {shares[1]:.1%}, {disk / count:,.0f} bytes of state a page",
            flush=True,
        )
        return cost, peak
    finally:
        for worker in workers:
            worker.process.kill()


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        broker = Broker(Path(scratch, "kafka")).start()
        try:
            results = [measure(broker, Path(scratch), int(count)) for count in sys.argv[1:] or (10_000, 100_000)]
        finally:
            broker.kill()
    (first_cost, first_peak), (last_cost, last_peak) = results[0], results[-1]
    print(f"last / first: CPU a page {last_cost / first_cost:.2f}, peak memory {last_peak / first_peak:.2f}")


if __name__ == "__main__":
    main()
