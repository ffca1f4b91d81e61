"""The verb that shows what labels and changes of topic have done."""

from seekers_gui.cli.terminal import progress_bar, say, show
from seekers_gui.cli.verbs import OpenProject, Options, Verbs, add_project_verb


def register(verbs: Verbs) -> None:
    parser = add_project_verb(verbs, "learning", _learning, "show what your last labels or change of topic did")
    parser.add_argument("--list", choices=("in", "out"), help="print the URLs that came in, or went out, one a line")


def retrain(project: OpenProject) -> int | None:
    """Returns the new model's version, or None where the scores follow in the background."""
    from seekers_gui.project.check import learning

    if learning.is_left_to_the_crawl(project):
        say("The crawl follows in seconds, and then scores its pages again; `seekers learning` waits for that.")
        return None
    with progress_bar() as report:
        return learning.catch_up(project, report).version


def tell_effect(project: OpenProject) -> None:
    """Says what the retraining that has just ended has done to the corpus."""
    from seekers_gui.project.check.teaching import teaching_of

    now = teaching_of(project)
    if now.effect:
        listing = " `seekers learning --list` names them." if now.effect.entered or now.effect.departed else ""
        say(f"{now.effect.sentence}{listing}")
    if now.recent:
        say(f"{now.foresight} {now.advice}".strip())


def _learning(project: OpenProject, options: Options) -> None:
    from seekers_gui.project.check import learning, pages
    from seekers_gui.project.check.teaching import teaching_of

    if (now := teaching_of(project)).is_learning:
        with progress_bar() as report:
            learning.catch_up(project, report)
        now = teaching_of(project)
    effect = now.effect
    if effect is None:
        say("No label or change of topic has reached the corpus yet; `seekers suggest` lists pages to label.")
    elif options.list:
        for page in pages.pages_by_id(project, effect.entered if options.list == "in" else effect.departed):
            show(page.url)
    else:
        marks = "".join("+" if foreseen else "-" for foreseen in now.foreseen)
        for line in filter(None, (effect.sentence, now.foresight and f"{now.foresight} {marks}", now.advice)):
            show(line)
