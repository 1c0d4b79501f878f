"""Which sink serves an address. Each loads its libraries only when it is asked for."""

from ...schemas.extras import require_extra
from .address import Address
from .target import Target


def open_target(address: Address) -> Target:
    if address.scheme in ("http", "https"):
        from .graph_store import GraphStore

        return GraphStore(address)
    if address.scheme.startswith("opensearch"):
        from .opensearch import OpenSearch

        return OpenSearch(address)
    if address.scheme in ("file", "s3"):
        require_extra("parquet", "pyarrow", "Parquet")
        from .parquet import ParquetFolder

        return ParquetFolder(address)
    require_extra("postgres", "psycopg", "PostgreSQL")
    from .postgres import Postgres

    return Postgres(address)
