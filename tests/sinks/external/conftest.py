from support.targets import bucket, graphs, lake, oxigraph_server, postgres, postgres_server, s3_server  # noqa: F401
