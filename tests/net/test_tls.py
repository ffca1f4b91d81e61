import datetime
import ssl

import pytest
import trustme

from seekers_gui.core.fetching import Cause
from tests.net.conftest import serving

YEARS = {year: datetime.datetime(year, 1, 1, tzinfo=datetime.UTC) for year in (2001, 2002, 2101, 2102)}


def test_a_good_certificate_is_accepted_for_its_own_name_only(secure, fetch):
    right, wrong = secure
    assert fetch(right.route("/", "secret")).body == b"secret"
    assert fetch(wrong.url()).detail == "the server's certificate is not trusted: it is for another name"


@pytest.mark.parametrize(
    ("issue", "fault"),
    [
        (lambda ca: ca.issue_cert("a.localhost", not_before=YEARS[2001], not_after=YEARS[2002]), "has expired"),
        (lambda ca: ca.issue_cert("a.localhost", not_before=YEARS[2101], not_after=YEARS[2102]), "not valid yet"),
        (lambda _: trustme.CA().issue_cert("a.localhost"), "issuer is unknown"),
    ],
)
def test_a_certificates_fault_is_named(web, authority, fetch, issue, fault):
    site = web.site("a", tls=serving(issue(authority)))
    failure = fetch(site.url())
    assert (failure.cause, site.requests) == (Cause.TLS, [])
    assert fault in failure.detail


@pytest.mark.parametrize("suite", ["AES128-GCM-SHA256", "ECDHE-RSA-AES128-SHA", "AES256-SHA"])
def test_the_suites_that_browsers_accept(web, authority, fetch, suite):
    context = serving(authority.issue_cert("a.localhost", key_type=trustme.KeyType.RSA))
    context.maximum_version = ssl.TLSVersion.TLSv1_2
    context.set_ciphers(suite)
    assert fetch(web.site("a", tls=context).route("/", "old")).body == b"old"


@pytest.mark.parametrize("suites", ["aNULL", "eNULL"])
def test_a_server_without_identity_or_encryption_is_refused(web, authority, fetch, suites):
    context = serving(authority.issue_cert("a.localhost"))
    context.maximum_version = ssl.TLSVersion.TLSv1_2
    context.set_ciphers(f"{suites}:@SECLEVEL=0")
    assert fetch(web.site("a", tls=context).url()).cause == Cause.TLS


def test_the_protocol_is_named_in_the_handshake(web, authority, fetch):
    context, connections = serving(authority.issue_cert("a.localhost")), []
    context.set_alpn_protocols(["h2", "http/1.1"])
    context.sni_callback = lambda connection, *_: connections.append(connection)
    url = web.site("a", tls=context).route("/", lambda _: str(connections[0].selected_alpn_protocol()))
    assert fetch(url).body == b"http/1.1"
