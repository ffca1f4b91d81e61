"""Servers that leave out an intermediate certificate."""

import sys

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, load_pem_private_key, pkcs7

from seekers_gui.core.fetching import Cause
from seekers_gui.net import guard
from seekers_gui.net.http import intermediates
from seekers_gui.net.http.tls import client_context
from tests.net.conftest import serving
from tests.support.web import Reply, redirect

pytestmark = pytest.mark.skipif(sys.platform == "darwin", reason="macOS checks certificates itself")


def certificate_of(authority):
    return x509.load_pem_x509_certificate(authority.cert_pem.bytes())


def file_of(certificate):
    return Reply(certificate.public_bytes(Encoding.DER))


def pointing_to(urls, certificate, issuer):
    """The same certificate, with addresses for its issuer's."""
    places = [x509.AccessDescription(x509.OID_CA_ISSUERS, x509.UniformResourceIdentifier(url)) for url in urls]
    names = certificate.issuer, certificate.subject
    dates = certificate.not_valid_before_utc, certificate.not_valid_after_utc
    builder = x509.CertificateBuilder(*names, certificate.public_key(), 1, *dates, list(certificate.extensions))
    key = load_pem_private_key(issuer.private_key_pem.bytes(), None)
    return builder.add_extension(x509.AuthorityInformationAccess(places), critical=False).sign(key, SHA256())


def leaf_alone(issuer, *urls, hosts=("a.localhost",)):
    leaf = issuer.issue_cert(*hosts)
    signed = pointing_to(urls, x509.load_pem_x509_certificate(leaf.cert_chain_pems[0].bytes()), issuer)
    leaf.private_key_and_cert_chain_pem = trustme.Blob(leaf.private_key_pem.bytes() + signed.public_bytes(Encoding.PEM))
    return serving(leaf)


def in_turn(run, urls, **settings):
    async def scenario(fetcher):
        return [await fetcher.fetch(url) for url in urls]

    return run(scenario, **settings)


@pytest.fixture
def issuer(authority):
    return authority.create_child_ca()


@pytest.mark.parametrize(
    "encode",
    [
        lambda certificate: certificate.public_bytes(Encoding.DER),
        lambda certificate: certificate.public_bytes(Encoding.PEM),
        lambda certificate: pkcs7.serialize_certificates([certificate], Encoding.DER),
    ],
)
def test_the_issuer_is_fetched_once_for_all_its_sites(web, site, issuer, run, encode):
    source = site.route("/issuer", Reply(encode(certificate_of(issuer))))
    context = leaf_alone(issuer, source, hosts=("a.localhost", "b.localhost"))
    hosts = [web.site(name, tls=context) for name in "abc"]
    *good, wrong = in_turn(run, [host.route("/", "page") for host in hosts])
    assert [reply.body for reply in good] == [b"page", b"page"]
    assert wrong.cause == Cause.TLS
    assert [host.paths for host in (site, *hosts)] == [["/issuer"], ["/"], ["/"], []]


def test_two_missing_certificates_and_a_redirect(web, site, issuer, fetch):
    lower = issuer.create_child_ca()
    upper_url = site.route("/moved", redirect(site.route("/upper", file_of(certificate_of(issuer)))))
    lower_url = site.route("/lower", file_of(pointing_to([upper_url], certificate_of(lower), issuer)))
    assert fetch(web.site("a", tls=leaf_alone(lower, lower_url)).route("/", "page")).body == b"page"


@pytest.mark.parametrize("depth", [0, 1])
def test_a_fetched_certificate_is_no_trust_anchor(web, site, authority, fetch, depth):
    stranger = trustme.CA()
    issuer = stranger.create_child_ca() if depth else stranger
    bundle = site.route("/issuer", Reply(issuer.cert_pem.bytes() + stranger.cert_pem.bytes()))
    host = web.site("a", tls=leaf_alone(issuer, bundle))
    assert "issuer is unknown" in fetch(host.url()).detail
    assert (site.paths, host.paths) == (["/issuer"], [])


def test_a_server_cannot_vouch_for_an_authority(web, site, authority, fetch):
    """The forged issuer has its signer's name, so OpenSSL would take it for a root."""
    owned = authority.issue_cert("other.localhost")
    signer = x509.load_pem_x509_certificate(owned.cert_chain_pems[0].bytes())
    key = load_pem_private_key(owned.private_key_pem.bytes(), None)
    model = certificate_of(trustme.CA())
    dates = model.not_valid_before_utc, model.not_valid_after_utc
    builder = x509.CertificateBuilder(
        signer.subject, signer.subject, key.public_key(), 1, *dates, list(model.extensions)
    )
    forged = builder.sign(key, SHA256()).public_bytes(Encoding.PEM)
    source = site.route("/issuer", Reply(forged + owned.cert_chain_pems[0].bytes()))
    host = web.site("a", tls=leaf_alone(trustme.CA.from_pem(forged, owned.private_key_pem.bytes()), source))
    assert fetch(host.route("/", "page")).cause == Cause.TLS
    assert site.paths == ["/issuer"]


def test_the_guard_holds_for_the_issuers_address(web, names, issuer, fetch, monkeypatch):
    monkeypatch.setattr(guard, "is_public", lambda address: address == "127.0.0.1")
    names["a.test"] = ("127.0.0.1",)
    inner = web.site(address="127.0.0.2")
    source = inner.route("/issuer", file_of(certificate_of(issuer)))
    host = web.site(tls=leaf_alone(issuer, source, hosts=("a.test",)))
    host.route("/", "page")
    assert fetch(f"https://a.test:{host.port}/", allow_private=False).cause == Cause.TLS
    assert inner.paths == []
    assert fetch(f"https://a.test:{host.port}/").body == b"page"


def test_the_issuer_comes_through_the_proxy(web, issuer, fetch, monkeypatch):
    proxy = web.site(address="127.0.0.1")
    proxy.route("http://issuer.test/ca.cer", file_of(certificate_of(issuer)))
    monkeypatch.setenv("http_proxy", proxy.origin)
    assert fetch(web.site("a", tls=leaf_alone(issuer, "http://issuer.test/ca.cer")).route("/", "page")).body == b"page"


@pytest.mark.parametrize("file", [Reply(status=404), Reply(b"0\x82junk"), Reply(bytes(intermediates.MAX_BYTES + 1))])
def test_useless_files_are_asked_for_once_and_only_a_few(web, site, issuer, run, file):
    host = web.site("a", tls=leaf_alone(issuer, *(site.route(f"/{number}", file) for number in range(9))))
    assert [failure.cause for failure in in_turn(run, [host.url()] * 2)] == [Cause.TLS] * 2
    assert len(site.paths) == intermediates.MAX_DOWNLOADS


def test_an_issuers_bad_spell_is_no_bad_certificate(web, site, issuer, run, monkeypatch):
    monkeypatch.setattr(intermediates, "_KEEP_FAILURE_SECONDS", 0)
    files = iter([Reply(status=503), file_of(certificate_of(issuer))])
    url = web.site("a", tls=leaf_alone(issuer, site.route("/issuer", lambda _: next(files)))).route("/", "page")
    first, second = in_turn(run, [url] * 2)
    assert (first.cause, second.body) == (Cause.CONNECTION, b"page")


def test_a_host_may_change_its_authority(web, site, authority, issuer, run):
    other = trustme.CA()
    other.configure_trust(client_context())
    partial = leaf_alone(issuer, site.route("/issuer", file_of(certificate_of(issuer))))
    contexts = partial, serving(other.issue_cert("a.localhost")), partial
    urls = [web.site("a", tls=context).route("/", "page") for context in contexts]
    assert [reply.body for reply in in_turn(run, urls)] == [b"page"] * 3
