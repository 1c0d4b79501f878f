"""The sinks as a Kafka worker."""

import threading

from ..streams.runners.kafka import metrics
from ..streams.runners.kafka.cluster import INPUTS
from ..streams.runners.kafka.copying import TopicCopier
from ..streams.runners.kafka.topics import Requeuer
from .workspace import Workspace
from .writer import sinks_writer


def run_sinks(workspace: Workspace, stopping: threading.Event) -> None:
    kafka, log = workspace.kafka, workspace.log
    with workspace.writing(), sinks_writer(workspace, Requeuer(kafka).requeue, finish_replays=True) as sinks:
        copier = TopicCopier(kafka.cluster, log, INPUTS["sinks"], group_id=kafka.settings.group("sinks"))
        counter = metrics.RECORDS_IN.labels("sinks")
        unpublished = 0
        while not stopping.is_set():
            # Models first: a replay is then judged on all that was published before it was asked for.
            kafka.registry()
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
