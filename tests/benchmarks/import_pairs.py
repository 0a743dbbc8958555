"""`cutline import pairs` on a folder of Parquet parts laid out as Splink's predictions.

    python -m tests.benchmarks.import_pairs [--pairs N]

There is a record for every ten pairs, with six fields on each side and six gammas. The import is
timed as a whole process, with the records rebuilt from the pairs and with them given.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from cutline.engine.scoring.pairs import probability
from cutline.synthetic.workload import workload
from cutline_app.cli.output import print_table
from tests.benchmarks.processes import CUTLINE, timed

PART = 1_000_000


def write_predictions(folder, people, pairs):
    """Each record is paired with ten others, and the pairs come in no order."""
    rng, size = np.random.default_rng(0), len(people)
    steps = 1 + rng.choice(size // 2 - 1, 10, replace=False)
    order = rng.permutation(10 * size)[:pairs]
    folder.mkdir()
    for start in range(0, len(order), PART):
        left, step = np.divmod(order[start : start + PART], 10)
        sides = {"l": people.take(left), "r": people.take((left + steps[step]) % size)}
        weight = rng.normal(0, 8, len(left))
        columns = {"match_weight": weight, "match_probability": probability(weight)}
        for name in people.column_names:
            columns |= {f"{name}_{side}": table[name] for side, table in sides.items()}
            if name != "unique_id":
                columns[f"gamma_{name}"] = rng.integers(-1, 3, len(left), np.int32)
        pq.write_table(pa.table(columns), folder / f"part-{start // PART}.parquet")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=10_000_000)
    pairs = parser.parse_args().pairs
    people = workload(pairs // 10).table.rename_columns({"id": "unique_id"}).combine_chunks()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        pq.write_table(people, folder / "people.parquet")
        write_predictions(folder / "predictions", people, pairs)
        rows = []
        for case, more in (("rebuilt", ()), ("given", ("--records", folder / "people.parquet"))):
            done = timed(*CUTLINE, "import", folder / case, "pairs", folder / "predictions", *more)
            rows.append((case, f"{done.seconds:.1f}", f"{done.gigabytes:.2f}", done.out.strip()))
    print_table(("records", "whole s", "peak GB", "result"), rows)


if __name__ == "__main__":
    main()
