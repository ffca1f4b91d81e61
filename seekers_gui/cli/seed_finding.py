"""The verb that finds places to start from."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from seekers_gui.cli.terminal import ask, progress_bar, say, show, show_json, show_table, warn
from seekers_gui.cli.verbs import OpenProject, Options, Verbs, add_json, add_project_verb, count
from seekers_gui.core.errors import UserError
from seekers_gui.core.paths import user_path
from seekers_gui.core.wording import counted

if TYPE_CHECKING:
    from seekers_gui.project.collect.seeds import FoundSeeds, SeedCandidate

_MOST_PASTED_BYTES = 10_000_000


def register(verbs: Verbs) -> None:
    parser = add_project_verb(
        verbs,
        "find-seeds",
        _find_seeds,
        "find pages to start from, ranked by the topic",
        "Without a source it sends nothing: it lists what the examples cite, and queries for your browser.",
    )
    parser.add_argument(
        "--search",
        nargs="*",
        metavar="SERVICE",
        help="search Wikipedia, Wikidata, OpenAlex, Mwmbl and GDELT, or only these; NAME=ADDRESS asks a mirror",
    )
    parser.add_argument(
        "--wikipedia",
        nargs="?",
        const="",
        metavar="LANGUAGE",
        help="search Wikipedia, in the topic's language or this",
    )
    parser.add_argument("--searxng", metavar="ADDRESS", help="search at this SearXNG server")
    parser.add_argument(
        "--results",
        type=user_path,
        metavar="FILE",
        help="take the links from saved search results; - is standard input",
    )
    meaning = "search for this in place of the proposed queries; give it again for more"
    parser.add_argument("--query", action="append", default=[], help=meaning)
    parser.add_argument("--yes", action="store_true", help="send the proposed queries without asking")
    parser.add_argument("-n", type=count, default=20, metavar="K", help="how many to list (default 20)")
    parser.add_argument("--add", action="store_true", help="make the listed pages seeds")
    add_json(parser)


def _find_seeds(project: OpenProject, options: Options) -> None:
    from seekers_gui.project.collect import queries, seeds

    services, typed = _chosen_services(options), queries.tidy(options.query)
    if services and options.results:
        raise UserError("Give --results alone, and search with a second command.")
    proposed = []
    if services:
        found = _search(project, services, typed, asks=not (typed or options.yes))
    else:
        results = _read(options.results) if options.results else None
        with progress_bar() as report:
            found = seeds.cited(project, report) if results is None else seeds.pasted(project, results, report)
        if results is None:
            proposed = typed or queries.proposed(project)
    warn(found.problems)
    best = found.candidates[: options.n]
    if options.json:
        show_json({"seeds": [_as_json(one) for one in best], "queries": proposed})
    else:
        _show(best, proposed)
    if options.add:
        say(f"Added {counted(seeds.take(project, best)[0], 'seed')}.")
    elif best:
        say("Add these with --add, or some of them with `seekers frontier PROJECT --add URL`.")


def _chosen_services(options: Options) -> dict[str, str]:
    """The services to ask, each with the address that was given for it."""
    from seekers_gui.project.collect.searches import KEYLESS

    named = KEYLESS if options.search == [] else options.search or ()
    chosen = {name.lower(): address for name, _, address in (one.partition("=") for one in named)}
    given = {"wikipedia": options.wikipedia, "searxng": options.searxng}
    return chosen | {name: address for name, address in given.items() if address is not None}


def _search(project: OpenProject, services: dict[str, str], typed: list[str], *, asks: bool) -> "FoundSeeds":
    from seekers_gui.project.collect import searches

    key = searches.marginalia_key() if "marginalia" in services else ""
    search = searches.plan_search(project, typed or _proposed(project), services, key)
    # The queries may come from unpublished documents, so they leave the computer only once they were seen.
    for host, sent in search.queries_by_host():
        say(f"For {host}: {'; '.join(sent)}")
    say(f"With them go {search.also_sent}.")
    if asks and ask("Send them? [y/N]") not in ("y", "yes"):
        raise UserError("Nothing was searched; add --yes to send these queries, or --query to send others.")
    with progress_bar() as report:
        return searches.run_search(project, search, report)


def _proposed(project: OpenProject) -> list[str]:
    from seekers_gui.project.collect import queries

    if project.settings().has_llm:
        try:
            return queries.written_by_llm(project)
        except UserError as error:
            warn([f"The queries were made without the language model. {error.message}"])
    return queries.proposed(project)


def _as_json(candidate: "SeedCandidate") -> dict[str, object]:
    fields = {name: getattr(candidate, name) for name in ("url", "title", "snippet", "source", "score")}
    return fields | {"query": candidate.origin.query}


def _show(best: list["SeedCandidate"], proposed: list[str]) -> None:
    from seekers_gui.project.collect.queries import browser_links

    if best:
        rows = [(f"{one.score:.2f}", one.url, (one.title or one.snippet)[:50], one.source) for one in best]
        show_table(("score", "URL", "about", "source"), rows)
    else:
        say("The examples cite no new address." if proposed else "No new address was found.")
    if proposed:
        show()
        show_table(("query", "in your browser"), [(one, next(iter(browser_links(one).values()))) for one in proposed])
        say("Search from here with --search, or save a page of results and pass it to --results.")


def _read(path: Path) -> bytes:
    try:
        with sys.stdin.buffer if str(path) == "-" else path.open("rb") as stream:
            data = stream.read(_MOST_PASTED_BYTES + 1)
    except OSError as error:
        raise UserError(f"{path} cannot be read ({error.strerror}); check the path.") from error
    if len(data) > _MOST_PASTED_BYTES:
        raise UserError(f"{path} is larger than {_MOST_PASTED_BYTES // 10**6} MB; save only the page of results.")
    return data
