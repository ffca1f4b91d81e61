"""How often an audit's 95% intervals hold the truth, when a coder who knows the true labels audits real crawls.

Run: python benchmarks/audit_coverage.py FOLDER (made by recorded_crawls.py)
"""

import argparse
import functools
import random
import statistics
from pathlib import Path

from recorded_crawls import STEP, load

from seekers_gui.core.corpus.audits import Stratum, Tally
from seekers_gui.corpus import estimates

VISITS = (500, 1500, 3000)
SIZES = (50, 100, 200, 400)
FIGURES = ("precision", "left_out", "recall")

findings = functools.cache(estimates.findings)


def corpora(crawls):
    """The true labels of each stratum's pages, at a few stages of each crawl."""
    for crawl in crawls:
        for stage in (crawl["stages"][at // STEP - 1] for at in VISITS if at // STEP <= len(crawl["stages"])):
            pages = [page for page in zip(*stage.values(), crawl["truth"], strict=False) if page[0] is not None]
            pages.sort(key=lambda page: -page[0])
            corpus, left_out = ([true for _, kept, true in pages if kept == side] for side in (1, 0))
            if corpus:
                yield estimates.stratify(corpus, left_out)


def truths(strata):
    kept, missed = sum(strata[Stratum.CORPUS]), sum(strata[Stratum.NEAR]) + sum(strata[Stratum.FAR])
    return {"precision": kept / len(strata[Stratum.CORPUS]), "left_out": missed, "recall": kept / max(kept + missed, 1)}


def audit(strata, size, chance):
    sample = estimates.draw(strata, size, chance)
    codes = {stratum: [true for drawn, true in sample if drawn == stratum] for stratum in strata}
    return findings(tuple(Tally(s, len(strata[s]), len(codes[s]), sum(codes[s])) for s in strata))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--audits", type=int, default=200, help="of each corpus at each size")
    options = parser.parse_args()
    chance, cases = random.Random(0), list(corpora(load(options.folder)))
    print(f"{len(cases)} corpora, {options.audits} audits of each at each size")
    print("sample  figure     coverage  lowest corpus  median width  mean error")
    for size in SIZES:
        audits = [(truths(strata), [audit(strata, size, chance) for _ in range(options.audits)]) for strata in cases]
        for figure in FIGURES:
            coverages, widths, errors = [], [], []
            for truth, found in audits:
                # A corpus that fits into the sample has an exact precision, which would flatter the coverage.
                given = [one for one in (getattr(one, figure) for one in found) if one and one.low < one.high]
                if given:
                    coverages.append(statistics.mean(one.low <= truth[figure] <= one.high for one in given))
                    widths += [one.high - one.low for one in given]
                    errors += [one.value - truth[figure] for one in given]
            print(
                f"{size:6}  {figure:9}  {statistics.mean(coverages):8.1%}  {min(coverages):13.1%}"
                f"  {statistics.median(widths):12.3f}  {statistics.mean(errors):+10.3f}"
            )


if __name__ == "__main__":
    main()
