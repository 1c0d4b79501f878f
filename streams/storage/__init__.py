"""The SQLite file and the log in it."""
