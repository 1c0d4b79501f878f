"""The label bureau: HTTP API and web pages."""
