"""Splink's side of the race, as a process of its own: `python splink_side.py JOB.json`.

It uses DuckDB on every core, keeps no column that it need not, and skips its checks of the model.
"""

import json
import sys
import time
from pathlib import Path

import duckdb
from splink import DuckDBAPI, Linker


def train(linker, plan):
    training = linker.training
    training.estimate_probability_two_random_records_match(plan["certain"], plan["recall"])
    training.estimate_u_using_random_sampling(max_pairs=plan["u_pairs"], seed=1)
    for rule in plan["em"]:
        training.estimate_parameters_using_expectation_maximisation(
            rule, estimate_without_term_frequencies=True
        )


def main(job):
    connection = duckdb.connect(config={"preserve_insertion_order": False})
    connection.execute("SET enable_progress_bar = false")
    connection.execute(f"CREATE TABLE people AS SELECT {job['select']} FROM read_parquet(?)",
                       [job["records"]])  # fmt: skip
    records = DuckDBAPI(connection).register("people")
    linker = Linker(records, job["model"], log_level="ERROR", validate_settings=False)
    if job["training"]:
        train(linker, job["training"])
    start = time.perf_counter()
    predictions = linker.inference.predict(threshold_match_weight=job["floor"])
    seconds = time.perf_counter() - start
    predictions.to_parquet(job["out"], overwrite=True)
    print(json.dumps({"score": seconds}))


if __name__ == "__main__":
    main(json.loads(Path(sys.argv[1]).read_text()))
