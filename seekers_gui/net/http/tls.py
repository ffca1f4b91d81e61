"""Which certificates and ciphers a secure connection accepts."""

import functools
import ssl
import sys
from pathlib import Path
from typing import Any

import certifi
import truststore

from seekers_gui.net.http.intermediates import Intermediates

_UNKNOWN_ISSUER = 20  # OpenSSL's code.
_MAX_COMPLETED_HOSTS = 50_000
# A Python that was built for another Linux looks in that one's place.
_BUNDLES = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/cert.pem",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
)
# Python's choice, and what browsers still accept beside it: RSA key exchange, and CBC with HMAC-SHA1.
_CIPHERS = "@SECLEVEL=2:ECDHE+AESGCM:ECDHE+CHACHA20:ECDHE+AES:DHE+AES:kRSA+AESGCM:kRSA+AES:!aNULL:!aDSS:!AESCCM:!PSK"
# Browsers also talk to servers that lack RFC 5746. Python names this option from 3.12 on.
_OP_LEGACY_SERVER_CONNECT = 0x4


class UnknownIssuerError(Exception):
    """A server's certificates lead to no trusted one. It is raised along with OpenSSL's own error, as its cause."""

    def __init__(self, host: str, shown: list[bytes]) -> None:
        super().__init__(host)
        self.host = host
        self.shown = shown


class HostContexts(ssl.SSLContext):
    """Gives each connection the system's context, or one that also has the intermediates that its host leaves out."""

    def __init__(self, protocol: int) -> None:
        self._system = client_context()
        self._completed: dict[str | None, ssl.SSLContext] = {}

    def wrap_bio(self, *buffers: Any, **options: Any) -> ssl.SSLObject:
        return self._completed.get(options["server_hostname"], self._system).wrap_bio(*buffers, **options)

    async def complete(self, error: UnknownIssuerError, intermediates: Intermediates) -> bool:
        """Looks for the missing certificates, and returns whether a new connection is worth trying."""
        if self._completed.pop(error.host, None):
            # Its context knows only the earlier path, and the host has a new certificate.
            return True
        path = await intermediates.between(error.host, error.shown, self._system.get_ca_certs(binary_form=True))
        if not path:
            return False
        self._completed[error.host] = _context_with(path)
        if len(self._completed) > _MAX_COMPLETED_HOSTS:
            del self._completed[next(iter(self._completed))]
        return True


class _Connection(ssl.SSLObject):
    def do_handshake(self) -> None:
        try:
            super().do_handshake()
        except ssl.SSLCertVerificationError as error:
            if error.verify_code == _UNKNOWN_ISSUER and self.server_hostname:
                # Python makes this method public from 3.13 on.
                chain = self._sslobj.get_unverified_chain() or []  # type: ignore[attr-defined]
                shown = [ssl.PEM_cert_to_DER_cert(certificate.public_bytes()) for certificate in chain]
                raise error from UnknownIssuerError(self.server_hostname, shown)
            raise


@functools.cache
def client_context() -> ssl.SSLContext:
    """Returns the context that trusts what the system trusts."""
    return _configured(_trusting_the_system())


def _configured(context: ssl.SSLContext) -> ssl.SSLContext:
    context.set_ciphers(_CIPHERS)
    context.options |= _OP_LEGACY_SERVER_CONNECT
    # Some firewalls refuse a client that names no protocol.
    context.set_alpn_protocols(["http/1.1"])
    return context


def _trusting_the_system() -> ssl.SSLContext:
    """Only macOS checks for us, since OpenSSL cannot read its keychain.

    Windows' own check fetches what a certificate names, past the proxy and the guard, while all sockets wait.
    """
    if sys.platform == "darwin":
        return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context = _empty_context()
    context.load_default_certs()
    if sys.platform == "win32":
        # Windows holds a public authority only once some program has asked it for that one.
        context.load_verify_locations(certifi.where())
    if not context.cert_store_stats()["x509"] and (bundle := next(filter(Path.is_file, map(Path, _BUNDLES)), None)):
        context.load_verify_locations(bundle)
    return context


@functools.lru_cache(maxsize=256)
def _context_with(path: tuple[bytes, ...]) -> ssl.SSLContext:
    """Returns a context that knows only this validated path. OpenSSL still checks each connection up to its root."""
    context = _empty_context()
    context.load_verify_locations(cadata=b"".join(path))
    return _configured(context)


def _empty_context() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.sslobject_class = _Connection
    return context
