"""The verb that finds places to start from."""

import dataclasses
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from seekers_gui.cli.terminal import ask, progress_bar, say, show, show_json, show_table, warn
from seekers_gui.cli.verbs import OpenProject, Options, Verbs, add_json, add_project_verb, count
from seekers_gui.core.errors import UserError
from seekers_gui.core.paths import user_path
from seekers_gui.core.wording import counted

if TYPE_CHECKING:
    from seekers_gui.project.collect.seeds import FoundSeeds

_MOST_PASTED_BYTES = 10_000_000


def register(verbs: Verbs) -> None:
    parser = add_project_verb(
        verbs,
        "find-seeds",
        _find_seeds,
        "find pages to start from, ranked by the topic",
        "Without a source it sends nothing: it lists what the examples cite, and queries for your browser.",
    )
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--wikipedia",
        nargs="?",
        const="",
        metavar="LANGUAGE",
        help="search Wikipedia, in the topic's language or this",
    )
    source.add_argument("--searxng", metavar="ADDRESS", help="search at this SearXNG server")
    source.add_argument(
        "--results",
        type=user_path,
        metavar="FILE",
        help="take the links from saved search results; - is standard input",
    )
    parser.add_argument("--query", default="", help="search for this in place of the topic's terms")
    parser.add_argument("--yes", action="store_true", help="send the topic's terms without asking")
    parser.add_argument("-n", type=count, default=20, metavar="K", help="how many to list (default 20)")
    parser.add_argument("--add", action="store_true", help="make the listed pages seeds")
    add_json(parser)


def _find_seeds(project: OpenProject, options: Options) -> None:
    from seekers_gui.project.collect import seeds, steering

    found = _found(project, options)
    warn(found.problems)
    best = found.candidates[: options.n]
    has_source = any(source is not None for source in (options.wikipedia, options.searxng, options.results))
    proposed = []
    if not has_source and options.query.strip():
        proposed = [options.query.strip()]
    elif not has_source:
        proposed = list(dict.fromkeys([*seeds.topic_queries(project), *seeds.corpus_queries(project)]))
    if options.json:
        show_json({"seeds": [dataclasses.asdict(one) for one in best], "queries": proposed})
    else:
        if best:
            rows = [(f"{one.score:.2f}", one.url, (one.title or one.snippet)[:50], one.source) for one in best]
            show_table(("score", "URL", "about", "source"), rows)
        else:
            say("No new address was found." if has_source else "The examples cite no new address.")
        if proposed:
            show()
            links = [(one, next(iter(seeds.browser_links(one).values()))) for one in proposed]
            show_table(("query", "in your browser"), links)
            say("Save a page of results and pass it to --results, or search from here with --wikipedia or --searxng.")
    if options.add:
        say(f"Added {counted(steering.add_seeds(project, [one.url for one in best]), 'seed')}.")
    elif best:
        say("Add these with --add, or some of them with `seekers frontier PROJECT --add URL`.")


def _found(project: OpenProject, options: Options) -> "FoundSeeds":
    from seekers_gui.project.collect import seeds

    if options.wikipedia is not None:
        search = seeds.plan_wikipedia(project, options.query, options.wikipedia)
    elif options.searxng is not None:
        search = seeds.plan_searxng(project, options.searxng, options.query)
    else:
        results = _read(options.results) if options.results else None
        with progress_bar() as report:
            return seeds.cited(project, report) if results is None else seeds.pasted(project, results, report)
    # The topic's terms may come from unpublished documents, so they leave the computer only once they were seen.
    say(f"The query for {search.host} is: {search.query}")
    if not (options.yes or options.query.strip() or ask("Send it? [y/N]") in ("y", "yes")):
        raise UserError("Nothing was sent; add --yes to send this query, or --query to send another.")
    with progress_bar() as report:
        return seeds.run_search(project, search, report)


def _read(path: Path) -> bytes:
    try:
        with sys.stdin.buffer if str(path) == "-" else path.open("rb") as stream:
            data = stream.read(_MOST_PASTED_BYTES + 1)
    except OSError as error:
        raise UserError(f"{path} cannot be read ({error.strerror}); check the path.") from error
    if len(data) > _MOST_PASTED_BYTES:
        raise UserError(f"{path} is larger than {_MOST_PASTED_BYTES // 10**6} MB; save only the page of results.")
    return data
