"""Auditing a corpus: a blind random sample, its coders, and what it shows. No model ever learns from it."""

import random
from collections.abc import Mapping, Sequence
from pathlib import Path

from seekers_gui.core.corpus.annotations import SETTLEMENT, Coder
from seekers_gui.core.corpus.audits import CODE_WORDS, LEAST_SAMPLE, Audit, AuditReport, Item, Stratum
from seekers_gui.core.corpus.coding import topic_in_words
from seekers_gui.core.errors import UserError
from seekers_gui.core.events import Report, no_report
from seekers_gui.core.urls import normalize
from seekers_gui.core.wording import tidy_name
from seekers_gui.corpus import estimates
from seekers_gui.corpus.export import tables
from seekers_gui.project.check.labelling import person_named
from seekers_gui.project.check.pages import ReadablePage
from seekers_gui.project.check.reading import get_page
from seekers_gui.project.project import OpenProject
from seekers_gui.project.publish.snapshots import snapshot_named, viewing
from seekers_gui.project.publish.tables import check_table, write_table
from seekers_gui.project.upkeep.rough_texts import replace_rough_texts
from seekers_gui.store.corpus import audits, snapshots


def draw_audit(project: OpenProject, size: int, snapshot: str = "") -> Audit:
    """Draws a sample of the corpus as it stands, or of a snapshot.

    A project with fewer pages than `size` is audited whole.
    """
    db = project.db
    if size < LEAST_SAMPLE:
        raise UserError(f"A sample of {size} pages tells next to nothing; draw {LEAST_SAMPLE} or more.", "size")
    with viewing(project, snapshot) as view:
        frame = snapshots.frame_of(view)
        strata = estimates.stratify(snapshots.side(view, relevant=True), snapshots.side(view, relevant=False))
    if not strata[Stratum.CORPUS]:
        raise UserError("The corpus is empty, so there is nothing to audit; crawl first.")
    sample = estimates.draw(strata, size, random.SystemRandom())
    sizes = {name: len(pages) for name, pages in strata.items()}
    snapshot_id = snapshot_named(project, snapshot).id if snapshot else None
    return find_audit(project, audits.add(db, frame, sizes, sample, snapshot_id))


def all_audits(project: OpenProject) -> list[Audit]:
    """Lists the audits, oldest first."""
    return audits.every(project.db)


def find_audit(project: OpenProject, number: int | None = None) -> Audit:
    """Finds the audit with this number, or the latest."""
    every = all_audits(project)
    if not every:
        raise UserError("There is no audit yet.", hint="`seekers audit PROJECT draw` draws a sample")
    found = [audit for audit in every if number in (None, audit.number)]
    if not found:
        raise UserError(f"There is no audit {number}; the latest is {every[-1].number}.")
    return found[-1]


def report_on(project: OpenProject, audit: Audit) -> AuditReport:
    return estimates.report_of(project.db, audit)


def items_of(project: OpenProject, audit: Audit) -> list[Item]:
    return audits.items(project.db, audit)


def places_named(project: OpenProject, audit: Audit, names: Sequence[str]) -> set[int]:
    """Finds items by their names, such as A1-017, or by their URLs."""
    from seekers_gui.importers.coding_sheets import typed_item

    places = {key: item.place for item in items_of(project, audit) for key in ((item.audit, item.place), item.url)}
    keys = {typed: typed_item(typed) or normalize(typed) or "" for typed in names}
    for typed, key in keys.items():
        if key not in places:
            raise UserError(
                f"{typed} is not in the sample of audit {audit.number}; name an item of its sheet, or a URL."
            )
    return {places[key] for key in keys.values()}


def read_item(project: OpenProject, item: Item) -> ReadablePage | None:
    """Gives an item's page in the version that was sampled, or None if it has just been erased."""
    page = get_page(project, item.page_id)
    return ReadablePage(page, _text(project, item), []) if page else None


def codes_by(project: OpenProject, audit: Audit, coder: str) -> dict[int, bool]:
    """Returns a coder's codes, by place."""
    name = _coder(project, audit, coder).name
    return {one.item.place: one.codes[name] for one in report_on(project, audit).sample if name in one.codes}


def code(project: OpenProject, audit: Audit, coder: str, codes: Mapping[int, bool]) -> None:
    """Stores codes, which are given by place. A coder's later code replaces their earlier one."""
    audits.add_codes(project.db, audit, _coder(project, audit, coder), codes)


def settle(project: OpenProject, audit: Audit, codes: Mapping[int, bool]) -> None:
    """Settles disagreements, by place. That decides the findings, and leaves kappa as it is."""
    disputed = {disagreement.item.place for disagreement in report_on(project, audit).disagreements}
    for item in items_of(project, audit):
        if item.place in codes and item.place not in disputed:
            raise UserError(f"The coders do not disagree on {item.name}, so nothing was settled; code it instead.")
    audits.add_codes(project.db, audit, SETTLEMENT, codes)


def write_sheet(project: OpenProject, audit: Audit, out: Path, report: Report = no_report) -> int:
    """Writes a coding sheet with the topic and its criteria, but neither scores nor anyone's codes.

    Returns the number of pages.
    """
    from seekers_gui.importers.coding_sheets import ITEM, RELEVANT, URL

    _check_sheet(project, out)
    items = items_of(project, audit)
    replace_rough_texts(project, [item.capture_id for item in items], report)
    topic = project.folder.config.topic()
    # In every row, so that sorting the sheet or sharing it out does not lose them.
    asked = (topic_in_words(topic), topic.criteria)
    rows = ((item.name, "", item.title, item.url, _text(project, item), *asked) for item in items)
    task = f"Does the page belong to this topic? Write yes or no in the column '{RELEVANT}' of the first sheet."
    about = [one for one in zip(("Task", "Topic", "Criteria"), (task, *asked), strict=True) if one[1]]
    aids = tables.Aids(sheet_name="Pages", about=about, about_name="Topic and criteria")
    write_table(out, (ITEM, RELEVANT, "title", URL, "text", "topic", "criteria"), rows, aids)
    return len(items)


def write_codes(project: OpenProject, audit: Audit, out: Path) -> int:
    """A row for each sampled page, with a column for each coder. Returns the number of pages."""
    _check_sheet(project, out)
    report = report_on(project, audit)
    header = ("item", "url", "title", "stratum", *(f"coder: {coder}" for coder in report.coders), "settled", "verdict")
    rows = []
    for one in report.sample:
        codes = (*map(one.codes.get, report.coders), one.settled, one.code)
        rows.append((one.item.name, one.item.url, one.item.title, one.stratum, *map(CODE_WORDS.get, codes)))
    write_table(out, header, rows, tables.Aids(("url",), "Codes"))
    return len(rows)


def code_from_sheet(project: OpenProject, path: Path, coder: str) -> Audit:
    """Returns the audit that the sheet belongs to. It changes no earlier code, in case the name is the wrong one."""
    audit, codes = read_sheet(project, path)
    earlier = codes_by(project, audit, coder)
    if changed := sum(earlier.get(place, new) != new for place, new in codes.items()):
        raise UserError(
            f"{coder.strip()} has already coded {changed:,} of these pages otherwise, so nothing was stored. If the "
            "sheet is another coder's, give their name; to correct a code, code that page by itself.",
            "coder",
        )
    code(project, audit, coder, codes)
    return audit


def read_sheet(project: OpenProject, path: Path) -> tuple[Audit, dict[int, bool]]:
    """The audit that a filled sheet belongs to, and its codes by place. One mistake refuses them all."""
    from seekers_gui.importers.coding_sheets import read_coding_sheet

    rows = read_coding_sheet(path)
    audit = find_audit(project, rows[0].audit)
    items = {(item.audit, item.place): item for item in items_of(project, audit)}
    codes: dict[int, bool] = {}
    for row in rows:
        item = items.get((row.audit, row.place))
        if item is None:
            raise UserError(f"{row.where}: this item is not in audit {audit.number}, or was erased; delete the row.")
        if normalize(row.url) not in (None, item.url):
            raise UserError(
                f"{row.where}: {item.name} is {item.url} in this project. The sheet is another project's, or one of "
                "its columns was sorted without the others."
            )
        if codes.setdefault(item.place, row.relevant) != row.relevant:
            raise UserError(f"{row.where}: an earlier line gives {item.name} the other code; delete one of them.")
    return audit, codes


def _text(project: OpenProject, item: Item) -> str:
    replace_rough_texts(project, [item.capture_id])
    return audits.text_of(project.db, item)


def _check_sheet(project: OpenProject, out: Path) -> None:
    from seekers_gui.importers.coding_sheets import holds_codes

    check_table(project, out)
    if holds_codes(out):
        raise UserError(f"{out} holds a coder's codes, which would be lost; choose another name.", "out")


def _coder(project: OpenProject, audit: Audit, typed: str) -> Coder:
    """Finds the coder of this name, in the spelling that the audit already has."""
    name = tidy_name(typed)
    if not name or not name.isprintable():
        raise UserError("A code needs its coder; give a name or initials.", "coder")
    for known in audits.codes(project.db, audit):
        if known.name.casefold() == name.casefold() and not known.is_model:
            return known
    return person_named(project, name)
