"""The connected language model, asked within the project's budget of tokens."""

import asyncio
import importlib
import json
import time
from typing import TYPE_CHECKING, TypeVar

from seekers_gui.core.settings import Settings
from seekers_gui.core.status import LlmError, Message
from seekers_gui.store.database import Database
from seekers_gui.store.learning import llm

if TYPE_CHECKING:
    from seekers_gui.net.llm import LlmClient

Shape = TypeVar("Shape")


def open_client(settings: Settings, key: str = "") -> "LlmClient":
    """Returns a client for the settings' server. It takes a second or two, since the library is slow to import."""
    from seekers_gui.net.keys import key_for
    from seekers_gui.net.llm import LlmClient

    importlib.import_module("openai.resources.chat")
    return LlmClient(settings.llm_url, key or key_for(settings.llm_url), settings.proxy)


class LlmConnection:
    """Asks the model for validated answers, and counts every reply's tokens, also those of a useless one."""

    def __init__(self, db: Database, settings: Settings, key: str = "") -> None:
        self.settings = settings
        self.seconds = 0.0
        """How long the last reply took."""
        self.tokens = self.requests = 0
        """What has been spent through this connection."""
        self.began = 0.0
        """When its first request was sent, by `time.monotonic`."""
        self.version = settings.llm_model
        """The model's name as the server last gave it."""
        self._db, self._key = db, key
        self._client: LlmClient | None = None
        self._opening = asyncio.Lock()
        self._reserved = 0

    async def ask(self, instructions: str, data: object, shape: type[Shape], most_tokens: int) -> Shape:
        """Sends `data` as JSON, and returns the reply as the dataclass `shape`. It raises only `LlmError`."""
        if not self.settings.has_llm:
            raise LlmError(Message.LLM_NOT_CONNECTED())
        async with self._opening:
            self._client = client = self._client or await asyncio.to_thread(open_client, self.settings, self._key)
        from seekers_gui.net.llm import estimate_tokens

        text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
        cost = estimate_tokens(instructions, text) + most_tokens
        if llm.tokens_spent(self._db) + self._reserved + cost > self.settings.llm_budget:
            raise LlmError(Message.LLM_BUDGET(tokens=self.settings.llm_budget))
        self._reserved += cost
        started = time.monotonic()
        self.began = self.began or started
        try:
            completion = await client.complete(self.settings.llm_model, instructions, text, shape, most_tokens)
        except LlmError as error:
            # The next request reads the key anew, since the user may be mending it.
            if Message.LLM_KEY in error.status and self._client is client:
                self._client = None
                await client.aclose()
            raise
        finally:
            self._reserved -= cost
        self.seconds, self.version = time.monotonic() - started, completion.model
        self.tokens += completion.tokens
        self.requests += 1
        llm.spend(self._db, completion.tokens)
        return completion.read(shape)

    async def aclose(self) -> None:
        client, self._client = self._client, None
        if client:
            await client.aclose()
