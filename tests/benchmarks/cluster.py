"""The peak memory of each of 1, 2 and 4 local Dask workers, on the race's wide rules. Linux only.

    python -m tests.benchmarks.cluster [--size N] [--limit 1GB] [--drafted]

Each link is a whole process, and must store the very pairs that it stores without a cluster.
"""

import argparse
import json
import re
import tempfile
from pathlib import Path

from distributed import LocalCluster

from cutline_app.cli.output import print_table
from tests.benchmarks.processes import CUTLINE, timed


def peak_megabytes():
    return round(int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1e3)


def link(folder, size, drafted, *where):
    # Imported late, since every worker imports this module.
    from cutline.project import Project
    from tests.benchmarks import splink_models, splink_race

    records, _ = splink_race.generate(folder, size)
    project, model = Path(tempfile.mkdtemp(dir=folder), "project"), folder / "wide.json"
    model.write_text(json.dumps(splink_models.wide(size, False).settings))
    given = () if drafted else ("--splink-model", model)
    done = timed(*CUTLINE, "link", records, "--id", "id", "--project", project, *given, *where)
    with Project.open(project) as opened:
        return done, opened.runs.current.scored


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1_000_000, help="records")
    parser.add_argument("--limit", default="1GB", help="the memory of each worker")
    parser.add_argument("--drafted", action="store_true", help="estimate a drafted spec instead")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        alone, expected = link(folder, options.size, options.drafted)
        rows = [[0, "", "", f"{alone.gigabytes:.2f}", f"{alone.seconds:.1f}", ""]]
        for count in (1, 2, 4):
            with (
                LocalCluster(
                    n_workers=count,
                    threads_per_worker=1,
                    memory_limit=options.limit,
                    host="127.0.0.1",
                    scheduler_port=0,
                    dashboard_address="127.0.0.1:0",
                    local_directory=folder,
                ) as cluster,
                cluster.get_client() as client,
            ):
                where = "--scheduler", cluster.scheduler_address
                link(folder, 5000, options.drafted, *where)
                idle = max(client.run(peak_megabytes).values())
                done, scored = link(folder, options.size, options.drafted, *where)
                peaks = " ".join(map(str, client.run(peak_megabytes).values()))
            same = "yes" if scored == expected else "NO"
            rows.append([count, idle, peaks, f"{done.gigabytes:.2f}", f"{done.seconds:.1f}", same])
    header = ["workers", "MB at 5,000", "peak MB of each", "own GB", "seconds", "same pairs"]
    print_table(header, rows, f"{options.size:,} records, {options.limit} for each worker")


if __name__ == "__main__":
    main()
