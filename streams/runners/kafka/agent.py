"""One role as a Faust agent.

Faust's defaults lose records: it acknowledges an event whose agent raised, and only logs a send that the broker
refused. So we take one batch at a time, wait for the delivery of its results, and acknowledge it last, in order.
"""

import asyncio
import tempfile
import threading
from collections.abc import AsyncIterator, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple, Protocol

import faust
import mode
from aiokafka.errors import MessageSizeTooLargeError
from faust.auth import OAuthCredentials

from ....schemas.errors import WebglossError
from ...storage.log import BATCH_BYTES, Message, in_batches
from . import metrics
from .cluster import headers_of, key_of, log_partitions
from .groups import INPUTS
from .oauth import AsyncTokens
from .poison import too_large_letter
from .settings import MAX_MESSAGE_BYTES, KafkaSettings
from .topics import KafkaTopics

# Faust counts its buffer in records, and a record can be megabytes.
_BUFFERED_RECORDS = 8
_TAKEN_BYTES = 4 * BATCH_BYTES
_BATCH_SECONDS = 0.5
_IDLE_SECONDS = 0.3
_STOP_POLL_SECONDS = 0.1


class Received(NamedTuple):
    """One of Kafka's records, with the fields that kafka-python gives it. `timestamp` is in milliseconds."""

    topic: str
    partition: int
    offset: int
    timestamp: int
    value: bytes | None


class Agent(Protocol):
    """The work of one role. Its methods block, and one thread calls them all."""

    def own(self, numbers: Collection[int]) -> None:
        """Take these partitions, and give up all others."""

    def take(self, batch: Sequence[Received]) -> list[Message]:
        """Work on a batch, and return the messages that must be sent before it counts as done."""
        ...

    def work(self) -> bool:
        """Do the work that falls between batches. True to be called again at once."""
        ...


class _Runner(faust.Worker):
    """Faust's worker, which stops once `stopping` is set."""

    stopping: threading.Event

    def install_signal_handlers(self) -> None:
        """Poll `stopping` instead.

        Faust's handlers end with its loop, and a second signal would then kill us before the last checkpoint.
        """
        if self.stopping.is_set():
            self._on_sigterm()
        else:
            self.loop.call_later(_STOP_POLL_SECONDS, self.install_signal_handlers)


def run_faust(
    kafka: KafkaTopics,
    role: str,
    agent: Agent,
    stopping: threading.Event,
    batch_size: int,
    step_seconds: float,
    session_seconds: float,
) -> None:
    """Work until `stopping` is set, and then finish the records in hand."""
    settings, cluster = kafka.settings, kafka.cluster
    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    failures: list[Exception] = []
    with tempfile.TemporaryDirectory() as unused_datadir, ThreadPoolExecutor(1) as thread:
        app: Any = _app(settings, cluster.client_options, role, step_seconds, session_seconds, unused_datadir)

        @contextmanager
        def noting_failure() -> Iterator[None]:
            try:
                yield
            except Exception as error:
                failures.append(error)
                raise

        def results(events: Sequence[Any]) -> list[Message]:
            messages = (event.message for event in events)
            batch = [Received(m.topic, m.partition, m.offset, round(m.timestamp * 1000), m.value) for m in messages]
            return [cluster.addressed(message) for message in agent.take(batch)]

        async def send(m: Message) -> Any:
            return await app.producer.send(settings.name(m.topic), key_of(m), m.value, m.partition, None, headers_of(m))

        async def process(stream: Any) -> None:
            last: dict[Any, int] = {}
            async for events in _batches(stream, batch_size):
                with noting_failure(), metrics.BATCH_SECONDS.labels(role).time():
                    sent = await loop.run_in_executor(thread, results, events)
                    for message, delivery in [(message, await send(message)) for message in sent]:
                        try:
                            await delivery
                        except MessageSizeTooLargeError:
                            await (await send(cluster.addressed(too_large_letter(role, message))))
                for event in events:
                    # Faust commits across the gaps that compaction leaves, except for one right after offset 0.
                    if last.get(partition := event.message.tp) == 0 and event.message.offset > 1:
                        await app.consumer._add_gap(partition, 1, event.message.offset)
                    last[partition] = event.message.offset
                    await stream.ack(event)
                metrics.RECORDS_IN.labels(role).inc(len(events))
                for message in sent:
                    metrics.RECORDS_OUT.labels(role, message.topic).inc()

        async def between_batches() -> None:
            while not app.should_stop:
                with noting_failure():
                    is_busy = await loop.run_in_executor(thread, agent.work)
                await asyncio.sleep(0.01 if is_busy else _IDLE_SECONDS)

        async def gained(_: object, partitions: set[Any], **__: object) -> None:
            log_partitions("gained", partitions)
            with noting_failure():
                await loop.run_in_executor(thread, agent.own, {partition.partition for partition in partitions})

        async def lost(_: object, partitions: set[Any], **__: object) -> None:
            log_partitions("lost", partitions)
            await loop.run_in_executor(thread, agent.own, ())

        inputs = app.topic(*map(settings.name, INPUTS[role]), key_serializer="raw", value_serializer="raw")
        app.agent(inputs, name=role)(process)
        app.task(between_batches)
        app.on_partitions_assigned.connect(gained)
        app.on_partitions_revoked.connect(lost)
        app.finalize()
        runner = _Runner(app, loop=loop, quiet=True, redirect_stdouts=False, override_logging=False)
        runner.spinner, runner.stopping = None, stopping
        try:
            runner.execute_from_commandline()
        except SystemExit as stop:
            if failures:
                raise failures[0] from None
            if stop.code:
                raise WebglossError(f"the {role} worker lost Kafka at {settings.broker}: start it again") from None


async def _batches(stream: Any, most: int) -> AsyncIterator[list[Any]]:
    """A stream's events in batches. Faust only counts them, so one waits outside while it has taken enough bytes."""
    taken, has_room = 0, asyncio.Event()

    async def admit(value: bytes | None) -> bytes | None:
        nonlocal taken
        if taken >= _TAKEN_BYTES:
            has_room.clear()
            await has_room.wait()
        taken += len(value or b"")
        return value

    stream.add_processor(admit)
    async for events in stream.noack_take(most, within=_BATCH_SECONDS):
        for batch in in_batches(events, lambda event: len(event.message.value or b"")):
            yield batch
        taken = 0
        has_room.set()


def _app(
    settings: KafkaSettings,
    options: dict[str, Any],
    role: str,
    step_seconds: float,
    session_seconds: float,
    datadir: str,
) -> faust.App:
    # A rebalance waits for the batch in hand. A worker that outlasts this is dropped, and its batch is done again.
    longest_batch = max(60.0, 4 * step_seconds + 30, session_seconds)
    return faust.App(
        settings.group(role),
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


def _credentials(options: dict[str, Any]) -> Any:
    if tokens := options.get("sasl_oauth_token_provider"):
        return OAuthCredentials(oauth_cb=AsyncTokens(tokens), ssl_context=options.get("ssl_context"))
    if "sasl_mechanism" in options:
        return faust.SASLCredentials(
            username=options["sasl_plain_username"],
            password=options["sasl_plain_password"],
            mechanism=options["sasl_mechanism"],
            ssl_context=options.get("ssl_context"),
        )
    return faust.SSLCredentials(options["ssl_context"]) if "ssl_context" in options else None
