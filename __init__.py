"""webgloss: a streaming crawler-annotator. These names are its whole Python interface; see docs/python.md."""

from .pipeline.consuming import consume
from .pipeline.loading import load
from .pipeline.reading import open_workspace
from .schemas.annotators import AnnotatedPage, Span
from .schemas.errors import WebglossError

__all__ = ["AnnotatedPage", "Span", "WebglossError", "consume", "load", "open_workspace"]
