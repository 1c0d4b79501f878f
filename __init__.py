"""webgloss: a streaming crawler-annotator. These names are its whole Python interface; see docs/python.md."""

from .schemas.annotators import AnnotatedPage, Span
from .schemas.errors import WebglossError
from .streams.runners.consuming import consume

__all__ = ["AnnotatedPage", "Span", "WebglossError", "consume"]
