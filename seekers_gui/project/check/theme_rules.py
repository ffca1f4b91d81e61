"""Leaving a theme out of the corpus by a rule, and putting it back."""

from seekers_gui.core.errors import UserError
from seekers_gui.core.events import Report, no_report
from seekers_gui.core.records import Rule
from seekers_gui.project.check import rules
from seekers_gui.project.project import OpenProject
from seekers_gui.project.understand.themes import stored_themes, theme_with, update_themes


def leave_out_theme(project: OpenProject, theme_id: int, report: Report = no_report) -> Rule:
    """Takes a theme's pages out of the corpus, with those that are fetched later."""
    themes = update_themes(project, report)
    theme = theme_with(themes, theme_id)
    if theme.rule:
        raise UserError(f"“{theme.name}” is left out already.")
    if sum(one.rule is None for one in themes) == 1:
        raise UserError(
            f"“{theme.name}” is the corpus's only theme, so nothing would be left; change the topic instead."
        )
    name = theme.name if len(theme.name) <= rules.LONGEST_NAME else f"Theme {theme.id}"
    return rules.leave_out(project, name, theme.choice, report)


def put_back_theme(project: OpenProject, theme_id: int) -> Rule:
    theme = theme_with(stored_themes(project).themes, theme_id)
    if theme.rule is None:
        raise UserError(f"“{theme.name}” is not left out.")
    return rules.undo_rule(project, theme.rule.name)
