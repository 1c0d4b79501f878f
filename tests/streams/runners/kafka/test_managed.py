"""Clusters that others run: their caps, their topics and their logins."""

import base64
import json
import random
import time
from contextlib import closing

import pytest
from kafka import KafkaAdminClient, TopicPartition
from kafka.admin import ACL, ACLOperation, ACLPermissionType, ACLResourcePatternType, ResourcePattern, ResourceType

from support.archives import many_pages, response, write_warc
from support.commands import QUICK, wait_for
from support.sites import Answer, html
from support.workers import QUICK_SESSION
from webgloss import consume

pytestmark = pytest.mark.xdist_group("kafka")


@pytest.fixture
def admin(broker):
    with closing(KafkaAdminClient(bootstrap_servers=broker.address)) as admin:
        yield admin


def with_a_large_page(path):
    large = response("https://example.org/large", html(random.Random(0).randbytes(3_000_000).hex(" ", 4)))
    return write_warc(path, large, response("https://example.org/small", html("Brazil.")))


def test_topics_fit_the_caps_and_a_large_page_costs_only_itself(webgloss, broker, prefix, tmp_path):
    options = "--broker", broker.address, "--topic-prefix", f"capped{prefix}", "--partitions", 1
    said = webgloss("ingest", with_a_large_page(tmp_path / "a.warc"), *QUICK, *options).stderr
    assert ("1 new" in said, "too-large" in said) == (True, True)
    assert "about 28 hours" in webgloss("prune", "--host", "example.org").stdout


@pytest.mark.parametrize(
    ("topic", "configs", "flaw"),
    [("current", {"retention.ms": "-1"}, "is not compacted"), ("pages", {}, "drops old records")],
)
def test_a_topic_that_would_lose_data_is_refused(webgloss, admin, kafka, prefix, topic, configs, flaw):
    admin.create_topics({prefix + topic: {"num_partitions": 2, "configs": configs}}, wait_for_metadata=True)
    assert f"the topic {prefix}{topic} {flaw}" in webgloss.error("status", *kafka)


def test_offsets_that_expire_on_one_partition_are_restored(webgloss, admin, kafka, prefix, tmp_path):
    webgloss("ingest", many_pages(tmp_path / "a.warc", 9), *QUICK, *kafka)
    assert len(list(consume("pages", workspace=webgloss.workspace, group="g"))) == 9
    admin.delete_group_offsets(f"{prefix}g", [TopicPartition(f"{prefix}pages", 0)])
    assert len(admin.list_group_offsets([f"{prefix}g"])[f"{prefix}g"]) == 1
    assert list(consume("pages", workspace=webgloss.workspace, group="g")) == []


def test_oauth_for_a_user_who_may_not_read_the_topics_limits(new_webgloss, new_site, admin, broker, prefix, tmp_path):
    def grant(request):
        request.rfile.read(int(request.headers["Content-Length"]))
        if request.headers["Authorization"] != f"Basic {base64.b64encode(b'robot:secret').decode()}":
            return Answer(status=401)
        parts = {"alg": "none"}, {"sub": "robot", "iat": int(time.time()) - 5, "exp": int(time.time()) + 3600}
        token = "".join(
            base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") + "." for part in parts
        )
        return json.dumps({"access_token": token, "expires_in": 3600})

    user, config, prefix = new_webgloss(), tmp_path / "kafka.toml", f"capped{prefix}"
    new_webgloss()("status", "--broker", broker.address, "--topic-prefix", prefix, "--partitions", 1)
    rights = [
        (ResourceType.TOPIC, ACLOperation.WRITE),
        *((ResourceType[k], ACLOperation.READ) for k in ("TOPIC", "GROUP")),
    ]
    patterns = [(right, ResourcePattern(kind, prefix, ACLResourcePatternType.PREFIXED)) for kind, right in rights]
    admin.create_acls([ACL("User:robot", "*", right, ACLPermissionType.ALLOW, on) for right, on in patterns])
    settings = (
        f'security_protocol = "SASL_SSL"\nssl_cafile = "{broker.authority}"\nsasl_mechanism = "OAUTHBEARER"\n'
        f'oauth_token_url = "{new_site({"/token": grant}).url}/token"\nsasl_username = "robot"\n'
    )
    options = "--broker", broker.secure_address, "--topic-prefix", prefix, "--kafka-config", config
    config.write_text(settings + 'sasl_password = "wrong"\n')
    assert "gave no token for Kafka (status 401)" in user.error("status", *options)
    config.write_text(settings + 'sasl_password = "secret"\n')
    user("ingest", with_a_large_page(tmp_path / "a.warc"), *QUICK, *options)
    assert [letter["reason"] for letter in consume("dead-letters", workspace=user.workspace)] == ["too-large"]
    user.start("worker", "filter", *QUICK_SESSION)
    assert wait_for(lambda: [text["text"] for text in consume("texts", workspace=user.workspace)]) == ["Brazil."]
