"""Finds the intermediate certificates that a server leaves out, by Authority Information Access (RFC 5280)."""

import asyncio
import contextlib
import ipaddress
import time
import warnings
from collections.abc import Awaitable, Callable, Iterable, Sequence
from weakref import WeakValueDictionary

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from cryptography.x509.verification import Criticality, ExtensionPolicy, PolicyBuilder, Store, VerificationError

from seekers_gui.core.fetching import FetchError
from seekers_gui.core.urls import normalize

MAX_DOWNLOADS = 4
"""For one server's chain."""
MAX_BYTES = 64_000
_MAX_CERTIFICATES = 10
_MAX_KEPT = 256
_KEEP_SECONDS = 86400.0
_KEEP_FAILURE_SECONDS = 60.0
_READERS: tuple[Callable[[bytes], list[x509.Certificate]], ...] = (
    lambda der: [x509.load_der_x509_certificate(der)],
    x509.load_pem_x509_certificates,
    pkcs7.load_der_pkcs7_certificates,
)
_MALFORMED = (
    ValueError,
    UnsupportedAlgorithm,
    x509.InvalidVersion,
    x509.DuplicateExtension,
    x509.UnsupportedGeneralNameType,
)


class Intermediates:
    """Completes servers' chains, and remembers what it has downloaded. All certificates are passed as DER.

    `download` returns an address's file, or nothing if there is none. It raises FetchError for trouble that may pass.
    """

    def __init__(self, download: Callable[[str], Awaitable[bytes]]) -> None:
        self._download = download
        self._kept: dict[str, tuple[float, bytes | FetchError]] = {}
        self._turns = WeakValueDictionary[str, asyncio.Lock]()

    async def between(self, host: str, shown: Sequence[bytes], trusted: Sequence[bytes]) -> tuple[bytes, ...]:
        """Returns the certificates that lead from the first one shown to a trusted one, or none.

        The whole path is validated here. OpenSSL would take a downloaded certificate for a root if it only looked
        self-signed, so it is given none that a trusted authority has not vouched for.
        """
        known = _certificates(shown[:_MAX_CERTIFICATES])
        asked: set[str] = set()
        trouble = None
        while len(asked) < MAX_DOWNLOADS:
            unasked = [url for certificate in known for url in _issuer_urls(certificate) if url not in asked]
            if not unasked:
                break
            asked.add(unasked[0])
            file = await self._file_at(unasked[0])
            if isinstance(file, FetchError):
                trouble = file
                continue
            known += _certificates([file])[:_MAX_CERTIFICATES]
            if path := await asyncio.to_thread(_valid_path, host, known, _certificates(trusted)):
                return tuple(certificate.public_bytes(Encoding.DER) for certificate in path[1:])
        if trouble:
            raise FetchError(trouble.cause, str(trouble))
        return ()

    async def _file_at(self, url: str) -> bytes | FetchError:
        async with self._turns.setdefault(url, asyncio.Lock()):
            if url in self._kept and self._kept[url][0] > time.monotonic():
                return self._kept[url][1]
            file: bytes | FetchError
            try:
                file, seconds = await self._download(url), _KEEP_SECONDS
            except FetchError as error:
                file, seconds = error, _KEEP_FAILURE_SECONDS
            self._kept[url] = time.monotonic() + seconds, file
            if len(self._kept) > _MAX_KEPT:
                del self._kept[next(iter(self._kept))]
            return file


def _certificates(files: Iterable[bytes]) -> list[x509.Certificate]:
    """Reads files in DER, PEM or PKCS #7, and passes over what is none of these."""
    found = []
    # Some old roots have serial numbers that the library warns of.
    with warnings.catch_warnings(action="ignore"):
        for file in files:
            for read in _READERS:
                with contextlib.suppress(*_MALFORMED):
                    found += read(file)
                    break
    return found


def _issuer_urls(certificate: x509.Certificate) -> list[str]:
    """Returns only plain HTTP addresses, as browsers use: one in HTTPS could need a missing certificate itself."""
    try:
        access = certificate.extensions.get_extension_for_class(x509.AuthorityInformationAccess).value
    except (x509.ExtensionNotFound, *_MALFORMED):
        return []
    places = (one.access_location for one in access if one.access_method == x509.OID_CA_ISSUERS)
    urls = (normalize(place.value) for place in places if isinstance(place, x509.UniformResourceIdentifier))
    return [url for url in urls if url and url.startswith("http://")]


def _valid_path(host: str, known: list[x509.Certificate], trusted: list[x509.Certificate]) -> list[x509.Certificate]:
    # The library asks more of a certificate's form than browsers do. OpenSSL checks the server's own one anyway.
    for_server = ExtensionPolicy.permit_all().require_present(x509.SubjectAlternativeName, Criticality.AGNOSTIC, None)
    for_issuers = ExtensionPolicy.webpki_defaults_ca().require_present(
        x509.BasicConstraints, Criticality.AGNOSTIC, None
    )
    for_issuers = for_issuers.may_be_present(x509.KeyUsage, Criticality.AGNOSTIC, _check_key_usage)
    policy = PolicyBuilder().extension_policies(ca_policy=for_issuers, ee_policy=for_server)
    try:
        verifier = policy.store(Store(trusted)).build_server_verifier(_subject(host))
        return verifier.verify(known[0], known[1:])
    except (VerificationError, *_MALFORMED):
        return []


def _check_key_usage(_policy: object, _certificate: x509.Certificate, usage: x509.KeyUsage | None) -> None:
    if usage is not None and not usage.key_cert_sign:
        raise ValueError("its key may not sign certificates")


def _subject(host: str) -> x509.DNSName | x509.IPAddress:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host)
