"""The search index: writing it, the query language, and searching."""
