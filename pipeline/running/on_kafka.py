"""The pipeline as a command sees it on Kafka: it publishes, and waits for the workers."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from ...schemas.models import Model
from ...sinks.stamps import store_state
from ...streams.runners.jobs import STAGES, Pool
from ...streams.runners.kafka import groups
from ...streams.runners.kafka.requeuing import KafkaRequeuer
from ...streams.storage.backlog import EXPIRED
from ...streams.storage.lock import is_being_written
from ...streams.storage.log import Version
from ..workspace import Workspace
from .roles import Role, lent_roles
from .running import Progress, Tick

_POLL_SECONDS = 0.3
_SESSION_SECONDS = 10

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class KafkaPipeline:
    """A `Pipeline` whose stages are other processes."""

    workspace: Workspace
    pool: Pool
    progress: Progress

    @contextmanager
    def taking_pages(self, choose_model: Callable[[], None]) -> Iterator[Tick]:
        choose_model()
        with self.progress("Publishing") as report:
            yield lambda published: report(published, 0)

    def upgrade(self) -> None:
        """Nothing to do: the user starts that replay, once every worker has been upgraded."""

    def complete(self) -> None:
        """Wait for the activation, and then for the view and the sinks, if they have live workers."""
        kafka, most = self.workspace.kafka, 0
        with self.progress("Replaying") as report:
            while (registry := kafka.registry()).requested:
                if (remaining := kafka.remaining(registry)) is not None:
                    most = max(most, remaining)
                    report(most - remaining, remaining)
                time.sleep(_POLL_SECONDS)
            while kafka.is_switching(kafka.registry()):
                time.sleep(_POLL_SECONDS)
            if kafka.sinks_id:
                self._await_sinks()

    def drain(self) -> None:
        workspace, kafka = self.workspace, self.workspace.kafka
        cluster, roles = kafka.cluster, (*STAGES, "view", "sinks")
        with lent_roles(Role("", workspace.path, self.pool.step_seconds, _SESSION_SECONDS, "", None)) as start:

            def wait() -> None:
                for role in roles:
                    if not (is_being_written(workspace.path) if role == "sinks" else groups.members(cluster, role)):
                        start(role)
                time.sleep(_POLL_SECONDS)

            while (registry := kafka.registry()).requested or workspace.archive.model != registry.active:
                wait()
            for role in roles:  # in the order of the flow, and each only as far as its input has come by then
                end = cluster.offsets(cluster.partitions_of(*groups.INPUTS[role]))
                while groups.lag(cluster, role, kafka.sinks_id, end):
                    wait()

    def retry(self, versions: list[Version], model: Model) -> int:
        return len(KafkaRequeuer(self.workspace.kafka.cluster, self.workspace.log).requeue(versions, model))

    def _await_sinks(self) -> None:
        path, storage, kafka = self.workspace.path, self.workspace.storage, self.workspace.kafka
        have_caught_up = kafka.sinks_test()
        while not (
            have_caught_up()
            and (state := store_state(storage))
            and state.model == kafka.registry().active
            and not storage.settings.get(EXPIRED, int)
        ):
            if not is_being_written(path):
                logger.warning("No `worker sinks` runs in %s, so it shows the result only once one does.", path)
                return
            time.sleep(_POLL_SECONDS)
