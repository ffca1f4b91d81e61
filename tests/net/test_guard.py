"""The guard as a pure function: nothing here opens a socket."""

import re
from ipaddress import IPv6Address

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seekers_gui.core.errors import UserError
from seekers_gui.core.settings import Settings
from seekers_gui.core.urls import host_of, normalize
from seekers_gui.net.guard import Guard, fixed_address, is_public, names_private_host, remedy

PRIVATE = """
    0.0.0.0 127.0.0.1 127.9.9.9 10.1.2.3 172.16.0.1 192.168.1.1 169.254.0.7 100.64.0.1 192.0.0.9 198.18.0.1 224.0.0.1
    240.0.0.1 255.255.255.255 :: ::1 fe80::1 fe80::1%eth0 fc00::1 fec0::1 ff0e::1 ::ffff:10.0.0.1 ::10.0.0.1
    ::ffff:0:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:a00:1:: 2001:0:1:2:3:4:5:6 2001:db8::1 not-an-address
"""


@pytest.mark.parametrize("address", PRIVATE.split())
def test_private_addresses(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", ["11.0.0.1", "172.32.0.1", "2a00::1", "::ffff:11.0.0.1", "64:ff9b::11.0.0.1"])
def test_public_addresses(address):
    assert is_public(address)


@settings(derandomize=True, deadline=None)
@given(st.ip_addresses(v=4))
def test_an_embedded_address_is_judged_as_itself(address):
    forms = [f"::ffff:{address}", f"64:ff9b::{address}", str(IPv6Address(b"\x20\x02" + address.packed + bytes(10)))]
    assert {is_public(form) for form in forms} == {is_public(str(address))}


@pytest.mark.parametrize("host", ["2130706433", "0x7f.1", "0177.0.0.1", "127.1", "LOCALHOST.", "a.b.localhost"])
def test_every_spelling_of_loopback_is_known_without_dns(host):
    assert fixed_address(host_of(normalize(f"http://{host}/"))) == "127.0.0.1"


@pytest.mark.parametrize(
    ("allowed", "host", "address", "permitted"),
    [
        ("198.18.0.0/15", "example.org", "198.19.0.7", True),
        ("198.18.0.0/15", "example.org", "192.168.0.1", False),
        ("198.18.0.0/15", "router.lan", "198.18.0.7", False),
        ("198.18.0.0/15", "localhost", "", False),
        ("fd00::/8, 10.0.0.5", "[fd00::1]", "", True),
        ("fd00::/8, 10.0.0.5", "10.0.0.6", "", False),
        ("*.Uni.example", "www.uni.example", "10.1.2.3", True),
        ("https://uni.example/start", "uni.example", "10.1.2.3", True),
        ("uni.example", "notuni.example", "10.1.2.3", False),
        ("uni.example", "uni.example.evil.test", "10.1.2.3", False),
        ("uni.example", "10.1.2.3", "", False),
        *(
            ("uni.example", "a.uni.example", own, False)
            for own in ("127.0.0.1", "::ffff:127.0.0.1", "0.0.0.0", "fe80::1")
        ),
        ("wiki, corp", "wiki", "", True),
        ("wiki, corp", "docs.corp", "", True),
        ("wiki, corp", "printer", "", False),
    ],
)
def test_only_what_is_allowed_is_opened(allowed, host, address, permitted):
    assert Guard(Settings().changed({"allowed_private": allowed})).permits(host, address) is permitted


@pytest.mark.parametrize("entry", ["10.0.0.0/88", "198.18", "my campus", "*", "10.*", "10.0.0.1-10.0.0.9"])
def test_a_mistyped_entry_is_named(entry):
    with pytest.raises(UserError, match=re.escape(repr(entry))):
        Settings().changed({"allowed_private": f"uni.example, {entry}"})


def test_a_vpns_address_suggests_its_network_and_any_other_the_site():
    assert "add 198.18.0.0/15" in remedy("example.org", "198.19.0.7")
    assert "add example.org to" in remedy("example.org", "10.0.0.7")


def test_urls_that_are_plainly_private():
    hosts = ["printer", "nas.local", "wiki.internal", "[::1]:80", "10.0.0.1", "local.example", "[2a00::1]"]
    assert [names_private_host(f"http://{host}/") for host in hosts] == [True] * 5 + [False] * 2
