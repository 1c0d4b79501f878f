"""Asking a server for a page, and what its reply means."""
