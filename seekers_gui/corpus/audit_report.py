"""Brings an audit's coders together into one verdict a page, and its verdicts into findings."""

import itertools
from collections.abc import Mapping

from seekers_gui.core.audits import Agreement, Audit, AuditReport, Disagreement, Stratum, Tally
from seekers_gui.corpus import estimates
from seekers_gui.store import audits
from seekers_gui.store.database import Database


def report_of(db: Database, audit: Audit) -> AuditReport:
    with db.reading():
        items, strata = audits.items(db, audit.number), audits.strata(db, audit.number)
        codes, settled = audits.codes(db, audit.number), audits.settlements(db, audit.number)
    verdicts, disagreements = {}, []
    for item in items:
        given = {coder: own[item.place] for coder, own in codes.items() if item.place in own}
        if given:
            verdicts[item.place] = next(iter(given.values()))
        if len(set(given.values())) > 1:
            disagreements.append(Disagreement(item, given, settled.get(item.place)))
            verdicts[item.place] = settled.get(item.place, verdicts[item.place])
    uncoded = len(items) - len(verdicts)
    return AuditReport(
        audit=audit,
        items=len(items),
        uncoded=uncoded,
        coders={coder: len(own) for coder, own in codes.items()},
        findings=None if uncoded else estimates.findings(_tallies(audit, strata, verdicts)),
        agreements=_agreements(codes),
        disagreements=disagreements,
    )


def _tallies(audit: Audit, strata: Mapping[int, str], verdicts: Mapping[int, bool]) -> list[Tally]:
    tallies = []
    for stratum in Stratum:
        sampled = [verdict for place, verdict in verdicts.items() if strata[place] == stratum]
        tallies.append(Tally(stratum, audit.strata[stratum], len(sampled), sum(sampled)))
    return tallies


def _agreements(codes: Mapping[str, Mapping[int, bool]]) -> list[Agreement]:
    """From what each coder said, whatever was settled later."""
    agreements = []
    for one, other in itertools.combinations(codes, 2):
        if pairs := [(verdict, codes[other][place]) for place, verdict in codes[one].items() if place in codes[other]]:
            agreed = sum(first == second for first, second in pairs)
            agreements.append(Agreement((one, other), len(pairs), agreed, estimates.kappa(pairs)))
    return agreements
