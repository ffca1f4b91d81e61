"""Reads the parts of a filter as people type them."""

from seekers_gui.core.errors import UserError
from seekers_gui.core.urls import host_of, normalize, site_of


def typed_site(text: str) -> str:
    """The site of a domain, a host or a whole URL."""
    if not (text := text.strip()):
        return ""
    url = normalize(text if "://" in text else f"http://{text}") if text.isprintable() else None
    if url is None:
        raise UserError(f"{text!r} is not a site; give a domain such as example.org.", "site")
    return site_of(host_of(url))


def typed_language(text: str) -> str:
    """The primary subtag, so `de-AT` gives `de`."""
    code = text.strip().lower().replace("_", "-").partition("-")[0]
    if text.strip() and not (code.isascii() and code.isalpha() and len(code) in (2, 3)):
        raise UserError(f"{text!r} is not a language code; give one such as en or de.", "language")
    return code
