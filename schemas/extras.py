"""Libraries that only some users install."""

from importlib.util import find_spec

from .errors import WebglossError


def require_extra(extra: str, module: str, purpose: str) -> None:
    if find_spec(module) is None:
        raise WebglossError(f"{purpose} needs {module}: pip install 'webgloss[{extra}]'")
