"""The servers of language models that a user can connect, and what is sent to them."""

import contextlib
from dataclasses import dataclass
from ipaddress import ip_address

from seekers_gui.core.urls import host_of, is_web_url, resolve

KEY_VARIABLE = "SEEKERS_LLM_KEY"
THIS_COMPUTER, ANOTHER_SERVER = "this computer", "another server"


@dataclass(frozen=True, slots=True)
class Provider:
    """A well-known server. `key_variable` is the environment variable in which its own tools keep a key."""

    name: str
    url: str
    key_variable: str = ""


PROVIDERS = (
    Provider("Ollama", "http://127.0.0.1:11434/v1"),
    Provider("LM Studio", "http://127.0.0.1:1234/v1"),
    Provider("llama.cpp", "http://127.0.0.1:9931/v1"),
    Provider("OpenAI", "https://api.openai.com/v1", "OPENAI_API_KEY"),
    Provider("Anthropic", "https://api.anthropic.com/v1", "ANTHROPIC_API_KEY"),
    Provider("Google Gemini", "https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY"),
    Provider("Mistral", "https://api.mistral.ai/v1", "MISTRAL_API_KEY"),
)


def server_url(typed: str) -> str | None:
    """Returns the address to which a server's paths are added, or None if this is no such address.

    One with a login or a query is refused, since it would put a key into the project.
    """
    url = resolve(typed)
    if url is None or not is_web_url(url) or any(sign in url for sign in "@?#"):
        return None
    url = url.rstrip("/").removesuffix("/chat/completions")
    has_path = url.count("/") > 2
    return url if has_path else f"{url}/v1"


def provider_at(typed: str) -> Provider | None:
    return next((provider for provider in PROVIDERS if provider.url == server_url(typed)), None)


def is_on_this_computer(typed: str) -> bool:
    url = server_url(typed)
    host = host_of(url).strip("[]") if url else ""
    with contextlib.suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"


def place_of(typed: str) -> str:
    """Says where a server is, without its address. What it has returned before stays as it is."""
    if server_url(typed) is None:
        return typed
    if is_on_this_computer(typed):
        return THIS_COMPUTER
    provider = provider_at(typed)
    return provider.name if provider else ANOTHER_SERVER


def what_is_sent(typed: str) -> str:
    """Tells what a server at this address gets. The user sees it on connecting."""
    sent = (
        "your description, criteria and terms; the titles and beginnings of your examples; some of your labels; the "
        "addresses and words of queued links; and the addresses, titles and excerpts of fetched pages"
    )
    if is_on_this_computer(typed):
        return f"This server is on your computer. It is sent {sent}. Your notes are never sent."
    url = server_url(typed)
    return (
        f"These leave your computer for {host_of(url) if url else 'the server'}: {sent}. Your notes are never sent, "
        "and nor is a page that opts out of AI input."
    )
