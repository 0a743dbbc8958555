"""Look-up beside Splink's matching of new records, both with the register already open.

    python -m tests.benchmarks.lookup [--size N] [--queries N] [--batch N]

Records are held out of the workload, and looked up one at a time and then as one file. The two
share the race's wide model, so they should find the same best weights. Cutline is also timed with
no settings. Splink uses `predict_between` on DuckDB, with its term frequencies worked out before.
"""

import argparse
import json
import tempfile
import time
from functools import partial
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from splink import DuckDBAPI, Linker

from cutline.project import Project
from cutline.synthetic.workload import workload
from cutline_app.cli.output import print_table
from tests.benchmarks import splink_models
from tests.benchmarks.splink_race import FLOOR, run_cutline

HEADER = ("", "open s", "median ms", "95% ms", "file s")


def clocked(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def measure(opening, new, queries):
    """The cells of a row, and the best weight of each single query."""
    opened, (one, many) = clocked(opening)
    rows = new.slice(0, queries).to_pylist()
    one(rows[0])
    seconds, best = zip(*(clocked(partial(one, row)) for row in rows), strict=True)
    figures = (opened, *np.percentile(seconds, [50, 95]) * 1000, clocked(lambda: many(new))[0])
    return figures, np.array(best, float)


def open_cutline(project):
    lookup = project.lookup()

    def one(row):
        found = lookup.find({name: value for name, value in row.items() if name != "id"})
        return found.table["match_weight"][0].as_py()

    return one, lookup.find


def open_splink(records, settings, schema):
    connection = duckdb.connect(config={"preserve_insertion_order": False})
    connection.execute("SET enable_progress_bar = false")
    connection.execute("CREATE TABLE people AS SELECT * FROM read_parquet(?)", [str(records)])
    api = DuckDBAPI(connection)
    register = api.register("people")
    linker = Linker(register, settings, log_level="ERROR", validate_settings=False)
    levels = (level for each in settings["comparisons"] for level in each["comparison_levels"])
    for column in {level.get("tf_adjustment_column") for level in levels} - {None}:
        linker.table_management.compute_tf_table(column)

    def many(table):
        found = linker.inference.predict_between(
            register, api.register(table), threshold_match_weight=FLOOR
        )
        return found.as_record_list()

    def one(row):
        found = many(pa.Table.from_pylist([row], schema))
        return max((pair["match_weight"] for pair in found), default=None)

    return one, many


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--size", type=int, default=1_000_000, help="records in the register")
    parser.add_argument("--queries", type=int, default=100, help="looked up one at a time")
    parser.add_argument("--batch", type=int, default=10_000, help="looked up as one file")
    options = parser.parse_args()
    table = workload(options.size + options.batch).table
    new, settings = table.slice(options.size), splink_models.wide(options.size, False).settings
    results = {}
    with tempfile.TemporaryDirectory() as scratch:
        records, model, folder = (Path(scratch, n) for n in ("people.parquet", "wide.json", "p"))
        pq.write_table(table.slice(0, options.size), records)
        model.write_text(json.dumps(settings))
        for name, given in (("Cutline, no settings", None), ("Cutline", model)):
            run_cutline(records, folder, given)
            with Project.open(folder) as project:
                results[name] = measure(partial(open_cutline, project), new, options.queries)
        opening = partial(open_splink, records, settings, new.schema)
        results["Splink"] = measure(opening, new, options.queries)
    rows = [(name, *(f"{x:.2f}" for x in figures)) for name, (figures, _) in results.items()]
    print_table(HEADER, rows, f"{options.size:,} records; a file of {options.batch:,}")
    (ours, here), (theirs, there) = results["Cutline"], results["Splink"]
    same = np.isclose(here, there, rtol=0, atol=1e-6, equal_nan=True)
    print(f"Splink's time over Cutline's: one record {theirs[1] / ours[1]:.1f}, ", end="")
    print(f"the file {theirs[3] / ours[3]:.1f}.")
    print(f"{same.sum()} of {len(same)} answers agree; {np.isfinite(here).sum()} have a match.")


if __name__ == "__main__":
    main()
