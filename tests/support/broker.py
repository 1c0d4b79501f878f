"""One real Apache Kafka broker on loopback, for the tests and for `make kafka`."""

import secrets
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

from filelock import FileLock

ROOT = Path(__file__).parents[2]
JARS = ROOT / ".kafka" / "libs"
CLUSTER_ID = "d2ViZ2xvc3MtbG9jYWwtMQ"
_JAVA = ["java", "-Xmx768m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]
_given_ports = set()


def can_run():
    return bool(shutil.which("java") and (shutil.which("mvn") or (JARS / "complete").exists()))


def free_port():
    """Never the same one twice, since a server may take several before it binds any."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
    if port in _given_ports:
        return free_port()
    _given_ports.add(port)
    return port


def fetch_jars():
    JARS.mkdir(parents=True, exist_ok=True)
    done, pom = JARS / "complete", ROOT / "pom.xml"
    with FileLock(JARS.parent / "fetch.lock"):
        if not done.exists() or done.read_text() != pom.read_text():
            shutil.rmtree(JARS)
            command = ["mvn", "-q", "-B", "-f", pom, "dependency:copy-dependencies", f"-DoutputDirectory={JARS}"]
            subprocess.run(command, check=True)
            done.write_text(pom.read_text())


class Broker:
    """With `secure_port` it also listens there for SASL over TLS; `properties` then has the settings for that."""

    def __init__(self, folder, port=None, secure_port=None, properties=(), cluster_id=CLUSTER_ID):
        fetch_jars()
        self.port, controller = port or free_port(), free_port()
        self.folder = folder
        self._java = [*_JAVA, "-cp", f"{JARS}/*:{folder}"]  # a test may put a plug-in there
        self.address = f"127.0.0.1:{self.port}"
        listeners = f"PLAINTEXT://{self.address}" + (f",SASL_SSL://127.0.0.1:{secure_port}" if secure_port else "")
        settings = {
            "process.roles": "broker,controller",
            "node.id": 1,
            "log.dirs": folder / "data",
            "controller.quorum.voters": f"1@127.0.0.1:{controller}",
            "controller.listener.names": "CONTROLLER",
            "listeners": f"{listeners},CONTROLLER://127.0.0.1:{controller}",
            "advertised.listeners": listeners,
            "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL",
            "offsets.topic.replication.factor": 1,
            "offsets.topic.num.partitions": 2,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
            "group.initial.rebalance.delay.ms": 0,
            "group.min.session.timeout.ms": 1000,
            "auto.create.topics.enable": "false",
            "log.cleaner.dedupe.buffer.size": 16_000_000,
            "log.cleaner.backoff.ms": 1000,
            "log.index.size.max.bytes": 1_000_000,
            **dict(properties),
        }
        folder.mkdir(parents=True, exist_ok=True)
        self._config, self._log = folder / "server.properties", folder / "broker.log"
        self._config.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        storage = ["kafka.tools.StorageTool", "format", "-t", cluster_id, "-c", self._config]
        if not (folder / "data" / "meta.properties").exists():
            subprocess.run([*self._java, *storage], check=True, capture_output=True)

    def start(self):
        with self._log.open("ab") as log:
            self.process = subprocess.Popen([*self._java, "kafka.Kafka", self._config], stdout=log, stderr=log)
        deadline = time.monotonic() + 120
        while not self._answers():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise RuntimeError(f"Kafka did not start on {self.address}: see {self._log}")
            time.sleep(0.3)
        return self

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def _answers(self):
        from kafka import KafkaAdminClient
        from kafka.errors import KafkaError

        try:
            admin = KafkaAdminClient(bootstrap_servers=self.address, bootstrap_timeout_ms=1000)
        except KafkaError:
            return False
        try:
            return bool(admin.describe_cluster()["brokers"])
        except KafkaError:
            return False
        finally:
            admin.close()


if __name__ == "__main__":
    if not can_run():
        sys.exit("This needs Java 17 or later and Maven on the PATH.")
    broker = Broker(ROOT / ".kafka", port=9092, cluster_id=f"w{secrets.token_urlsafe(16)[:20]}A").start()
    print(f"Kafka is listening on {broker.address}, with its data in .kafka/. Ctrl-C stops it.", flush=True)
    try:
        broker.process.wait()
    except KeyboardInterrupt:
        broker.stop()
