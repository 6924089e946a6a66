"""Connections that go only where a crawl may, and that end on time.

A name is resolved here, and the connection is made to the very address that was checked, so a
name that changes its answer gains nothing. Proxies are not used, since they would hide it.
"""

import socket
import threading
import time
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import TYPE_CHECKING, Any

from chainwalk.core.extras import import_extra

if TYPE_CHECKING:
    import httpcore2
else:
    httpcore2 = import_extra("httpcore2", "crawl")

__all__ = ["ForbiddenAddress", "GuardedNetwork", "httpcore2"]

Address = IPv4Address | IPv6Address

_HOLDING_IPV4 = ip_network("64:ff9b::/96"), ip_network("::/96"), ip_network("::ffff:0:0/96")


class ForbiddenAddress(Exception):
    """A host resolves only to addresses that this crawl may not use."""


def addresses_of(host: str) -> list[Address]:
    answers = socket.getaddrinfo(host.strip("[]"), None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(ip_address(answer[4][0]) for answer in answers))


def is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        if any(address in network for network in _HOLDING_IPV4):
            return is_public(IPv4Address(int(address) % 2**32))
        if address.sixtofour or address.is_site_local:
            return False
    return address.is_global and not address.is_multicast


class GuardedNetwork(httpcore2.NetworkBackend):
    """Reaches public addresses; and the start's own, if none of those is public."""

    def __init__(self, start_host: str) -> None:
        own = addresses_of(start_host)
        self.is_loopback = all(address.is_loopback for address in own)
        self._own_private = [] if any(map(is_public, own)) else own
        self._sockets = httpcore2.SyncBackend()
        self._thread = threading.local()

    def allow(self, seconds: float) -> None:
        """Set how long this thread's next request may take in all."""
        self._thread.deadline = time.monotonic() + seconds

    def time_left(self) -> float:
        if (left := self._thread.deadline - time.monotonic()) <= 0:
            raise httpcore2.ReadTimeout
        return float(left)

    def connect_tcp(self, host: str, port: int, *unused: Any, **options: Any) -> "_TimedStream":
        allowed = [
            each for each in addresses_of(host) if is_public(each) or each in self._own_private
        ]
        failure: Exception = ForbiddenAddress(f"{host} is at a private or local address")
        for tried, address in enumerate(allowed):
            share = self.time_left() / min(2, len(allowed) - tried)
            try:
                return _TimedStream(self._sockets.connect_tcp(str(address), port, share), self)
            except (httpcore2.ConnectError, httpcore2.ConnectTimeout) as error:
                failure = error
        raise failure


class _TimedStream(httpcore2.NetworkStream):
    """A limit on each read alone would let a server drip bytes for ever."""

    def __init__(self, stream: httpcore2.NetworkStream, network: GuardedNetwork) -> None:
        self._stream, self._network = stream, network

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self._stream.read(max_bytes, self._network.time_left())

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._stream.write(buffer, self._network.time_left())

    def start_tls(
        self, ssl_context: Any, server_hostname: str | None = None, timeout: float | None = None
    ) -> "_TimedStream":
        secured = self._stream.start_tls(ssl_context, server_hostname, self._network.time_left())
        return _TimedStream(secured, self._network)

    def close(self) -> None:
        self._stream.close()

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)
