"""Annotated pages: markup spliced into a page's own source."""
