"""Clears a copy of a project's database of what tells of the user or their computer."""

import dataclasses
import json

from seekers_gui.core.privacy import shareable_headers, shareable_settings, shareable_status, source_without_folder
from seekers_gui.core.status import Status
from seekers_gui.store.annotations import forgetting
from seekers_gui.store.corpus import search
from seekers_gui.store.crawl import stats
from seekers_gui.store.database import Database
from seekers_gui.store.learning import examples

_CAPTURES_AT_ONCE = 1000


def remove_private(copy: Database) -> None:
    """Changes the rows of a copy that is to be packed. Their old bytes stay in the file until it is copied again."""
    examples.delete_removed(copy)
    forgetting.drop_history(copy)
    # The next search indexes the tags and notes that are left.
    search.forget_codings(copy)
    _clear_examples(copy)
    _clear_runs(copy)
    _clear_snapshots(copy)
    _clear_headers(copy)
    _clear_progress(copy)
    copy.execute("DELETE FROM commands")
    # A server's own words about a fault may name the user's account.
    copy.execute("DELETE FROM state WHERE name = 'llm_trouble'")
    # The login pages of networks tell where the computer has been.
    copy.execute("DELETE FROM state WHERE name = 'login_hosts'")


def _clear_examples(copy: Database) -> None:
    for example_id, source in copy.rows("SELECT id, source FROM examples"):
        copy.execute("UPDATE examples SET source = ? WHERE id = ?", (source_without_folder(source), example_id))


def _clear_runs(copy: Database) -> None:
    for run_id, settings, reason in copy.rows("SELECT id, settings, reason FROM runs"):
        settings = json.dumps(shareable_settings(json.loads(settings)))
        if reason:
            reason = json.dumps(shareable_status(Status.from_json(json.loads(reason))).parts)
        copy.execute("UPDATE runs SET settings = ?, reason = ? WHERE id = ?", (settings, reason, run_id))


def _clear_snapshots(copy: Database) -> None:
    for snapshot_id, stored in copy.rows("SELECT id, circumstances FROM snapshots"):
        circumstances = json.loads(stored)
        circumstances["settings"] = shareable_settings(circumstances["settings"])
        copy.execute("UPDATE snapshots SET circumstances = ? WHERE id = ?", (json.dumps(circumstances), snapshot_id))


def _clear_headers(copy: Database) -> None:
    query = "SELECT id, headers, request_headers FROM captures WHERE id > ? ORDER BY id LIMIT ?"
    last_id = 0
    while rows := copy.rows(query, (last_id, _CAPTURES_AT_ONCE)):
        copy.execute_many(
            "UPDATE captures SET headers = ?, request_headers = ? WHERE id = ?",
            ((_cleared(received), _cleared(sent), capture_id) for capture_id, received, sent in rows),
        )
        last_id = rows[-1][0]


def _cleared(stored_headers: str) -> str:
    return json.dumps(shareable_headers(json.loads(stored_headers)))


def _clear_progress(copy: Database) -> None:
    progress = stats.progress(copy)
    if progress:
        status, notice = shareable_status(progress.status), shareable_status(progress.notice)
        stats.publish_progress(copy, dataclasses.replace(progress, status=status, notice=notice))
