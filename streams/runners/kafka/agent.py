"""One stage as a Faust agent.

Faust's defaults lose records: it acknowledges an event whose agent raised, and only logs a send that the broker
refused. So we take one batch at a time, wait for the delivery of its results, and acknowledge it last, in order.
"""

import asyncio
import tempfile
import time
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from typing import Any

import faust
import mode
import msgspec

from ....schemas.errors import WebglossError
from ....schemas.records import DroppedPage, read_record
from ...models.bundles import read_bundle
from ...models.registry import Registry
from ...storage.log import Header, Message
from ..jobs import Job, Stage
from ..worker import Worker, dead_letter
from . import metrics
from .cluster import INPUTS, log_partitions
from .poison import poison_letter
from .settings import MAX_MESSAGE_BYTES, KafkaSettings
from .topics import KafkaTopics

# Faust counts its buffer in records, and a record can be megabytes.
_BUFFERED_RECORDS = 32
_BATCH = 16
_BATCH_SECONDS = 0.5
_ENVELOPE_BYTES = 65536


class StageAgent:
    """What a stage makes of Kafka's messages, under the models that are running."""

    def __init__(self, kafka: KafkaTopics, stage: Stage, worker: Worker) -> None:
        self._kafka = kafka
        self._stage: Stage = stage
        self._worker = worker
        self._registry = Registry()
        self._models_read_at = 0.0
        self._refresh_models()
        for model in self._registry.running:
            bundle = read_bundle(kafka.storage, model)
            bundle.check_code()
            if stage == "annotate":
                bundle.check_annotators()

    def results(self, batch: Sequence[Any]) -> list[tuple[str, Message]]:
        """The keyed records that follow from some Kafka messages. It blocks, so it runs in a thread."""
        work = [each for message in batch for each in self._work_for(message)]
        results = [letter for letter in work if isinstance(letter, Message)]
        results += self._worker.run(job for job in work if isinstance(job, Job))
        keyed = []
        for result in results:
            header = msgspec.json.decode(result.value, type=Header)
            if len(result.value) > MAX_MESSAGE_BYTES - _ENVELOPE_BYTES:
                result = self._dead_letter(
                    header, "too-large", f"a record of {len(result.value):,} bytes", header.model
                )
            keyed.append((header.url, result))
        return keyed

    def _work_for(self, message: Any) -> Sequence[Job | Message]:
        """A message's jobs, or its dead letter."""
        value = message.value or b""
        try:
            header = read_record(value, Header)
        except (msgspec.MsgspecError, UnicodeDecodeError) as error:
            return [
                poison_letter(self._stage, message.topic, message.partition, message.offset, message.timestamp, error)
            ]
        if header.model and header.model not in self._registry.models:
            self._refresh_models()
        if header.model and header.model not in self._registry.models:
            return [self._dead_letter(header, "unknown-model", header.model)]
        models = [header.model] if header.model else self._models_for_new_page(message.timestamp)
        return [Job(value, model, (self._stage,)) for model in models]

    def _models_for_new_page(self, published_at: float) -> list[str]:
        # Clocks may differ and so make us miss an activation; the sinks then requeue the page.
        if published_at >= self._models_read_at or time.time() - self._models_read_at > 1 or not self._registry.active:
            self._refresh_models()
        if not self._registry.running:
            raise WebglossError("pages have arrived, but no model is active: run `webgloss replay --taxonomy FILE`")
        return self._registry.running

    def _refresh_models(self) -> None:
        self._models_read_at = time.time()
        self._registry = self._kafka.registry()

    def _dead_letter(self, header: Header, reason: str, detail: str, model: str | None = None) -> Message:
        dropped = DroppedPage(
            url=header.url, fetched_at=header.fetched_at, model=model, stage=self._stage, reason=reason, detail=detail
        )
        return dead_letter(dropped)


def run_agent(kafka: KafkaTopics, stage: Stage, step_seconds: float, session_seconds: float) -> None:
    """Work until SIGTERM or Ctrl-C, which wait for the records in hand."""
    settings = kafka.settings
    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    failures: list[Exception] = []
    with (
        tempfile.TemporaryDirectory() as unused_datadir,
        closing(Worker(partial(read_bundle, kafka.storage), step_seconds)) as worker,
    ):
        agent = StageAgent(kafka, stage, worker)
        app = _app(settings, kafka.cluster.client_options, stage, step_seconds, session_seconds, unused_datadir)

        async def process(stream: Any) -> None:
            async for events in stream.noack_take(_BATCH, within=_BATCH_SECONDS):
                try:
                    with metrics.BATCH_SECONDS.labels(stage).time():
                        results = await asyncio.to_thread(agent.results, [event.message for event in events])
                        deliveries = [
                            await app.producer.send(settings.name(topic), key.encode(), value, None, None, None)
                            for key, (topic, value, *_) in results
                        ]
                        await asyncio.gather(*deliveries)
                except Exception as error:
                    failures.append(error)
                    raise
                for event in events:
                    await stream.ack(event)
                metrics.RECORDS_IN.labels(stage).inc(len(events))
                for _, result in results:
                    metrics.RECORDS_OUT.labels(stage, result.topic).inc()

        inputs = app.topic(*map(settings.name, INPUTS[stage]), key_serializer="raw", value_serializer="raw")
        app.agent(inputs, name=stage)(process)
        _log_rebalances(app)
        app.finalize()
        runner = faust.Worker(app, loop=loop, quiet=True, redirect_stdouts=False, override_logging=False)
        runner.spinner = None
        try:
            runner.execute_from_commandline()
        except SystemExit as stop:
            if failures:
                raise failures[0] from None
            if stop.code:
                raise WebglossError(f"the {stage} worker lost Kafka at {settings.broker}: start it again") from None


def _app(
    settings: KafkaSettings,
    options: dict[str, Any],
    stage: Stage,
    step_seconds: float,
    session_seconds: float,
    datadir: str,
) -> faust.App:
    # A rebalance waits for the batch in hand. A worker that outlasts this is dropped, and its batch is done again.
    longest_batch = max(60.0, 4 * step_seconds + 30, session_seconds)
    return faust.App(
        settings.group(stage),
        broker=[f"kafka://{server}" for server in options["bootstrap_servers"]],
        # Given both, Faust ignores the BROKER_URL variable, which would otherwise override `broker`.
        broker_consumer=[f"kafka://{server}" for server in options["bootstrap_servers"]],
        broker_producer=[f"kafka://{server}" for server in options["bootstrap_servers"]],
        broker_credentials=_credentials(options),
        broker_session_timeout=session_seconds,
        broker_heartbeat_interval=min(1.0, session_seconds / 3),
        broker_rebalance_timeout=longest_batch,
        broker_request_timeout=longest_batch + 30,
        broker_commit_interval=1.0,
        broker_max_poll_records=_BUFFERED_RECORDS,
        stream_buffer_maxsize=_BUFFERED_RECORDS,
        agent_supervisor=mode.CrashingSupervisor,
        producer_compression_type="zstd",
        producer_max_request_size=MAX_MESSAGE_BYTES,
        topic_disable_leader=True,
        topic_allow_declare=False,
        web_enabled=False,
        datadir=datadir,
    )


def _log_rebalances(app: Any) -> None:
    async def gained(_: object, partitions: set[Any], **__: object) -> None:
        log_partitions("gained", partitions)

    async def lost(_: object, partitions: set[Any], **__: object) -> None:
        log_partitions("lost", partitions)

    app.on_partitions_assigned.connect(gained)
    app.on_partitions_revoked.connect(lost)


def _credentials(options: dict[str, Any]) -> Any:
    if "sasl_mechanism" in options:
        return faust.SASLCredentials(
            username=options["sasl_plain_username"],
            password=options["sasl_plain_password"],
            mechanism=options["sasl_mechanism"],
            ssl_context=options.get("ssl_context"),
        )
    return faust.SSLCredentials(options["ssl_context"]) if "ssl_context" in options else None
