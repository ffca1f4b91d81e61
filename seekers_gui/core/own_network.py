"""The parts of the user's own network that the setting `allowed_private` opens to a crawl."""

import contextlib
from ipaddress import IPv4Network, IPv6Network, ip_network

from seekers_gui.core.urls import normalize, typed_domain

Place = IPv4Network | IPv6Network | str
"""A network, or a domain with its subdomains."""


def place_in(entry: str) -> Place | None:
    """Reads a network, an address or a domain as the user typed it. Returns None if it is none of these."""
    with contextlib.suppress(ValueError):
        return ip_network(entry, strict=False)
    host = typed_domain(entry)
    if normalize(f"http://{host}/") is None or "/" in host or "*" in host:
        return None
    with contextlib.suppress(ValueError):
        address = ip_network(host.strip("[]"))
        # A mistyped network, such as 10.0.0.0/88, must not pass for a URL on that address.
        return address if "://" in entry else None
    return host
