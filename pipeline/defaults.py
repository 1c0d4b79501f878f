"""What the commands and the Python API take when the user names nothing. It is light enough for `--help`."""

DEFAULT_WORKSPACE = "webgloss-data"
