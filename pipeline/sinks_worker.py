"""The sinks as a Kafka worker."""

import threading
from functools import partial

from ..streams.runners.kafka import metrics
from ..streams.runners.kafka.copying import SINK_TOPICS, TopicCopier
from ..streams.storage.storage import Workspace
from .writer import sinks_writer


def run_sinks(workspace: Workspace, stopping: threading.Event) -> None:
    cluster, log = workspace.cluster, workspace.log
    with workspace.writing(), sinks_writer(workspace, partial(cluster.requeue, log), finish_replays=True) as sinks:
        copier = TopicCopier(cluster, log, SINK_TOPICS, group_id=cluster.settings.group("sinks"))
        counter = metrics.RECORDS_IN.labels("sinks")
        unpublished = 0
        while not stopping.is_set():
            # Models first: a replay is then judged on all that was published before it was asked for.
            cluster.copy_models(log)
            arrived = 0
            for copied in copier.catch_up():
                counter.inc(copied)
                arrived += copied
                if sinks.step_while_behind():
                    copier.report_progress()
                if stopping.is_set():
                    break
            else:
                unpublished += arrived
                # A lag of 0 promises that search and SPARQL have it too. In a lull there is no reason to wait.
                if sinks.step(at_once=bool(unpublished and not arrived)):
                    copier.report_progress()
                    unpublished = 0
            stopping.wait(0.5 if arrived else 0.3)
        sinks.step_while_behind(at_once=True)
