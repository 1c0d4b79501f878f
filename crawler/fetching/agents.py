"""The crawler's name."""

import re
from importlib.metadata import version

USER_AGENT = f"webgloss/{version('webgloss')}"

_TOKEN = re.compile(r"[\w-]+")
_COMPATIBLE = re.compile(r"compatible[;,] *(?!msie)([\w-]+)")
_ADDRESS = re.compile(r"\S+(?:://|@)\S+")
_PRODUCT = re.compile(r"[\w-]+(?=/)|[\w-]*(?:bot|crawler|spider)\b")
_BROWSERS = frozenset(
    {
        "mozilla",
        "applewebkit",
        "gecko",
        "chrome",
        "chromium",
        "safari",
        "firefox",
        "version",
        "mobile",
        "edg",
        "trident",
    }
)


def leading_token(name: str) -> str:
    """The token by which robots.txt names a crawler: `WebGloss/1.0` is `webgloss`, and `web` is another."""
    found = _TOKEN.match(name.strip().lower())
    return found[0] if found else ""


def product_token(user_agent: str) -> str:
    """The name that sites address us by, also where it stands within a browser's."""
    if (first := leading_token(user_agent)) != "mozilla":
        return first
    text = _ADDRESS.sub("", user_agent.lower())
    names = [*_COMPATIBLE.findall(text), *_PRODUCT.findall(text)]
    return next((name for name in names if name not in _BROWSERS), first)
