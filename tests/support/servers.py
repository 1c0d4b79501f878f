"""Real servers on loopback for `sync` to write to: PostgreSQL and its pooler, two RDF stores, an S3 and OpenSearch."""

import json
import os
import pwd
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import requests

from support.broker import free_port
from support.commands import wait_for
from support.needs import require

PASSWORD = "s3cret/p@ss#word"


class Server:
    """It keeps its data and its port from one start to the next."""

    stop_signal, user = signal.SIGKILL, None

    def __init__(self):
        # Not under pytest's own folder, which only its owner may enter.
        self.folder = Path(tempfile.mkdtemp(prefix="webgloss-server-"))
        self.port = free_port()

    def start(self):
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log, cwd=self.folder, user=self.user)
        wait_for(lambda: self.process.poll() is not None or self.answers())
        assert self.process.poll() is None, (self.folder / "log").read_text()
        return self

    def answers(self):
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait()

    def close(self):
        self.stop()
        shutil.rmtree(self.folder)


class PostgresServer(Server):
    stop_signal = signal.SIGQUIT

    def __init__(self):
        initdb = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=shutil.which("initdb"))
        require(initdb, "PostgreSQL")
        super().__init__()
        (self.folder / "password").write_text(PASSWORD)
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            self.user = pwd.getpwnam("nobody").pw_uid
            os.chown(self.folder, self.user, -1)
        options = "-D data -U analyst --pwfile password -A scram-sha-256 -E UTF8 --no-locale --no-sync"
        subprocess.run([initdb, *options.split()], check=True, capture_output=True, cwd=self.folder, user=self.user)
        options = f"-D data -h 127.0.0.1 -p {self.port} -F -c unix_socket_directories= -c shared_buffers=16MB"
        self.command = [Path(initdb).with_name("postgres"), *options.split()]

    def connect(self, database="postgres"):
        import psycopg

        login = {"user": "analyst", "password": PASSWORD, "dbname": database}
        return psycopg.connect(host="127.0.0.1", port=self.port, autocommit=True, **login)

    def answers(self):
        from psycopg import pq

        return pq.PGconn.ping(f"host=127.0.0.1 port={self.port}".encode()) == pq.Ping.OK


class PgBouncer(Server):
    def __init__(self, postgres):
        program = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")
        require(program, "PgBouncer")
        super().__init__()
        self.user = postgres.user
        self.folder.chmod(0o755)
        (self.folder / "users").write_text(f'"analyst" "{PASSWORD}"\n')
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={postgres.port}\n[pgbouncer]\nlisten_addr = 127.0.0.1\n"
            f"listen_port = {self.port}\nunix_socket_dir =\nauth_type = scram-sha-256\nauth_file = users\n"
            "pool_mode = transaction\nserver_login_retry = 1\nquery_wait_timeout = 1\nclient_login_timeout = 2\n"
        )
        self.command = [program, "pgbouncer.ini"]


class VirtuosoServer(Server):
    """Its user and password are `dba`."""

    def __init__(self):
        require(shutil.which("virtuoso-t"), "Virtuoso")
        super().__init__()
        (self.folder / "virtuoso.ini").write_text(
            f"[Database]\nDatabaseFile = v.db\n[Parameters]\nServerPort = 127.0.0.1:{free_port()}\n"
            f"DisableUnixSocket = 1\n[HTTPServer]\nServerPort = 127.0.0.1:{self.port}\nServerThreads = 10\n"
        )
        self.command = ["virtuoso-t", "+foreground"]

    def answers(self):
        return "Server online" in (self.folder / "log").read_text()


class OxigraphServer(Server):
    stop_signal = signal.SIGTERM

    def __init__(self):
        super().__init__()
        self.url = f"http://127.0.0.1:{self.port}"
        program = Path(sys.executable).with_name("oxigraph")
        self.command = [program, "serve", "--location", "data", "--bind", f"127.0.0.1:{self.port}"]


class OpenSearchServer(Server):
    """It refuses to run as root. Another user may be unable to enter the checkout, so that one gets a copy."""

    def __init__(self):
        prefix = Path(sys.prefix, "opensearch")
        require((prefix / "bin" / "opensearch").exists(), "OpenSearch")
        super().__init__()
        self.url, home = f"http://127.0.0.1:{self.port}", self.folder / "home"
        installed = prefix / "libexec" / "opensearch"
        shutil.copytree(installed, home, ignore=shutil.ignore_patterns("modules"))
        for module in ("reindex", "transport-netty4"):  # it starts sooner without the others
            shutil.copytree(installed / "modules" / module, home / "modules" / module)
        (home / "plugins").mkdir(exist_ok=True)
        java = prefix
        if os.geteuid() == 0:
            self.user = pwd.getpwnam("nobody").pw_uid
            if not all(folder.stat().st_mode & 1 for folder in prefix.resolve().parents):
                java = self.folder / "java"
                shutil.copytree(prefix / "lib", java / "lib", symlinks=True)
            subprocess.run(["chown", "-hR", str(self.user), self.folder], check=True)
        settings = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": self.port,
            "transport.port": free_port(),
            "path.repo": self.folder / "snapshots",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
            "cluster.default_number_of_replicas": 0,
            "indices.breaker.total.use_real_memory": "false",
        }
        self.command = [
            *("env", f"OPENSEARCH_JAVA_HOME={java}/lib/jvm", f"OPENSEARCH_TMPDIR={self.folder}"),
            "OPENSEARCH_JAVA_OPTS=-Xms384m -Xmx384m -XX:TieredStopAtLevel=1",
            *(home / "bin" / "opensearch", *(f"-E{name}={value}" for name, value in settings.items())),
        ]

    def answers(self):
        health = f"{self.url}/_cluster/health?wait_for_status=yellow&timeout=1s"
        return super().answers() and requests.get(health, timeout=60).ok


class S3Server(Server):
    def __init__(self):
        weed = shutil.which("weed") or shutil.which("weed", path=Path(sys.prefix, "seaweedfs", "bin"))
        require(weed, "SeaweedFS, as an S3 server")
        super().__init__()
        self.url = f"http://127.0.0.1:{self.port}"
        self.env = {
            "AWS_ENDPOINT_URL": self.url,
            "AWS_ENDPOINT_URL_S3": self.url,
            "AWS_ACCESS_KEY_ID": "analyst",
            "AWS_SECRET_ACCESS_KEY": PASSWORD,
            "AWS_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        keys = [{"accessKey": "analyst", "secretKey": PASSWORD}]
        identity = {"name": "analyst", "credentials": keys, "actions": ["Admin", "Read", "Write", "List"]}
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        ports = [
            f"-{part}.port{kind}={free_port()}" for part in ("master", "volume", "filer") for kind in ("", ".grpc")
        ]
        self.command = [
            *(weed, "server", "-dir=.", "-ip=127.0.0.1", "-master.telemetry=false", "-master.peers=none", *ports),
            *("-master.volumeSizeLimitMB=64", "-volume.max=100", "-volume.minFreeSpace=0", "-s3", "-s3.config=s3.json"),
            *(f"-s3.port={self.port}", f"-s3.port.grpc={free_port()}", "-s3.port.iceberg=0"),
            *(f"-{part}.localSocket={self.folder / part}.sock" for part in ("filer", "s3")),
        ]

    def files(self):
        from pyarrow import fs

        os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
        login = {"access_key": "analyst", "secret_key": PASSWORD, "region": "us-east-1"}
        return fs.S3FileSystem(endpoint_override=self.url, allow_bucket_creation=True, **login)
