"""Revisits a simulated web on a virtual clock: Seekers' choice beside round-robin and beside knowing every rate.

Run: python benchmarks/freshness.py
"""

import numpy as np

from seekers_gui.frontier import freshness

PAGES, SITES, DAYS = 1000, 50, 365
# Changes a day: hourly, four times a day, daily, weekly, monthly, yearly, never.
RATES = np.array([24, 4, 1, 1 / 7, 1 / 30, 1 / 365, 1e-9])


def simulate(policy, budget, seed, hints):
    """Returns the mean freshness, and the changes caught a fetch. `budget` is a share of the pages a day."""
    world, chance = np.random.default_rng(seed), np.random.default_rng(seed + 1000)
    sites = world.integers(SITES, size=PAGES)
    # Half of a site's pages share its habit.
    rates = np.where(world.random(PAGES) < 0.5, world.choice(RATES, SITES)[sites], world.choice(RATES, PAGES))
    evidence = np.zeros((PAGES, len(freshness.RATES)))
    dated = world.random(PAGES) < hints
    for page in np.flatnonzero(dated):
        evidence[page] = freshness.age_evidence(min(world.exponential(1 / rates[page]), 3650))
    checked, changes_at = np.zeros(PAGES), chance.exponential(1 / rates)
    fresh_days = caught = fetches = 0
    for step in range(1, DAYS * 2 + 1):
        now = step / 2
        fresh_days += np.clip(changes_at - (now - 0.5), 0, 0.5).sum()
        ages = now - checked
        if policy == "round-robin":
            gains = ages
        elif policy == "true rates":
            gains = (-np.expm1(-rates * ages) - rates * ages * np.exp(-rates * ages)) / rates
        else:
            gains = freshness.gain(freshness.beliefs(evidence, sites), ages)
        chosen = np.argsort(-gains, kind="stable")[: round(now * budget * PAGES) - fetches]
        changed = changes_at[chosen] <= now
        since_change = np.minimum(chance.exponential(1 / rates[chosen]), now - changes_at[chosen]) * dated[chosen]
        for page, was_changed, age in zip(chosen, changed, since_change, strict=True):
            evidence[page] += freshness.revisit_evidence(ages[page], was_changed, age)
        checked[chosen], changes_at[chosen] = now, now + chance.exponential(1 / rates[chosen])
        caught, fetches = caught + changed.sum(), fetches + len(chosen)
    return fresh_days / (PAGES * DAYS), caught / fetches


def main():
    print("| Visits a day | Last-Modified | Round-robin | Seekers | True rates | Distance closed |")
    print("|---|---|---|---|---|---|")
    for budget in (0.05, 0.2, 0.5):
        for hints in (0.0, 0.4):
            plain, ours, best = (
                np.mean([simulate(policy, budget, seed, hints) for seed in range(3)], axis=0)
                for policy in ("round-robin", "seekers", "true rates")
            )
            cells = " | ".join(f"{fresh:.3f} ({caught:.2f})" for fresh, caught in (plain, ours, best))
            print(f"| {budget:.0%} | {hints:.0%} | {cells} | {(ours[0] - plain[0]) / (best[0] - plain[0]):.0%} |")


if __name__ == "__main__":
    main()
