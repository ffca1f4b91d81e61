"""A client for the OpenAI-compatible server of a language model. It offers the model no tools."""

import re
import time
from dataclasses import dataclass
from typing import Any, TypeVar

import httpx2
import openai
import pydantic

from seekers_gui import __version__
from seekers_gui.core.fetching import PRODUCT_TOKEN, FetchError, Response
from seekers_gui.core.llm import is_on_this_computer, server_url
from seekers_gui.core.status import LlmError, Message
from seekers_gui.core.urls import host_of
from seekers_gui.net.http.proxies import Proxies, proxy_url
from seekers_gui.net.http.tls import client_context
from seekers_gui.net.retry_after import retry_after

Shape = TypeVar("Shape")

_BYTES_A_TOKEN = 4
# A model on a laptop's processor can take minutes.
_TIMEOUT = httpx2.Timeout(300, connect=15)
_LISTING_SECONDS = 20
_THINKING_TOKENS = 4000
# Ollama has room for 4,096 tokens by default, and silently cuts a longer prompt to about half.
_SURELY_FITS, _LEAST_SHARE_READ = 3500, 0.7
_MOST_QUOTED = 200
_HEADERS = ("host", "accept", "accept-encoding", "connection", "content-length", "content-type")
_TOO_LONG = re.compile(r"context[ _](size|length|window)|too long|too large|exceeds the maximum", re.IGNORECASE)
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance", re.IGNORECASE)
_THINKING = re.compile(r"<think>.*?</think>", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Completion:
    """A model's reply before it is validated, with what it has cost."""

    text: str
    tokens: int
    model: str
    """The model's name as the server gives it, which often has its version."""
    prompt_was_cut: bool

    def read(self, shape: type[Shape]) -> Shape:
        """Returns the reply as the dataclass that was asked for, or raises if it is none."""
        if self.prompt_was_cut:
            raise LlmError(Message.LLM_TOO_LONG())
        # A server that ignores the schema lets the model wrap its JSON in thoughts or a code fence.
        text = _THINKING.sub("", self.text)
        try:
            return pydantic.TypeAdapter(shape).validate_json(text[text.find("{") : text.rfind("}") + 1])
        except pydantic.ValidationError as error:
            raise LlmError(Message.LLM_BAD_REPLY()) from error


def estimate_tokens(*texts: str) -> int:
    return sum(len(text.encode(errors="replace")) for text in texts) // _BYTES_A_TOKEN


class LlmClient:
    """Asks one server. Every failure is an `LlmError`, and whether to try again is left to the caller."""

    def __init__(self, server: str, key: str, proxy: str) -> None:
        url = server_url(server)
        if url is None:
            raise LlmError(Message.LLM_NOT_CONNECTED())
        if not (key.isascii() and key.isprintable()):
            raise LlmError(Message.LLM_KEY())
        self._key = key
        self._refused: set[str] = set()
        http = httpx2.AsyncClient(
            verify=client_context(),
            proxy=_proxy_for(url, proxy),
            trust_env=False,
            follow_redirects=False,
            event_hooks={"request": [self._set_headers]},
        )
        self._client = openai.AsyncOpenAI(
            base_url=url, api_key="set below", http_client=http, max_retries=0, timeout=_TIMEOUT
        )

    async def aclose(self) -> None:
        await self._client.close()

    async def models(self) -> list[str]:
        """Returns the names of the server's models."""
        try:
            listing = await self._client.models.list(timeout=_LISTING_SECONDS)
            return sorted({str(model.id) for model in listing.data or ()})
        except openai.APIError as error:
            raise self._explained(error) from None
        except (AttributeError, TypeError, ValueError) as error:
            raise LlmError(Message.LLM_NOT_FOUND()) from error

    async def complete(self, model: str, instructions: str, data: str, shape: type, most_tokens: int) -> Completion:
        """Asks for JSON in the shape of a dataclass. An option that the server refuses is left out from then on."""
        messages: Any = [{"role": "system", "content": instructions}, {"role": "user", "content": data}]
        while True:
            options = self._options(shape, most_tokens)
            try:
                reply = await self._client.chat.completions.create(model=model, messages=messages, **options)
            except openai.APIError as error:
                fault = self._explained(error)
                option = _option_at_fault(error, fault, options)
                if option is None:
                    # The library's error may quote the key, so it is not kept as the cause.
                    raise fault from None
                self._refused.add(option)
            except ValueError as error:
                raise LlmError(Message.LLM_BAD_REPLY()) from error
            else:
                return _completion(reply, model, estimate_tokens(instructions, data))

    def _options(self, shape: type, most_tokens: int) -> dict[str, Any]:
        if "reasoning_effort" in self._refused:
            most_tokens += _THINKING_TOKENS
        schema = {"name": "reply", "strict": True, "schema": schema_of(shape)}
        options = {
            "reasoning_effort": "none",
            "temperature": 0,
            "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens": most_tokens,
            "response_format": {"type": "json_schema", "json_schema": schema},
        }
        return {name: value for name, value in options.items() if name not in self._refused}

    async def _set_headers(self, request: httpx2.Request) -> None:
        """The library would tell any server about this computer, and about the user's account with OpenAI."""
        for name in [name for name in request.headers if name not in _HEADERS]:
            del request.headers[name]
        request.headers["User-Agent"] = f"{PRODUCT_TOKEN}/{__version__}"
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"

    def _explained(self, error: openai.APIError) -> LlmError:
        if isinstance(error, openai.APITimeoutError):
            return LlmError(Message.LLM_SILENT())
        if isinstance(error, openai.APIConnectionError):
            is_untrusted = "certificate" in str(error.__cause__).lower()
            return LlmError(Message.LLM_CERTIFICATE() if is_untrusted else Message.LLM_UNREACHABLE())
        if not isinstance(error, openai.APIStatusError):
            return LlmError(Message.LLM_BAD_REPLY())
        status, said = error.status_code, error.response.text
        wait = retry_after(Response("", status, tuple(error.response.headers.items()), b""), time.time()) or 0
        if status == 402 or _NO_CREDIT.search(said):
            return LlmError(Message.LLM_QUOTA())
        if status == 429:
            return LlmError(Message.LLM_RATE_LIMIT(), wait)
        if status in (401, 403):
            return LlmError(Message.LLM_KEY())
        if status == 413 or _TOO_LONG.search(said):
            return LlmError(Message.LLM_TOO_LONG())
        if status == 503:
            return LlmError(Message.LLM_LOADING(), wait)
        if status in (404, 405) or error.response.is_redirect:
            return LlmError(Message.LLM_NOT_FOUND())
        return LlmError(Message.LLM_SERVER_ERROR(status=status, said=self._quoted(error)), wait)

    def _quoted(self, error: openai.APIStatusError) -> str:
        said = str(error.body.get("message", "") if isinstance(error.body, dict) else error.response.text)
        if self._key:
            said = said.replace(self._key, "…")
        return "".join(filter(str.isprintable, " ".join(said.split())))[:_MOST_QUOTED]


def schema_of(shape: type) -> dict[str, Any]:
    """Returns a dataclass's JSON schema in the form that all servers take: closed, and without references."""
    schema = pydantic.TypeAdapter(shape).json_schema()

    def plain(part: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in part:
            return plain(schema["$defs"][part["$ref"].rpartition("/")[2]])
        kept: dict[str, Any] = {
            name: part[name] for name in ("type", "enum", "maxLength", "minItems", "maxItems") if name in part
        }
        if "items" in part:
            kept["items"] = plain(part["items"])
        if "properties" in part:
            kept["properties"] = {name: plain(value) for name, value in part["properties"].items()}
            kept |= {"required": list(part["properties"]), "additionalProperties": False}
        return kept

    return plain(schema)


def _proxy_for(url: str, setting: str) -> str | None:
    """What is meant for this computer never goes through a proxy."""
    proxy = "" if is_on_this_computer(url) else Proxies(setting).choose(url.partition(":")[0], host_of(url))
    if not proxy:
        return None
    try:
        proxy = re.sub("^socks:", "socks5:", proxy_url(proxy))
        httpx2.Proxy(proxy)
    except (FetchError, ValueError):
        raise LlmError(Message.LLM_PROXY()) from None
    return proxy


def _option_at_fault(error: openai.APIError, fault: LlmError, options: dict[str, Any]) -> str | None:
    if not isinstance(error, openai.BadRequestError | openai.UnprocessableEntityError):
        return None
    named = next((name for name in options if name in error.response.text), None)
    # Servers refuse to turn thinking off in many different words.
    if named is None and Message.LLM_SERVER_ERROR in fault.status and "reasoning_effort" in options:
        return "reasoning_effort"
    return named


def _completion(reply: Any, model: str, estimate: int) -> Completion:
    """The library does not check a reply, so any part of it may be missing."""
    try:
        text = str(reply.choices[0].message.content or "")
    except (AttributeError, LookupError, TypeError):
        text = ""
    usage = getattr(reply, "usage", None)
    read, written = getattr(usage, "prompt_tokens", None), getattr(usage, "completion_tokens", None)
    if not (isinstance(read, int) and isinstance(written, int) and read > 0 and written >= 0):
        read, written = estimate, estimate_tokens(text)
    was_cut = estimate > _SURELY_FITS and read < _LEAST_SHARE_READ * estimate
    return Completion(text, read + written, str(getattr(reply, "model", None) or model), was_cut)
