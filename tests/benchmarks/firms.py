"""`link` with no settings on invented firms, beside as many invented people.

    python -m tests.benchmarks.firms [--size N] [--keep DIR]

The firms are linked on all their columns, then on a name and an address alone. Each link is a
whole process.
"""

import argparse
import json
import tempfile
from pathlib import Path

from cutline.synthetic.businesses import businesses
from cutline_app.cli.output import print_table
from tests.benchmarks.splink_race import generate, measure_f1, run_cutline, warm_up

NAME_AND_ADDRESS = ["id", "business_name", "address", "postcode"]


def jobs(folder, size):
    yield "people", *generate(folder, size)
    firms = businesses(size, duplicates=0.1)
    bare = firms.reshaped(lambda table: table.select(NAME_AND_ADDRESS))
    for name, case in (("firms", firms), ("firms, name and address", bare)):
        place = folder / f"{name} {size}"
        case.write(place, ".parquet")
        yield name, place / "businesses.parquet", place / "truth.csv"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1_000_000)
    parser.add_argument("--keep", type=Path, help="keep the records here")
    options = parser.parse_args()
    rows, people = [], None
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        warm_up(folder)
        for name, records, truth in jobs(folder, options.size):
            project = folder / "firms.project"
            done = run_cutline(records, project, None).process
            people = people or done.seconds
            figures = (f"{x:.2f}" for x in (done.seconds, done.seconds / people, done.gigabytes))
            candidates = json.loads(done.out)["candidates"]
            rows.append([name, f"{candidates:,}", *figures, f"{measure_f1(project, truth):.4f}"])
    print_table(["", "candidates", "whole s", "÷ people", "peak GB", "F1"], rows)


if __name__ == "__main__":
    main()
