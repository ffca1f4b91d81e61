"""The verbs that say how a project stands."""

import dataclasses
from typing import TYPE_CHECKING

from seekers_gui.cli.terminal import show, show_json, show_table
from seekers_gui.cli.verbs import Options, Verbs, add_json, add_project_verb
from seekers_gui.core.wording import counted

if TYPE_CHECKING:
    from seekers_gui.project.project import Project
    from seekers_gui.project.status import Status

_SHOWN = 10


def register(verbs: Verbs) -> None:
    add_json(add_project_verb(verbs, "status", _status, "show counts, queues and warnings"))
    parser = add_project_verb(verbs, "why", _why, "tell why a URL was or was not fetched, and what its score rests on")
    parser.add_argument("url", metavar="URL")
    add_project_verb(verbs, "quality", _quality, "estimate the model's precision and recall from your labels")


def show_best_pages(project: "Project") -> None:
    from seekers_gui.project.reading import best_pages

    show_table(
        ("score", "title", "URL"), ((f"{p.score:.2f}", p.title[:60], p.url) for p in best_pages(project, _SHOWN))
    )


def _status(project: "Project", options: Options) -> None:
    from seekers_gui.project.status import status_of

    status = status_of(project)
    if options.json:
        show_json(_as_json(status))
        return
    counts = status.counts
    show(f"Crawl      {status.progress.sentence if status.progress else 'Not started.'}")
    duplicates = counted(counts.duplicates, "duplicate")
    show(f"Pages      {counts.fetched:,} fetched, {counts.relevant:,} in the corpus, {duplicates}")
    show(f"Queues     {status.key_queue:,} in the KeyQueue, {counts.queued - status.key_queue:,} in the URL queue")
    show(f"Held       {counts.held:,}{_parts(status.held)}")
    show(f"Failed     {counts.failed:,}{_parts(status.failures)}")
    show(f"Labels     {counts.labelled_relevant:,} relevant, {counts.labelled_irrelevant:,} irrelevant")
    trained = (
        f"version {status.model_version}, cut-off {status.cutoff:.2f}" if status.model_version else "not trained yet"
    )
    show(f"Model      {trained}, {status.embedding_model or 'words only'}")
    for warning in status.warnings[:_SHOWN]:
        show(f"Warning    {warning.alarm.kind}: {warning.alarm.pattern}")
    if len(status.warnings) > _SHOWN:
        show(f"Warning    {len(status.warnings) - _SHOWN:,} more; `seekers warnings` lists them all")
    for advice in status.advice:
        show(f"Advice     {advice}")


def _as_json(status: "Status") -> dict[str, object]:
    from seekers_gui.cli.steering import warning_as_json

    return dataclasses.asdict(status.counts) | {
        "crawling": status.crawling,
        "message": status.progress.sentence if status.progress else None,
        "key_queue": status.key_queue,
        "url_queue": status.counts.queued - status.key_queue,
        "held_by_rule": status.held,
        "failed_by_cause": status.failures,
        "model_version": status.model_version,
        "embedding_model": status.embedding_model,
        "cutoff": status.cutoff,
        "warnings": [warning_as_json(warning) for warning in status.warnings],
        "advice": status.advice,
    }


def _parts(counts: dict[str, int]) -> str:
    return f" ({', '.join(f'{name} {number:,}' for name, number in counts.items())})" if counts else ""


def _why(project: "Project", options: Options) -> None:
    from seekers_gui.project.why import fate_of

    fate = fate_of(project, options.url)
    show(" ".join(fate.sentences))
    if fate.page:
        from seekers_gui.project.learning import explain

        reasons = explain(project, fate.page)
        for heading, sign in (("For it", 1), ("Against it", -1)):
            if terms := [term for term, weight in reasons.terms if sign * weight > 0][:_SHOWN]:
                show(f"{heading}: {', '.join(terms)}")
        if reasons.nearest_examples:
            show(f"Nearest example: {reasons.nearest_examples[0][0]}")
    for number, step in enumerate(fate.path):
        show(f"{'  →' if number else 'From the seed'} {step.url}" + (f" (“{step.anchor}”)" if step.anchor else ""))


def _quality(project: "Project", _: Options) -> None:
    from seekers_gui.project.learning import quality

    found = quality(project)
    if found is None:
        show("There are too few labels to tell; label more pages, relevant and irrelevant ones.")
        return
    show(f"Precision {found.precision:.2f} and recall {found.recall:.2f}, cross-validated on {found.labels} labels.")
    show("Suggested pages are hard cases and no random sample, so these figures do not describe the corpus.")
