from datetime import UTC, datetime

from webgloss.schemas.records import Text


def text_record(text, title=None, url="https://example.org/page"):
    return Text(url=url, fetched_at=datetime(2026, 1, 1, tzinfo=UTC), title=title, text=text)
