"""Which addresses a crawl may reach. Pure functions."""

import functools
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address, ip_network

from seekers_gui.core.fetching import Cause, FetchError
from seekers_gui.core.own_network import place_in
from seekers_gui.core.settings import Settings
from seekers_gui.core.urls import host_of

_NAT64 = IPv6Network("64:ff9b::/96")
# All else in IPv6 is local, reserved, or an old way to embed an IPv4 address.
_GLOBAL_UNICAST = IPv6Network("2000::/3")
# Python's own table differs between patch releases on these. The last is a cloud's service for its guests.
_ALSO_PRIVATE = tuple(map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "3fff::/20", "168.63.129.16/32")))
# Some proxies and VPNs answer every name with an address from this range.
_MADE_UP = ip_network("198.18.0.0/15")
_LOCAL_SUFFIXES = (".localhost", ".local", ".internal", ".home.arpa", ".lan", ".corp", ".intranet")


@functools.lru_cache(maxsize=8192)
def is_public(address: str) -> bool:
    """Whether this is an address on the open internet, and so is any address that it embeds."""
    try:
        parsed = ip_address(address)
    except ValueError:
        return False
    if isinstance(parsed, IPv6Address):
        embedded = IPv4Address(parsed.packed[-4:]) if parsed in _NAT64 else parsed.ipv4_mapped or parsed.sixtofour
        if embedded is not None:
            return is_public(str(embedded))
        if parsed not in _GLOBAL_UNICAST:
            return False
    return parsed.is_global and not parsed.is_multicast and not any(parsed in net for net in _ALSO_PRIVATE)


@functools.lru_cache(maxsize=8192)
def fixed_address(host: str) -> str | None:
    """The address of a URL's host where no look-up is needed: a literal, or a name under localhost (RFC 6761)."""
    if host == "localhost" or host.endswith(".localhost"):
        return "127.0.0.1"
    try:
        return str(ip_address(host.strip("[]")))
    except ValueError:
        return None


def is_loopback(host: str) -> bool:
    address = fixed_address(host) or ""
    return address.startswith("127.") or address == "::1"


def is_local_name(host: str) -> bool:
    """Whether only a local network can know this name."""
    return "." not in host or host.endswith(_LOCAL_SUFFIXES)


def names_private_host(url: str) -> bool:
    """Whether a URL is plainly private, without a look-up."""
    host = host_of(url)
    address = fixed_address(host)
    return not is_public(address) if address else is_local_name(host)


class Guard:
    """Says which hosts a project may reach at which addresses: the public ones, and those that its settings allow."""

    def __init__(self, settings: Settings) -> None:
        places = list(filter(None, map(place_in, settings.allowed_private)))
        self._is_off = settings.allow_private
        self._domains = [place for place in places if isinstance(place, str)]
        self._networks = [place for place in places if not isinstance(place, str)]

    def permits(self, host: str, address: str) -> bool:
        """Judges a host by one of its addresses, or by its name alone if `address` is empty."""
        address = address or fixed_address(host) or ""
        if self._is_off or is_public(address) or host in self._domains:
            return True
        is_subdomain = any(host.endswith(f".{domain}") for domain in self._domains)
        if not address:
            return is_subdomain or not is_local_name(host)
        parsed = ip_address(address)
        if is_subdomain and not _leads_to_this_computer(parsed):
            return True
        # A VPN that makes up an address for every name does so for router.lan too.
        is_local = is_local_name(host) and not fixed_address(host)
        return not is_local and any(parsed in network for network in self._networks)

    def check(self, host: str, address: str) -> None:
        """Raises FetchError unless the host may be reached at this address."""
        if not self.permits(host, address):
            detail = f"{host} is on a private network; {remedy(host, address)}"
            raise FetchError(Cause.PRIVATE_ADDRESS, detail, address)


def remedy(host: str, address: str) -> str:
    """Says how to reach a host that was refused at this address, and as little else as may be."""
    entry = host.strip("[]")
    if address and ip_address(address) in _MADE_UP and not is_local_name(host):
        entry = f"{_MADE_UP}, from which a proxy or VPN makes up addresses,"
    return f"to reach it, add {entry} to “Allowed private addresses” in the settings"


def _leads_to_this_computer(address: IPv4Address | IPv6Address) -> bool:
    """Many domains have a name for loopback, and a cloud serves a computer's secrets at a link-local address."""
    if isinstance(address, IPv6Address):
        address = address.ipv4_mapped or address
    return address.is_loopback or address.is_link_local or address.is_unspecified
