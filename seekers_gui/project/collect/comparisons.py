"""Comparing strategies by replaying them over what the project has fetched. It writes nothing to the project."""

import dataclasses
import functools
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import joblib
import numpy as np

from seekers_classifiers.features import Featuriser
from seekers_classifiers.records import LinkText, TrainingSet
from seekers_gui.core.corpus.comparison import PARTITION_MODES, Comparison, PartitionResult, StrategyResult
from seekers_gui.core.errors import UserError
from seekers_gui.core.events import Report, no_report
from seekers_gui.core.settings import STRATEGIES
from seekers_gui.corpus.comparison import crawl_and_stop, limited_buffer, plot, with_threshold
from seekers_gui.engine.learning import training
from seekers_gui.engine.learning.embedding import find_embedding_model
from seekers_gui.engine.learning.terms import draw_terms
from seekers_gui.engine.simulate import Trace, replay, replay_shared
from seekers_gui.project.project import OpenProject
from seekers_gui.store import pages
from seekers_gui.store.files import replacing
from seekers_gui.store.learning import evidence, examples, recording
from seekers_gui.store.learning.recording import RecordedPage, Recording

__all__ = ["MOST_VISITS", "check_plot_path", "compare", "plot", "save_plot"]

MOST_VISITS = 10_000
MOST_CRAWLERS = 64

_LEAST_VISITS = 20
_STEPS = 200
_MOST_JOBS = 4
_CAVEATS = (
    "A replay sees only what was fetched: no strategy can find a page that your crawl passed over.",
    "Hot pages are those of your corpus. Where you gave no label, that is the model's opinion, which favours "
    "the strategies that follow the model.",
)


def compare(
    project: OpenProject,
    strategies: Sequence[str] = STRATEGIES,
    *,
    stop: int = 0,
    buffer: int = 0,
    most_visits: int = MOST_VISITS,
    jobs: int = 0,
    crawlers: int = 1,
    report: Report = no_report,
) -> Comparison:
    """`stop`, `buffer` and `jobs` are chosen to suit the project and the computer where they are 0."""
    if crawlers > MOST_CRAWLERS:
        raise UserError(f"At most {MOST_CRAWLERS} crawlers can be compared; ask for fewer.", "crawlers")
    variants = [project.settings().changed({"strategy": name}) for name in dict.fromkeys(strategies)]
    report("Reading the pages", 0, 0)
    web = recording.read(project.db, most_visits)
    visits, hot = _sizes(web)
    if stop > visits:
        raise UserError(f"The replay has only {visits:,} visits; stop after that many or fewer.", "stop")
    stop, buffer = stop or min(2 * hot, (hot + visits) // 2), buffer or hot
    embedding = find_embedding_model(project.settings(), project.folder.config.topic(), report, download=False)
    _renew_features(project, web, embedding.featuriser, report)
    topic = _topic(project, embedding.featuriser)
    # A bundled app has no interpreter for joblib to start, whose processes also need an ASCII temporary folder.
    backend = "threading" if getattr(sys, "frozen", False) or not tempfile.gettempdir().isascii() else "loky"
    modes = PARTITION_MODES if crawlers > 1 else ()
    jobs = min(jobs or min(joblib.cpu_count(), _MOST_JOBS), max(len(variants), len(modes)))
    parallel = functools.partial(joblib.Parallel, jobs, backend=backend, return_as="generator", max_nbytes=None)
    report("Replaying", 0, len(variants))
    traces = parallel()(joblib.delayed(replay)(web, topic, embedding, settings, buffer) for settings in variants)
    steps = sorted({stop, *np.linspace(1, visits, _STEPS).round().astype(int).tolist()})
    results = []
    for settings, trace in zip(variants, traces, strict=True):
        results.append(_measured(settings.strategy, trace, web, steps, stop, buffer))
        report("Replaying", len(results), len(variants))
    results.sort(key=lambda result: -result.at_stop["with_threshold"])
    partitions = []
    teams = parallel()(joblib.delayed(replay_shared)(web, topic, embedding, variants[0], m, crawlers) for m in modes)
    for mode, (order, sent) in zip(modes, teams, strict=True):
        partitions.append(_measured_team(mode, crawlers, order, sent, web, stop))
        report("Replaying with several crawlers", len(partitions), len(modes))
    cut = [f"Only the first {most_visits:,} visits were replayed."] if len(web.visits) == most_visits else []
    notes = [*_CAVEATS, *cut, *filter(None, [embedding.notice.words()])]
    return Comparison(project.name, visits, hot, stop, buffer, steps, results, notes, partitions)


def check_plot_path(out: Path) -> None:
    if out.suffix.lower() != ".svg":
        raise UserError(f"The plot is an SVG image; give {out} the ending .svg.")
    if not out.parent.is_dir():
        raise UserError(f"The folder {out.parent} does not exist; make it, or choose another place.")


def save_plot(comparison: Comparison, out: Path) -> None:
    check_plot_path(out)
    with replacing(out) as draft:
        draft.write_text(plot(comparison), encoding="utf-8")


def _sizes(web: Recording) -> tuple[int, int]:
    """How many visits there are, and how many hot pages."""
    counted = [visit for visit in web.visits.values() if visit.counted]
    if len(counted) < _LEAST_VISITS or not web.seeds:
        raise UserError(f"A replay needs {_LEAST_VISITS} visited URLs, and has {len(counted)}; crawl some more first.")
    hot = {visit.page.document for visit in counted if visit.page and visit.page.hot}
    if not hot:
        raise UserError("No fetched page is relevant, so there is nothing to find; label some, or lower the cut-off.")
    return len(counted), len(hot)


def _topic(project: OpenProject, featuriser: Featuriser) -> TrainingSet:
    entries, topic = examples.every(project.db), project.folder.config.topic()
    if topic.renews_terms:
        # Terms that were drawn from labels would tell the replay of pages that it has yet to fetch.
        topic = dataclasses.replace(topic, drawn_terms=draw_terms(topic, entries))
    given = [(featuriser.example(training.example_text(e)), e.relevant) for e in entries if not e.from_label]
    return TrainingSet(
        examples=[features for features, relevant in given if relevant],
        counter_examples=[features for features, relevant in given if not relevant],
        terms=topic.terms,
        description=topic.description,
        excluded_terms=topic.excluded_terms,
        labelled=[(featuriser.page(training.example_text(e)), e.relevant) for e in entries if e.from_label],
        unlabelled=[],
    )


def _renew_features(project: OpenProject, web: Recording, featuriser: Featuriser, report: Report) -> None:
    """Makes features anew in memory, for pages that were read with another embedding model than this computer's."""
    outdated = [url_id for url_id in evidence.outdated(project.db, featuriser.space) if url_id in web.visits]
    for done, url_id in enumerate(outdated):
        report("Reading the pages again for another model", done, len(outdated))
        visit, links = web.visits[url_id], evidence.links_of(project.db, url_id)
        visit.links = featuriser.links([LinkText(link.url, link.anchor) for link in links])
        if visit.page and (page := pages.get(project.db, url_id)):
            visit.page.features = featuriser.page(training.page_text(project.db, page))


def _measured(strategy: str, trace: Trace, web: Recording, steps: list[int], stop: int, buffer: int) -> StrategyResult:
    # What the seeds no longer lead to is never visited, and counts as coming last.
    missed = sorted({url_id for url_id, visit in web.visits.items() if visit.counted} - set(trace.visited))
    order = trace.visited + missed
    gains = _first_copies(web, order)
    hot = {url_id: url_id in gains and gains[url_id].hot for url_id in order}
    kept = [hot[url_id] for url_id in trace.visited] + [False] * len(missed)
    flushed = [url_id is not None and hot.get(url_id, False) for url_id in trace.flushed] + [False] * len(missed)
    curves = {
        "crawl_and_stop": crawl_and_stop([gains[i].importance if i in gains else 0.0 for i in order]),
        "with_threshold": with_threshold(list(hot.values())),
        "limited_buffer": limited_buffer(kept, flushed, buffer),
    }
    return StrategyResult(
        strategy,
        at_stop={name: round(float(curve[stop - 1]), 4) for name, curve in curves.items()},
        curves={name: curve[np.array(steps) - 1].round(4).tolist() for name, curve in curves.items()},
        seconds=round(max(trace.seconds[:stop], default=0.0), 1),
    )


def _measured_team(mode: str, crawlers: int, order: list[int], sent: int, web: Recording, stop: int) -> PartitionResult:
    every = sorted(url_id for url_id, visit in web.visits.items() if visit.counted)
    visited, early = set(order), set(order[:stop])
    gains = _first_copies(web, [*order, *every])
    importance = {url_id: gains[url_id].importance if url_id in gains else 0.0 for url_id in every}
    bar = sorted(importance.values(), reverse=True)[stop - 1]
    return PartitionResult(
        mode,
        crawlers,
        overlap=round(len(order) / max(len(visited), 1) - 1, 4),
        coverage=round(len(visited) / len(every), 4),
        quality=round(sum(importance[url_id] >= bar for url_id in early) / stop, 4),
        communication=round(sent / max(len(order), 1), 4),
    )


def _first_copies(web: Recording, order: list[int]) -> dict[int, RecordedPage]:
    """Finds the first copy of each text, by URL. Of a set of duplicates, only the one that comes first is a gain."""
    firsts: dict[int, tuple[int, RecordedPage]] = {}
    for url_id in order:
        if page := web.visits[url_id].page:
            firsts.setdefault(page.document, (url_id, page))
    return dict(firsts.values())
