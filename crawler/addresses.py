"""The address guard: private, loopback and link-local addresses only where the user seeded that host."""

import ipaddress
import socket
from collections.abc import Sequence
from typing import ClassVar

from scrapy.resolver import CachingThreadedResolver
from twisted.internet.defer import Deferred
from twisted.internet.error import DNSLookupError
from twisted.internet.threads import deferToThread

# Outside the first, and within the second, an IPv6 address can stand for any IPv4 address.
_GLOBAL_UNICAST = ipaddress.ip_network("2000::/3")
_SIX_TO_FOUR = ipaddress.ip_network("2002::/16")


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    ip = getattr(ip, "ipv4_mapped", None) or ip
    if ip.version == 6 and (ip not in _GLOBAL_UNICAST or ip in _SIX_TO_FOUR):
        return False
    return ip.is_global and not ip.is_multicast


class GuardedResolver(CachingThreadedResolver):
    """The resolver that judges the very address that is then dialled, so that a name cannot change its answer.

    Twisted has one resolver for the process, so the names are kept on the class.
    """

    trusted: ClassVar[set[str]] = set()
    refused: ClassVar[set[str]] = set()

    @classmethod
    def trust(cls, hostname: str) -> None:
        bare = hostname.removeprefix("www.")
        cls.trusted |= {bare, f"www.{bare}"}

    def getHostByName(self, name: str, timeout: Sequence[int] = ()) -> Deferred[str]:
        found = super().getHostByName(name, timeout).addErrback(lambda _: deferToThread(_ipv6_address, name))
        return found.addCallback(self._check, name)

    def _check(self, address: str, name: str) -> str:
        if name in self.trusted or is_public(address):
            self.refused.discard(name)
            return address
        self.refused.add(name)
        raise DNSLookupError(name)


def _ipv6_address(name: str) -> str:
    try:
        return str(socket.getaddrinfo(name, None, socket.AF_INET6)[0][4][0])
    except OSError:
        raise DNSLookupError(name) from None
