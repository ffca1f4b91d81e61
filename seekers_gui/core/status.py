"""What a crawl is doing, or why it ended. It is sent and stored as codes, and becomes English only here."""

import string
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Any

from seekers_gui.core.causes import cause_in_words
from seekers_gui.core.corpus.forecast import Forecast
from seekers_gui.core.errors import UserError, with_hint
from seekers_gui.core.states import HOLD_WORDS, Hold
from seekers_gui.core.wording import counted


class Message(Enum):
    """A member's name is the code that is stored, so it never changes. Its sentence may."""

    TEXT = "{text}"
    STARTING = "Starting the crawl."
    LOADING = "{doing}…"
    LOADING_PART = "{doing} ({share:.0%})…"
    WORDS_ONLY = "Pages are judged by their words alone, which finds fewer of them."
    NO_MODEL = "The embedding model is not on this computer."
    LEARNING = "Crawling, and learning the topic from the first pages."
    HARVEST = "{share:.0%} of the latest pages were relevant."
    POOR_HARVEST = "Labelling some pages or adding seeds would help."
    REFRESHING = "Refreshing; {left:,} left to revisit."
    WATCHING = "Watching. Nothing is left to discover; the next look for changes is in {seconds:span}."
    DAY_SPENT = "Watching. Today's budget for discovery is used; the next look for changes is in {seconds:span}."
    PAUSED = "Nothing is fetched until you resume."
    DISK_FAILS = "Paused, and nothing is lost. {problem}"
    NO_WORKERS = "Waiting for the cluster's workers: {problem}."
    NO_PROXY = "Waiting for the proxy: {problem}. Check the proxy in the settings."
    NO_NETWORK = "Waiting for the network to come back. Nothing is lost."
    LOGIN = "Waiting for the network: {problem}. If it has a login page, open that in your browser. Nothing is lost."
    WAITING = "Waiting."
    HOSTS_PAUSED = "Every host that has URLs left is paused; resume one."
    NEXT_HOST = "The next host, {host}, may be asked in {seconds:span} ({cause})."
    MORE_SEEDS = "More seeds would help."
    FINISHING = "Finishing."
    STOPPED = "You stopped the crawl. It can go on at any time."
    CUT_OFF = "The last crawl was cut off. What it had fetched is safe, and it can go on."
    ERASED = "Pages were erased. The crawl can go on at any time."
    GAVE_UP = "No host could be asked for a minute."
    NO_HOST_SOON = "No host may be asked within a minute."
    PAGE_LIMIT = "Visited the {count:urls} that you asked for."
    CORPUS_LIMIT = "The corpus has the {count:,} relevant pages that you asked for."
    TIME_LIMIT = "The crawl has run for the {minutes:g} minutes that you allowed."
    DOWNLOAD_LIMIT = (
        "The project has downloaded the {megabytes:,} MB that you allowed; raise “Download limit” to go on."
    )
    DISK_LIMIT = "The project has filled the {megabytes:,} MB of disk that you allowed; raise “Disk limit” to go on."
    LOW_YIELD = (
        "The yield has fallen below the {least:,} in a thousand that you asked for. {forecast:forecast} "
        "Labels or new seeds may raise it."
    )
    NO_SEEDS = "There are no seeds to start from; add some."
    ALL_VISITED = "Every URL that was found has been visited; add seeds to go on."
    PARTLY_LOADED = "{count:,} of the pages or lists could be loaded only in part, so they may lead to more."
    ALL_HELD = "No URL is left to fetch. {count:,} held back: {rule:hold}. {rule:remedy}"
    SEEDS_HELD = "No seed was fetched. {count:,} held back: {rule:hold}. {rule:remedy}"
    SEEDS_FAILED = "No seed could be fetched. {cause:cause}: {count:urls}. Check the addresses, or try them again."
    SURVEY_DONE = "The survey is finished."
    LIST_DONE = "Every address on your list has been visited."
    SITES_AWAY = "URLs still wait where a site does not answer, or refuses: {sites:sites}. A later crawl tries them."
    OVER_BUDGET = "Sites that have spent their budget have {count:urls} waiting; you can give them more."
    IN_DOUBT = "A later crawl asks again for {count:urls} whose answer may have been a site's passing notice."
    NONE_LEFT = "No URL is left to fetch."
    NEED_BROWSER = "{count:pages} JavaScript and could not be read: {sites:sites}."
    INSTALL_BROWSER = "Install Chrome, Edge or Chromium, and crawl again."
    ALLOW_JAVASCRIPT = "Set “Run JavaScript” to auto, and crawl again with Chrome, Edge or Chromium installed."
    BROWSER_FAILS = (
        "Your institution may have forbidden that; the log says more. Install another of Chrome, Edge and Chromium, "
        "or ask whoever manages this computer, and crawl again."
    )
    BROWSER_FAULT = "The browser {program} {fault}."
    NO_WORKER_RENDERS = (
        "No worker of the cluster has a browser that works. Install Chrome, Edge or Chromium on one, and crawl again."
    )
    NO_SANDBOX = "Pages' scripts run without the browser's sandbox, which root cannot have. Crawl as an ordinary user."
    REFRESHED = "The refresh is done."
    NONE_DUE = "No page is due for a revisit."
    REVISITED = "Revisited {count:,}: {changed:,} changed, {gone:,} gone, {failed:,} without an answer."
    NOT_REVISITED = "{count:,} more could not be revisited in this run."
    NEW_LINKS = "{count:,} new links wait for a crawl."
    LLM_NOT_CONNECTED = "No language model is connected. Choose a server and a model in the settings."
    LLM_UNREACHABLE = "The language model's server cannot be reached. Check that it runs, and its address."
    LLM_CERTIFICATE = "This computer does not trust the certificate of the language model's server. Ask its keeper."
    LLM_PROXY = "The language model cannot be reached through this kind of proxy. Set an HTTP or SOCKS5 proxy."
    LLM_SILENT = "The language model's server took too long to answer. A smaller model would be quicker."
    LLM_LOADING = "The language model's server is loading its model, or is overloaded."
    LLM_RATE_LIMIT = "The language model's server asks for fewer requests."
    LLM_QUOTA = "Your account with the language model's provider has no credit left. Add some there."
    LLM_KEY = "The language model's server wants another key. Enter a valid one in the settings."
    LLM_NOT_FOUND = "The server does not know that language model, or that address. Check both in the settings."
    LLM_TOO_LONG = (
        "The prompt is too long for the language model. Give it a larger context, or shorten the topic's criteria."
    )
    LLM_BAD_REPLY = "The language model's reply was not in the form that was asked for. Another model may do better."
    LLM_SERVER_ERROR = "The language model's server gave the error {status}: “{said}”."
    LLM_BUDGET = "The language model has spent its budget of {tokens:,} tokens. Raise “Budget of tokens” for more."
    LLM_DISTRUSTED = "The language model is not believed, and is asked no more: {finding} Try a larger model."
    LLM_LATER = "The crawl goes on, and asks it again later."
    LLM_WITHOUT = "The crawl goes on without it."

    def __call__(self, **values: Any) -> "Status":
        return Status(((self.name, values),))


_STATES = {Message.HARVEST: "Crawling; ", Message.PAUSED: "Paused. "}
_COMMAND_HINTS = {
    Message.DOWNLOAD_LIMIT: "`seekers settings` calls it download_mb",
    Message.DISK_LIMIT: "`seekers settings` calls it disk_mb",
    Message.ALLOW_JAVASCRIPT: "`seekers settings` calls it javascript",
    Message.LLM_NOT_CONNECTED: "`seekers settings` calls them llm_url and llm_model",
    Message.LLM_BUDGET: "`seekers settings` calls it llm_budget",
    Message.NO_MODEL: "`seekers model download` fetches it",
    Message.LOW_YIELD: "`seekers find-seeds --search` looks for new seeds",
    Message.SURVEY_DONE: "`seekers sites` shows what came of each site",
}
_REMEDIES = {
    Hold.PRIVATE: "If you mean to crawl that site, name it under “Allowed private addresses” in the settings. "
    "If a proxy or VPN gives every site such an address, name its network there, usually 198.18.0.0/15.",
    Hold.PUBLISHER: "Release its warning only if you have the publisher's leave.",
    Hold.SITE_BUDGET: "Give sites more budget to go on.",
    Hold.BLOCKED_HOST: "Resume the host, or add seeds, to go on.",
    **dict.fromkeys(
        (Hold.PROTOCOL, Hold.DOMAIN, Hold.PATTERN, Hold.DEPTH, Hold.LANGUAGE, Hold.LONG_LIST),
        "Change that in the settings, or add seeds, to go on.",
    ),
}


@dataclass(frozen=True, slots=True)
class Status:
    """Messages in a row. An empty one is false."""

    parts: tuple[tuple[str, dict[str, Any]], ...] = ()
    """Each is a message's code and its values, fit for JSON."""

    @classmethod
    def from_json(cls, parts: list[Any]) -> "Status":
        return cls(tuple((code, values) for code, values in parts))

    def __bool__(self) -> bool:
        return bool(self.parts)

    def __add__(self, other: "Status") -> "Status":
        return Status(self.parts + other.parts)

    def __contains__(self, message: Message) -> bool:
        return any(code == message.name for code, _ in self.parts)

    def words(self, *, hints: bool = False, state: bool = True) -> str:
        """`hints` name commands to type. Without `state`, it leaves out what a label beside it would repeat."""
        sentences = []
        for code, values in self.parts:
            message = Message[code]
            hint = _COMMAND_HINTS.get(message, "") if hints else ""
            sentence = with_hint(_Formatter().format(message.value, **values), hint)
            if state:
                sentences.append(_STATES.get(message, "") + sentence)
            elif message is not Message.WAITING:
                sentences.append(sentence)
        return " ".join(sentences)


class LlmError(UserError):
    """A language model's failure to answer. `wait` is the seconds for which its server asks to be left alone."""

    def __init__(self, status: Status, wait: float = 0.0) -> None:
        super().__init__(status.words())
        self.args = (status.words(hints=True),)
        self.status, self.wait = status, wait


def span_in_words(seconds: float) -> str:
    if seconds < 120:
        return f"{max(seconds, 2):.0f} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:.0f} hours"


def _sites(named: list[tuple[str, int]], others: int) -> str:
    rest = f", and the rest on {counted(others, 'other site')}" if others else ""
    return ", ".join(f"{count:,} on {site}" for site, count in named) + rest


_FORMATS: dict[str, Callable[[Any], str]] = {
    "span": span_in_words,
    "urls": lambda count: "one URL" if count == 1 else f"{count:,} URLs",
    "pages": lambda count: "One page needs" if count == 1 else f"{count:,} pages need",
    "sites": lambda values: _sites(*values),
    "hold": lambda hold: HOLD_WORDS[Hold(hold)],
    "remedy": lambda hold: _REMEDIES.get(hold, "Add seeds to go on."),
    "cause": cause_in_words,
    "forecast": lambda values: Forecast(**values).sentence,
}


class _Formatter(string.Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        return _FORMATS[format_spec](value) if format_spec in _FORMATS else format(value, format_spec)
