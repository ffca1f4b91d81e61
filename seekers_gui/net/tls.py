"""Whom a secure connection trusts: the authorities that the system does."""

import functools
import ssl
import sys
from pathlib import Path

import truststore

# A Python that was built for another Linux looks in that one's place.
_BUNDLES = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/cert.pem",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
)


@functools.cache
def client_context() -> ssl.SSLContext:
    if sys.platform in ("darwin", "win32"):
        return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    # Here truststore would read the whole bundle again for each connection, which takes 50 ms.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_default_certs()
    if not context.cert_store_stats()["x509"] and (bundle := next(filter(Path.is_file, map(Path, _BUNDLES)), None)):
        context.load_verify_locations(bundle)
    return context
