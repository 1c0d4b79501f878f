"""What a worker tells Prometheus."""

from prometheus_client import Counter, Gauge, Histogram, start_http_server

from ....schemas.errors import WebglossError

RECORDS_IN = Counter("webgloss_records_in", "Records that a role has finished with.", ["role"])
RECORDS_OUT = Counter("webgloss_records_out", "Records that Kafka has acknowledged.", ["role", "topic"])
LAG = Gauge("webgloss_lag_records", "Records that wait for a role, on all its workers together.", ["role"])
BATCH_SECONDS = Histogram("webgloss_batch_seconds", "From taking a batch to its acknowledged results.", ["role"])


def serve_metrics(host: str, port: int) -> None:
    try:
        start_http_server(port, host)
    except OSError as error:
        raise WebglossError(
            f"cannot serve metrics on {host}:{port} ({error.strerror}): choose another --metrics-port"
        ) from None
