"""Libraries that only some users install."""

from importlib.util import find_spec

from .errors import WebglossError


def install_hint(extra: str) -> str:
    """The project is on no registry, where its name could be anyone's."""
    return f"run `pip install '.[{extra}]'` in your clone of webgloss"


def require_extra(extra: str, module: str, purpose: str) -> None:
    if find_spec(module) is None:
        raise WebglossError(f"{purpose} needs {module}: {install_hint(extra)}")
