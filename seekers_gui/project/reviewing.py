"""Pages made ready for labelling, so that the next one can be shown at once. The model loads on first use."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from seekers_gui.core.records import Page
from seekers_gui.project import reading
from seekers_gui.project.project import Project
from seekers_gui.project.views import Reading, read_page, reasons_for

if TYPE_CHECKING:
    from seekers_gui.project.learning import Reasons


@dataclass(frozen=True, slots=True)
class Case:
    reading: Reading
    reasons: "Reasons"


def worth_labelling(project: Project, count: int, skip: Collection[int]) -> list[Case]:
    from seekers_gui.project import learning

    return cases_of(project, learning.suggest(project, count, skip))


def resembling(project: Project, page_id: int, count: int) -> list[Case]:
    from seekers_gui.project import learning

    return cases_of(project, learning.more_like(project, page_id, count))


def cases_of(project: Project, pages: Sequence[Page]) -> list[Case]:
    reading.prepare_texts(project, [page.capture_id for page in pages])
    readings = filter(None, (read_page(project, page.id) for page in pages))
    return [Case(one, reasons_for(project, one.page)) for one in readings]
