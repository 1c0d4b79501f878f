import os

import pytest


def require(present, what):
    """Skip where something optional is missing, but never in CI."""
    if not present:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"this test needs {what}")
