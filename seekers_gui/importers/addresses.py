"""Addresses as people type, cite and paste them."""

import base64
import functools
import re
import unicodedata
from collections.abc import Iterator
from importlib.metadata import entry_points
from urllib.parse import parse_qs, quote, unquote

from publicsuffixlist import PublicSuffixList

from seekers_gui.core.sources import OWN_FILES
from seekers_gui.core.urls import host_of, normalize, path_of, site_of
from seekers_gui.extract.links import target_of, without_trailing_punctuation

_SCHEMES = ("http", "https", "ftp", "gopher")
_WRAPPING = ' \t\r\n\xa0\u3000"“”„‘«»`<>'
_UNSEEN = re.compile("[\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
_WITH_SCHEME = re.compile(r"(https?):/*|([a-z][a-z0-9+-]*)://", re.IGNORECASE)
_WITHOUT_SCHEME = re.compile(r"(?://)?([^\s/:?#@,;\[\]]+|\[[0-9a-f:]+\])(:\d+)?(?:[/?#]\S*)?", re.IGNORECASE)
_HOST = re.compile(r"[a-z0-9_-]+(?:\.[a-z0-9_-]+)*|\[.*\]")
_LOCAL_HOST = re.compile(r"localhost|\d{1,3}(?:\.\d{1,3}){3}|\[.*\]|.+\.(?:localhost|local|internal|test)", re.I)
# An old DOI made from a SICI has a part in brackets, as in 99:1<67::AID-AJPA4>3.0.CO;2-#, and may end in "#".
_SICI_PART = r"[<\[][^\s<>\[\]]{0,80}[>\]](?=\d\.\d)|(?<=;2-)#"
_DOI = re.compile(rf"""(?<![\w.])10\.\d{{4,9}}/(?:[^\s"“”<>{{}}|\\?#&\[\]]|{_SICI_PART}){{1,200}}""")
_DOI_ESCAPES = str.maketrans({"<": "%3C", ">": "%3E", "#": "%23"})
_DOI_PREFIX = re.compile(r"doi:?\s*", re.IGNORECASE)
# Redirectors of search engines and mail services, and the parameter that holds the real address.
_REDIRECTORS = (
    (re.compile(r"://(?:\w+\.)?google\.[a-z.]+/(?:url|goto|scholar_url)\?"), ("q", "url")),
    (re.compile(r"://(?:\w+\.)?duckduckgo\.com/l/\?"), ("uddg",)),
    (re.compile(r"://(?:\w+\.)?bing\.com/ck/a\?"), ("u",)),
    (re.compile(r"://[\w.]+\.safelinks\.protection\.outlook\.com/"), ("url",)),
)
_GOOGLE_CODE = re.compile(r"://(?:\w+\.)?google\.[a-z.]+/goto\?")
_SEARCH_SITE = re.compile(
    r"(?:google|yandex)\.[a-z.]+|(?:googleusercontent|gstatic|bing|duckduckgo|startpage|qwant|baidu)\.com|ecosia\.org"
)
_HOSTED_BY_GOOGLE = ("sites.", "books.", "docs.", "groups.", "research.", "developers.")


def typed_url(text: str) -> str | None:
    """The normalized URL that a person means by this text, which may lack its scheme or be a DOI."""
    text = unicodedata.normalize("NFC", with_escaped_dois(_UNSEEN.sub("", text))).strip(_WRAPPING)
    if text.startswith("'"):
        text = text.strip("'")
    if text.startswith(OWN_FILES):
        return normalize(text)
    if _DOI.fullmatch(doi := _DOI_PREFIX.sub("", text, count=1)):
        return doi_url(doi)
    if scheme := _WITH_SCHEME.match(text):
        # A space may stand in a path, but not before a second address.
        several = re.search(r"[\t\r\n]| (?:\w+://|www\.)", text)
        url = target_of(text) if _is_scheme((scheme[1] or scheme[2]).lower()) and not several else None
    else:
        url = _completed(text)
    return url if url and _HOST.fullmatch(host_of(url)) and host_of(url) not in _SCHEMES else None


def doi_url(doi: str) -> str | None:
    return target_of(f"https://doi.org/{quote(unquote(doi), safe='/():;,')}")


def with_escaped_dois(text: str) -> str:
    """Escapes the characters in DOIs that would end an address."""
    return _DOI.sub(lambda doi: doi[0].translate(_DOI_ESCAPES), text)


def dois_in(text: str) -> Iterator[str]:
    """The DOIs in a text, as URLs."""
    found = (doi_url(without_trailing_punctuation(match[0])) for match in _DOI.finditer(text))
    return filter(None, found)


def without_redirector(url: str) -> str:
    for pattern, names in _REDIRECTORS:
        if pattern.search(url):
            query = parse_qs(path_of(url).partition("?")[2])
            for value in (query[name][0] for name in names if name in query):
                if target := target_of(_from_base64(value[2:]) if value.startswith("a1") else value):
                    return target
    return url


def is_hidden_by_google(url: str) -> bool:
    """Whether this is one of Google's redirects that hold a code in place of the address."""
    return bool(_GOOGLE_CODE.search(url)) and without_redirector(url) == url


def is_search_engine(url: str) -> bool:
    host = host_of(url)
    if host.startswith(_HOSTED_BY_GOOGLE):
        return False
    return host in ("search.brave.com", "search.yahoo.com") or bool(_SEARCH_SITE.fullmatch(site_of(host)))


def _completed(text: str) -> str | None:
    match = _WITHOUT_SCHEME.fullmatch(text)
    if not match:
        return None
    local = _LOCAL_HOST.fullmatch(match[1])
    plain = (local or match[2]) and match[2] != ":443"
    url = target_of(f"{'http' if plain else 'https'}://{text.removeprefix('//')}")
    # Only its ending tells a domain from a file name or an abbreviation.
    return url if url and (local or _is_domain(host_of(url))) else None


def _is_domain(host: str) -> bool:
    name, _, ending = host.rpartition(".")
    return bool(name) and (ending == "example" or _known_endings().publicsuffix(f"x.{ending}") is not None)


def _is_scheme(name: str) -> bool:
    return name in _SCHEMES or name in _plugin_schemes()


@functools.cache
def _plugin_schemes() -> set[str]:
    return entry_points(group="seekers.protocols").names


@functools.cache
def _known_endings() -> PublicSuffixList:
    return PublicSuffixList(accept_unknown=False)


def _from_base64(text: str) -> str:
    try:
        return base64.urlsafe_b64decode(text + "==").decode()
    except ValueError:
        return ""
