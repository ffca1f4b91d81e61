"""Tells whether this computer has a route to the internet, without sending anything."""

import socket

# Reserved for documentation (RFC 5737, RFC 3849), so only a default route leads there.
_ANYWHERE = ((socket.AF_INET, "192.0.2.1"), (socket.AF_INET6, "2001:db8::1"))


def has_route() -> bool:
    """Connecting a UDP socket only consults the routing table: no packet leaves."""
    for family, address in _ANYWHERE:
        try:
            with socket.socket(family, socket.SOCK_DGRAM) as probe:
                probe.connect((address, 9))
        except OSError:
            continue
        return True
    return False
