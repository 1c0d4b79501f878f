"""Default limits, each of which has an option; the limit on unpacking; and the names of the user's files."""

ADDITIONS = "additions.csv"
"""How the name ends of the user's own file beside a vocabulary that is not theirs to edit."""
PROJECT_FILE = "webgloss.toml"
DEFAULT_WORKSPACE = "webgloss-data"

MAX_PAGE_BYTES = 10 * 1024 * 1024
# In base64 this still fits a message on Kafka.
MAX_DOCUMENT_BYTES = 40 * 1024 * 1024
MAX_NESTING = 512
PAGE_SECONDS = 20.0
HOST_DELAY_SECONDS = 1.0
FETCH_SECONDS = 30.0
MAX_REPEATS = 1000


def most_unpacked(packed_bytes: int) -> int:
    """How many bytes a file may unpack to. Real ones seldom shrink to under a fiftieth."""
    return max(16 * 1024 * 1024, 100 * packed_bytes)


# In characters.
PASSAGE_SIZE, LEAST_PASSAGE_SIZE = 1500, 100
