"""The verb that compares strategies."""

import dataclasses
import datetime

from seekers_gui.cli.terminal import progress_bar, say, show, show_json, show_table
from seekers_gui.cli.verbs import OpenProject, Options, Verbs, add_json, add_list, add_project_verb, count
from seekers_gui.core.corpus.comparison import MEASURES, Comparison
from seekers_gui.core.paths import user_path
from seekers_gui.core.settings import STRATEGIES


def register(verbs: Verbs) -> None:
    parser = add_project_verb(
        verbs,
        "compare",
        _compare,
        "replay strategies over the stored pages, and measure which finds the good ones first",
        "It fetches nothing and changes nothing, so it sees only what the project has fetched.",
    )
    add_list(parser, "--strategies", "NAME", f"of {', '.join(STRATEGIES)} (default: all)")
    parser.add_argument("--stop", type=count, metavar="K", help="measure after K visits (default: twice the corpus)")
    parser.add_argument("--buffer", type=count, metavar="B", help="pages in the buffer (default: the corpus's size)")
    parser.add_argument("--max-pages", type=count, metavar="N", help="replay the first N visits (default: 10000)")
    parser.add_argument("--jobs", type=count, metavar="N", help="replays at once (default: one a core, up to 4)")
    meaning = "also replay the first strategy with N crawlers that share out the sites: firewall, crossover, exchange"
    parser.add_argument("--crawlers", type=count, default=1, metavar="N", help=meaning)
    parser.add_argument("--plot", type=user_path, metavar="FILE.svg", help="also draw the three measures")
    add_json(parser)


def _compare(project: OpenProject, options: Options) -> None:
    from seekers_gui.project.collect import comparisons

    if options.plot:
        comparisons.check_plot_path(options.plot)
    with progress_bar() as report:
        comparison = comparisons.compare(
            project,
            options.strategies or STRATEGIES,
            stop=options.stop or 0,
            buffer=options.buffer or 0,
            most_visits=options.max_pages or comparisons.MOST_VISITS,
            jobs=options.jobs or 0,
            crawlers=options.crawlers,
            report=report,
        )
    if options.json:
        show_json(dataclasses.asdict(comparison))
    else:
        _show(comparison)
    if options.plot:
        comparisons.save_plot(comparison, options.plot)
    say(f"Wrote the plot to {options.plot}." if options.plot else "Add --plot FILE.svg to draw the curves.")


def _show(comparison: Comparison) -> None:
    show(f"{comparison.summary}\n")
    show_table(
        ("strategy", *(title.lower() for title, _ in MEASURES.values()), "buffer at the end", "time"),
        (
            (
                result.strategy,
                *(f"{result.at_stop[measure]:.0%}" for measure in MEASURES),
                f"{result.curves['limited_buffer'][-1]:.0%}",
                datetime.timedelta(seconds=round(result.seconds)),
            )
            for result in comparison.results
        ),
    )
    if comparison.partitions:
        show()
        header = (f"{comparison.partitions[0].crawlers} crawlers", "overlap", "coverage", "quality", "communication")
        show_table(header, ((result.mode, *result.cells) for result in comparison.partitions))
    show("\n".join(["", *comparison.notes]))
