"""Joining a consumer group."""

from contextlib import closing

import pytest

from support.commands import wait_for
from webgloss.streams.runners.kafka.cluster import Cluster
from webgloss.streams.runners.kafka.settings import KafkaSettings

pytestmark = pytest.mark.xdist_group("kafka")


@pytest.mark.parametrize("first_poll_ms", [1, 5000])
def test_a_member_gets_its_partitions_though_joining_outlasts_a_poll(broker, prefix, first_poll_ms):
    """Polls of a millisecond stand for a broker that is busy or far away."""
    cluster = Cluster(KafkaSettings(broker.address, prefix, partitions=2))
    with closing(cluster.member(f"{prefix}group", "pages", metadata_max_age_ms=200)) as member:

        def owned_after_poll(milliseconds):
            member.poll(milliseconds)
            return len(member.assignment())

        wait_for(lambda: owned_after_poll(first_poll_ms) == 2, 30)
        cluster.ask(lambda admin: admin.create_partitions({f"{prefix}pages": 3}))
        wait_for(lambda: owned_after_poll(1) == 3, 30)
