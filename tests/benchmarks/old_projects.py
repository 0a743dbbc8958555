"""Whether today's code opens, verifies, rebuilds and releases again what an earlier version made.

python -m tests.benchmarks.old_projects DATA CHECKOUT [--keep FOLDER] [--only NAME ...]

DATA holds a folder for each job, as for `accuracy`. CHECKOUT is the earlier version's source. Its
projects, each with a simulated review, are made once in `--keep`; only copies of them are opened.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from tests.benchmarks.processes import CUTLINE

TODAY = Path(__file__).parents[2]
RELEASED = ("links", "entities", "records")


class CommandFailed(Exception):
    pass


@dataclass(frozen=True)
class Version:
    """The command line of one checkout, at work in one folder."""

    source: Path
    folder: Path

    def __call__(self, *arguments, user="owner"):
        paths = os.pathsep.join(str(self.source / part) for part in ("core", "app", "resources"))
        environment = os.environ | {
            "PYTHONPATH": paths,
            "CUTLINE_HOME": str(self.folder / user),
            "CUTLINE_PASSPHRASE": "a passphrase for tests",
        }
        command = [*CUTLINE, *map(str, arguments)]
        done = subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, text=True
        )
        if done.returncode:
            raise CommandFailed(f"{arguments[0]}: {done.stderr.strip().splitlines()[-1:]}")
        return done.stdout


def answer(queue, truth):
    entity = pd.read_csv(truth, dtype=str).set_index(["source", "id"])["entity"]
    asked = pd.read_csv(queue, dtype=str, usecols=["source_l", "id_l", "source_r", "id_r"])
    left, right = (
        entity[pd.MultiIndex.from_frame(asked[[f"source_{side}", f"id_{side}"]])].to_numpy()
        for side in "lr"
    )
    asked["decision"] = ["match" if same else "non-match" for same in left == right]
    asked.to_csv(queue, index=False)


def make(old, job):
    limit = ["--one-to-one"] if (job / "one-to-one").exists() else []
    old("link", *sorted(job.glob("*.parquet")), "--project", "project", "--id", "id", *limit)
    old("export", "project", "pairs", "--out", "pairs.parquet")
    if len(pd.read_parquet(old.folder / "pairs.parquet")):
        old("sample", "project", "--size", 200, "--seed", 1)
        old("export", "project", "queue", "--out", "queue.csv")
        answer(old.folder / "queue.csv", job / "truth.csv.gz")
        old("import", "project", "decisions", "queue.csv", "--reviewer", "Simulated")
    key = max(old("whoami", "--name", "Approver", user="approver").split(), key=len)
    old("grant", "project", key, "--name", "Approver", "--role", "approver")
    old("propose", "project", "--accept", 0, "--reject", -3, "--reason", "A test")
    old("approve", "project", "--reason", "A test", "--acknowledge", user="approver")
    for what in RELEASED:
        old("export", "project", what, "--out", f"{what}.csv")


def check(new):
    new("verify", "project")
    new("status", "project")
    answers = [new("rederive", "project", "--file", f"{what}.csv") for what in RELEASED]
    for what in RELEASED:
        new("export", "project", what, "--out", "again.csv", "--overwrite")
        if (new.folder / "again.csv").read_bytes() != (new.folder / f"{what}.csv").read_bytes():
            raise CommandFailed(f"the {what} differ from those of the earlier version")
    new("rederive", "project")
    new("verify", "project")
    scored = "the same" if all("were scored again" in each for each in answers) else "OTHER"
    return f"verifies, rebuilds and releases the same files; scoring again gives {scored} weights"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--keep", type=Path, help="where the earlier version's projects are kept")
    parser.add_argument("--only", nargs="*")
    options, failures = parser.parse_args(), 0
    jobs = sorted(path.parent.absolute() for path in options.data.glob("*/truth.csv.gz"))
    with tempfile.TemporaryDirectory() as scratch:
        for job in (job for job in jobs if not options.only or job.name in options.only):
            kept = (options.keep or Path(scratch) / "old").absolute() / job.name
            try:
                if not (kept / f"{RELEASED[-1]}.csv").exists():
                    shutil.rmtree(kept, ignore_errors=True)
                    kept.mkdir(parents=True)
                    make(Version(options.checkout.absolute(), kept), job)
            except CommandFailed as failure:
                print(f"{job.name:<14} the earlier version failed at {failure}", flush=True)
                continue
            try:
                outcome = check(Version(TODAY, shutil.copytree(kept, Path(scratch) / job.name)))
            except CommandFailed as failure:
                outcome, failures = f"FAILED at {failure}", failures + 1
            print(f"{job.name:<14} {outcome}", flush=True)
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
