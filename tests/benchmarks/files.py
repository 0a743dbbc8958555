"""Time reading, cleaning, profiling and writing: `python -m tests.benchmarks.files [--size N]`."""

import argparse
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa

from cutline.records import text
from cutline.records.clean import clean
from cutline.records.fields import Field
from cutline.records.profile import profile
from cutline.records.read import read_records, read_table
from cutline.records.write import write_table
from cutline.synthetic.people import people

KINDS = {"surname": "name", "dob": "date", "postcode": "postcode", "email": "email"}


@contextmanager
def timed(what):
    start = time.perf_counter()
    yield
    print(f"{what:<44}{time.perf_counter() - start:7.2f} s")


def time_records(folder, size):
    table = people(size).table
    for suffix in (".csv", ".parquet"):
        write_table(table, folder / f"people{suffix}")
        with timed(f"read {size:,} records, {suffix}"):
            records = read_records([folder / f"people{suffix}"])
    for name, kind in KINDS.items():
        field, values = Field(name=name, kind=kind), text.flat(records.table[name].unique())
        with timed(f"clean {len(values):,} distinct values, {kind}"):
            clean(values, field)
        with timed(f"profile {name}"):
            profile(records.table[name], field)


def time_pairs(folder, size):
    rng = np.random.default_rng(0)
    ids = {
        side: pa.array(rng.integers(size, size=size)).cast(pa.string()) for side in ("id_l", "id_r")
    }
    gammas = {f"gamma_{n}": rng.integers(-1, 4, size, np.int8) for n in range(6)}
    table = pa.table(ids | {"match_weight": rng.normal(0, 10, size)} | gammas)
    for suffix in (".csv", ".parquet", ".jsonl"):
        with timed(f"write {size:,} pairs, {suffix}"):
            write_table(table, folder / f"pairs{suffix}")
    for suffix in (".csv", ".parquet"):
        with timed(f"read {size:,} pairs, {suffix}"):
            read_table(folder / f"pairs{suffix}", keep_numbers=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1_000_000, help="records; ten pairs for each")
    size = parser.parse_args().size
    with tempfile.TemporaryDirectory() as scratch:
        time_records(Path(scratch), size)
        time_pairs(Path(scratch), 10 * size)
