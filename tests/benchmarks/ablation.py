"""What each part of the fit is worth: the F1 of each job with that part left out.

python -m tests.benchmarks.ablation FOLDER ... [--only NAME ...] [--without PART ...]

The folders are those of `accuracy`.
"""

import argparse
from pathlib import Path

from cutline.engine.entities.grouping import find_entities
from cutline.engine.estimation.fit import Estimator
from cutline.spec.draft import draft_spec
from cutline.spec.priors import Priors
from cutline.synthetic.cases import CASES
from tests.benchmarks.accuracy import find_jobs, generated_job
from tests.support.engine import pair_counts

WITHOUT = {
    "nothing": {},
    "all": {"classic_em": True},
    "refine": {"refine": False},
    "lookalikes": {"lookalikes": False},
    "sharpness": {"priors": Priors(sharpness=1)},
    **{
        name: {"priors": Priors(**{name: 0})}
        for name in ("twins", "branches", "unfound", "joined", "slips")
    },
}


def f1(job, spec):
    fitted = Estimator(job.records, spec).run()
    model = fitted.scorer.model
    entities = find_entities(job.records, model, fitted.scored.pairs, model.suggested)
    both, found, true = pair_counts(job.records, entities.labels, job.truth)
    return 2 * both / (found + true)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--only", nargs="*")
    parser.add_argument("--without", nargs="*", choices=WITHOUT, default=list(WITHOUT))
    options = parser.parse_args()
    jobs = {name: job for folder in options.folders for name, job in find_jobs(folder).items()}
    print(f"{'without':<18}", *(f"{part:>10}" for part in options.without))
    for name in options.only or jobs:
        job = generated_job(name, 10_000, 1) if name in CASES else jobs[name]()
        draft = draft_spec(job.records, one_to_one=job.one_to_one)
        scores = (f1(job, draft.model_copy(update=WITHOUT[part])) for part in options.without)
        print(f"{name:<18}", *(f"{score:>10.3f}" for score in scores), flush=True)


if __name__ == "__main__":
    main()
