"""How often a sample's 95% intervals hold the truth, with reviewers simulated from that truth.

Each data set is linked with no settings, and tried again under two deliberately bad models.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from cutline.governance.identity import Identity
from cutline.project import Project
from cutline.quality.lost import lost_matches, lost_share
from cutline.quality.sampling import frame_of
from cutline.quality.truth import links_within, pairs_sharing
from cutline.synthetic.cases import CASES
from tests.benchmarks.accuracy import PUBLIC, public_set
from tests.support.sampling import Population

THRESHOLDS = (-5, -2, 0, 3, 6, 10, 20)


def data_sets(folder, size):
    """Each set's name, records and true entities."""
    for name in PUBLIC if folder else ():
        yield name, *public_set(folder, name)
    for name, case in CASES.items():
        made = case(size, 0)
        yield name, made.records(), made.entities


def spoilt(project, run):
    """The run, then an overconfident model, then one that misjudges whole agreement patterns."""
    yield "fitted", run
    random, pairs = np.random.default_rng(0), run.pairs
    errors = sum(random.normal(0, 3, 64)[gamma] for gamma in pairs.gammas.values())
    for name, weight in (("bold", 2 * pairs.weight + 12), ("wrong", pairs.weight / 2 + errors)):
        changed = replace(pairs, weight=weight).sorted()
        yield name, project.runs.adopt(run.records, run.model, changed, method=name)


def report(name, population, options):
    half = options.labels // 2
    plans = {
        "whole": {"size": options.labels},
        "a fifth": {"size": options.labels // 5},
        "half done": {"size": options.labels, "finished": 0.5},
        "two waves": {"size": half, "further": half},
        "skips": {"size": options.labels, "hesitant": 0.2},
    }
    results = [
        population.coverage(population.samples(options.samples, **plan), THRESHOLDS)
        for plan in plans.values()
    ]
    worst = [covered.min() for covered, _ in results]
    precision, recall = 100 * results[0][1][:2, THRESHOLDS.index(0)]
    lowest = "  ".join(f"{plan} {share:6.1%}" for plan, share in zip(plans, worst, strict=True))
    print(f"{name:32} {lowest}   ± {precision:.2f} precision, ± {recall:.2f} recall at 0 bits")
    return min(worst)


def report_overall(project, population, entities):
    """Overall recall at 0 bits also rests on the estimate of what was never kept."""
    run = project.runs.current
    share = lost_share(run)
    matches = pairs_sharing(entities, run.records, links_within(run))
    true = population.is_match[population.frame.weight >= 0].sum() / max(matches, 1)
    found = [
        replace(figures, lost=lost_matches(run, share, figures.evidence)).assess(0).recall_overall
        for figures in map(population.figures, population.samples(50, 1000))
    ]
    found = [rate for rate in found if rate.defined]
    if matches and found:
        error = 100 * max(abs(rate.estimate - true) for rate in found)
        held = np.mean([rate.low - 1e-9 <= true <= rate.high + 1e-9 for rate in found])
        print(f"  overall recall {true:.1%}: {found[0]}; worst error {error:.1f}, held {held:.0%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder of public sets")
    parser.add_argument("--only", nargs="+", help="names of sets")
    parser.add_argument("--size", type=int, default=5000, help="records in each generated set")
    parser.add_argument("--samples", type=int, default=400)
    parser.add_argument("--labels", type=int, default=1000)
    options, lowest = parser.parse_args(), 1.0
    print(f"The lowest coverage of precision, recall, F1 and MCC at {THRESHOLDS} bits")
    for name, records, entities in data_sets(options.data, options.size):
        if options.only and name not in options.only:
            continue
        with (
            tempfile.TemporaryDirectory() as folder,
            Project.create(Path(folder) / name, Identity.generate("Benchmark")) as project,
        ):
            fitted = project.runs.link(records, one_to_one=len(records.sources) > 1).run
            for model, run in spoilt(project, fitted) if len(fitted.pairs) else ():
                is_match = entities[run.pairs.left] == entities[run.pairs.right]
                population = Population(frame_of(run), is_match)
                lowest = min(lowest, report(f"{name}, {model}", population, options))
                if run is fitted:
                    report_overall(project, population, entities)
    print(f"Lowest of all: {lowest:.1%}")


if __name__ == "__main__":
    main()
