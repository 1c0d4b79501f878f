"""Default limits. Each has a command-line option."""

MAX_PAGE_BYTES = 10 * 1024 * 1024
# In base64 this still fits a message on Kafka.
MAX_DOCUMENT_BYTES = 40 * 1024 * 1024
MAX_NESTING = 512
PAGE_SECONDS = 20.0
HOST_DELAY_SECONDS = 1.0
FETCH_SECONDS = 30.0
MAX_REPEATS = 1000
