"""Keep what a release writes to Kafka, for later ones to open.

PYTHONPATH=tests python tests/project/make_cluster.py FOLDER FORMAT, where FOLDER holds that release as `webgloss/`.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from support.archives import many_pages
from support.broker import Broker
from support.clusters import dump_topics
from support.commands import EXAMPLES, IRI, Webgloss, wait_for
from support.packing import pack
from support.sites import Site, html
from support.workers import QUICK_SESSION, STAGES, wait_for_no_lag


def main():
    release, number = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        broker, user = Broker(Path(folder, "kafka")).start(), Webgloss(Path(folder, "user"))
        try:
            user.env, prefix = {"PYTHONPATH": release}, f"format-{number}."
            kafka = "--broker", broker.address, "--topic-prefix", prefix, "--partitions", 2
            shutil.copy(EXAMPLES / "taxonomy.csv", user.folder)
            site = Site({"/": html("We drove to Coventry.")})
            user("seed", site.url, "--delay", 0, "--taxonomy", "taxonomy.csv", "--filter", "none", *kafka)
            user("ingest", many_pages(user.folder / "a.warc", 2))
            worker = user.start("worker", "crawler", *STAGES, "sinks", *QUICK_SESSION)
            wait_for(lambda: len(user.view()) == 3, 300)
            (user.folder / "judgments.csv").write_text(
                f"iri,before,label,after,correct\n{IRI}jaguar-cat,a,Jaguar,hunts,no\n"
            )
            user("judge", "--import", "judgments.csv")
            wait_for_no_lag(user)
            worker.terminate()
            worker.wait(90)
            (user.folder / "expected.json").write_text(json.dumps(user.view()))
            (user.folder / "topics.json").write_text(json.dumps(dump_topics(broker, prefix)))
        finally:
            user.close()
            broker.kill()

        target = Path(__file__).parent / "clusters" / f"format-{number}.tar.xz"
        pack(user.folder, ("webgloss-data", "expected.json", "topics.json"), target)


if __name__ == "__main__":
    main()
