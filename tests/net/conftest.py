import asyncio
import os
import ssl

import pytest
import trustme

from seekers_gui.core.settings import Settings
from seekers_gui.net.fetcher import Fetcher
from seekers_gui.net.http.tls import client_context


@pytest.fixture(autouse=True)
def _no_system_proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def site(web):
    return web.site("birds")


@pytest.fixture
def names():
    """All that DNS knows in a test."""
    return {}


@pytest.fixture
def run(names):
    """Runs `scenario(fetcher)`. The fetcher asks neither the real DNS nor the routing table."""

    def lookup(host):
        if host not in names:
            raise OSError(host)
        return names[host]

    def run(scenario, routed=lambda: True, **settings):
        async def main():
            chosen = Settings(**{"allow_private": True} | settings)
            async with Fetcher(chosen, lookup=lookup, routed=routed) as fetcher:
                return await scenario(fetcher)

        return asyncio.run(main())

    return run


@pytest.fixture
def fetch(run):
    def fetch(url, options=None, **settings):
        return run(lambda fetcher: fetcher.fetch(url, **options or {}), **settings)

    return fetch


@pytest.fixture
def authority():
    """One that the fetcher trusts."""
    authority = trustme.CA()
    client_context().load_verify_locations(cadata=authority.cert_pem.bytes().decode())
    yield authority
    client_context.cache_clear()


def serving(certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    certificate.configure_cert(context)
    return context


@pytest.fixture
def secure(web, authority):
    """A site with a good certificate, and its neighbour, which shows the same one."""
    context = serving(authority.issue_cert("right.localhost"))
    return web.site("right", tls=context), web.site("wrong", tls=context)
