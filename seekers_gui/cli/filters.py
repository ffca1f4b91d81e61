"""The flags that choose pages."""

import argparse
import math
from datetime import date

from seekers_gui.cli.verbs import Options
from seekers_gui.core.errors import UserError
from seekers_gui.core.filters import DAY_SECONDS, PageFilter, start_of


def add_filters(parser: argparse.ArgumentParser) -> "argparse._ArgumentGroup":
    group = parser.add_argument_group("filters")
    group.add_argument("--min-score", type=_score, metavar="S", help="only pages that score this or more")
    group.add_argument("--max-score", type=_score, metavar="S", help="only pages that score this or less")
    group.add_argument("--label", choices=("relevant", "irrelevant", "any", "none"), help="only pages with this label")
    group.add_argument("--site", default="", metavar="DOMAIN", help="only this site, with its subdomains")
    group.add_argument("--language", default="", metavar="CODE", help="only this language, such as de")
    group.add_argument("--since", type=_day, metavar="DATE", help="only pages fetched on this day (UTC) or later")
    group.add_argument("--until", type=_day, metavar="DATE", help="only pages fetched on this day (UTC) or earlier")
    return group


def filter_of(options: Options, *, corpus: bool, search: str) -> PageFilter:
    from seekers_gui.core.typed_filters import typed_language, typed_site

    if options.min_score is not None and options.max_score is not None and options.min_score > options.max_score:
        raise UserError("--min-score is above --max-score, so no page can match; swap them.")
    if options.since and options.until and options.since > options.until:
        raise UserError("--since is later than --until, so no page can match; swap them.")
    return PageFilter(
        corpus=corpus,
        label=options.label,
        min_score=options.min_score,
        max_score=options.max_score,
        site=typed_site(options.site),
        language=typed_language(options.language),
        fetched_from=start_of(options.since) if options.since else None,
        fetched_before=start_of(options.until) + DAY_SECONDS if options.until else None,
        search=search,
    )


def _score(text: str) -> float:
    try:
        score = float(text.replace(",", "."))
    except ValueError:
        score = math.nan
    if not 0 <= score <= 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a score from 0 to 1, such as 0.8")
    return score


def _day(text: str) -> date:
    try:
        day = date.fromisoformat(text.strip())
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a date such as 2026-03-31") from None
    # Windows has no times before 1970 or after 3000, and no page was fetched then.
    return min(max(day, date(1970, 1, 2)), date(2999, 1, 1))
