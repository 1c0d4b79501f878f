from support.targets import (  # noqa: F401
    bucket,
    graphs,
    index,
    lake,
    opensearch_server,
    oxigraph_server,
    postgres,
    postgres_server,
    s3_server,
)
