"""The verbs that teach the model."""

from contextlib import nullcontext

from seekers_gui.cli.teaching import retrain, tell_effect
from seekers_gui.cli.terminal import progress_bar, say, show
from seekers_gui.cli.verbs import OpenProject, Options, Verbs, add_list, add_project_verb, add_verb, count
from seekers_gui.core.coding import UNSURE, Label
from seekers_gui.core.errors import UserError
from seekers_gui.core.paths import user_path
from seekers_gui.core.wording import counted


def register(verbs: Verbs) -> None:
    parser = add_project_verb(verbs, "suggest", _suggest, "list the fetched pages that are most worth labelling")
    parser.add_argument("-n", type=count, default=10, metavar="K", help="how many (default 10)")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--like", metavar="URL", help="list the unlabelled pages most like this one instead")
    instead.add_argument("--links", action="store_true", help="list the queued links most worth judging instead")

    parser = add_project_verb(verbs, "label", _label, "label pages and retrain", "It also works while a crawl runs.")
    add_list(parser, "--relevant", "URL", "pages that belong in the corpus")
    add_list(parser, "--irrelevant", "URL", "pages that do not")
    parser.add_argument("--reason", default="", metavar="TEXT", help="why the irrelevant ones do not")
    add_list(parser, "--unsure", "URL", "pages that you cannot decide; they teach nothing, and are not suggested again")
    add_list(parser, "--remove", "URL", "pages to take the label off")
    parser.add_argument(
        "--file", type=user_path, metavar="CSV", help="a table of url and label (relevant or irrelevant)"
    )
    parser.add_argument("--coder", default="", metavar="NAME", help="who gave these labels")
    parser.add_argument("--undo", action="store_true", help="undo the last labelling")
    parser.add_argument("--links", action="store_true", help="judge queued links, which steers and labels no page")

    parser = add_verb(verbs, "model", _model, "fetch the embedding model into your cache, or mend it")
    parser.add_argument("action", choices=["download"])
    parser.add_argument("--multilingual", action="store_true", help="the model for topics that are not in English")
    parser.add_argument("--project", type=user_path, metavar="PROJECT", help="that project's model, through its proxy")


def _suggest(project: OpenProject, options: Options) -> None:
    if options.links:
        _suggest_links(project, options.n)
        return
    from seekers_gui.project import learning, reading

    with progress_bar() as report:
        if options.like:
            pages = learning.more_like(project, reading.page_at(project, options.like).id, options.n)
        else:
            pages = learning.suggest(project, options.n, report=report)
    if not pages:
        say("No fetched page is left to label; crawl some more.")
    for page in pages:
        show(page.url)


def _suggest_links(project: OpenProject, wanted: int) -> None:
    from seekers_gui.project import crawling, queued_links

    with progress_bar() as report:
        crawling.rerank(project, report)
    ids = queued_links.worth_judging(project, wanted)
    for url in queued_links.addresses(project, ids):
        show(url)
    if len(ids) < wanted:
        say("No more links are on offer now; judge these or crawl some more, and ask again.")


def _label(project: OpenProject, options: Options) -> None:
    from seekers_gui.project import labelling

    given = {True: options.relevant, False: options.irrelevant, None: options.remove}
    if options.undo == bool(options.file or options.unsure or any(given.values())):
        raise UserError("Name pages with --relevant, --irrelevant, --unsure, --remove or --file, or give --undo alone.")
    if options.links and (options.unsure or options.reason):
        raise UserError(
            "A link takes neither --unsure nor --reason; leave them out, or label its page when it is fetched."
        )
    if options.reason and not (options.irrelevant or options.file):
        raise UserError("A reason says why pages are irrelevant; name them with --irrelevant or --file.")
    if options.links:
        _judge_links(project, options, given)
        return
    if options.undo:
        say(f"Undid {counted(len(labelling.undo_labels(project)), 'label')}.")
    else:
        named: dict[Label, list[str]] = {UNSURE: options.unsure}
        named.update(given.items())
        verdicts = labelling.verdicts_for(project, named, options.file)
        labelling.label_pages(project, verdicts, options.coder, options.reason)
        say(f"Stored {counted(len(verdicts), 'label')}.")
    if version := retrain(project):
        say(f"With model {version}, the corpus has {counted(project.counts().relevant, 'page')}.")
        tell_effect(project)


def _judge_links(project: OpenProject, options: Options, given: dict[bool | None, list[str]]) -> None:
    from seekers_gui.project import labelling, queued_links

    if options.undo:
        say(queued_links.undone_words(len(queued_links.undo(project))))
        return
    verdicts = labelling.verdicts_for(project, given, options.file, links=True)
    queued_links.judge(project, verdicts, options.coder)
    caveat = queued_links.verdict_counts(project).caveat
    say(f"Stored {counted(len(verdicts), 'verdict')} on links. No page was labelled. {caveat}".strip())


def _model(options: Options) -> None:
    from seekers_gui.project import learning
    from seekers_gui.project.project import Project

    with Project(options.project) if options.project else nullcontext() as project, progress_bar() as report:
        name = learning.download_model(report, multilingual=options.multilingual, project=project)
    say(f"{name} is ready.")
