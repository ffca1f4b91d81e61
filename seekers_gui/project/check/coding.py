"""Tags and notes on pages. No model learns from them."""

from collections.abc import Iterable, Sequence

from seekers_gui.core.corpus.annotations import NOTE, TAG, USER, Annotation, Answer, Undone
from seekers_gui.core.corpus.coding import TAG_KEYS, Coding, Tag, typed_note, typed_tag
from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.core.errors import UserError
from seekers_gui.core.records import Page
from seekers_gui.project.project import OpenProject
from seekers_gui.store import pages
from seekers_gui.store.annotations import log, resolution, variables
from seekers_gui.store.corpus import coding


def all_tags(project: OpenProject) -> list[Tag]:
    return coding.every_tag(project.db)


def tag_keys(project: OpenProject) -> dict[str, str]:
    """Returns each tag's key by its name. It is quick, since it counts nothing."""
    return variables.values(project.db, TAG)


def pages_tagged(project: OpenProject, name: str) -> list[Page]:
    """Returns the pages that have the tag, one of each group of duplicates."""
    tagged = pages.each(project.db, PageFilter(tag=tag_named(project, name)))
    return [page for page in tagged if page.duplicate_of is None]


def codings_of(project: OpenProject, page_ids: Iterable[int]) -> dict[int, Coding]:
    return coding.of_pages(project.db, page_ids)


def reasons_given(project: OpenProject) -> list[str]:
    """Returns the reasons for which pages were labelled irrelevant, in the order of their first use."""
    return coding.reasons_given(project.db)


def tag_pages(project: OpenProject, name: str, page_ids: Iterable[int]) -> str:
    """Makes the tag if it is new. Returns its name, which keeps to its first spelling."""
    db = project.db
    with log.step(db, TAG) as step:
        known = _known(project, name)
        name = known or typed_tag(name)
        if not known:
            used = tag_keys(project).values()
            variables.add_value(db, TAG, name, next((key for key in TAG_KEYS if key not in used), ""), step.id)
        step.add(TAG, USER, (Answer(page_id, name) for page_id in _existing(project, page_ids)))
    return name


def untag_pages(project: OpenProject, name: str, page_ids: Iterable[int]) -> None:
    """Takes a tag off these pages and their duplicates, whoever put it on."""
    with log.step(project.db, TAG) as step:
        name = tag_named(project, name)
        step.withdraw(one for one in resolution.on_groups(project.db, TAG, list(page_ids)) if one.value == name)


def toggle_tag(project: OpenProject, name: str, page_ids: Sequence[int]) -> bool:
    """Takes it off if all the pages have it, and else puts it on. Returns whether they have it now."""
    name = tag_named(project, name)
    lacking = any(name not in one.tags for one in codings_of(project, page_ids).values())
    if lacking:
        tag_pages(project, name, page_ids)
    else:
        untag_pages(project, name, page_ids)
    return lacking


def set_tag_key(project: OpenProject, name: str, key: str) -> None:
    """Gives a tag its key in the window. An empty key takes it away."""
    if key and key not in TAG_KEYS:
        raise UserError(f"{key!r} cannot be a tag's key; choose a digit from 1 to 9.", "key")
    with log.writing(project.db):
        variables.set_key(project.db, TAG, tag_named(project, name), key)


def rename_tag(project: OpenProject, name: str, new_name: str) -> str:
    """Renames a tag, or merges it into the one that has the new name. Returns that name."""
    db = project.db
    with log.step(db, TAG) as step:
        name, other = tag_named(project, name), _known(project, new_name)
        key = tag_keys(project)[name]
        given = _remove_tag(project, step, name)
        if other and other != name:
            new_name = other
        else:
            new_name = typed_tag(new_name)
            variables.add_value(db, TAG, new_name, key, step.id)
        for coder in dict.fromkeys(one.coder for one in given):
            own = (one for one in given if one.coder == coder)
            step.add(TAG, coder, (Answer(one.url_id, new_name, capture_id=one.capture_id) for one in own))
    return new_name


def delete_tag(project: OpenProject, name: str) -> None:
    """Takes a tag off every page and off the list. Snapshots keep it."""
    with log.step(project.db, TAG) as step:
        _remove_tag(project, step, tag_named(project, name))


def undo_tags(project: OpenProject) -> Undone | None:
    """Undoes the last tagging, or the last renaming or deletion of a tag."""
    return log.undo(project.db, [TAG])


def tag_named(project: OpenProject, typed: str) -> str:
    if name := _known(project, typed):
        return name
    raise UserError(f"There is no tag {typed!r}.", "tag", hint="`seekers tag PROJECT` lists the tags")


def set_note(project: OpenProject, page_id: int, note: str) -> None:
    """Writes a page's note, or takes it off if it is empty.

    It replaces those of the page's duplicates, which were shown as part of its own.
    """
    db, note = project.db, typed_note(note)
    with log.writing(db):
        present = coding.of_pages(db, [page_id]).get(page_id)
        if present is None or present.note == note:
            return
        with log.step(db, NOTE) as step:
            step.withdraw(resolution.on_groups(db, NOTE, [page_id]))
            if note:
                step.add(NOTE, USER, [Answer(page_id, note)])


def undo_note(project: OpenProject) -> Undone | None:
    """Undoes the last change of a note, on whichever page it was."""
    return log.undo(project.db, [NOTE])


def _remove_tag(project: OpenProject, step: log.Step, name: str) -> list[Annotation]:
    given = resolution.standing(project.db, TAG, value=name)
    step.withdraw(given)
    variables.remove_value(project.db, TAG, name, step.id)
    return given


def _existing(project: OpenProject, page_ids: Iterable[int]) -> list[int]:
    return pages.ids_of(project.db, PageFilter(ids=tuple(page_ids)))


def _known(project: OpenProject, typed: str) -> str | None:
    wanted = typed_tag(typed).casefold()
    return next((name for name in tag_keys(project) if name.casefold() == wanted), None)
