"""Default limits. Each has a command-line option."""

MAX_PAGE_BYTES = 10 * 1024 * 1024
MAX_NESTING = 512
PAGE_SECONDS = 20.0
HOST_DELAY_SECONDS = 1.0
