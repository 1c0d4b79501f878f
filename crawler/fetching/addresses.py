"""The address guard: private, loopback and link-local addresses only where the user seeded that host."""

import ipaddress
import socket
from typing import Any, ClassVar, Self

from twisted.internet.interfaces import IHostnameResolver, IResolutionReceiver
from zope.interface import implementer

# Outside the first, and within the second, an IPv6 address can stand for any IPv4 address.
_GLOBAL_UNICAST = ipaddress.ip_network("2000::/3")
_SIX_TO_FOUR = ipaddress.ip_network("2002::/16")


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    ip = getattr(ip, "ipv4_mapped", None) or ip
    if ip.version == 6 and (ip not in _GLOBAL_UNICAST or ip in _SIX_TO_FOUR):
        return False
    return ip.is_global and not ip.is_multicast


def is_private_name(hostname: str) -> bool:
    """Whether the name has any address that is not public."""
    try:
        return not all(is_public(str(found[4][0])) for found in socket.getaddrinfo(hostname, None))
    except (OSError, UnicodeError):
        return False


@implementer(IHostnameResolver)
class GuardedResolver:
    """The resolver that judges the very addresses that are then dialled, so that a name cannot change its answer.

    Twisted has one resolver for the process, so the names are kept on the class.
    """

    trusted: ClassVar[set[str]] = set()
    refused: ClassVar[set[str]] = set()

    def __init__(self, reactor: Any) -> None:
        self._reactor, self._system = reactor, reactor.nameResolver

    @classmethod
    def from_crawler(cls, crawler: object, reactor: Any) -> Self:
        return cls(reactor)

    @classmethod
    def trust(cls, hostname: str) -> None:
        bare = hostname.removeprefix("www.")
        cls.trusted |= {bare, f"www.{bare}"}

    def install_on_reactor(self) -> None:
        self._reactor.installNameResolver(self)

    def resolveHostName(self, resolutionReceiver: Any, hostName: str, *arguments: Any, **options: Any) -> Any:
        return self._system.resolveHostName(_Sieve(resolutionReceiver, hostName), hostName, *arguments, **options)


@implementer(IResolutionReceiver)
class _Sieve:
    """What passes on the permitted addresses of a name. Twisted tries them in turn."""

    def __init__(self, receiver: Any, name: str) -> None:
        self._receiver, self._name = receiver, name
        self._addresses: list[Any] = []

    def resolutionBegan(self, resolutionInProgress: Any) -> None:
        self._receiver.resolutionBegan(resolutionInProgress)

    def addressResolved(self, address: Any) -> None:
        self._addresses.append(address)

    def resolutionComplete(self) -> None:
        name, refused = self._name, GuardedResolver.refused
        permitted = [each for each in self._addresses if name in GuardedResolver.trusted or is_public(each.host)]
        (refused.add if self._addresses and not permitted else refused.discard)(name)
        for address in permitted:
            self._receiver.addressResolved(address)
        self._receiver.resolutionComplete()
