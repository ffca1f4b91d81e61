"""Says in one sentence what the crawl waits for or why it ended, and what would help."""

from seekers_gui.core.events import HostState, HostStatus
from seekers_gui.core.fetching import Cause, Failure
from seekers_gui.core.history import Finding
from seekers_gui.core.states import RULE_WORDS, Rule
from seekers_gui.store import urls
from seekers_gui.store.database import Database

STOPPED = "You stopped the crawl. It can go on at any time."
REFRESHED = "The refresh is done."
PAUSED = "Paused. Nothing is fetched until you resume."

_POOR_HARVEST = 0.05


def crawling(recent_harvest: float | None) -> str:
    if recent_harvest is None:
        return "Crawling, and learning the topic from the first pages."
    found = f"Crawling; {recent_harvest:.0%} of the latest pages were relevant."
    return f"{found} Labelling some pages or adding seeds would help." if recent_harvest < _POOR_HARVEST else found


def visited(count: int) -> str:
    return f"Visited the {'one URL' if count == 1 else f'{count:,} URLs'} that you asked for."


def refreshing(left: int) -> str:
    return f"Refreshing; {left:,} left to revisit."


def refreshed(findings: dict[Finding, int], left: int, queued: int) -> str:
    if not findings and not left:
        return "No page is due for a revisit."
    changed, gone, failed = (findings.get(one, 0) for one in (Finding.CHANGED, Finding.GONE, Finding.FAILED))
    sentence = (
        f"Revisited {sum(findings.values()):,}: {changed:,} changed, {gone:,} gone, {failed:,} without an answer."
    )
    sentence += f" {left:,} more could not be revisited in this run." if left else ""
    return sentence + (f" {queued:,} new links wait for a crawl." if queued > 0 else "")


def watching(seconds: float, *, spent: bool) -> str:
    cause = "Today's budget for discovery is used" if spent else "Nothing is left to discover"
    return f"Watching. {cause}; the next look for changes is in {_span(seconds)}."


def disk_is_full(disk_mb: int) -> str:
    return f"The project has filled the {disk_mb:,} MB of disk that you allowed; raise disk_mb to go on."


def no_workers(lack: str) -> str:
    return f"Waiting for the cluster's workers: {lack}."


def outage(failure: Failure) -> str:
    if failure.cause == Cause.PROXY:
        return f"Waiting for the proxy: {failure.detail}. Check the proxy in the settings."
    return "Waiting for the network to come back. Nothing is lost."


def waiting_for(first: HostStatus | None, now: float) -> str:
    """Why no host may be asked, given the one whose time comes first."""
    if first is None:
        return "Every host that has URLs left is paused; resume one."
    cause = first.trouble or ("its daily cap is used up" if first.state == HostState.CAPPED else "it asks for a delay")
    return (
        f"The next host, {first.name}, may be asked in {_span(first.next_fetch - now)}: {cause}. More seeds would help."
    )


def nothing_left(db: Database) -> str:
    if not urls.seeds(db):
        return "There are no seeds to start from; add some."
    held = urls.held_by_rule(db)
    if not held:
        return "Every URL that was found has been visited; add seeds to go on."
    rule, count = next(iter(held.items()))
    return f"No URL is left to fetch. {count:,} held back: {RULE_WORDS[Rule(rule)]}. Add seeds to go on."


def _span(seconds: float) -> str:
    if seconds < 120:
        return f"{max(seconds, 2):.0f} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:.0f} hours"
