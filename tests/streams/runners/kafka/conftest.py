import subprocess
import uuid
from pathlib import Path

import pytest
import trustme

from support.broker import JARS, Broker, can_run, fetch_jars, free_port
from support.needs import require

_UNSIGNED_TOKENS = (
    'org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="x";'
)


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    """Anyone may do anything on its plain port. On its secure port there is one user, who may do what ACLs allow."""
    require(can_run(), "Java and Maven, to run Apache Kafka")
    folder, authority, secure_port = tmp_path_factory.mktemp("kafka"), trustme.CA(), free_port()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    certificate = authority.issue_cert("127.0.0.1", key_type=trustme.KeyType.RSA)
    (folder / "broker.pem").write_bytes(
        _pkcs8(certificate.private_key_pem.bytes()) + certificate.cert_chain_pems[0].bytes()
    )
    login = 'org.apache.kafka.common.security.plain.PlainLoginModule required user_analyst="secret";'
    properties = {
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": folder / "broker.pem",
        "sasl.enabled.mechanisms": "PLAIN,OAUTHBEARER",
        "listener.name.sasl_ssl.oauthbearer.sasl.jaas.config": _UNSIGNED_TOKENS,
        "create.topic.policy.class.name": "Caps",
        "listener.name.sasl_ssl.plain.sasl.jaas.config": login,
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS",
    }
    fetch_jars()
    subprocess.run(
        ["javac", "-proc:none", "-cp", f"{JARS}/*", "-d", folder, Path(__file__).with_name("Caps.java")], check=True
    )
    broker = Broker(folder, secure_port=secure_port, properties=properties).start()
    broker.secure_address, broker.authority = f"127.0.0.1:{secure_port}", folder / "ca.pem"
    yield broker
    broker.kill()


def _pkcs8(key):
    from cryptography.hazmat.primitives import serialization as s

    return s.load_pem_private_key(key, None).private_bytes(s.Encoding.PEM, s.PrivateFormat.PKCS8, s.NoEncryption())


@pytest.fixture
def prefix():
    return f"t{uuid.uuid4().hex[:8]}."


@pytest.fixture
def kafka(broker, prefix):
    """The options for topics of this test's own."""
    return "--broker", broker.address, "--topic-prefix", prefix, "--partitions", 2
