"""Polite requests for JSON, and the reading of answers that may have any shape."""

import asyncio
import json
import time
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from seekers_gui.core.documents import UnreadableError
from seekers_gui.core.errors import UserError
from seekers_gui.core.fetching import Failure, Headers, Response
from seekers_gui.core.inflate import inflate
from seekers_gui.core.urls import host_of, is_web_url, normalize
from seekers_gui.net.fetcher import Fetcher
from seekers_gui.net.retry_after import retry_after
from seekers_gui.net.robots import redirect_target
from seekers_gui.net.search.request_limits import RequestLimit

_MAX_BYTES = 8 << 20
_TRIES = 4
_LONGEST_WAIT = 20.0
_LONGEST_REFUSAL = 200
_MAX_TEXT = 2000
# SearXNG's limiter refuses a request that names no language. The query itself says which one is wanted.
_HEADERS = (("Accept", "application/json, */*"), ("Accept-Language", "*"))


class Api:
    """Asks one endpoint, one request at a time. It is meant for programs, so robots.txt is not consulted."""

    def __init__(
        self,
        fetcher: Fetcher,
        endpoint: str,
        pause: float,
        limit: RequestLimit | None,
        advice: Mapping[int, str],
        headers: Headers,
    ) -> None:
        self.host = host_of(endpoint)
        self._fetcher = fetcher
        self._endpoint = endpoint
        self._pause = pause
        self.limit = limit
        self._advice = advice
        self._headers = (*_HEADERS, *headers)
        self._wait = 0.0

    async def ask(self, parameters: Mapping[str, object]) -> dict[str, Any]:
        url = f"{self._endpoint}?{urlencode(parameters, errors='replace')}"
        for _ in range(_TRIES):
            reply = await self._get(url)
            asked = retry_after(reply, time.time())
            self._wait = max(self._pause, asked or 0.0)
            # The query goes to no other host than the one that the user was shown.
            if (target := redirect_target(reply)) and self._may_follow(target):
                url = target
            elif asked is None or asked > _LONGEST_WAIT:
                break
        return self._answer(reply)

    def _may_follow(self, target: str) -> bool:
        # A key must not leave its encrypted connection.
        is_downgrade = self._endpoint.startswith("https:") and not target.startswith("https:")
        return host_of(target) == self.host and "?" in target and not is_downgrade

    async def _get(self, url: str) -> Response:
        await asyncio.sleep(self._wait)
        if self.limit:
            await asyncio.sleep(self.limit.take_turn())
        reply = await self._fetcher.fetch(url, limit=_MAX_BYTES, headers=self._headers)
        if isinstance(reply, Failure):
            raise UserError(f"The search at {self.host} failed: {reply.detail}.")
        return reply

    def _answer(self, reply: Response) -> dict[str, Any]:
        target = redirect_target(reply)
        # SearXNG sends a client that it takes for a robot to its home page.
        turned_away = target and host_of(target) == self.host and "?" not in target
        if reply.status == 429 or turned_away:
            raise UserError(f"{self.host} limits how often it is asked; {self._advice.get(429, 'try again later')}.")
        if reply.status == 503 or reply.header("retry-after"):
            raise UserError(f"{self.host} is busy; try again later.")
        if target:
            raise UserError(f"{self.host} sends the search on to {host_of(target)}; give that address if you trust it.")
        if reply.status != 200:
            advice = self._advice.get(reply.status, "check the address, or try again later")
            raise UserError(f"{self.host} answered the search with status {reply.status}; {advice}.")
        body = b""
        try:
            body = inflate(reply, _MAX_BYTES)
            answer = json.loads(body)
        except (UnreadableError, ValueError, RecursionError):
            answer = None
        if isinstance(answer, dict):
            return answer
        # GDELT gives its reasons as a sentence, under the status 200.
        if body[:1].isalpha() and b" " in body and len(body) <= _LONGEST_REFUSAL:
            raise UserError(f"{self.host} refused the search: {plain(body.decode(errors='replace'))}")
        raise self.not_understood()

    def listed(self, answer: dict[str, Any], name: str) -> list[dict[str, Any]]:
        """The objects in a list that every answer of the service must have."""
        if name not in answer:
            raise self.not_understood()
        return records(answer[name])

    def not_understood(self) -> UserError:
        return UserError(f"{self.host} did not answer as that kind of search service does; check the address.")


def member(value: object, *path: str) -> Any:
    """What lies at this path in what should be nested JSON objects, or None."""
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def records(value: object) -> list[dict[str, Any]]:
    """The objects in what should be a JSON list of them."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def plain(value: object) -> str:
    """What should be a JSON string, as one printable line."""
    text = value[:_MAX_TEXT] if isinstance(value, str) else ""
    return " ".join("".join(character if character.isprintable() else " " for character in text).split())


def web_url(value: object, base: str | None = None) -> str | None:
    url = normalize(value, base) if isinstance(value, str) and value.isprintable() else None
    return url if url and is_web_url(url) else None
