"""How Seekers introduces itself."""

import re
from urllib.parse import quote

from seekers_gui import __version__

PRODUCT_TOKEN = "Seekers"
_MAX_CONTACT = 200
# Visible ASCII but for what would end the header's comment (RFC 9110, 5.6.5).
_UNSAFE = re.compile(r"[^ -'*-\[\]-~]+")


def user_agent(contact: str) -> str:
    one_line = " ".join(contact.split())[:_MAX_CONTACT]
    safe = _UNSAFE.sub(lambda match: quote(match[0], errors="replace"), one_line)
    return f"{PRODUCT_TOKEN}/{__version__}" + (f" (+{safe})" if safe else "")
