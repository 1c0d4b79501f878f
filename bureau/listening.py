"""The bureau's socket, which is opened first so that a wrong address fails at once."""

import ipaddress
import socket

from ..schemas.errors import WebglossError


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def listen(host: str, port: int, token: str | None) -> socket.socket:
    if not token and not is_loopback(host):
        raise WebglossError(f"on {host} others could reach the bureau: give --token TEXT, or set WEBGLOSS_TOKEN")
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise WebglossError(f"cannot listen on {host}, port {port} ({cause}): give another --port or --host") from None
    # Connections inherit this. Without it each reply on a kept connection waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
