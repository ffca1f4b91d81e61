"""Leaving a set of pages out of the corpus by a named rule, and undoing that."""

import itertools

from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.core.errors import UserError
from seekers_gui.core.events import Command, Report, no_report
from seekers_gui.core.records import Rule
from seekers_gui.core.wording import counted, tidy_name
from seekers_gui.project.check.sets import prepare_index
from seekers_gui.project.project import OpenProject
from seekers_gui.project.publish.snapshots import viewing
from seekers_gui.store import pages, rules

LONGEST_NAME = 80


def all_rules(project: OpenProject, snapshot: str = "") -> list[Rule]:
    """Lists the rules in force now or at a snapshot, with their counts, oldest first."""
    with viewing(project, snapshot) as view:
        return rules.every(view)


def preview(project: OpenProject, choice: PageFilter, report: Report = no_report) -> tuple[int, int]:
    """How many pages of the corpus a rule would take, and how many it would spare for their labels."""
    prepare_index(project, choice, report)
    rule = rules.trial(project.db, choice)
    return rule.removed, rule.kept


def leave_out(project: OpenProject, name: str, choice: PageFilter, report: Report = no_report) -> Rule:
    """Makes a rule. If `choice.standing()` gives a description, the rule also takes the pages that fit it later.

    A page that is labelled relevant stays in the corpus. A crawl may go on meanwhile.
    """
    db, name = project.db, tidy_name(name)
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
        raise UserError(f"A rule needs a name of up to {LONGEST_NAME} characters, such as “Press releases”.", "name")
    if not choice.conditions():
        raise UserError("That would leave out every page; narrow the choice first.")
    prepare_index(project, choice, report)
    with db.transaction(durable=True):
        if _find(project, name):
            raise UserError(f"There is already a rule {name!r}; choose another name.", "name")
        if not pages.count(db, choice.standing() or choice):
            raise UserError(f"No page matches ({choice.in_words()}), so there is nothing to leave out.")
        rule_id = rules.add(db, name, choice)
    project.tell_crawl(Command.RULES)
    if choice.theme is not None:
        from seekers_gui.engine.learning.left_out import find_left_out

        find_left_out(db, report)
        project.tell_crawl(Command.RULES)
    return next(rule for rule in rules.every(db) if rule.id == rule_id)


def leave_out_blocked(project: OpenProject, choice: PageFilter) -> Rule:
    """Leaves out the pages of a site or a host. The rule is named after it."""
    name = f"Blocked: {choice.site or choice.host}"[: LONGEST_NAME - 10]
    names = itertools.chain([name], (f"{name} ({number})" for number in itertools.count(2)))
    return leave_out(project, next(one for one in names if not _find(project, one)), choice)


def effect_of(rule: Rule) -> str:
    sentence = f"The rule “{rule.name}” took {counted(rule.removed, 'page')} out of the corpus"
    sentence += ", and also takes those that are fetched later." if rule.standing else "."
    return sentence + f" It spares the {counted(rule.kept, 'page')} that you labelled relevant." * bool(rule.kept)


def undo_rule(project: OpenProject, name: str) -> Rule:
    """Returns the rule as it stood. Snapshots keep it."""
    with project.db.transaction(durable=True):
        if not (rule := _find(project, name)):
            raise UserError(f"There is no rule {name!r}.", "name", hint="`seekers rules` lists them")
        rules.undo(project.db, rule.id)
    project.tell_crawl(Command.RULES)
    return rule


def _find(project: OpenProject, name: str) -> Rule | None:
    return next((rule for rule in rules.every(project.db) if rule.name.casefold() == tidy_name(name).casefold()), None)
