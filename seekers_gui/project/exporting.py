"""Exporting pages."""

import json
from pathlib import Path

from seekers_gui.core.errors import UserError
from seekers_gui.core.events import Report, no_report
from seekers_gui.core.filters import PageFilter
from seekers_gui.project.project import Project
from seekers_gui.project.reading import prepare_texts, text_of
from seekers_gui.store import pages, urls
from seekers_gui.store.files import replacing


def export(project: Project, out: Path, choice: PageFilter, report: Report = no_report) -> int:
    """Returns how many pages were written."""
    if out.suffix.lower() != ".jsonl":
        raise UserError(f"{out} has no ending that Seekers can write; use .jsonl.")
    chosen = list(pages.each(project.db, choice))
    with replacing(out) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
        prepare_texts(project, (page.capture_id for page in chosen), report)
        for page in chosen:
            original = urls.get(project.db, page.duplicate_of).url if page.duplicate_of else None
            row = {"url": page.url, "title": page.title, "text": text_of(project, page).text, "score": page.score}
            file.write(json.dumps(row | {"relevant": page.relevant, "duplicate_of": original}) + "\n")
    return len(chosen)
