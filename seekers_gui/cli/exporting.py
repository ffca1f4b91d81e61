"""The verb that exports the corpus."""

from typing import TYPE_CHECKING

from seekers_gui.cli.terminal import counted, progress_bar, say
from seekers_gui.cli.verbs import Options, Verbs, add_project_verb, user_path
from seekers_gui.core.filters import PageFilter

if TYPE_CHECKING:
    from seekers_gui.project.project import Project


def register(verbs: Verbs) -> None:
    parser = add_project_verb(verbs, "export", _export, "write the corpus to a file")
    parser.add_argument("out", type=user_path, metavar="OUT", help="its ending chooses the format")
    parser.add_argument("--all", action="store_true", help="every page fetched with success, not only the corpus")


def _export(project: "Project", options: Options) -> None:
    from seekers_gui.project.exporting import export

    with progress_bar() as report:
        written = export(project, options.out, PageFilter(corpus=not options.all), report)
    say(f"Wrote {counted(written, 'page')} to {options.out}.")
