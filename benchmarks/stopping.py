"""How well the next thousand fetches are foretold on real crawls, and what the stop rule saves and loses.

Run: python benchmarks/stopping.py [FOLDER] (made by recorded_crawls.py; without it, only made-up yields)
"""

import argparse
import math
import random
import statistics
from pathlib import Path

from recorded_crawls import load

from seekers_gui.core.corpus.forecast import HORIZON, Forecast, forecast

LEAST_YIELDS = (10, 50)
YIELDS = {
    "steady at 2%": lambda _: 0.02,
    "steady at 5%": lambda _: 0.05,
    "steady at 30%": lambda _: 0.3,
    "power 0.7": lambda visit: 0.5 * (1 + visit / 100) ** -0.7,
    "power 1.5": lambda visit: 0.7 * (1 + visit / 150) ** -1.5,
    "exponential": lambda visit: 0.5 * math.exp(-visit / 600),
}


def foretell(flags):
    return forecast(flags, len(flags))


def unchanged_rate(flags):
    """The plain alternative: the last thousand visits again."""
    expected = round(HORIZON * statistics.mean(flags[-HORIZON:]))
    return Forecast(expected, expected, expected, 0, 0)


def trials(crawl):
    """The visits as judged at the time, what the next ones added to the corpus, and how many were truly relevant."""
    stages = [stage["in_corpus"] for stage in crawl["stages"]]
    for flags in stages:
        coming = slice(len(flags), len(flags) + HORIZON)
        if later := next((stage for stage in stages if len(stage) >= coming.stop), None):
            yield flags, sum(later[coming]), sum(crawl["truth"][coming])


def report_forecasts(name, pairs):
    errors = [abs(made.expected - real) for made, real in pairs]
    covered = statistics.mean(made.low <= real <= made.high for made, real in pairs)
    widths = [made.high - made.low for made, _ in pairs]
    bias = statistics.mean(made.expected - real for made, real in pairs)
    interval = f"{covered:8.1%}  {statistics.median(widths):12.0f}" if any(widths) else ""
    print(f"{name:34} {statistics.median(errors):12.0f}  {statistics.mean(errors):10.1f}  {bias:+6.1f}  {interval}")


def report_rule(crawls, least):
    stops = []
    for crawl in crawls:
        stages, truth = [stage["in_corpus"] for stage in crawl["stages"]], crawl["truth"]
        stop = next((len(flags) for flags in stages if foretell(flags).expected < least), len(truth))
        stops.append((stop, stop < len(truth), sum(truth[:stop]) / sum(truth)))
    visits, stopped, kept = zip(*stops, strict=True)
    print(
        f"--min-yield {least}: stops {sum(stopped)} of {len(crawls)} crawls, saves "
        f"{1 - sum(visits) / sum(len(crawl['truth']) for crawl in crawls):.0%} of the visits, and has "
        f"{statistics.mean(kept):.0%} of the relevant pages (lowest {min(kept):.0%})"
    )


def report_made_up():
    print("Median forecast over the mean truth, and coverage, after 200, 500 and 2,000 visits")
    chance = random.Random(1)
    for name, rate in YIELDS.items():
        crawls, cells = [[chance.random() < rate(visit) for visit in range(3000)] for _ in range(200)], []
        for visits in (200, 500, 2000):
            pairs = [(foretell(flags[:visits]), sum(flags[visits : visits + HORIZON])) for flags in crawls]
            ratio = statistics.median(made.expected for made, _ in pairs) / statistics.mean(real for _, real in pairs)
            cells.append(f"{ratio:.2f}, {statistics.mean(made.low <= real <= made.high for made, real in pairs):4.0%}")
        print(f"{name:14}", *cells, sep="   ")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    folder = parser.parse_args().folder
    report_made_up()
    if not folder:
        return
    crawls = load(folder)
    cases = [case for crawl in crawls for case in trials(crawl)]
    print(f"{len(cases)} forecasts in {len(crawls)} crawls")
    print(f"{'':34} median error  mean error    bias  coverage  median width")
    report_forecasts("Forecast, against the corpus", [(foretell(flags), added) for flags, added, _ in cases])
    report_forecasts(
        "Unchanged rate, against the corpus", [(unchanged_rate(flags), added) for flags, added, _ in cases]
    )
    report_forecasts("Forecast, against the true labels", [(foretell(flags), true) for flags, _, true in cases])
    for least in LEAST_YIELDS:
        report_rule(crawls, least)


if __name__ == "__main__":
    main()
