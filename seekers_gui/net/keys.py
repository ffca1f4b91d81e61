"""The keys to models and search services. They live in the system's keyring or the environment, never in a file."""

import contextlib
import os

import keyring

from seekers_gui.core.errors import UserError
from seekers_gui.core.llm import KEY_VARIABLE, provider_at, server_url

_SERVICE = "Seekers"


def key_for(server: str) -> str:
    """Returns the key for this server, or nothing. A provider's own variable is only ever used for that provider."""
    if stored := stored_key(server):
        return stored
    provider = provider_at(server)
    of_provider = os.environ.get(provider.key_variable, "") if provider else ""
    return (of_provider or os.environ.get(KEY_VARIABLE, "")).strip()


def stored_key(server: str) -> str:
    """Returns the keyring's key for this server, or nothing."""
    # Each system's keyring raises errors of its own when it is missing or locked.
    with contextlib.suppress(Exception):
        return keyring.get_password(_SERVICE, server_url(server) or server) or ""
    return ""


def store_key(server: str, key: str) -> None:
    """Keeps a key for this server alone. An empty one removes the stored key."""
    name = server_url(server) or server
    try:
        if key:
            keyring.set_password(_SERVICE, name, key)
        elif keyring.get_password(_SERVICE, name):
            keyring.delete_password(_SERVICE, name)
    except Exception as error:
        raise UserError(
            f"This computer's keyring is missing or locked; put the key into the environment variable {KEY_VARIABLE}.",
            "key",
        ) from error
