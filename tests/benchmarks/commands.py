"""Times every command and every export, each as a whole process, on one invented register.

python -m tests.benchmarks.commands --size 100000 --kind firms

It exits 1 if a command fails, or is missing from this benchmark.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from cutline.exports.registry import EXPORTS
from cutline.records.read import read_table
from cutline.records.write import write_table
from cutline_app.cli.main import build
from cutline_app.cli.output import print_table
from tests.benchmarks.registers import KINDS, write_register

NOT_TIMED = {
    "open": "see tests.benchmarks.window",
    "login": "needs a database server",
    "logout": "needs a database server",
    "passphrase": "needs a terminal",
}
REASON = "--reason timing"


class Stopwatch:
    def __init__(self, folder, entity_of):
        self.folder, self.entity_of, self.rows, self.names = folder, entity_of, [], set()
        self.columns = pq.read_schema(folder / "register.parquet").names

    def run(self, line, user="first", exits=(0,), timed=True):
        """Run a command, given as words without quoting, and return what it printed."""
        variables = {"CUTLINE_HOME": str(self.folder / user), "CUTLINE_PASSPHRASE": "benchmark"}
        start, before = time.perf_counter(), os.times()
        done = subprocess.run(
            [sys.executable, "-m", "cutline_app", *line.split()],
            cwd=self.folder,
            env=os.environ | variables,
            capture_output=True,
            text=True,
        )
        seconds, cpu = time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4])
        fault = "" if done.returncode in exits else f"exit {done.returncode}: {done.stderr[-200:]}"
        if timed or fault:
            title = " ".join(word[:24] for word in line.replace(REASON, "").split())
            self.rows.append([title, f"{seconds:.2f}", f"{cpu:.2f}", fault])
            self.names.add(line.split()[0])
            print(*self.rows[-1], file=sys.stderr)
        return done.stdout

    def each(self, *lines, **how):
        for line in lines:
            self.run(line, **how)

    def key_of(self, user):
        return json.loads(self.run(f"whoami --name {user} --json", user, timed=False))["public_key"]

    def review(self, queue):
        """Export a queue, answer it from the truth, and import it. Returns the import's event."""
        self.run(f"export p queue --queue {queue} --out {queue}.csv")
        path, entity = self.folder / f"{queue}.csv", self.entity_of
        table = read_table(path).table.drop_columns("decision")
        pairs = zip(table["id_l"].to_pylist(), table["id_r"].to_pylist(), strict=True)
        answers = ["match" if entity[a] == entity[b] else "non-match" for a, b in pairs]
        write_table(table.append_column("decision", pa.array(answers)), path, overwrite=True)
        return json.loads(self.run(f"import p decisions {path.name} --json"))["event"]


def link_and_measure(watch):
    watch.run("demo warm --no-window", timed=False)
    watch.each("demo demo --no-window", "whoami", "link register.parquet --project p")
    watch.run("status p", exits=(1,))
    watch.each("preregister p --precision 0.5 --recall 0.5", "inherit p --accept 8")
    watch.each("levels p", "simplify p", "independence p", "teach p")
    watch.review("teach")
    watch.each(
        f"learn p {REASON}", "compare p --version 1", "known-answers p --practice 0 --checks 0"
    )
    watch.each("quality p", "tune p", "suggest p", "sample p --margin 0.02", "sample p --size 400")
    watch.review("sample")
    watch.run("sample p --records 30")
    watch.run(f"undo p {watch.review('search')} {REASON}")
    watch.each("quality p", "acceptance p --band 0 99", "context p", "guidance p --code Twins")
    watch.each("assign p borderline --outside Agency", "progress p")
    watch.each("import p truth truth.parquet", "quality p", "tune p")


def sign_off(watch):
    run, column = watch.run, watch.columns[-1]
    run(f"self-approval p {REASON}")
    run(f"grant p {watch.key_of('second')} --name second --role approver")
    for user, answer in (("third", "admit p {} --role analyst"), ("fourth", "decline p {}")):
        run(answer.format(json.loads(run(f"join p --name {user} --json", user))["code"]))
    run(f"replace-key p third {watch.key_of('fourth')} {REASON}")
    watch.each(f"revoke-role p third {REASON}", f"rights p --team Methods {REASON}")
    for answer in ("decline-policy", "approve-policy"):
        run(f"limits p --u 2 {REASON}")
        run(f"{answer} p {REASON}", "second")
    for answer, user in (("withdraw", "first"), ("reject", "second")):
        run(f"propose p --accept 1 {REASON}", timed=False)
        run(f"{answer} p {REASON}", user)
    run(f"propose p --accept 0 --reject -2 {REASON}")
    watch.each("people p", "policy p", "proposals p", "evidence p", "golden p")
    run(f"impact p --accept 0 --by {column}")
    run("waiting p", "second")
    for signing in ("approve", "approve-release"):
        run(f"{signing} p {REASON} --acknowledge", "second")
    watch.each("status p", "portfolio p --out portfolio.pdf")


def release_and_audit(watch):
    first, second = list(watch.entity_of)[:2]
    for export in EXPORTS:
        suffix = ".pdf" if ".pdf" in export.formats else export.formats[0]
        columns = f"--columns {watch.columns[-1]}" * (export.name == "joined")
        watch.run(f"export p {export.name} --out out-{export.name}{suffix} {columns}")
    watch.each("export p audit --out audit.jsonl", "export p pairs --out pairs.parquet")
    watch.each("rederive p", "check-file p out-entities.csv", f"why p {first} {second}")
    watch.each(f"in-force p {datetime.now(UTC):%Y-%m-%d}", "log p", "releases p", "entity p 1")
    watch.each("verify p", "verify audit.jsonl", "backup p --out p.zip", "restore p.zip restored")
    watch.run("import imported pairs pairs.parquet")


def later_months(watch):
    first = next(iter(watch.entity_of))
    watch.each("lookup p month.csv --out found.csv", "update p month.csv --remove gone.csv")
    watch.run("drift p", exits=(0, 1))
    watch.each("status p", "export p changes --out changes.csv")
    watch.run("link later/register.parquet --project p")
    watch.run("link later/register.parquet --project p --re-estimate")
    watch.each(f"restrict p {watch.columns[-1]} {REASON}", f"retention p 24 {REASON}")
    watch.each(f"erase p --record register:{first} --yes {REASON}", "mend p", "unlock p")
    watch.run(f"revoke p {REASON}", "second")
    watch.run("share p")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1000, help="records")
    parser.add_argument("--kind", choices=KINDS, default="people")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        watch = Stopwatch(folder, write_register(folder, options.kind, options.size))
        for part in (link_and_measure, sign_off, release_and_audit, later_months):
            part(watch)
    title = f"{options.size:,} {options.kind}"
    print_table(["command", "seconds", "CPU seconds", "fault"], watch.rows, title)
    untimed = set(build().commands) - watch.names
    for name in sorted(untimed):
        print(f"Not timed: {name} ({NOT_TIMED.get(name, 'missing from this benchmark')})")
    sys.exit(bool(untimed - set(NOT_TIMED)) or any(row[-1] for row in watch.rows))


if __name__ == "__main__":
    main()
