"""The verb that searches the pages."""

from typing import TYPE_CHECKING

from seekers_gui.cli.filters import add_filters, filter_of
from seekers_gui.cli.terminal import progress_bar, say, show, show_json
from seekers_gui.cli.verbs import Options, Verbs, add_json, add_project_verb, count
from seekers_gui.core.wording import counted

if TYPE_CHECKING:
    from seekers_gui.project.project import Project
    from seekers_gui.project.searching import Hit

_MORE = """A page must have all the words, in its title, its text or the links to it.
'"a phrase"', 'prefix*', 'this OR that' and 'wanted -unwanted' are understood."""


def register(verbs: Verbs) -> None:
    parser = add_project_verb(verbs, "search", _search, "search the text of the fetched pages", _MORE)
    parser.add_argument("words", nargs="+", metavar="WORDS", help="put -- before them if they begin with a minus")
    parser.add_argument("-n", type=count, default=10, metavar="K", help="how many pages to show (10)")
    parser.add_argument("--corpus", action="store_true", help="only the corpus, not every fetched page")
    add_json(parser)
    add_filters(parser)


def _search(project: "Project", options: Options) -> None:
    from seekers_gui.project.searching import find

    choice = filter_of(options, corpus=options.corpus, search=" ".join(options.words))
    with progress_bar() as report:
        found = find(project, choice, options.n, report)
    if options.json:
        show_json([_as_json(hit) for hit in found.hits])
        return
    for hit in found.hits:
        show(f"{hit.page.title or '(no title)'}\n  {hit.page.url}\n  {hit.snippet.text}\n")
    more = f"; these are the best {len(found.hits)}, and -n shows more" if found.total > len(found.hits) else ""
    say(f"Found {counted(found.total, 'page')}{more}.")


def _as_json(hit: "Hit") -> dict[str, object]:
    page = hit.page
    return {
        "url": page.url,
        "title": page.title,
        "snippet": hit.snippet.text,
        "score": page.score,
        "relevant": page.relevant,
    }
