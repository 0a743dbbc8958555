"""Pairwise F1 of the entities that `link` gives with no settings, at its suggested threshold.

python -m tests.benchmarks.accuracy [--data DIR] [--size N] [--only NAME ...]
"""

import argparse
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from cutline.records.read import read_records
from cutline.synthetic.cases import CASES
from tests.support.engine import link_unaided, pair_counts

PUBLIC = {
    "historical_50k": ["historical_50k.parquet"],
    "fake_1000": ["fake_1000.csv"],
    "febrl3": ["febrl3.csv"],
    "febrl4": ["febrl4a.csv", "febrl4b.csv"],
    "transactions": ["transactions_origin.parquet", "transactions_destination.parquet"],
}


def public_set(folder, name):
    """The records of a public set, and the true entity of each."""
    records = read_records([folder / file for file in PUBLIC[name]], "id")
    as_text = csv.ConvertOptions(column_types={"id": pa.string()})
    truth = csv.read_csv(folder / f"{name}.truth.csv", convert_options=as_text)
    entities = np.empty(len(records), np.int64)
    numbers = records.find(truth["source"].combine_chunks(), truth["id"].combine_chunks())
    entities[numbers] = truth["entity"]
    return records, entities


def measure(records, truth):
    outcome, entities = link_unaided(records)
    pairs = outcome.pairs
    both, found, true = pair_counts(records, entities.labels, truth)
    lost = true - int((truth[pairs.left] == truth[pairs.right]).sum())
    f1 = 2 * both / (found + true) if found + true else 1.0
    return (
        f"{len(records):>9,} {true:>8,} {found - both:>7,} {true - both:>7,} {f1:>7.4f} "
        f"{outcome.candidates:>12,} {lost:>7,} {outcome.lost:>9,.0f}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder of public sets")
    parser.add_argument("--size", type=int, default=20_000, help="records in a synthetic case")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", nargs="*")
    options = parser.parse_args()
    print(f"{'set':<18}   records     true   false  missed      F1   candidates    lost estimated")
    for name in options.only or [*(PUBLIC if options.data else ()), *CASES]:
        if name in PUBLIC:
            records, truth = public_set(options.data, name)
        else:
            case = CASES[name](options.size, options.seed)
            records, truth = case.records(), np.asarray(case.entities)
        print(f"{name:<18} {measure(records, truth)}", flush=True)


if __name__ == "__main__":
    main()
