"""How often the stated 95% intervals hold the truth, with reviewers simulated from that truth.

python -m tests.benchmarks.coverage FOLDER ... [--part released search curves] [--cache DIR]

The folders are those of `accuracy`. Each set is linked with no settings, once if there is a cache.

released  the result's precision and recall from a sample, with slips and wrong decisions
search    overall recall from a clerical search, also under blocking that loses half the matches
curves    the pairs' rates at several thresholds, also under two deliberately bad models
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from cutline.engine.scoring.pairs import pair_keys
from cutline.governance.identity import Identity
from cutline.project import Project
from cutline.quality.baselines import overruled
from cutline.quality.sampling import frame_of
from cutline.review.state import UNDECIDED
from cutline.runs.run import Run
from tests.benchmarks.accuracy import find_jobs
from tests.support.sampling import Population
from tests.support.simulation import Rankings, Simulation

THRESHOLDS = (-5, -2, 0, 3, 6, 10, 20)
SLIP, FURTHER, BAND = 0.03, 150, 3.0


class Score:
    """Coverage and half-widths of some rates, and the verdicts that they took."""

    def __init__(self, *rates):
        self._found, self._verdicts = {rate: [] for rate in rates}, []

    def add(self, stated, true, verdicts):
        self._verdicts.append(verdicts)
        for name, found in self._found.items():
            if (rate := getattr(stated, name)).defined and not np.isnan(true[name]):
                held = rate.low - 1e-9 <= true[name] <= rate.high + 1e-9
                found.append((held, (rate.high - rate.low) / 2, rate.estimate - true[name]))

    def __str__(self):
        means = {
            name: 100 * np.mean(found or [[np.nan] * 3], 0) for name, found in self._found.items()
        }
        rates = (
            f"{name} held {h:3.0f}% ± {w:4.1f} bias {b:+5.1f}" for name, (h, w, b) in means.items()
        )
        return f"{'   '.join(rates)}   at most {max(self._verdicts):,} verdicts"


def verdicts_in(said):
    return (np.stack([said.first, said.second, said.ruling]) != UNDECIDED).sum()


def with_pairs(project, run, pairs):
    parts = {"records": run.records, "pairs": pairs}
    return Run(
        project.store.artifacts, lambda: project.runs.extracts, run.event, run.model_event, **parts
    )


def released(project, run, truth, options):
    plain, random = Simulation(run, truth), np.random.default_rng(0)
    wrong = plain.wrong_decisions(random)
    band = run.pairs.take(slice(*(run.pairs.first_at(run.suggested + b) for b in (-BAND, BAND))))
    band = pair_keys(band.left, band.right)
    cases = {
        "no slips": (plain, 0.0, None),
        "3% slips": (plain, SLIP, None),
        "wrong before": (replace(plain, before=overruled(plain.before, *wrong)), 0.0, None),
        "wrong after": (plain, 0.0, wrong),
        "band after": (plain, 0.0, (band, plain.says(band, random, SLIP))),
    }
    for name, (simulation, slip, later) in cases.items():
        if options.cases and name not in options.cases:
            continue
        scores = {name: Score("precision", "recall")}
        wave = simulation.first_wave(options.labels)
        for seed in range(options.samples):
            random, sample, result = np.random.default_rng(seed), None, None
            for title in (name, "  and a wave") if later or options.waves else (name,):
                drawn = wave if sample is None else simulation.further_wave(sample, result, FURTHER)
                sample = simulation.reviewed(drawn, random, slip, sample)
                result = simulation.result(simulation.known(sample), later)
                verdicts = verdicts_in(sample.opinions)
                score = scores.setdefault(title, Score("precision", "recall"))
                score.add(simulation.assess(sample, result), plain.true_rates(result), verdicts)
        yield from scores.items()


def search(project, run, truth, options):
    block = np.random.default_rng(0).integers(2, size=len(truth))
    halved = run.pairs.take(np.flatnonzero(block[run.pairs.left] == block[run.pairs.right]))
    rankings = Rankings(run, truth)
    cases = {
        "search": (run, 0.0),
        "half lost": (with_pairs(project, run, halved), 0.0),
        "3% slips": (run, SLIP),
    }
    for name, (tried, slip) in cases.items():
        simulation, score = Simulation(tried, truth), Score("recall_overall")
        for done in simulation.searches(options.samples, options.records, rankings, slip):
            result, stated = simulation.assess_search(done)
            once = np.unique(done.keys, return_index=True)[1]
            score.add(stated, simulation.true_rates(result), verdicts_in(done.opinions.take(once)))
        yield name, score


def curves(project, run, truth, options):
    random, pairs, half = np.random.default_rng(0), run.pairs, options.labels // 2
    errors = sum(random.normal(0, 3, 64)[gamma] for gamma in pairs.gammas.values())
    weights = {
        "fitted": pairs.weight,
        "bold": 2 * pairs.weight + 12,
        "wrong": pairs.weight / 2 + errors,
    }
    plans = {
        "whole": {"size": options.labels},
        "a fifth": {"size": options.labels // 5},
        "half done": {"size": options.labels, "finished": 0.5},
        "two waves": {"size": half, "further": half},
        "skips": {"size": options.labels, "hesitant": 0.2},
    }
    for name, weight in weights.items():
        tried = with_pairs(project, run, replace(pairs, weight=weight).sorted())
        population = Population(
            frame_of(tried), truth[tried.pairs.left] == truth[tried.pairs.right]
        )
        found = {
            plan: population.coverage(population.samples(options.samples, **how), THRESHOLDS)[0]
            for plan, how in plans.items()
        }
        yield f"{name} model", "  ".join(f"{plan} {held.min():.0%}" for plan, held in found.items())


PARTS = {part.__name__: part for part in (released, search, curves)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--only", nargs="+", help="names of sets")
    parser.add_argument("--part", nargs="+", choices=PARTS, default=["released", "search"])
    parser.add_argument("--cache", type=Path, help="keep the linked projects here")
    parser.add_argument("--samples", type=int, default=200)
    parser.add_argument("--labels", type=int, default=1000)
    parser.add_argument("--records", type=int, default=300)
    parser.add_argument("--cases", nargs="+", help="only these cases of `released`")
    parser.add_argument("--waves", action="store_true", help="a further wave in every case")
    options = parser.parse_args()
    jobs = {name: job for folder in options.folders for name, job in find_jobs(folder).items()}
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.only or jobs:
            job, folder = jobs[name](), (options.cache or Path(scratch)) / name
            start = Project.open if folder.exists() else Project.create
            with start(folder, Identity.generate("Benchmark")) as project:
                runs = project.runs
                run = runs.current or runs.link(job.records, one_to_one=job.one_to_one).run
                for part in options.part:
                    if len(run.pairs) or part == "search":
                        for case, score in PARTS[part](project, run, job.truth, options):
                            print(f"{name:<15} {case:<13} {score}", flush=True)


if __name__ == "__main__":
    main()
