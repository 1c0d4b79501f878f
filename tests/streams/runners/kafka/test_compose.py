"""No Docker engine is needed: each service's own command line and health check run here, against the real broker."""

import subprocess
import sys
import urllib.request

import pytest
import yaml

from support.broker import free_port
from support.commands import QUICK, ROOT, wait_for
from support.sites import chain_of_pages
from support.workers import wait_for_view

pytestmark = pytest.mark.xdist_group("kafka")

SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]


def test_ports_are_published_on_loopback_only():
    ports = [port for service in SERVICES.values() for port in service.get("ports", ())]
    assert sorted(ports) == ["127.0.0.1:5432:5432", "127.0.0.1:8000:8000", "127.0.0.1:9092:9092"]


def test_each_volume_has_a_cluster_id_of_its_own(tmp_path):
    *shell, script = SERVICES["kafka"]["command"]
    stand_ins = {
        "$$": "$",
        "/var/lib/kafka/data": str(tmp_path),
        "/opt/kafka/bin/kafka-storage.sh": "echo",
        "/etc/kafka/docker/run": "printenv CLUSTER_ID",
    }
    for there, here in stand_ins.items():
        script = script.replace(there, here)
    assert subprocess.check_output([*shell, script], text=True) == "random-uuid\n"
    (tmp_path / "meta.properties").write_text("node.id=1\ncluster.id=kept\n")
    assert subprocess.check_output([*shell, script], text=True) == "kept\n"


def test_the_services_commands_make_a_working_pipeline(new_webgloss, new_site, broker):
    volume, processes, ports = new_webgloss(), [], {}
    services = {name: service for name, service in SERVICES.items() if "build" in service and "profiles" not in service}

    def here(name, words):
        """Containers each have their own ports and addresses; here they must share loopback."""
        port = str(ports.setdefault(name, free_port()))
        return [word.replace("0.0.0.0", "127.0.0.1").replace("9100", port).replace("8000", port) for word in words]

    for name, service in services.items():
        container = volume if "workspace:/data" in service.get("volumes", ()) else new_webgloss()
        stand_ins = {"WEBGLOSS_BROKER": broker.address, "WEBGLOSS_TOKEN": "a-token-for-this-test"}
        container.env = {variable: stand_ins[variable] for variable in service["environment"]}
        processes.append(container.start(*here(name, service["command"])))
    volume("seed", new_site(chain_of_pages(5)).url, "--delay", 0, *QUICK[:4])
    wait_for_view(volume, 5, *processes)

    for name, service in services.items():
        check = [sys.executable, *here(name, service["healthcheck"]["test"][2:])]
        wait_for(lambda check=check: subprocess.run(check, capture_output=True).returncode == 0)
    overview = urllib.request.Request(
        f"http://127.0.0.1:{ports['bureau']}/", headers={"Authorization": "Bearer a-token-for-this-test"}
    )
    with urllib.request.urlopen(overview) as page:
        assert "Coventry" in page.read().decode()
