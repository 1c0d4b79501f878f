"""Documents made from markup, for tests of the filter stage."""

from datetime import UTC, datetime

from webgloss.document.parsing import parse
from webgloss.schemas.records import Page
from webgloss.streams.stages.filtering.extract import extract


def document_of(content, content_type="text/html", **options):
    content = content.encode() if isinstance(content, str) else content
    return parse(Page.of("https://example.org/", datetime(2026, 1, 1, tzinfo=UTC), content, content_type), **options)


def text_of(content, filter_name="none", content_type="text/html"):
    return extract(document_of(content, content_type), filter_name).text
