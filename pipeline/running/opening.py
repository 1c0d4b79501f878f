"""Which pipeline serves a workspace."""

from ...streams.runners.jobs import Pool
from ..workspace import Workspace
from .embedded import EmbeddedPipeline
from .running import Pipeline, Progress


def open_pipeline(workspace: Workspace, pool: Pool, progress: Progress) -> Pipeline:
    if not workspace.topics.broker:
        return EmbeddedPipeline(workspace, pool, progress)
    from .on_kafka import KafkaPipeline

    return KafkaPipeline(workspace, pool, progress)
