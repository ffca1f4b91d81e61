import asyncio
import contextlib
from dataclasses import dataclass

import pytest

from seekers_gui.core.errors import UserError
from seekers_gui.core.llm import is_on_this_computer, place_of, server_url
from seekers_gui.core.settings import Settings
from seekers_gui.core.status import LlmError, Message
from seekers_gui.net.keys import key_for, store_key
from seekers_gui.net.llm import LlmClient
from tests.support.llm import LlmServer, completion
from tests.support.web import unused_port

KEY = "sk-very-secret"


@dataclass
class Words:
    words: list[str]


def ask(url, times=1, proxy="none", instructions="Say words."):
    async def asking():
        async with contextlib.aclosing(LlmClient(url, KEY, proxy)) as client:
            return [(await client.complete("sage", instructions, "{}", Words, 50)).read(Words) for _ in range(times)]

    return asyncio.run(asking())[-1]


def says(content):
    return lambda _: (200, completion(content))


def error(status, message, **more):
    return status, {"error": {"message": message, **more}}


@pytest.mark.parametrize("form", ["{}", "```json\n{}\n```", "<think>Is {{it}} so?</think> Here: {}"])
def test_a_reply_is_read_from_its_wrapping(llm, form):
    llm.intercept = says(form.format('{"words": ["owl"]}'))
    assert ask(llm.url) == Words(["owl"])
    assert "tools" not in llm.requests[0]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (error(429, "Slow down"), Message.LLM_RATE_LIMIT),
        (error(429, "You exceeded your current quota", code="insufficient_quota"), Message.LLM_QUOTA),
        (error(503, "Loading model"), Message.LLM_LOADING),
        (error(401, f"Incorrect key {KEY}"), Message.LLM_KEY),
        (error(404, "No such model"), Message.LLM_NOT_FOUND),
        (error(400, "Too many", type="exceed_context_size_error"), Message.LLM_TOO_LONG),
        (error(500, f"Choked on {KEY}"), Message.LLM_SERVER_ERROR),
        ((400, [{"error": {"message": "Odd"}}]), Message.LLM_SERVER_ERROR),
        ((307, {}, {"Location": "/elsewhere"}), Message.LLM_NOT_FOUND),
        ((200, b"<html>Log in"), Message.LLM_BAD_REPLY),
        ((200, [1]), Message.LLM_BAD_REPLY),
        ((200, {"choices": []}), Message.LLM_BAD_REPLY),
        ((200, completion(None)), Message.LLM_BAD_REPLY),
        ((200, completion('{"words": 3}')), Message.LLM_BAD_REPLY),
    ],
)
def test_each_fault_has_its_message_and_none_tells_the_key(llm, reply, message):
    llm.intercept = lambda _: reply
    with pytest.raises(LlmError) as caught:
        ask(llm.url)
    assert message in caught.value.status
    assert KEY not in str(caught.value)
    assert set(llm.paths) == {"/v1/chat/completions"}


def test_a_server_that_is_gone_and_a_prompt_that_was_silently_cut(llm):
    with pytest.raises(LlmError, match="cannot be reached"):
        ask(f"http://127.0.0.1:{unused_port()}")
    llm.intercept = lambda _: (200, completion('{"words": []}', prompt_tokens=2048))
    with pytest.raises(LlmError, match="too long"):
        ask(llm.url, instructions="word " * 5000)


def test_options_that_a_server_refuses_are_not_sent_again(llm):
    def fussy(request):
        for name in ("max_tokens", "temperature"):
            if name in request:
                return error(400, f"Unsupported parameter: '{name}'")
        if "reasoning_effort" in request:
            return error(400, "This model only works in thinking mode")
        return 200, completion('{"words": []}')

    llm.intercept = fussy
    ask(llm.url, times=2)
    assert len(llm.requests) == 5
    assert set(llm.requests[-1]) == {"model", "messages", "max_completion_tokens", "response_format"}


def test_a_server_gets_only_its_own_key(llm, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "for-openai")
    monkeypatch.delenv("SEEKERS_LLM_KEY", raising=False)
    assert (key_for(llm.url), key_for("https://api.openai.com/v1/")) == ("", "for-openai")
    llm.intercept = says('{"words": []}')
    ask(llm.url)
    assert llm.headers[0]["Authorization"] == f"Bearer {KEY}"
    assert "openai" not in str(llm.headers).lower()
    with pytest.raises(UserError, match="SEEKERS_LLM_KEY"):
        store_key(llm.url, KEY)


def test_the_proxy_is_used_for_other_computers_alone(llm):
    with LlmServer() as proxy:
        llm.intercept = proxy.intercept = says('{"words": []}')
        for url in (llm.url, "http://models.localhost:1"):
            ask(url, proxy=proxy.url.removesuffix("/v1"))
    assert (len(llm.requests), proxy.paths) == (1, ["http://models.localhost:1/v1/chat/completions"])


def test_an_address_is_completed_and_may_hold_no_key():
    assert server_url("http://localhost:1234/") == server_url("http://localhost:1234/v1/chat/completions")
    assert [is_on_this_computer(f"http://{host}") for host in ("[::1]", "127.0.0.1.example")] == [True, False]
    assert place_of(place_of("https://llm.example/v1")) == "another server"
    for typed in ("https://me:key@llm.example/v1", "https://llm.example/v1?key=1", "localhost:1234"):
        with pytest.raises(UserError, match="llm_url"):
            Settings().changed({"llm_url": typed})
